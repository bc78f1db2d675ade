// The token is kept for this tab only, and sent to this service only.

export const session = { status: null };

export async function call(method, path, { query = {}, body, token = sessionStorage.getItem("token") } = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  const response = await fetch(`${path}?${new URLSearchParams(given)}`, {
    method,
    headers: token ? { "X-Skillpick-Token": token.replace(/[^ -~]/g, "?") } : {},
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Error("The service cannot be reached. Try again in a moment.");
  });
  const answer = await response.json().catch(() => ({ error: { message: `The answer was ${response.status}.` } }));
  if (!response.ok) throw Object.assign(new Error(), answer.error, { status: response.status });
  return answer;
}

export const get = (path, query) => call("GET", path, { query });
export const post = (path, body) => call("POST", path, { body });
export const about = (path, name) => `v1/${path}/${encodeURIComponent(name)}`;

/** Fires "status" on the window, and "revised" too if a change has gone live since the last call. */
export async function refreshStatus() {
  const status = await get("v1/status");
  const isRevised = session.status && session.status.change !== status.change;
  session.status = status;
  dispatchEvent(new Event("status"));
  if (isRevised) dispatchEvent(new Event("revised"));
}
