// Everything is built from elements and text nodes, so a skill's text can never become markup.

/** h("p.note", {title: "..."}, child, [children]). Children that are null, false or "" are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(element, children.shift());
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const percent = (share) => (share == null ? "–" : `${(share * 100).toFixed(1)}%`);
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const when = (at) => new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));
export const skillLink = (name) => h("a.name", { href: `#skills/${encodeURIComponent(name)}` }, name);
export const empty = (text) => h("p.empty", text);
export const done = (text) => h("p.done", { role: "status" }, text);

export function complaint(error) {
  const text = error.reasons ? "The gate refused this change." : error.message;
  const reasons =
    error.reasons &&
    h(
      "ul",
      error.reasons.map((reason) => h("li", reason)),
    );
  return h("div.complaint", { role: "alert" }, text[0].toUpperCase() + text.slice(1), reasons);
}

/** A button that is disabled while `work` runs, and then shows in `outcome` what it gave or why it failed. */
export function action(selector, label, outcome, work) {
  const button = h(selector, label);
  button.onclick = async (event) => {
    event.preventDefault();
    button.disabled = true;
    fill(outcome, await work().catch(complaint));
    button.disabled = false;
  };
  return button;
}

/** A list that `load(items so far)` adds to, page by page. */
export async function paged(load, show, nothing, size = 100) {
  const [list, more, items] = [h("div.list"), h("div.more"), []];
  async function next() {
    const page = await load(items, size);
    items.push(...page);
    list.append(...page.map(show));
    return page.length === size && action("button", "Show more", more, next);
  }
  fill(more, await next());
  return items.length ? [list, more] : empty(nothing);
}
