import { get, session } from "./api.js";
import { empty, h, joined, note, section, skillHref, skillLink } from "./dom.js";
import { draftNames } from "./draft.js";
import { Review } from "./review.js";
import { load, paged, pagesOf, pause } from "./widgets.js";
import { count } from "./words.js";

let search = "";

export async function skills() {
  const [list, drafts] = [h("div"), draftNames()];
  const input = searchBox("Search by name or by meaning", list, (text) => found((search = text)));
  input.value = search;
  await load(list, () => found(search));
  return [
    h("h1", "Skills"),
    drafts.length > 0 &&
      session.status.admin &&
      h("p.message.unsure", "You have unpublished drafts of ", joined(drafts.map(skillLink)), "."),
    h("div.entry", input),
    list,
    session.status.admin && (await retired().catch(() => null)),
  ];
}

/** It loads `results(text)` into `place` when the typing stops for a moment. */
export function searchBox(label, place, results) {
  const input = h("input", { type: "search", maxLength: 200, ariaLabel: label, placeholder: label });
  input.oninput = async () => {
    const text = input.value;
    await pause(0.15);
    if (text === input.value) load(place, () => results(text));
  };
  return input;
}

async function found(search) {
  const { total, close } = await get("v1/skills", { search, routed: true, limit: 1 });
  const list = await paged(pagesOf("v1/skills", "skills", { search }), skillRow);
  if (!list && !close.length) return empty(search ? "No skill has those words." : "The catalogue is empty.");
  return [
    list && [h("p.note", { role: "status" }, count(total, "skill"), search && " with those words"), list],
    close.length > 0 &&
      section("Closest in meaning", "The router finds these for your words.", h("div.list", close.map(skillRow))),
  ];
}

export const badges = (skill) =>
  [skill.core && "core", ...(skill.tags ?? [])].map((tag) => tag && h("span.badge", tag));
export const skillRow = (skill) =>
  h("article.skill", h("p", skillLink(skill.name), badges(skill)), h("p.clamped", skill.description));

export async function retired() {
  const list = await paged(pagesOf("v1/retired", "skills"), retiredRow, null, 10);
  return list && section("Retired skills", null, list);
}

function retiredRow({ name, description }) {
  const review = new Review();
  const job = {
    title: `Bringing back ${name}`,
    edit: () => ({ action: "restore", name }),
    published: () => back.replaceWith(h("a.button", { href: skillHref(name) }, "Open it")),
  };
  const back = review.trigger("button", "Bring back", job);
  return h("article.ranked", h("div", h("p.name", name), note(description)), back, review.element);
}
