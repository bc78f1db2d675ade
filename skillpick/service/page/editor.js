import { about, get, post, session } from "./api.js";
import { button, fill, h, note } from "./dom.js";
import { draftOf } from "./draft.js";
import { Review } from "./review.js";
import { action, done } from "./widgets.js";
import { count, lines } from "./words.js";

const FIELDS = {
  description: ["Description", "What it does and when to use it, in the words that users use."],
  examples: ["Examples", "Requests that should go to it, one a line. Write new ones: a test case is refused."],
  scenarios: ["Scenarios", "Occasions for using it, one a line. The router and the model both read them."],
  constraints: ["Constraints", "When not to use it, one a line. Only the model reads them."],
};

/** `show(found)` gives it a newer definition, which never replaces what has been typed. */
export function editor(found, signal) {
  const [draft, review, name] = [draftOf(found.full_name), new Review(), found.name];
  const fields = Object.keys(FIELDS).map((key) => field(key, draft, () => found.skill));
  const taught = h("textarea", { rows: 5, oninput: () => draft.save({ taught: taught.value }) });
  const taughtPart = labelled(
    "Examples by a model",
    "Delete any that do not fit. The rest are kept as a model's.",
    taught,
  );
  const [proposed, removed, saved] = [h("div"), h("div"), h("p.note.saved")];
  const more = h("details", h("summary", "Scenarios and constraints"), fields[2].element, fields[3].element);
  const discard = button(
    "button.quiet",
    "Discard",
    () => confirm("Discard your draft of this skill?") && draft.discard(),
  );
  let shownEdit;

  const edit = () => ({
    action: "publish",
    name: found.full_name,
    // Sent back whole, the definition would have JavaScript's rounding of any large number in its schemas.
    skill: draft.edited(found.skill),
    partial: true,
    based_on: found.etag,
    taught: lines(draft.taught),
    forget: Object.keys(draft.forget),
  });

  function render() {
    for (const each of fields) each.render();
    if (taught.value !== draft.taught) taught.value = draft.taught;
    taughtPart.hidden = !draft.taught && document.activeElement !== taught;
    more.open ||= Boolean(draft.fields.scenarios || draft.fields.constraints);
    fill(proposed, draft.proposal && proposal(draft, found.skill));
    fill(
      removed,
      Object.values(draft.forget).map((request) => h("del", request)),
    );
    fill(saved, draft.isEdit && ["Your draft is kept in this browser. ", discard]);
    if (shownEdit !== (shownEdit = JSON.stringify(edit()))) review.outdate();
  }

  function show(newer) {
    found = newer;
    draft.settle(found.skill);
    // A preview that is under way starts by reading the skill, and is not outdated by that.
    if (review.element.querySelector(".waiting")) shownEdit = JSON.stringify(edit());
    render();
  }

  const preview = review.trigger("button.primary", "Preview", {
    title: `Your edit of ${name}`,
    why: draft,
    async edit() {
      show(await get(about("skills", found.full_name)));
      if (Object.keys(FIELDS).some((key) => draft.theirs(key, found.skill) != null)) {
        throw new Error("Someone else has changed the same field. Choose which text to keep, then preview again.");
      }
      return edit();
    },
    published(sent) {
      found = { ...found, skill: { ...found.skill, ...sent.skill } };
      draft.published({ ...sent, skill: found.skill });
    },
  });

  draft.addEventListener("change", render, { signal });
  render();
  const element = h("section.editor", [
    h("h2", "Change it"),
    h(
      "div.panel",
      fields[0].element,
      proposed,
      fields[1].element,
      taughtPart,
      removed,
      more,
      assistant(found, draft),
      h("div.buttons", preview, saved),
    ),
    review.element,
  ]);
  return { element, show };
}

const labelled = (title, hint, input) => h("label", h("b", title), h("span.note", hint), input);

function field(key, draft, live) {
  const input = h("textarea", {
    rows: key === "description" ? 3 : 4,
    oninput: () => draft.type(key, input.value, live()),
  });
  const conflict = h("div");
  const choice = (label, text) => button("button", label, () => draft.keep(key, text(), live()));
  let shown = null;

  function render() {
    const [text, theirs] = [draft.text(key, live()), draft.theirs(key, live())];
    if (input.value !== text) input.value = text;
    if (shown === (shown = theirs)) return;
    const both = () => [...new Set(lines(`${theirs}\n${input.value}`))].join("\n");
    const choices = [
      choice("Keep mine", () => input.value),
      choice("Use theirs", () => theirs),
      choice("Keep both", both),
    ];
    const title = "Someone else published this while you were editing:";
    fill(
      conflict,
      theirs != null &&
        h(
          "div.message.unsure",
          { role: "alert" },
          title,
          h("blockquote", theirs || "(nothing)"),
          h("p.buttons", choices),
        ),
    );
  }
  return { element: h("div", labelled(...FIELDS[key], input), conflict), render };
}

function proposal(draft, skill) {
  const { model, description } = draft.proposal;
  function use() {
    draft.type("description", description, skill);
    draft.save({ proposal: null, reason: draft.reason || `Description by ${model}` });
  }
  const dismiss = button("button", "Dismiss", () => draft.save({ proposal: null }));
  const title = `${model} proposes this description. Check that the skill can do all that it says.`;
  return h(
    "div.message",
    title,
    h("blockquote", description),
    h("p.buttons", button("button", "Use it", use), dismiss),
  );
}

function assistant({ full_name }, draft) {
  const [model, outcome] = [session.status.chat_model, h("div")];
  if (!model)
    return note("With a model under [chat] in skillpick.toml, this page can write examples and propose a rewrite.");

  async function ask(kind) {
    const answer = await post("v1/proposals", { name: full_name, kind, description: draft.fields.description?.text });
    const taught = [...new Set([...lines(draft.taught), ...answer.examples.map((text) => lines(text).join(" "))])];
    draft.save({
      taught: taught.join("\n"),
      proposal: answer.description ? { model, description: answer.description } : draft.proposal,
    });
    return done(
      `${model} wrote ${answer.description ? "a description and " : ""}${count(answer.examples.length, "example")}. Read them, then preview.`,
    );
  }
  const asking = (label, kind) => action("button", label, outcome, () => ask(kind), `Asking ${model}`);
  return [
    h(
      "p.buttons",
      h("span.note", `Ask ${model}:`),
      asking("Write examples", "examples"),
      asking("Propose a rewrite", "rewrite"),
    ),
    outcome,
  ];
}
