// Every edit goes live in the same way: a preview of what it would do, then the choice to publish it.

import { post, refreshStatus } from "./api.js";
import { bullets, button, fill, h, link, note, reveal } from "./dom.js";
import { differences, effectOn } from "./effect.js";
import { complaint, notify, waiting } from "./widgets.js";
import { count, sentence } from "./words.js";

let publishing = 0;
addEventListener("beforeunload", (event) => publishing && event.preventDefault());

export class Review {
  element = h("div.review");
  #turn;
  #trigger;
  #isPublishing = false;

  /**
   * `job.edit()` gives the edit, and `job.title` names it. `job.published(edit, result)` is called once it is live,
   * and `job.why` may hold the reason: an object with a `reason` and a `save()`.
   */
  async start(job, news) {
    const deliver = this.#begin(job, false);
    fill(this.element, waiting("Trying the change", true)).scrollIntoView({ block: "nearest" });
    try {
      const edit = await job.edit();
      const preview = await post("v1/previews", { edit });
      const refusal = preview.objections.length > 0 && ["The gate would refuse it.", bullets(preview.objections)];
      deliver(this.#preview(job, edit, preview, news), refusal);
    } catch (error) {
      const retry = () => this.start(job);
      deliver(complaint(error, retry), complaint(error));
    }
  }

  /** A button that starts it. */
  trigger(selector, label, job) {
    return button(selector, label, ({ currentTarget }) => {
      this.#trigger = currentTarget;
      this.start(job);
    });
  }

  /** The edit has changed, so what is shown is no longer its preview. */
  outdate() {
    if (this.#isPublishing || this.element.querySelector(".published")) return;
    this.#turn = null;
    fill(this.element);
  }

  /** Gives a function that shows an outcome here or, if the reader has moved on, as a notice. */
  #begin({ title }, isPublishing) {
    const [turn, place] = [(this.#turn = {}), location.hash];
    this.#isPublishing = isPublishing;
    return (content, elsewhere) => {
      const isLatest = turn === this.#turn;
      if (isLatest && this.element.isConnected) {
        fill(this.element, content);
        // By then, what surrounds it has made room.
        if (!document.activeElement.matches("textarea")) requestAnimationFrame(() => reveal(content));
      } else if (elsewhere && (isLatest || isPublishing)) {
        notify(h("p", link(place || "#", title)), elsewhere);
      }
    };
  }

  #preview(job, edit, { summary, diffs, touched, effect, objections, previewed_on }, news) {
    if (!summary) return h("p.message", "There is nothing to change: this is live already.");
    const why = (job.why ??= { reason: "", save() {} });
    const reason = h("input", {
      value: why.reason,
      maxLength: 2000,
      oninput: () => Object.assign(why, { reason: reason.value }).save(),
    });
    const onsubmit = (event) => {
      event.preventDefault();
      this.#publish(job, { edit, previewed_on, reason: reason.value }, effect, form);
    };
    const cancel = button("button", "Cancel", () => {
      this.outdate();
      this.#trigger.focus();
    });
    const form = h("form", { onsubmit }, [
      h("label", "Why, for the history (optional)", reason),
      h("p.buttons", h("button.primary", "Publish"), cancel),
    ]);
    const isRefused = objections.length > 0;
    const open = edit.action !== "publish";
    return h(`div.panel.${isRefused ? "bad" : toneOf(effect)}`, [
      h("h3", isRefused ? "The gate would refuse this" : forecast(effect)),
      note(news, "This is a preview. Nothing has changed yet."),
      bullets(objections.map(sentence), "ul.objections"),
      effectOn(effect),
      h(
        "details",
        { open },
        h("summary", `What it touches: ${summary}`),
        h("div.scrolled", differences(diffs, touched)),
      ),
      isRefused
        ? h("p.buttons", cancel)
        : [floors(effect, "would meet", "It can be published, though the catalogue would"), form],
    ]);
  }

  async #publish(job, body, effect, form) {
    const deliver = this.#begin(job, true);
    form.replaceWith(waiting("Publishing", true));
    publishing++;
    try {
      const { change } = await post("v1/changes", body);
      const result = change ? published(change, effect) : h("p.message", "This was live already.");
      deliver(result, change && h("p", headline(change), " ", link(`#history/${change.id}`, "See what it did")));
      job.published?.(body.edit, result);
      refreshStatus().catch(() => {});
    } catch (error) {
      const retry = (news) => this.start(job, news);
      if (error.code === "conflict" && this.element.isConnected)
        retry("The catalogue changed meanwhile, so check it again. ");
      else deliver(complaint(error, retry), [h("p", "This was not published."), complaint(error)]);
    } finally {
      this.#isPublishing = false;
      publishing--;
    }
  }
}

const toneOf = (effect) => (effect?.broken.total ? "unsure" : effect?.fixed.total ? "good" : "plain");

function forecast(effect) {
  if (!effect) return "Ready to publish";
  const { fixed, broken } = effect;
  return `This would fix ${fixed.total ? count(fixed.total, "case") : "no case"} and break ${broken.total || "none"}`;
}

function headline({ id, fixed, broken }) {
  const moved =
    fixed == null ? "" : ` It fixed ${fixed ? count(fixed, "case") : "no case"} and broke ${broken || "none"}.`;
  return `Published as change ${id}.${moved}`;
}

function published(change, effect) {
  return h(`div.panel.published.${toneOf(effect)}`, [
    h("h3", headline(change)),
    effectOn(effect, true),
    floors(effect, "meets", "There is more to do. The catalogue does"),
    h("p.buttons", [
      effect && h("a.button.primary", { href: "#overview" }, "See what to fix next"),
      h("a.button", { href: `#history/${change.id}` }, "Undo in History"),
    ]),
  ]);
}

function floors(effect, meets, opening) {
  if (!effect) return null;
  if (!effect.failing.length) return h("div.note", `The catalogue ${meets} all its floors.`);
  return h("div.note", `${opening} not pass the gate yet:`, bullets(effect.failing.map(sentence)));
}
