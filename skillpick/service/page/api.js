// The token is kept for this tab only, and sent to this service only.

export const session = { status: null };

export function setToken(token) {
  sessionStorage.setItem("token", token);
}

export async function call(method, path, { query = {}, body } = {}) {
  const token = sessionStorage.getItem("token");
  const given = Object.entries(query).filter(([, value]) => value != null);
  const response = await fetch(`${path}?${new URLSearchParams(given)}`, {
    method,
    headers: token ? { "X-Skillpick-Token": token.replace(/[^ -~]/g, "?") } : {},
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Error("The service cannot be reached.");
  });
  const answer = await response.json().catch(() => ({ error: { message: `The answer was ${response.status}.` } }));
  if (!response.ok) throw Object.assign(new Error(), answer.error, { status: response.status });
  if (method !== "GET") dispatchEvent(new Event("changed"));
  return answer;
}

export const get = (path, query) => call("GET", path, { query });
export const post = (path, body) => call("POST", path, { body });
export const skillPath = (name) => `v1/skills/${encodeURIComponent(name)}`;
