import { refreshStatus, session } from "./api.js";
import { button, fill, h } from "./dom.js";
import { feedback } from "./feedback.js";
import { history } from "./history.js";
import { overview } from "./overview.js";
import { reference } from "./reference.js";
import { needsToken, signIn, whoAmI } from "./signin.js";
import { skill } from "./skill.js";
import { skills } from "./skills.js";
import { tryRequest } from "./try.js";
import { complaint, waiting } from "./widgets.js";
import { count } from "./words.js";

/** Each gets what follows its name in the address, and a signal that fires when the reader leaves. */
const VIEWS = {
  overview,
  skills: (name, signal) => (name ? skill(name, signal) : skills()),
  try: tryRequest,
  feedback,
  history,
  api: reference,
};
const main = document.querySelector("main");
let visit = new AbortController();

async function show() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [name, ...rest] = location.hash.slice(1).split("/");
  let [view, content] = [Object.hasOwn(VIEWS, name) && name, null];
  fill(main, waiting("Loading"));
  try {
    if (view === "api") poll();
    else await refreshStatus();
    view ||= session.status.admin && session.status.cases ? "overview" : "try";
    content = await VIEWS[view](decodeURIComponent(rest.join("/")), signal);
  } catch (error) {
    content = needsToken(error) ? signIn(error, show, "h1") : [complaint(error), button("button", "Try again", show)];
  }
  if (signal.aborted) return;
  for (const link of document.querySelectorAll("header nav a"))
    link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  fill(main, content);
  scrollTo(0, 0);
  const heading = main.querySelector("h1");
  if (heading) heading.tabIndex = -1;
  document.title = heading ? `${heading.firstChild.textContent} · skillpick` : "skillpick";
  (main.querySelector("[autofocus]") ?? heading)?.focus();
}

function showStatus() {
  const { skills, change, revision, problems } = session.status;
  update("#status", count(skills, "skill"), ` · change ${change}`, revision && [" · revision ", h("code", revision)]);
  update("#who", whoAmI());
  showProblems(problems);
}

function showProblems(problems) {
  const rows = problems.map((problem) => h("p", problem));
  update("#problems", rows);
}

/** Only if it differs. Each poll would otherwise take the focus away, and have a screen reader say it all again. */
function update(selector, ...children) {
  const [place, next] = [document.querySelector(selector), h("div", children)];
  if (place.textContent !== next.textContent) fill(place, [...next.childNodes]);
}

function poll() {
  refreshStatus().catch((error) => {
    if (error.status !== 401) return showProblems([error.message]);
    const isAsking = !session.status || main.querySelector(".signin");
    update("#who");
    showProblems(isAsking ? [] : [["Your token is no longer accepted. ", button("button", "Sign in again", show)]]);
  });
}

addEventListener("hashchange", show);
addEventListener("status", showStatus);
setInterval(() => session.status && !document.hidden && poll(), 2000);
show();
