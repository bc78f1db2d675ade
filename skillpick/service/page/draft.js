// What has been typed for a skill and is not live. It stays in this browser until it is published or discarded.

import { lines } from "./words.js";

const PREFIX = `draft ${location.pathname} `;
const blank = () => ({ fields: {}, taught: "", forget: {}, proposal: null, reason: "" });
const drafts = new Map();

export const draftNames = () =>
  Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? [key.slice(PREFIX.length)] : []));

/** One object for each skill, so that an answer which comes after its editor has gone still reaches the draft. */
export function draftOf(fullName) {
  if (!drafts.has(PREFIX + fullName)) drafts.set(PREFIX + fullName, new Draft(PREFIX + fullName));
  return drafts.get(PREFIX + fullName);
}

addEventListener("storage", ({ key }) => drafts.get(key)?.read());

const oneLine = (text) => lines(text).join(" ");
const textOf = (value = "") => (Array.isArray(value) ? value.map(oneLine).join("\n") : value);
const isSame = (one, other) => lines(one).join("\n") === lines(other).join("\n");

/** Each of its `fields` has the `text` that was typed, and the `base` that was live then. It fires "change". */
class Draft extends EventTarget {
  #key;

  constructor(key) {
    super();
    this.#key = key;
    this.read();
  }

  get isEdit() {
    return Boolean(Object.keys({ ...this.fields, ...this.forget }).length || this.taught.trim());
  }

  read() {
    Object.assign(this, blank(), JSON.parse(localStorage.getItem(this.#key)));
    this.dispatchEvent(new Event("change"));
  }

  save(changes) {
    Object.assign(this, changes);
    this.dispatchEvent(new Event("change"));
    if (this.isEdit || this.proposal) localStorage.setItem(this.#key, JSON.stringify(this));
    else localStorage.removeItem(this.#key);
  }

  discard() {
    this.save(blank());
  }

  text(field, skill) {
    return this.fields[field]?.text ?? textOf(skill[field]);
  }

  type(field, text, skill) {
    this.fields[field] = { base: this.fields[field]?.base ?? textOf(skill[field]), text };
    if (text === textOf(skill[field])) delete this.fields[field];
    this.save();
  }

  /** What someone else has published in this field since it was typed in, or null. */
  theirs(field, skill) {
    const [mine, live] = [this.fields[field], textOf(skill[field])];
    return mine && !isSame(live, mine.base) && !isSame(live, mine.text) ? live : null;
  }

  /** Drops what has gone live anyway, as when the tab was closed during a publish. */
  settle(skill) {
    for (const [field, { base, text }] of Object.entries(this.fields)) {
      if (isSame(text, textOf(skill[field])) && !isSame(text, base)) this.type(field, textOf(skill[field]), skill);
    }
  }

  /** Ends a conflict. */
  keep(field, text, skill) {
    delete this.fields[field];
    this.type(field, text, skill);
  }

  /** The typed fields, as a definition has them. An entry that was left alone keeps its line breaks. */
  edited(skill) {
    const entries = (field, text) =>
      lines(text).map((line) => skill[field]?.find((old) => oneLine(old) === line) ?? line);
    const edited = Object.entries(this.fields).map(([field, { text }]) => [
      field,
      field === "description" ? text.trim() : entries(field, text),
    ]);
    return Object.fromEntries(edited);
  }

  /** Takes out what this edit has published. What was typed meanwhile stays, on top of it. */
  published({ skill, taught, forget }) {
    for (const [field, { text }] of Object.entries(this.fields)) {
      this.fields[field].base = textOf(skill[field]);
      if (isSame(text, textOf(skill[field]))) delete this.fields[field];
    }
    for (const id of forget) delete this.forget[id];
    const untaught = lines(this.taught).filter((line) => !taught.includes(line));
    this.save({ taught: untaught.join("\n"), reason: "" });
  }
}
