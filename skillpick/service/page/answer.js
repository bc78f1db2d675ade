// A route in words, and feedback on it.

import { about, get, post, session } from "./api.js";
import { wanted } from "./cases.js";
import { button, h, joined, link, note, section, skillLink, terms } from "./dom.js";
import { picker } from "./picker.js";
import { done, load } from "./widgets.js";
import { chance, count, number } from "./words.js";

const WHY_OFFERED = {
  core: "Core skills, which are always offered",
  match: "The best matches",
  likely: "Others that may well be called",
  needed: "Needed by an offered skill",
  all: 'Every skill, since the mode is "full"',
};

/** A test case cannot become an example, so it gets no buttons for feedback. */
export async function answerTo(asked, route, followUp, testCase) {
  const found = await Promise.all(route.matches.map((match) => get(about("skills", match.name))));
  const outcome = h("div.floating");
  const sent = new Map();
  const send = (expected) =>
    load(outcome, async () => {
      if (!sent.has(expected)) sent.set(expected, post("v1/feedback", { ...asked, expected }));
      await sent.get(expected).catch((error) => (sent.delete(expected), Promise.reject(error)));
      const accepted = session.status.admin ? link("#feedback", "accept it") : "accept it";
      return done(
        `Marked as ${expected ?? "fitting no skill"}. The router learns this once ${session.status.admin ? "you" : "the admins"} `,
        accepted,
        ".",
      );
    });
  const noSkill = button("button", "No skill fits", () => send(null));
  const rows = route.matches.map((match, index) =>
    row(match, found[index].skill, route.reasons[index], !testCase && send),
  );
  return [
    testCase && h("p.message", "This is a test case. ", wanted(testCase), ". To fix it, open a skill and edit it."),
    decision(route, followUp),
    section("Matches", "The percentage is the chance that a skill is the right one.", h("div.list", rows)),
    !testCase && h("div.other", picker(send), noSkill),
    outcome,
    offered(route),
  ];
}

function decision({ decision, matches: [first], threshold, question, note: remark }, followUp) {
  const bar = `${Math.round(threshold * 100)}%`;
  const [tone, title, meaning] = {
    select: [
      "good",
      ["Use ", skillLink(first?.name)],
      `The router is at least ${bar} sure, so a program can act without asking.`,
    ],
    ask: ["unsure", question, `No match reaches ${bar}, so a program should ask the user this first.`],
    none: ["plain", "No skill seems to fit.", "The request seems to be for something that the catalogue does not do."],
  }[decision];
  return h(`div.panel.decision.${tone}`, [
    h("div", { role: "status" }, h("p.lead", h("span.badge", decision), title), note(meaning, remark && ` ${remark}`)),
    button("button", "Add a follow-up", followUp),
  ]);
}

function row({ name, confidence }, skill, reason, send) {
  const right = Object.assign(
    button("button", "This is right", () => send(name)),
    { ariaLabel: `This is right: ${name}` },
  );
  return h("article.match", [
    h("div.confidence", h("b", chance(confidence)), h("progress", { value: confidence, ariaHidden: "true" })),
    h(
      "div",
      h("p", skillLink(name), skill.core && h("span.badge", "core")),
      h("p.clamped", skill.description),
      reason && why(reason, skill),
    ),
    send && right,
  ]);
}

function why({ nearest, keywords }, skill) {
  const quoted = skill.description?.includes(nearest) ? "its description" : h("q", nearest);
  return note(
    "Closest to ",
    nearest ? quoted : "an example that only admins can read",
    keywords.length > 0 && [" · shares ", keywords.map((word) => [h("mark", word), " "])],
  );
}

function offered({ offered, offers }) {
  const chip = ({ name, why, needed_by }) => [skillLink(name), why === "needed" && ` (by ${needed_by.join(", ")})`];
  const groups = [...Map.groupBy(offers, ({ why }) => why)].map(([why, members]) => [
    WHY_OFFERED[why],
    joined(members.map(chip)),
  ]);
  const hint = "A model sees these skills and no others, whatever the decision.";
  const rest = offered.length > offers.length && note(`These are the first ${number(offers.length)}.`);
  return section(
    `Offered to the model: ${count(offered.length, "skill")}`,
    hint,
    terms(groups, "dl.fields.wide"),
    rest,
  );
}
