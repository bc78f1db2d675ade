// One skill: what it gets wrong, all that drives its routing, and its editor.

import { about, get, session } from "./api.js";
import { asked, miss } from "./cases.js";
import { bullets, button, empty, fill, h, link, note, reveal, section, terms } from "./dom.js";
import { draftNames, draftOf } from "./draft.js";
import { editor } from "./editor.js";
import { changes } from "./history.js";
import { standing } from "./overview.js";
import { Review } from "./review.js";
import { signIn } from "./signin.js";
import { badges, retired, skillRow } from "./skills.js";
import { load, paged, pagesOf } from "./widgets.js";
import { asText, count, lines, number } from "./words.js";

const EDITED = ["examples", "scenarios", "constraints"];

export async function skill(name, signal) {
  const found = await get(about("skills", name)).catch((error) =>
    error.status === 404 ? null : Promise.reject(error),
  );
  if (!found) return [h("h1", h("span.name", name)), await missing(name, signal)];
  if (!session.status.admin) return [heading(found), definition(found, []), invitation()];

  const [head, misses, advice, examples, fields, history, undone] = Array.from({ length: 7 }, () => h("div"));
  const edit = editor(found, signal);

  async function show(found) {
    const { full_name } = found;
    edit.show(found);
    fill(head, heading(found));
    fill(fields, definition(found, EDITED));
    if (session.status.cases)
      load(misses, () => missesOf(found.name), !misses.hasChildNodes() && "Routing the test cases");
    load(advice, () => adviceOn(full_name));
    load(examples, () => examplesOf(full_name, signal));
    // Another person's change must not take away a preview of going back, or the reason that is typed in it.
    if (history.querySelector(".review form")) return;
    const published = (_, result) => fill(undone, result);
    load(history, async () => section("History", null, await changes(full_name, published)));
  }

  const gone = () =>
    fill(
      head,
      heading(found),
      h("p.message.unsure", "This skill is no longer in the catalogue. ", link("#history", "See History")),
    );
  const refresh = () => get(about("skills", found.full_name)).then(show, (error) => error.status === 404 && gone());
  addEventListener("revised", refresh, { signal });
  show(found);
  const columns = [h("div.column", misses, examples), h("div.column", edit.element, advice, fields)];
  const jump = button("button.primary", "Change it", () => reveal(edit.element));
  return [head, h("p.buttons.jump", jump), h("div.workbench", columns), history, undone, retirement(found)];
}

function heading({ name, full_name, published, skill }) {
  return [
    h("h1", h("span.name", name), badges(skill)),
    h("p.lead", skill.description || "It has no description."),
    note(`${full_name}, ${published ? "as published to this service" : "as its file has it"}`),
  ];
}

function invitation() {
  const place = h("section");
  const ask = () =>
    fill(
      place,
      signIn({ status: 403 }, () => location.reload()),
    )
      .querySelector("input")
      .focus();
  return fill(
    place,
    h("p.buttons", button("button", "Sign in as an admin", ask), h("span.note", "to see its misses and edit it.")),
  );
}

async function missing(name, signal) {
  const reopen = () => dispatchEvent(new Event("hashchange"));
  addEventListener("revised", () => get(about("skills", name)).then(reopen, () => {}), { signal });
  const texts = ({ fields, taught }) => [...Object.values(fields).map(({ text }) => text), ...lines(taught)];
  const fullName = draftNames().find((each) => each === name || each.endsWith(`/${name}`));
  const draft = fullName && draftOf(fullName);
  const discard = button("button", "Discard it", () => (draft.discard(), location.assign("#skills")));
  return [
    empty("The catalogue has no such skill."),
    draft &&
      section(
        "Your draft of it",
        null,
        texts(draft).map((text) => h("blockquote", text)),
        discard,
      ),
    session.status.admin && (await retired()),
  ];
}

async function missesOf(name) {
  const { skill } = await get(about("analysis/skills", name));
  const list = (query) => paged(pagesOf("v1/analysis/misses", "misses", query), miss, null, 5);
  const [lost, taken] = await Promise.all([list({ lost_by: name }), list({ taken_by: name })]);
  const [loses, takes] = standing(skill);
  const fine = skill.cases ? `It gets its ${count(skill.cases, "case")} right.` : "No test case expects this skill.";
  return [
    section("Requests that it loses", null, lost ? [loses, lost] : note(fine)),
    taken && section("Requests that it takes", null, takes, taken),
  ];
}

async function adviceOn(name) {
  const { findings, neighbours } = await get(about("advice", name));
  const finding = ({ problem, fix, skills }) =>
    h("article", h("p", skills.length > 1 && [h("span.name", skills.join(", ")), ": "], problem), note(fix));
  return [
    findings.length > 0 && section("Advice from lint", null, h("div.list", findings.map(finding))),
    neighbours.length > 0 &&
      section(
        "Its neighbours",
        "The skills that are closest to its description.",
        h("div.list", neighbours.map(skillRow)),
      ),
  ];
}

async function examplesOf(name, signal) {
  let total;
  const page = async (range) => {
    const answer = await get(about("examples", name), range);
    return [answer.examples, (total = answer.total)];
  };
  const list = await paged(page, (each) => example(each, draftOf(name), signal), null, 5);
  const hint = "From files, feedback and models. The router learns from these as well as from the skill's own.";
  return section(
    `Further examples (${number(total)})`,
    list ? hint : "No file of examples, feedback or model has any for it.",
    list,
  );
}

function example(each, draft, signal) {
  const { id, request, source, place, labelled_by, author } = each;
  const from = {
    file: place ?? "A file of examples",
    feedback: `Feedback from ${author}`,
    taught: "Added on this page",
  }[source];
  const toggle = button("button.quiet.aside", "", () => {
    if (draft.forget[id]) delete draft.forget[id];
    else draft.forget[id] = request;
    draft.save();
  });
  const row = h(
    "article.case",
    h("div", asked(each), note(from, labelled_by && ` · labelled by a ${labelled_by}`)),
    toggle,
  );
  const render = () => fill(toggle, row.classList.toggle("struck", id in draft.forget) ? "Keep" : "Remove");
  draft.addEventListener("change", render, { signal });
  render();
  return row;
}

function definition({ skill: { name, description, core, tags, ...fields } }, elsewhere) {
  const shown = (value) =>
    Array.isArray(value)
      ? bullets(value.map(asText))
      : h(typeof value === "object" || /\n/.test(value) ? "pre" : "span", asText(value));
  const pairs = Object.entries(fields).flatMap(([field, value]) =>
    elsewhere.includes(field) ? [] : [[field, shown(value)]],
  );
  return pairs.length > 0 && section("The rest of its definition", null, terms(pairs));
}

function retirement({ name, full_name }) {
  const review = new Review();
  const job = { title: `Retiring ${name}`, edit: () => ({ action: "retire", name: full_name }) };
  const hint = "A retired skill is never offered. You can bring it back from the list of skills.";
  return section(
    "Retire it",
    hint,
    h("p.buttons", review.trigger("button.danger", "Preview retiring", job)),
    review.element,
  );
}
