// Requests with their conversations, and how the router did on them.

import { h, joined, note, skillLink } from "./dom.js";
import { chance } from "./words.js";

export const ROLES = { user: "User", assistant: "Assistant", tool: "Tool" };

/** The request, under the turns that came before it. */
export function asked({ request, history = [] }) {
  const turn = ({ role, content }) => h("li.clamped", h("b", `${ROLES[role] ?? role}: `), content);
  return [
    history.length > 0 && h("ol.turns", { ariaLabel: "Earlier turns" }, history.map(turn)),
    h("p", h("q", request)),
  ];
}

/** The request stays out of the address, and so out of the browser's history. */
export function tryLink({ request, history = [] }, testCase) {
  const onclick = () => sessionStorage.setItem("conversation", JSON.stringify({ request, history, testCase }));
  return h("a.aside", { href: "#try", onclick, title: "Route it, and see why" }, "Why?");
}

export function miss(each) {
  const { expected, needs_all } = each;
  const facts = [wanted(each), ", but the router ", outcome(each, each), each.place && ` · ${each.place}`];
  return h("article.case", h("div", asked(each), note(facts)), tryLink(each, { expected, needs_all }));
}

export function moved(each) {
  const sides = [
    note(wanted(each)),
    note("Before: ", outcome(each.before, each)),
    note("After: ", outcome(each, each)),
  ];
  return h("article", asked(each), sides);
}

export function wanted({ expected, needs_all }) {
  if (!expected.length) return "No skill fits";
  return [needs_all ? "Needs " : "Should go to ", joined(expected.map(skillLink), needs_all ? " and " : " or ")];
}

function outcome({ first, decision, confidence, missing }, { expected, needs_all }) {
  if (needs_all && expected.length) {
    return missing.length ? ["does not offer ", joined(missing.map(skillLink))] : "offers them all";
  }
  if (decision === "none") return "finds no skill";
  const verb = decision === "select" ? "selects " : "leans to ";
  return [verb, skillLink(first), ` (${chance(confidence)})`, missing.length > 0 && ", without offering the right one"];
}
