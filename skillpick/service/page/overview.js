// How the live catalogue does, and what to fix first.

import { get, post, session } from "./api.js";
import { miss } from "./cases.js";
import { bullets, empty, fill, h, joined, link, note, section, skillHref, skillLink, terms } from "./dom.js";
import { movedBy } from "./history.js";
import { action, expandable, load, paged, pagesOf } from "./widgets.js";
import { count, number, percent, sentence } from "./words.js";

const RATES = {
  top1: "First match is right",
  recall_at_k: "Right skill is offered",
  coverage: "Sure enough to select",
  select_precision: "Right when it selects",
  none_recall: "Declines when no skill fits",
};
const DOING = "Routing the test cases";

export async function overview(_, signal) {
  const latest = async () => (await get("v1/changes", { limit: 1 })).changes[0];
  await latest(); // It asks for an admin's token before any slow work.
  if (!session.status.cases) return [h("h1", "Overview"), withoutCases()];

  const [report, progress] = [h("div"), h("div")];
  // The report is replaced only by a new one, so a run that fails leaves it on screen.
  const refresh = async () => void fill(report, await analysis(await latest()));
  const again = action("button", "Run again", progress, () => post("v1/evaluations").then(refresh), DOING);
  addEventListener("revised", () => load(progress, refresh, DOING), { signal });
  load(progress, refresh, DOING);
  return [h("div.title", h("h1", "Overview"), again), progress, report];
}

function withoutCases() {
  return empty([
    "To see which skills to fix, the service needs test cases: real requests, each with its right skill. Label some with ",
    h("code", "skillpick label"),
    ", set ",
    h("code", 'cases = "cases.jsonl"'),
    " in skillpick.toml, and restart. Until then, you can ",
    link("#try", "try requests"),
    " and ",
    link("#skills", "edit skills"),
    ".",
  ]);
}

async function analysis(change) {
  const scores = await get("v1/analysis");
  if (!scores.misses)
    return [verdict(scores, change), scores.cases > 0 && empty("Every case goes to the right skill.")];
  const [skills, pairs, misses] = await Promise.all([
    paged(pagesOf("v1/analysis/skills", "skills"), rankedSkill, null, 6),
    paged(pagesOf("v1/analysis/pairs", "pairs"), pair, null, 5),
    paged(pagesOf("v1/analysis/misses", "misses"), miss, null, 5),
  ]);
  return [
    verdict(scores, change),
    section(
      "Fix these first",
      "A skill loses the requests that should go to it, and takes those that should not.",
      skills,
    ),
    pairs && section("Confused with each other", "Have each description say what only that skill does.", pairs),
    section(`All misses (${number(scores.misses)})`, "The surest mistakes come first.", misses),
  ];
}

function verdict({ passed, checks, cases, labels, metrics, floor, misses }, change) {
  const short = Math.ceil(floor * cases - 1e-9) - (cases - misses);
  const need = short > 0 ? `, so ${count(short, "more case")} must be right.` : ".";
  const byModel =
    labels.model > 0 && ` A model labelled ${labels.model === cases ? "all" : number(labels.model)} of the cases.`;
  const bar = h("div.bar", { ariaHidden: "true" });
  bar.style.setProperty("--value", metrics.accuracy ?? 0);
  bar.style.setProperty("--floor", floor);

  const said = (wanted) => checks.filter(wanted).map(({ message }) => sentence(message));
  const isTold = ({ name }) => name === "accuracy" && short > 0;
  const rates = Object.entries(RATES).map(([key, label]) => [label, percent(metrics[key])]);
  return h(`div.panel.verdict.${passed ? "good" : "bad"}`, [
    h("p.score", h("b", percent(metrics.accuracy)), h("span.badge", passed ? "Passes the gate" : "Fails the gate")),
    bar,
    h(
      "p",
      `${number(cases - misses)} of ${count(cases, "test case")} are routed right. The floor is ${percent(floor)}${need}`,
      byModel,
    ),
    bullets(
      said((check) => !check.passed && !isTold(check)),
      "ul.objections",
    ),
    change?.fixed != null &&
      h(
        "p",
        "The last change, ",
        link(`#history/${change.id}`, change.reason || change.summary),
        ": ",
        movedBy(change),
      ),
    h(
      "details",
      h("summary", "Other rates, and the checks that pass"),
      terms(rates, "dl.figures"),
      bullets(
        said((check) => check.passed),
        "ul.note",
      ),
    ),
  ]);
}

/** Such as "Loses 9 of its 10 cases: 6 to a, 3 to b". */
export function standing({ cases, lost, taken, loses_to, takes_from }) {
  const listed = (rivals, word) =>
    rivals.length > 0 && [
      ": ",
      joined(rivals.slice(0, 3).map((it) => [`${it.misses} ${word} `, skillLink(it.skill)])),
      rivals.length > 3 && ", …",
    ];
  return [
    lost > 0 && note(h("b.loss", `Loses ${number(lost)} of its ${count(cases, "case")}`), listed(loses_to, "to")),
    taken > 0 && note(h("b.theft", `Takes ${count(taken, "case")}`), listed(takes_from, "from")),
  ];
}

function rankedSkill(skill, index) {
  const { name, description } = skill;
  const fix = h(index ? "a.button" : "a.button.primary", { href: skillHref(name), ariaLabel: `Fix ${name}` }, "Fix");
  const said = description == null ? "The cases expect this skill, but the catalogue does not have it." : description;
  return h(
    "article.ranked",
    h("div", h("p", skillLink(name)), h("p.clamped", said || "It has no description."), standing(skill)),
    fix,
  );
}

function pair({ one, other, one_loses, other_loses }) {
  const names = h("span", h("span.name", one), other_loses ? " ⇄ " : " → ", h("span.name", other));
  const side = (lost_by, taken_by) =>
    paged(pagesOf("v1/analysis/misses", "misses", { lost_by, taken_by }), miss, null, 10);
  return expandable([names, h("span.note.end", count(one_loses + other_loses, "miss", "misses"))], () =>
    Promise.all([side(one, other), side(other, one)]),
  );
}
