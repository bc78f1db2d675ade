import { get, post, session } from "./api.js";
import { action, count, empty, h, percent, skillLink, when } from "./dom.js";

const METRICS = {
  accuracy: "Accuracy",
  top1: "First match right",
  recall_at_k: "Right skill offered",
  select_precision: "Right selects",
  coverage: "Requests selected",
  none_recall: "Out of scope caught",
};

export async function evaluation() {
  const latest = await get("v1/evaluations/latest").catch((error) =>
    error.status === 404 ? null : Promise.reject(error),
  );
  const hint = session.status.cases
    ? ""
    : ' Set cases = "cases.jsonl" in skillpick.toml, and every change is gated too.';
  const outcome = h("div", latest ? report(latest) : empty(`No evaluation has been run.${hint}`));
  const run = action("button.primary", "Run now", outcome, async () => report(await post("v1/evaluations")));
  return [h("div.title", h("h1", "Evaluation"), session.status.cases && run), outcome];
}

function report({ evaluation: { at, revision, passed, checks, cases, labels, metrics, failures }, revision: live }) {
  const byModel = labels.model > 0 && `, ${labels.model.toLocaleString("en")} of them model-labelled`;
  const which = revision === live ? "the live revision" : `revision ${revision}, which is no longer live`;
  const check = (each) => h(each.passed ? "li.passed" : "li.failed", each.message);
  return [
    h(
      "p.verdict",
      h(passed ? "span.badge.select" : "span.badge.failed", passed ? "passed" : "failed"),
      h("span", count(cases, "case"), byModel),
    ),
    h("p.note", `Of ${which}, ${when(at)}.`),
    h(
      "dl.cards",
      Object.entries(METRICS).map(([key, label]) => h("div", h("dt", label), h("dd", percent(metrics[key])))),
    ),
    h("ul.checks", checks.toSorted((one, other) => one.passed - other.passed).map(check)),
    failures.length > 0 && [
      h("h2", failures.length < 100 ? "Misses" : "The first 100 misses"),
      h("div.list", failures.map(miss)),
    ],
  ];
}

function miss({ request, expected, first, decision, confidence }) {
  const wanted = expected.length ? expected.map((name, index) => [index > 0 && ", ", skillLink(name)]) : "no skill";
  const got = decision === "none" ? "no skill" : [skillLink(first), ` at ${Math.round(confidence * 100)}%`];
  return h("article", h("p", h("q", request)), h("p.note", "expected ", wanted, " · got ", got));
}
