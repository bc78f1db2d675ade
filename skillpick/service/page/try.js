import { get, post, session, skillPath } from "./api.js";
import { action, count, done, fill, h, skillLink } from "./dom.js";

let last = "";

export function tryRequest() {
  const input = h("input", {
    value: last,
    ariaLabel: "Request",
    placeholder: "What would a user ask?",
    autofocus: true,
  });
  const outcome = h("div", { ariaLive: "polite" });
  const button = action("button.primary", "Route", outcome, () => routed((last = input.value)));
  if (last) button.click();
  return [
    h("h1", "Try a request"),
    h("form.entry", input, button),
    session.status.recording && h("p.note", "This service records requests."),
    outcome,
  ];
}

async function routed(request) {
  const route = await post("v1/route", { request, explain: true });
  const skills = await Promise.all(route.matches.map((match) => get(skillPath(match.name))));
  const outcome = h("div.floating");
  const mark = (label, expected) => action("button", label, outcome, () => sendFeedback(request, expected()));
  const other = picker();
  const verdict = route.question ?? (route.decision === "select" ? route.matches[0].name : "No skill seems to fit.");
  return [
    h("p.verdict", h(`span.badge.${route.decision}`, route.decision), h("span", verdict)),
    route.note && h("p.note", route.note),
    h(
      "div.list",
      route.matches.map((match, index) =>
        row(
          match,
          skills[index].skill,
          route.reasons[index],
          mark("This is right", () => match.name),
        ),
      ),
    ),
    h(
      "form.other",
      other,
      mark("Send", () => other[0].value.trim()),
      mark("No skill fits", () => null),
    ),
    outcome,
    h("h2", `Offered to the model: ${count(route.offered.length, "skill")}`),
    h("p.chips", route.offered.slice(0, 200).map(skillLink)),
  ];
}

function row(match, skill, reason, button) {
  const confidence = match.confidence < 0.005 ? "<1%" : `${Math.min(99, Math.round(match.confidence * 100))}%`;
  return h(
    "article.match",
    h("div.confidence", h("b", confidence), h("progress", { value: match.confidence, ariaLabel: "Confidence" })),
    h(
      "div",
      h("p", skillLink(match.name), skill.core && h("span.badge", "core")),
      h("p.clamped", skill.description),
      reason && why(reason, skill),
    ),
    button,
  );
}

function why(reason, skill) {
  const nearest = reason.nearest === skill.description ? "its description" : h("q", reason.nearest);
  const words = reason.keywords.length > 0 && [" · shares ", reason.keywords.map((word) => [h("mark", word), " "])];
  return h("p.note.why", "Closest to ", nearest, ` (similarity ${reason.similarity.toFixed(2)})`, words);
}

function picker() {
  const input = h("input", { ariaLabel: "Another skill", placeholder: "Should it be another skill?" });
  const options = h("datalist", { id: "skill-names" });
  input.setAttribute("list", options.id);
  input.oninput = async () => {
    const { skills } = await get("v1/skills", { search: input.value.slice(0, 200), limit: 20 });
    fill(
      options,
      skills.map((skill) => h("option", { value: skill.name })),
    );
  };
  return [input, options];
}

async function sendFeedback(request, expected) {
  if (expected === "") throw new Error("Name the skill first.");
  await post("v1/feedback", { request, expected });
  return done([
    `Marked as ${expected ?? "fitting no skill"}. It is learnt once `,
    h("a", { href: "#feedback" }, "accepted"),
    ".",
  ]);
}
