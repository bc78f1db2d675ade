export const number = (value) => value.toLocaleString("en");
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const percent = (share) => (share == null ? "–" : `${(share * 100).toFixed(1)}%`);
export const chance = (share) => (share < 0.005 ? "<1%" : `${Math.min(99, Math.round(share * 100))}%`);
export const when = (at) => new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));
export const lines = (text) => text.match(/\S(?:.*\S)?/g) ?? [];

/** With a capital, unless it starts with a name such as cases.jsonl or recall_at_k. */
export const sentence = (text) => text.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
