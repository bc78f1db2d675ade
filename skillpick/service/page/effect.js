// What a change touches, and what it does to the cases.

import { moved } from "./cases.js";
import { h, note, terms } from "./dom.js";
import { asText, count, number, percent } from "./words.js";

const FEW = 5;
const GROUPS = {
  broken: "Broken: right before, wrong after",
  fixed: "Fixed: wrong before, right after",
  weakened: "Weaker: less sure of a right skill, or surer of a wrong one",
};

/** Unless it is `brief`, the broken cases start open, and so do the fixed ones if they are few. */
export function effectOn(effect, brief = false) {
  if (!effect) return note("This was not tried on test cases.");
  const { accuracy_before, accuracy_after, fixed, broken, cases, left_out } = effect;
  const figures = [
    [`Accuracy on ${count(cases, "case")}`, `${percent(accuracy_before)} → ${percent(accuracy_after)}`],
    ["Fixed", h(fixed.total ? "span.gain" : "span", number(fixed.total))],
    ["Broken", h(broken.total ? "span.loss" : "span", number(broken.total))],
  ];
  const open = brief ? {} : { broken: true, fixed: fixed.total <= FEW };
  const copied = `${count(left_out, "case")} can no longer test the router, because the change copies their words.`;
  return [
    terms(figures, "dl.figures"),
    left_out > 0 && h("p.message.unsure", copied),
    Object.keys(GROUPS).map((key) => group(key, effect[key], open[key])),
  ];
}

function group(key, { total, cases }, open) {
  if (!total) return null;
  // A list that scrolls has to take the focus, to be scrolled by keyboard.
  const list = h("div.list.scrolled", { tabIndex: 0, role: "group", ariaLabel: GROUPS[key] }, cases.map(moved));
  const rest = total > cases.length && note(`These are the first ${cases.length}.`);
  return h(`details.${key}`, { open }, h("summary", `${GROUPS[key]} (${number(total)})`), list, rest);
}

/** Each skill and list with its fields before and after, then the examples that came and went. */
export function differences(diffs, total = diffs.length) {
  const examples = diffs.filter(({ kind }) => kind === "example");
  const others = diffs.filter(({ kind }) => kind !== "example");
  return [
    others.map(({ kind, name, verb, fields }) => [
      h("p.touched", `${verb} ${kind} `, h("span.name", name)),
      terms(fields.filter(({ field }) => field !== "name").map((each) => [each.field, sides(each)])),
    ]),
    examples.length > 0 && [h("p.touched", "examples"), examples.map(example)],
    total > diffs.length && note(`These are the first ${diffs.length}.`),
  ];
}

function example({ verb, fields }) {
  const side = verb === "removed" ? "before" : "after";
  const row = Object.fromEntries(fields.map((each) => [each.field, each[side]]));
  const text = `${row.request} → ${row.expected?.join(", ") || "no skill"}`;
  return h(side === "before" ? "del" : "ins", text, row.labelled_by === "model" && h("span.badge", "by a model"));
}

/** Of a list, only the entries that differ. */
function sides({ before, after }) {
  const [old, now] = [before, after].map((value) => [value ?? []].flat().map(asText));
  const gone = old.filter((text) => !now.includes(text)).map((text) => h("del", text));
  const added = now.filter((text) => !old.includes(text)).map((text) => h("ins", text));
  return gone.length + added.length ? [gone, added] : "The order changed.";
}
