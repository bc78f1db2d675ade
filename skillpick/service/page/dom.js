// Everything is built from elements and text nodes, so a user's text can never become markup.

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

/** Moves the reader there, also one who uses a keyboard or a screen reader. */
export function reveal(element) {
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block: element.offsetHeight > innerHeight / 2 ? "start" : "nearest" });
}

export const button = (selector, label, onclick) => h(selector, { type: "button", onclick }, label);
export const link = (href, ...children) => h("a", { href }, children);
export const skillHref = (name) => `#skills/${encodeURIComponent(name)}`;
export const skillLink = (name) => (name == null ? "no skill" : h("a.name", { href: skillHref(name) }, name));
export const note = (...children) => h("p.note", children);
export const empty = (...children) => h("p.empty", children);
export const section = (title, hint, ...children) => h("section", h("h2", title), hint && note(hint), children);
export const joined = (items, between = ", ") => items.map((item, index) => [index > 0 && between, item]);

export function bullets(items, selector = "ul") {
  const rows = items.map((item) => h("li", item));
  return rows.length > 0 && h(selector, rows);
}

/** A list of terms, from pairs of a name and its value. */
export function terms(pairs, selector = "dl.fields") {
  const rows = pairs.map(([name, value]) => h("div", h("dt", name), h("dd", value)));
  return h(selector, rows);
}
