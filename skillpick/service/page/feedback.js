import { get, post } from "./api.js";
import { action, done, fill, h, paged, skillLink, when } from "./dom.js";

const STATUSES = ["pending", "accepted", "dismissed"];

export async function feedback(status = "pending") {
  const page = async (shown, limit) => (await get("v1/feedback", { status, before: shown.at(-1)?.id, limit })).feedback;
  const tab = (each) => h("a", { href: `#feedback/${each}`, ariaCurrent: each === status ? "page" : null }, each);
  return [
    h("h1", "Feedback"),
    h("p.note", "Once accepted, a request is an example that the router learns from, and is never used to test it."),
    h("p.chips", STATUSES.map(tab)),
    await paged(page, row, `No feedback is ${status}.`),
  ];
}

function row({ id, request, expected, author, at, status }) {
  const [buttons, outcome] = [h("p.buttons"), h("div.outcome")];
  const decide = (selector, label, verb) =>
    action(selector, label, outcome, async () => {
      const { change } = await post(`v1/feedback/${id}/${verb}`);
      buttons.remove();
      return done(verb === "dismiss" ? "Dismissed." : change ? `Accepted, as change ${change.id}.` : "Accepted.");
    });
  fill(
    buttons,
    status !== "accepted" && decide("button.primary", "Accept", "accept"),
    status === "pending" && decide("button", "Dismiss", "dismiss"),
  );
  const wanted = expected ? ["should go to ", skillLink(expected)] : "fits no skill";
  return h(
    "article.feedback",
    h("div", h("p", h("q", request)), h("p.note", wanted, ` · ${author} · ${when(at)}`)),
    buttons,
    outcome,
  );
}
