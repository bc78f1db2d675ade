// The API's reference, drawn from its OpenAPI document.

import { get } from "./api.js";
import { h, terms } from "./dom.js";

export async function reference() {
  const { paths, components } = await get("openapi.json");
  const resolved = (schema) => (schema?.$ref ? components.schemas[schema.$ref.split("/").at(-1)] : schema);
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })),
  );

  function fields(given) {
    const schema = resolved(given?.anyOf?.[0] ?? given?.items ?? given);
    if (schema?.oneOf) return schema.oneOf.map((kind) => [h("p", resolved(kind).description), fields(kind)]);
    if (!schema?.properties) return schema?.items && fields(schema.items);
    const rows = Object.entries(schema.properties);
    return terms(rows.map(([name, each]) => field(name, each, schema.required?.includes(name))));
  }

  function field(name, schema, required) {
    const kind = h("code", typeOf(schema), !required && ", optional");
    return [name, [kind, " ", schema.description, fields(schema)]];
  }

  function typeOf(given) {
    const schema = resolved(given);
    if (schema.const) return JSON.stringify(schema.const);
    if (schema.anyOf) return schema.anyOf.map(typeOf).join(" | ");
    return schema.enum?.join(" | ") ?? (schema.items ? `list of ${typeOf(schema.items)}` : (schema.type ?? "any"));
  }

  function entry({ method, path, summary, parameters = [], requestBody, responses }) {
    const json = (part) => fields(part?.content?.["application/json"]?.schema);
    const listed =
      parameters.length > 0 && terms(parameters.map((each) => field(each.name, each.schema, each.required)));
    const parts = { Parameters: listed, Body: json(requestBody), Answer: json(responses[200] ?? responses[201]) };
    return h(
      "details.row",
      h("summary", h("span.number.method", method.toUpperCase()), h("span", h("p.name", path), h("p.note", summary))),
      h(
        "div.opened",
        Object.entries(parts).map(([title, part]) => part && [h("h3", title), part]),
      ),
    );
  }

  const groups = Map.groupBy(operations, (operation) => operation.tags?.[0] ?? "other");
  return [
    h("h1", "API"),
    h(
      "p.note",
      "From ",
      h("a", { href: "openapi.json" }, "openapi.json"),
      ". Errors are ",
      h("code", '{"error": {"code", "message"}}'),
      ".",
    ),
    [...groups].map(([tag, members]) => [h("h2.tag", tag), h("div.list", members.map(entry))]),
  ];
}
