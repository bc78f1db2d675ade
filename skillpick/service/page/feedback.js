import { get, post } from "./api.js";
import { asked, tryLink } from "./cases.js";
import { fill, h, joined, link, note, skillLink } from "./dom.js";
import { label } from "./label.js";
import { Review } from "./review.js";
import { action, done, paged, pagesOf } from "./widgets.js";
import { count, when } from "./words.js";

const TABS = { pending: "Pending", label: "Label requests", accepted: "Accepted", dismissed: "Dismissed" };

export async function feedback(tab, signal) {
  if (!Object.hasOwn(TABS, tab)) tab = "pending";
  const tabs = Object.entries(TABS).map(([key, text]) =>
    h("a", { href: `#feedback/${key}`, ariaCurrent: key === tab ? "page" : null }, text),
  );
  const body = { pending, label }[tab] ?? (() => decided(tab));
  return [h("h1", "Feedback"), h("nav.tabs", { ariaLabel: "Feedback" }, tabs), await body(signal)];
}

const saying = (expected) => (expected ? ["Should go to ", skillLink(expected)] : "No skill fits");

/** Accepts the newest feedback of one opinion on each request, and dismisses all the rest on those requests. */
function accepting(choices) {
  const feedback = choices.map(([, opinion]) => opinion.feedback[0]);
  const dismiss = choices.flatMap(([group]) => group.opinions.flatMap((opinion) => opinion.feedback));
  return { action: "accept", feedback, dismiss: dismiss.filter((id) => !feedback.includes(id)) };
}

async function pending() {
  const [list, review, undisputed] = [h("div"), new Review(), new Map()];
  const all = review.trigger("button.primary", "Preview accepting all undisputed", {
    title: "Accepting feedback",
    edit: () => accepting([...undisputed]),
    published: refresh,
  });

  function row(group) {
    const [only, ...others] = group.opinions;
    if (!others.length && !only.obstacle && !group.learnt_as) undisputed.set(group, only);
    return groupRow(group, () => {
      if (undisputed.delete(group)) review.outdate();
      all.hidden = undisputed.size < 2;
    });
  }

  async function refresh() {
    undisputed.clear();
    const nothing = [
      "No feedback is waiting. It comes from ",
      link("#try", "Try"),
      ", from labelling, and from your programs.",
    ];
    fill(list, await paged(pagesOf("v1/feedback/groups", "groups"), row, nothing));
    all.hidden = undisputed.size < 2;
  }

  await refresh();
  return [
    h("div.title", note("Accepted feedback is an example that the router learns from."), all),
    review.element,
    list,
  ];
}

function groupRow(group, decided) {
  const [review, outcome, opinions] = [new Review(), h("div"), h("div")];
  const [isDisputed, { learnt_as }] = [group.opinions.length > 1, group];

  function opinionRow(opinion) {
    const { expected, feedback, authors, obstacle } = opinion;
    const accept = review.trigger("button", "Preview accepting", {
      title: "Accepting feedback",
      edit: () => accepting([[group, opinion]]),
      published: () => (decided(), opinions.remove()),
    });
    const dismiss = action("button.quiet", "Dismiss", outcome, async () => {
      await post("v1/feedback/dismiss", { feedback });
      decided();
      review.outdate();
      row.remove();
      return done("Dismissed.");
    });
    const facts = [
      saying(expected),
      ` · ${feedback.length > 1 ? `${count(feedback.length, "time")}, ` : ""}from ${authors.join(", ")}`,
    ];
    const row = h(
      "div.opinion",
      h("div", note(facts), obstacle && h("p.problem", `It cannot be accepted: ${obstacle}`)),
      h("p.buttons", !obstacle && accept, dismiss),
    );
    return row;
  }

  return h("article", [
    h("div.case", h("div", asked(group)), tryLink(group)),
    isDisputed && h("p.theft.note", "The answers disagree. Accepting one dismisses the others."),
    learnt_as &&
      h(
        "p.theft.note",
        "It is an example already, of ",
        learnt_as.length ? joined(learnt_as.map(skillLink)) : "no skill",
        ". Accepting replaces that.",
      ),
    group.history.length > 0 && note("A follow-up teaches the router only if its own words point to a skill."),
    fill(opinions, group.opinions.map(opinionRow)),
    outcome,
    review.element,
  ]);
}

function decided(status) {
  const page = async ({ limit }, last) => [(await get("v1/feedback", { status, before: last?.id, limit })).feedback];
  function row(each) {
    const review = new Review();
    const job = {
      title: "Accepting feedback",
      edit: () => ({ action: "accept", feedback: [each.id] }),
      published: () => accept.remove(),
    };
    const accept = status === "dismissed" && review.trigger("button", "Preview accepting", job);
    return h(
      "article.ranked",
      h("div", asked(each), note(saying(each.expected), ` · ${each.author} · ${when(each.at)}`)),
      accept,
      review.element,
    );
  }
  return paged(page, row, `No feedback has been ${status}.`);
}
