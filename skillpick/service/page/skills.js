import { call, get, session, skillPath } from "./api.js";
import { action, asText, complaint, count, done, fill, h, paged, skillLink } from "./dom.js";
import { changes } from "./history.js";

let search = "";

export const skills = (name) => (name ? one(name) : all());

async function all() {
  const [list, total] = [h("div"), h("p.note")];
  async function load() {
    const asked = search;
    const page = async (shown, limit) => {
      const answer = await get("v1/skills", { search: asked, offset: shown.length, limit });
      if (asked === search) fill(total, count(answer.total, "skill"));
      return answer.skills;
    };
    const found = await paged(page, row, "No skill has those words.").catch(complaint);
    if (asked === search) fill(list, found);
  }
  const input = h("input", {
    type: "search",
    value: search,
    maxLength: 200,
    ariaLabel: "Search",
    placeholder: "Search",
  });
  input.oninput = () => {
    search = input.value;
    load();
  };
  await load();
  return [h("h1", "Skills"), h("div.entry", input), total, list];
}

const badges = (skill) => [skill.core && "core", ...(skill.tags ?? [])].map((tag) => tag && h("span.badge", tag));
const row = (skill) =>
  h("article.skill", h("p", skillLink(skill.name), badges(skill)), h("p.clamped", skill.description));

async function one(name, news) {
  const found = await get(skillPath(name));
  const { name: _, description, core, tags, ...fields } = found.skill;
  const page = h("div");
  const reload = async (text) => page.replaceWith(await one(name, done(text)));
  return fill(
    page,
    h("h1", h("span.name", found.name), badges(found.skill)),
    h("p.note", `${found.full_name}, from ${found.published ? "the store" : "a file"}`),
    news,
    h("p.lead", description),
    h(
      "dl.fields",
      Object.entries(fields).map(([field, value]) => [h("dt", field), h("dd", shown(value))]),
    ),
    session.status.admin && [editor(found, reload), h("h2", "History"), await changes(found.full_name, reload)],
  );
}

function shown(value) {
  if (Array.isArray(value))
    return h(
      "ul",
      value.map((each) => h("li", asText(each))),
    );
  return h(typeof value === "object" || /\n/.test(value) ? "pre" : "span", asText(value));
}

function editor({ name, etag, skill }, reload) {
  const description = h("textarea", { rows: 3, value: skill.description ?? "" });
  const examples = h("textarea", { rows: 4, value: (skill.examples ?? []).join("\n") });
  const [reason, outcome, before] = [h("input", { maxLength: 2000 }), h("div"), examples.value];
  const publish = action("button.primary", "Publish", outcome, async () => {
    const edited = { ...skill, description: description.value };
    if (examples.value !== before) edited.examples = examples.value.split("\n").filter((line) => line.trim());
    const { change } = await call("PUT", skillPath(name), {
      body: { skill: edited, based_on: etag, reason: reason.value },
    });
    await reload(change ? `Published as change ${change.id}.` : "There was nothing to change.");
  });
  const retire = action("button.danger", "Retire", outcome, async () => {
    if (!confirm(`Retire ${name}? Undoing that change in History brings it back.`)) return;
    await call("DELETE", skillPath(name), { query: { based_on: etag, reason: reason.value } });
    location.hash = "history";
  });
  const labelled = [
    ["Description", description],
    ["Examples, one a line", examples],
    ["Why", reason],
  ];
  return h(
    "details.editor",
    h("summary", "Edit"),
    h(
      "form",
      labelled.map((pair) => h("label", pair)),
      h("p.buttons", publish, retire),
      outcome,
    ),
  );
}
