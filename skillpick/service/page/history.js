import { get } from "./api.js";
import { fill, h, note, reveal } from "./dom.js";
import { differences, effectOn } from "./effect.js";
import { Review } from "./review.js";
import { expandable, paged } from "./widgets.js";
import { number, when } from "./words.js";

const MOST_DIFFS = 200;

export async function history(opened) {
  const list = h("div");
  async function published(_, result) {
    if (!list.isConnected) return;
    fill(list, result, await changes(null, published));
    reveal(result);
  }
  fill(list, await changes(null, published, opened));
  return [h("h1", "History"), note("Going back is a change like any other, so it can be undone in turn."), list];
}

/** Those of one skill, or of all. The one numbered `opened` starts open. */
export function changes(skill, published, opened) {
  const page = async ({ limit }, last) => [(await get("v1/changes", { skill, before: last?.id, limit })).changes];
  function row(change) {
    const facts = [change.reason && change.summary, change.author, when(change.at)].filter(Boolean).join(" · ");
    const summary = [
      h("span.number", `${change.id}`),
      h("span", h("p", change.reason || change.summary), note(facts)),
      h("span.note.end", movedBy(change)),
    ];
    return Object.assign(
      expandable(summary, () => details(change.id, skill, published)),
      { open: opened === `${change.id}` },
    );
  }
  return paged(page, row, "Nothing has been served or published.", skill ? 5 : 50);
}

export function movedBy({ fixed, broken }) {
  if (fixed == null) return null;
  return [
    h(fixed ? "b.gain" : "span", `${number(fixed)} fixed`),
    ", ",
    h(broken ? "b.loss" : "span", `${number(broken)} broken`),
  ];
}

async function details(id, skill, published) {
  const { diffs, effect } = await get(`v1/changes/${id}`, { skill, limit: MOST_DIFFS + 1 });
  const review = new Review();
  const offer = (label, title, edit) => review.trigger("button", label, { title, edit: () => edit, published });
  const back = `Put ${skill ? "this skill" : "everything"} back to`;
  return [
    h("div.scrolled", differences(diffs.slice(0, MOST_DIFFS), diffs.length)),
    effect && effectOn(effect),
    h("p.buttons", [
      id > 0 && offer("Undo only this change", `Undoing change ${id}`, { action: "undo", change: id }),
      offer(`${back} just after it`, `Going back to change ${id}`, { action: "rollback", to: id, skill }),
    ]),
    note("You will see what it touches before anything changes."),
    review.element,
  ];
}
