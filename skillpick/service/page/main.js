import { get, session, setToken } from "./api.js";
import { complaint, count, fill, h } from "./dom.js";
import { evaluation } from "./evaluation.js";
import { feedback } from "./feedback.js";
import { history } from "./history.js";
import { reference } from "./reference.js";
import { skills } from "./skills.js";
import { tryRequest } from "./try.js";

const VIEWS = { try: tryRequest, skills, feedback, history, evaluation, api: reference };
const main = document.querySelector("main");
let shown = 0;

async function show() {
  const turn = ++shown;
  const [name, argument] = location.hash.slice(1).split("/");
  const view = Object.hasOwn(VIEWS, name) ? name : "try";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  let content;
  try {
    if (view !== "api") await refresh();
    content = await VIEWS[view](argument && decodeURIComponent(argument));
  } catch (error) {
    content = [401, 403].includes(error.status) ? signIn(error) : complaint(error);
  }
  if (turn !== shown) return;
  fill(main, content);
  scrollTo(0, 0);
  main.querySelector("[autofocus]")?.focus();
}

function signIn(error) {
  const input = h("input", { type: "password", ariaLabel: "Token", placeholder: "Token", autofocus: true });
  const onsubmit = (event) => {
    event.preventDefault();
    setToken(input.value.trim());
    show();
  };
  return [
    h("h1", error.status === 401 ? "This service needs a token" : "This needs an admin's token"),
    h("form.entry", { onsubmit }, input, h("button.primary", "Sign in")),
    error.status === 401 && sessionStorage.getItem("token") && complaint(new Error("That token is not valid.")),
    h("p.note", "It is kept until you close this tab."),
  ];
}

async function refresh() {
  const status = (session.status = await get("v1/status"));
  const revision = status.revision && [" · revision ", h("code", status.revision)];
  fill(document.querySelector("#status"), count(status.skills, "skill"), revision);
  showProblems(status.problems);
}

function showProblems(problems) {
  const place = document.querySelector("#problems");
  // A screen reader would otherwise read them out again at every poll.
  if (place.textContent !== problems.join(""))
    fill(
      place,
      problems.map((problem) => h("p", problem)),
    );
}

const poll = () => session.status && !document.hidden && refresh().catch((error) => showProblems([error.message]));

addEventListener("hashchange", show);
addEventListener("changed", poll);
setInterval(poll, 2000);
show();
