import { get } from "./api.js";
import { button, h, note } from "./dom.js";
import { searchBox } from "./skills.js";

const MOST = 6;

/** A search whose results are buttons. `choose(name)` is called with the one that is pressed. */
export function picker(choose) {
  const results = h("div");
  const input = searchBox("Search for another skill", results, async (search) => {
    if (!search.trim()) return null;
    const { skills, close } = await get("v1/skills", { search, routed: true, limit: MOST });
    const choices = [...skills, ...close].slice(0, MOST).map((skill) => choice(skill, () => choose(skill.name)));
    return choices.length ? h("div.choices", choices) : note("No skill has those words.");
  });
  return h("div.picker", input, results);
}

export function choice({ name, description }, onclick, key) {
  const text = h("span", h("span.name", name), h("span.note.clamped", description));
  return button("button.choice", [key && h("kbd", key), text], onclick);
}
