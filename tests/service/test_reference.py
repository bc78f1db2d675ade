"""The OpenAPI document says all that a caller needs, and its examples work.

To write the service's real answers into examples.yaml: RECORD_ANSWERS=1 pytest tests/service/test_reference.py
"""

import json
import os
import shutil
from pathlib import Path

import pytest
import yaml
from jsonschema_rs import Draft202012Validator

from skillpick.service.api import reference
from tests.conftest import ScriptedHandler
from tests.serving import ADMIN, ROUTE, bearer, eventually

SAMPLES = Path(__file__).parents[2] / "examples"
TOKENS = {"any": ROUTE, "admin": ADMIN, "run": "run-secret-0123456789"}
HEADING = "# The OpenAPI document's examples. tests/service/test_reference.py makes these calls in this order.\n"
RECORDING = "RECORD_ANSWERS" in os.environ
AS_IN_FILES = {"Case", "Message"}
"""Only the size of the body limits these."""


@pytest.fixture
def start(app, endpoint, monkeypatch):
    for variable, role in {"TOKEN": "any", "ADMIN_TOKEN": "admin", "RUN_TOKEN": "run"}.items():
        monkeypatch.setenv(f"SKILLPICK_{variable}", TOKENS[role])
    models = f'\nproxy.upstream = "{endpoint.url}"\nchat = {{ model = "MODEL", base_url = "{endpoint.url}" }}\n'
    return lambda toml="": app(toml + models)


def operations(document):
    paths = document["paths"].items()
    return {f"{method.upper()} {path}": each for path, methods in paths for method, each in methods.items()}


def media(part):
    return next(iter(part["content"].values()))


def success(operation):
    return operation["responses"][min(operation["responses"])]


def nested(schema, document):
    """The schema and all within it."""
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        if name.partition("-")[0] not in AS_IN_FILES:
            yield from nested(document["components"]["schemas"][name], document)
        return
    yield schema
    parts = [*schema.get("properties", {}).values(), *schema.get("anyOf", ()), *schema.get("oneOf", ())]
    for part in filter(None, [*parts, schema.get("items")]):
        yield from nested(part, document)


def validate(value, schema, document):
    Draft202012Validator(schema | {"components": document["components"]}).validate(value)


def test_every_call_and_field_is_explained(start):
    client = start()
    document = client.get("/openapi.json").json()
    assert "Authorization: Bearer" in document["info"]["description"]
    assert operations(document).keys() == reference.examples().keys()
    for name, schema in document["components"]["schemas"].items():
        assert not [field for field, each in schema.get("properties", {}).items() if not each.get("description")], name

    for call, operation in operations(document).items():
        assert operation["summary"], call
        for parameter in operation.get("parameters", ()):
            assert parameter["description"], (call, parameter)
            assert "example" in parameter if parameter.get("required") else "default" in parameter["schema"], call
            if "example" in parameter:
                validate(parameter["example"], parameter["schema"], document)
        for part in filter(None, [operation.get("requestBody"), success(operation)]):
            validate(media(part)["example"], media(part).get("schema", {}), document)
        for schema in nested(media(operation["requestBody"])["schema"], document) if "requestBody" in operation else ():
            limit = {"string": "maxLength", "array": "maxItems", "integer": "maximum"}.get(schema.get("type"))
            assert not limit or schema.keys() & {limit, "enum", "const"}, (call, schema)
            for field, each in schema.get("properties", {}).items():
                assert field in schema.get("required", ()) or "default" in each, (call, field)


def test_the_role_of_each_call_is_the_one_that_it_enforces(start):
    client = start()
    for call, operation in operations(client.get("/openapi.json").json()).items():
        method, path = call.replace("{", "").replace("}", "").split()
        role = operation["x-role"]
        assert (client.request(method, path).status_code == 401) == (role != "none"), call
        for other in TOKENS.keys() - {role} if role in ("admin", "run") else ():
            assert client.request(method, path, headers=bearer(TOKENS[other])).status_code == 403, call


class Provider(ScriptedHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.answer(None)).encode())

    do_DELETE = do_GET


def teacher(body):
    (skill,) = json.loads(body["messages"][1]["content"])["skills"]
    return json.dumps({"id": skill["id"], "requests": ["buzz me before the stand-up", "don't let me forget my keys"]})


def test_the_examples_work(start, endpoint):
    """On examples/workplace. None of its skills has code, so one that has is added."""
    shutil.rmtree("skills")
    shutil.copytree(SAMPLES / "workplace", ".", dirs_exist_ok=True)
    shutil.copytree(SAMPLES / "skills" / "date_utils", "skills/date_utils")
    settings = Path("skillpick.toml").read_text().partition("\n")[2] + "recording.enabled = true\n"
    if not RECORDING:  # With one model and fewer examples, the edits are quick.
        settings = settings.replace(', "more_examples.jsonl"', "") + 'model = "all-MiniLM-L6-v2"'
    client = start(settings)
    document, examples, ids = client.get("/openapi.json").json(), {}, {}
    endpoint.RequestHandlerClass = Provider

    def send(call, example):
        method, path = call.split()
        operation, given = operations(document)[call], {"path": {}, "query": {}, "header": {}}
        for parameter in operation.get("parameters", ()):
            if "example" in parameter:
                given[parameter["in"]][parameter["name"]] = ids.get(parameter["example"], parameter["example"])
        body = example.get("body")
        body = body | {"question": ids["QUESTION"]} if body and "question" in body else body
        headers = given["header"] | (bearer(TOKENS[operation["x-role"]]) if operation["security"] else {})
        sent = client.request(method, path.format(**given["path"]), params=given["query"], headers=headers, json=body)
        assert str(sent.status_code) == min(operation["responses"]), (call, sent.text)
        answer = sent.text if path == "/metrics" else sent.json()
        validate(answer, media(success(operation)).get("schema", {}), document)
        return answer

    for call, example in reference.examples().items():
        is_proxied = operations(document)[call]["operationId"].startswith("proxy_")
        endpoint.answer = (lambda _, its=example: its["answer"]) if is_proxied else teacher
        answer = send(call, example)
        if call == "GET /v1/tasks/{task}":
            answer = eventually(lambda call=call: "question" in (now := send(call, {})) and now)
            ids["QUESTION"] = answer["question"]["id"]
        if call == "POST /v1/tasks":
            ids["TASK"] = answer["task"]
        assert not is_proxied or answer == example["answer"], call
        assert isinstance(answer, str) or answer.get("status") != "error", (call, answer)
        examples[call] = example | {"answer": shortened(answer, {real: name for name, real in ids.items()})}

    if RECORDING:
        text = yaml.safe_dump(examples, sort_keys=False, allow_unicode=True, default_flow_style=None, width=116)
        reference.EXAMPLES.write_text(HEADING + text, "utf-8")


def shortened(value, names):
    match value:
        case dict():
            return {key: shortened(each, names) for key, each in value.items()}
        case list():
            return [shortened(each, names) for each in value[: 2 if value and isinstance(value[0], dict) else 10]]
        case float():
            return round(value, 3)
        case str():
            return "\n".join(names.get(value, value).replace(f"{Path.cwd()}/", "").split("\n")[:3])
    return value
