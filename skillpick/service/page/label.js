// Labelling recorded requests, with one key each. A label is feedback, and so goes live through a preview.

import { about, get, post, session } from "./api.js";
import { button, empty, fill, h, link, note } from "./dom.js";
import { choice, picker } from "./picker.js";
import { action, complaint, load } from "./widgets.js";
import { count } from "./words.js";

export function label(signal) {
  const place = h("div");
  load(place, () => sitting(place, signal), "Choosing the requests that would teach the router most");
  return place;
}

async function sitting(place, signal) {
  const { requests } = await get("v1/recorded");
  if (!requests.length) {
    const how = ["Start the service with ", h("code", "--record"), " to label what your users ask."];
    return empty(session.status.recording ? "No recorded request is waiting for a label." : how);
  }
  const [card, trouble, descriptions] = [h("div.panel.labelling", { ariaLive: "polite" }), h("div"), new Map()];
  /** For each request that is behind us, a promise of its feedback's id, or null if it was skipped. */
  const answers = [];
  let keys = {};

  function mark(expected) {
    const asked = requests[answers.length];
    const failed = (error) => {
      requests.push(asked);
      fill(
        trouble,
        note("The label of ", h("q", asked.request), " was not saved, so it will come again."),
        complaint(error),
      );
    };
    const sent = expected !== undefined && post("v1/feedback", { request: asked.request, expected });
    answers.push(sent ? sent.then(({ feedback }) => feedback.id, failed) : null);
    render();
  }

  async function back() {
    const undone = answers.pop();
    render();
    const id = await undone;
    if (id) load(trouble, async () => void (await post(`v1/feedback/${id}/dismiss`)));
  }

  function described(name, onclick, key) {
    if (!descriptions.has(name))
      descriptions.set(
        name,
        get(about("skills", name)).catch(() => null),
      );
    const element = choice({ name }, onclick, key);
    descriptions.get(name).then((found) => fill(element.querySelector(".note"), found?.skill.description));
    return element;
  }

  function render() {
    const [asked, labelled] = [requests[answers.length], answers.filter(Boolean).length];
    const keyed = (key, text, onclick) => (keys[key] = button("button", [h("kbd", key), text], onclick));
    const other = picker(mark);
    keys = { "/": { click: () => other.firstChild.focus() } };
    const undo = answers.length > 0 && keyed("u", "Undo", back);
    const review = labelled > 0 && [" · ", link("#feedback/pending", `Review ${count(labelled, "label")}`)];
    const match = ({ name }, index) => (keys[index + 1] = described(name, () => mark(name), `${index + 1}`));
    const more = action(
      "button.primary",
      "Label more",
      place,
      () => Promise.all(answers).then(() => sitting(place, signal)),
      "Choosing more",
    );
    fill(
      card,
      asked
        ? [
            note(`Request ${answers.length + 1} of ${requests.length}`, review),
            h("p.lead", h("q", asked.request)),
            h("div.choices", asked.matches.map(match)),
            h(
              "p.buttons",
              keyed("n", "No skill fits", () => mark(null)),
              keyed("s", "Skip", () => mark()),
              undo,
            ),
            other,
          ]
        : [h("p.lead", "That was the last of these", review), h("p.buttons", more, undo)],
    );
    card.focus({ preventScroll: true });
  }

  function onkeydown(event) {
    const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.matches("input"));
    if (!(isPlain && card.isConnected && Object.hasOwn(keys, event.key))) return;
    event.preventDefault();
    keys[event.key].click();
  }

  card.tabIndex = -1;
  addEventListener("keydown", onkeydown, { signal });
  render();
  return [
    note("Which skill should each request go to? Press its number, or / to search. Labels wait under Pending."),
    card,
    trouble,
  ];
}
