import { call, refreshStatus, session } from "./api.js";
import { button, fill, h, note } from "./dom.js";

export const needsToken = (error) => error.status === 401 || (error.status === 403 && session.status?.admin === false);

/** Asks for the token that `error` calls for. A token replaces the present one only once it is known to be better. */
export function signIn(error, then, heading = "h3") {
  const input = h("input", { type: "password", ariaLabel: "Token", placeholder: "Token", required: true });
  const problem = h("p.problem", { role: "alert" });
  input.autofocus = true;

  async function onsubmit(event) {
    event.preventDefault();
    try {
      const token = input.value.trim();
      const { admin, caller, role } = await call("GET", "v1/status", { token });
      if (error.status === 403 && !admin) throw new Error(`That is the ${role} token "${caller}", not an admin's.`);
      sessionStorage.setItem("token", token);
      await refreshStatus();
      then();
    } catch (failure) {
      fill(problem, failure.status === 401 ? "That token is not valid." : failure.message);
      input.select();
    }
  }

  const [title, why] = reason(error);
  return h("form.signin", { onsubmit }, [
    h(heading, title),
    h("p", why),
    h("div.entry", input, h("button.primary", "Sign in")),
    problem,
    note("The token is kept until you sign out or close this tab."),
  ]);
}

function reason(error) {
  if (error.status === 403) {
    const can = `You are signed in as "${session.status.caller}", who can try requests, read skills and send feedback.`;
    return ["This needs an admin's token", `${can} Whoever runs this service can give you an admin's token.`];
  }
  if (sessionStorage.getItem("token")) {
    return ["Your token is no longer accepted", "It may have been replaced. Sign in again: your drafts are kept."];
  }
  return ["Sign in", "This service needs a token. Whoever runs it can give you one."];
}

export function whoAmI() {
  const { caller, role } = session.status;
  if (!sessionStorage.getItem("token")) return "No sign-in needed";
  return [h("b", caller), caller !== role && h("span.badge", role), button("button.quiet", "Sign out", signOut)];
}

function signOut() {
  sessionStorage.clear();
  location.reload();
}
