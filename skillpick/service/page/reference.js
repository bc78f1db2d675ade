// The API's reference, drawn from its OpenAPI document.

import { get } from "./api.js";
import { h, link, note } from "./dom.js";

const ROLES = { none: "no token", any: "any token", admin: "admin", run: "run" };
const LARGEST_SHOWN = 1e9; // Beyond it, a limit is only that of the number's type.

export async function reference() {
  const { info, paths, components } = await get("openapi.json");
  const resolved = (schema) => (schema?.$ref ? components.schemas[schema.$ref.split("/").at(-1)] : schema);
  const kinds = (schema) => (schema.anyOf ?? schema.oneOf ?? [schema]).map(resolved);
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method: method.toUpperCase(), ...operation })),
  );

  /** The fields of each kind of object that the schema allows. */
  function fields(given, isSent) {
    const found = kinds(resolved(given)).flatMap((kind) => (kind.items ? kinds(resolved(kind.items)) : kind));
    const objects = found.filter((kind) => kind.properties);
    return objects.map(({ description, properties, required = [] }) => {
      const rows = Object.entries(properties).map(([name, each]) => field(name, each, isSent, required.includes(name)));
      return [objects.length > 1 && description && h("p.kind", prose(description)), h("dl.fields", rows)];
    });
  }

  function field(name, schema, isSent, isRequired, meaning = schema.description) {
    const usual = schema.default == null ? "optional" : `default ${JSON.stringify(schema.default)}`;
    const facts = isSent ? [isRequired ? "required" : usual, ...kinds(schema).flatMap(limits)] : [];
    const inner = fields(schema, isSent);
    return h(
      "div",
      h("dt", h("span.name", name), " ", [typeOf(schema), ...facts].join(" · ")),
      h("dd", prose(meaning), inner.length > 0 && h("details", h("summary", "Its fields"), inner)),
    );
  }

  function typeOf(given) {
    const schema = resolved(given);
    const values = schema.enum ?? (schema.const && [schema.const]);
    if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
    if (schema.anyOf || schema.oneOf) return [...new Set(kinds(schema).map(typeOf))].join(" | ");
    return schema.items ? `list of ${typeOf(schema.items)}` : (schema.type ?? "any");
  }

  function details(operation) {
    const { description, parameters = [], requestBody, responses } = operation;
    const [status, answer] = Object.entries(responses)[0];
    const [sent, got] = [requestBody, answer].map(media);
    const headers = Object.entries(answer.headers ?? {});
    const listed = (rows) => rows.length > 0 && h("dl.fields", rows);
    const parts = {
      "Example request": h("pre", curl(operation)),
      [`Example answer (${status})`]: h("pre", typeof got.example === "string" ? got.example : json(got.example)),
      Parameters: listed(parameters.map((it) => field(it.name, it.schema, true, it.required, it.description))),
      Body: sent && [note(requestBody.description), fields(sent.schema, true)],
      Answer: got.schema && fields(got.schema, false).length > 0 && fields(got.schema, false),
      "Answer's headers": listed(headers.map(([name, it]) => field(name, it.schema, false, false, it.description))),
    };
    const titled = Object.entries(parts).map(([title, part]) => part && [h("h3", title), part]);
    return h("div.opened", description && h("p", prose(description)), titled);
  }

  function entry(operation) {
    const { method, path, summary, "x-role": role } = operation;
    const title = h("span", h("p.name", path, h("span.badge", ROLES[role])), note(summary));
    const row = h("details.row.call", h("summary", h("span.number.method", method), title));
    row.addEventListener("toggle", () => row.append(details(operation)), { once: true });
    return row;
  }

  const groups = Map.groupBy(operations, (operation) => operation.tags[0]);
  return [
    h("h1", "API"),
    info.description.split("\n\n").map((text) => h("p.introduction", prose(text))),
    note("Programs get all of this from ", link("openapi.json", "openapi.json"), "."),
    [...groups].map(([tag, members]) => [h("h2.tag", tag), h("div.list", members.map(entry))]),
  ];
}

const media = (part) => part && Object.values(part.content)[0];
const json = (value) => JSON.stringify(value, null, 2);
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const prose = (text = "") => text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));

function limits(schema) {
  const span = (least, most, unit = "") =>
    most < LARGEST_SHOWN ? `${least ? `${least} to` : "up to"} ${most.toLocaleString("en")}${unit}` : [];
  return [
    span(schema.minimum, schema.maximum),
    span(schema.minLength, schema.maxLength, " characters"),
    span(schema.minItems, schema.maxItems, " entries"),
    span(0, schema.items?.maxLength, " characters each"),
  ].flat();
}

function curl({ method, path, parameters = [], requestBody, operationId, "x-role": role }) {
  const given = (place) => parameters.filter((it) => it.in === place && "example" in it);
  const filled = given("path").reduce((text, { name, example }) => text.replace(`{${name}}`, example), path);
  const url = new URL(`.${filled}`, location.href);
  url.search = new URLSearchParams(given("query").map(({ name, example }) => [name, example]));
  const proxied = ["X-Skillpick-Token: $TOKEN", "Authorization: Bearer $KEY", "Content-Type: application/json"];
  const own = role === "none" ? [] : ["Authorization: Bearer $TOKEN"];
  const access = operationId.startsWith("proxy_") ? proxied : own;
  const headers = [...access, ...given("header").map(({ name, example }) => `${name}: ${example}`)];
  return [
    `curl ${method === "GET" ? "" : `-X ${method} `}${quoted(url.href)}`,
    ...headers.map((header) => `-H "${header}"`),
    ...(requestBody ? [`-d ${quoted(json(media(requestBody).example))}`] : []),
  ].join(" \\\n  ");
}
