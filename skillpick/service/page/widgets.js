// Waiting, failing and paging, which every view does in the same way.

import { get, session } from "./api.js";
import { bullets, button, empty, fill, h } from "./dom.js";
import { needsToken, signIn } from "./signin.js";
import { number, sentence } from "./words.js";

export const done = (...children) => h("p.message.good", { role: "status" }, children);
export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

/** Says what went wrong. If another token would help, it asks for one and then calls `retry`. */
export function complaint(error, retry) {
  if (retry && needsToken(error)) return h("div.message", signIn(error, retry));
  const text = error.reasons ? "The gate refused this change, so nothing has changed." : sentence(error.message);
  return h("div.message.bad", { role: "alert" }, text, bullets(error.reasons ?? []));
}

/** A line that counts the seconds. With `follow`, it also tells which step of a change the service is at. */
export function waiting(text, follow = false) {
  const [step, clock, start] = [h("span", `${text}…`), h("span.note", { ariaHidden: "true" }), Date.now()];
  const line = h("p.waiting", { role: "status" }, step, clock);
  async function tick() {
    if (!line.isConnected) return;
    const seconds = Math.floor((Date.now() - start) / 1000);
    fill(clock, seconds > 1 && `${seconds} s`);
    const { activity } = follow ? await get("v1/status").catch(() => ({})) : {};
    if (activity) {
      const isOurs = activity.author === session.status.caller;
      const said = isOurs ? `${activity.step}…` : `Waiting for a change by ${activity.author}…`;
      if (said !== step.textContent) fill(step, said);
    }
    setTimeout(tick, 500);
  }
  setTimeout(tick, 250);
  return line;
}

/** Fills `place` with what `work` gives, or with why it failed. Of two calls for one place, the later one wins. */
export async function load(place, work, doing) {
  const turn = (place.turn = {});
  if (doing) fill(place, waiting(doing));
  const content = await work().catch((error) => complaint(error, () => load(place, work, doing)));
  if (turn === place.turn) fill(place, content);
}

/** A button that loads `work` into `outcome`, and ignores clicks meanwhile. Unlike a disabled one, it keeps the focus. */
export function action(selector, label, outcome, work, doing) {
  const element = button(selector, label, async () => {
    if (element.ariaDisabled) return;
    element.ariaDisabled = "true";
    await load(outcome, work, doing);
    element.ariaDisabled = null;
  });
  return element;
}

/** A list that grows as `page({offset, limit}, last item)` gives [items, total]. The total may be unknown. */
export async function paged(page, show, nothing, first = 100) {
  const [list, more, outcome, items] = [h("div.list"), h("div.more"), h("div"), []];
  const next = action("button.quiet", "", outcome, () => add(100));
  async function add(limit) {
    const [found, total] = await page({ offset: items.length, limit }, items.at(-1));
    items.push(...found);
    list.append(...found.map((item, index) => show(item, list.children.length + index)));
    fill(next, total ? `Show more (${number(total - items.length)} left)` : "Show more");
    more.hidden = found.length < limit || items.length === total;
  }
  await add(first);
  return items.length ? [list, fill(more, next, outcome)] : nothing && empty(nothing);
}

/** For `paged`: the list under `key` in what this path answers. */
export const pagesOf = (path, key, query) => async (range) => {
  const answer = await get(path, { ...query, ...range });
  return [answer[key], answer.total];
};

/** A row that opens, and loads its body when it first does. */
export function expandable(summary, work) {
  const body = h("div.opened");
  const ontoggle = () => body.hasChildNodes() || load(body, work, "Loading");
  return h("details.row", { ontoggle }, h("summary", summary), body);
}

/** For an outcome whose own place has left the screen. It stays until it is closed. */
export function notify(...children) {
  const close = button("button.quiet", "Close", () => notice.remove());
  const notice = h("div.notice", h("div", children), close);
  document.querySelector("#notices").append(notice);
}
