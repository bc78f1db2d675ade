import { get, post } from "./api.js";
import { action, asText, complaint, done, fill, h, paged, when } from "./dom.js";

export async function history() {
  const page = h("div");
  const load = async (news) => fill(page, h("h1", "History"), news && done(news), await changes(null, load));
  return load();
}

/** Those of one skill, or of all. `reload(news)` is called after a roll-back. */
export function changes(skill, reload) {
  const page = async (shown, limit) => (await get("v1/changes", { skill, before: shown.at(-1)?.id, limit })).changes;
  const nothing = "Nothing has been served or published.";
  return paged(page, (change) => entry(change, skill, reload), nothing);
}

function entry(change, skill, reload) {
  const [body, outcome] = [h("div.diffs"), h("div")];
  const back = (label, to) =>
    action("button", label, outcome, async () => {
      if (
        !confirm(
          `Put ${skill ?? "everything"} back as it was ${to < change.id ? "before" : "after"} change ${change.id}?`,
        )
      )
        return;
      const made = (await post("v1/rollback", { to, skill })).change;
      await reload(made ? `Rolled back, as change ${made.id}.` : "That is what is live already.");
    });
  const undo = action("button", "Undo this change", outcome, async () => {
    if (!confirm(`Undo change ${change.id} (${change.summary}) and keep the later ones?`)) return;
    const made = (await post(`v1/changes/${change.id}/undo`)).change;
    await reload(made ? `Undone, as change ${made.id}.` : "It has been undone already.");
  });
  async function open() {
    const { diffs } = await get(`v1/changes/${change.id}`, { skill, limit: 200 });
    const buttons = h(
      "p.buttons",
      change.id > 0 && undo,
      back("Go back to this", change.id),
      change.id > 0 && back("Go back to before this", change.id - 1),
    );
    return [diffs.map(diff), diffs.length === 200 && h("p.note", "These are the first 200."), buttons, outcome];
  }
  const facts = [change.reason && change.summary, change.author, when(change.at)].filter(Boolean).join(" · ");
  return h(
    "details.change",
    { ontoggle: async () => body.hasChildNodes() || fill(body, await open().catch(complaint)) },
    h("summary", h("span.number", `${change.id}`), h("span", h("p", change.reason || change.summary), h("p.note", facts))),
    body,
  );
}

function diff({ kind, name, verb, fields }) {
  const sides = ({ before, after }) => [
    before != null && h("del", asText(before)),
    after != null && h("ins", asText(after)),
  ];
  return [
    h("p", `${verb} ${kind} `, h("span.name", name)),
    h(
      "dl.fields",
      fields.map((field) => [h("dt", field.field), h("dd", sides(field))]),
    ),
  ];
}
