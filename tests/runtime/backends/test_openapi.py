import json
import logging
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

FORM = "application/x-www-form-urlencoded"
NULLS = dict.fromkeys(["state", "milestone", "due"])
SECRET = "s3cret/value+1"
TEXT, LIST = {"type": "string"}, {"type": "array", "items": {"type": "string"}}


def parameter(name, location, schema=TEXT, **more):
    return {"name": name, "in": location, "schema": schema} | more


def body(kind):
    return {"content": {kind: {"schema": {"properties": {"name": TEXT, "age": {"type": "integer"}}}}}}


PARAMETERS = [
    *(parameter("tags", "query", LIST), parameter("ids", "query", LIST, explode=False)),
    parameter("filter", "query", {"type": "object"}, style="deepObject"),
    *(parameter(name, "header") for name in ("X-Trace", "X-Key", "Host")),
    parameter("session", "cookie"),
]
PATHS = {
    "/pets/{id}": {
        "parameters": [parameter("id", "path")],
        "get": {"operationId": "get", "parameters": PARAMETERS},
        "put": {"operationId": "put", "requestBody": body("application/json")},
        "post": {"operationId": "post", "requestBody": body("application/x-www-form-urlencoded")},
    }
}


class Echo(BaseHTTPRequestHandler):
    def do_GET(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        seen = {"method": self.command, "path": self.path, "headers": dict(self.headers), "body": content}
        self.server.seen.append(seen)
        wanted = self.path.rpartition("/")[2]
        if wanted == "hang":
            self.server.released.wait()
        if wanted not in ("hang", "drop"):
            self.send_response(int(wanted) if wanted.isdigit() else 200)
            for header in {"Content-Type": "application/json", "Location": "/moved", "Set-Cookie": "a=b"}.items():
                self.send_header(*header)
            self.end_headers()
            found = {"error": "only data"} if self.command == "GET" else {}
            self.wfile.write(json.dumps(seen | found | {"status": wanted}).encode())

    do_PUT = do_POST = do_PATCH = do_QUERY = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        server.seen, server.released = [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def pets(runner, write, server, monkeypatch):
    monkeypatch.setenv("PETS", SECRET)

    def pets(slashes=(), document=None, **settings):
        file = write("api/pets.json", document or {"openapi": "3.1.0", "paths": PATHS})
        api = {"base_url": f"http://127.0.0.1:{server.server_port}/v1/", "headers": {"X-Key": "${PETS}"}}
        return runner(file.parent, apis=[api | {"file": file, "slashes": slashes}], **settings)

    return pets


def test_arguments_go_where_the_description_says(pets, server):
    skills = pets()
    arguments = {
        "id": "a b?c#d",
        "tags": ["x", "y&z"],
        "ids": [1, 2],
        "filter": {"k": True},
        "X-Trace": "t",
        "session": "a;b",
    }
    assert skills.run("get", arguments | {"X-Key": "mine"}).status == "success"
    for name in ("put", "post"):
        skills.run(name, {"id": "rex", "name": "R&x", "age": "3"})
    got, put, post = server.seen
    assert got["path"] == "/v1/pets/a%20b%3Fc%23d?tags=x&tags=y%26z&ids=1,2&filter%5Bk%5D=true"
    assert got["headers"].items() >= {"X-Trace": "t", "X-Key": SECRET, "Cookie": "session=a%3Bb"}.items()
    assert (put["method"], json.loads(put["body"])) == ("PUT", {"name": "R&x", "age": 3})
    assert (post["body"], "Cookie" in post["headers"]) == ("name=R%26x&age=3", False)


def test_openapi_2(pets, server):
    parameters = [{"name": "ids", "in": "query"} | LIST, {"name": "note", "in": "formData"} | TEXT]
    skills = pets(document={"swagger": "2.0", "paths": {"/a": {"post": {"parameters": parameters}}}})
    skills.run("post_a", {"ids": ["1", "2"], "note": "hi"})
    assert (server.seen[0]["path"], server.seen[0]["body"]) == ("/v1/a?ids=1,2", "note=hi")


@pytest.mark.parametrize(
    "value", ["", ".", "..", "..;", "../admin", "1/owner", "..\\a", "%2e%2e", "%252e%252e%252fa", "a\nb"]
)
def test_an_argument_cannot_leave_the_path(pets, server, value):
    result = pets().run("get", {"id": value})
    assert (result.code, '"id"' in result.message, server.seen) == ("INVALID_ARGUMENTS", True, [])


def test_slashes_where_the_settings_allow_them(pets, server):
    skills = pets(slashes=["id"])
    assert [skills.run("get", {"id": value}).status for value in ("docs/a.md", "docs/../a", "/a")] == [
        "success",
        "error",
        "error",
    ]
    assert [each["path"] for each in server.seen] == ["/v1/pets/docs%2Fa.md"]


@pytest.mark.parametrize("header", [{"Host": "localhost"}, {"X-Trace": "a\r\nX-Other: b"}])
def test_an_argument_cannot_steer_by_a_header(pets, server, header):
    assert (pets().run("get", {"id": "a"} | header).code, server.seen) == ("INVALID_ARGUMENTS", [])


@pytest.mark.parametrize(
    ("asked", "code"), [("404", "HTTP_404"), ("307", "HTTP_307"), ("hang", "TIMEOUT"), ("drop", "CRASHED")]
)
def test_failures_are_neither_followed_nor_repeated(pets, server, asked, code):
    assert (pets(timeout=1.5).run("get", {"id": asked}).code, len(server.seen)) == (code, 1)


def test_an_api_that_is_down(pets, server):
    skills = pets()
    server.shutdown()
    server.server_close()
    assert skills.run("get", {"id": "a"}).code == "UNREACHABLE"


def test_another_file_gets_neither_the_address_nor_the_key(pets, write, server):
    write("api/other.json", {"openapi": "3.1.0", "paths": {"/other": {"get": {}}}})
    assert ("[[run.apis]]" in pets().run("get_other").suggestion, server.seen) == (True, [])


def test_a_secret_that_the_api_echoes_is_masked_everywhere(pets, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    skills = pets(record="runs.jsonl")
    results = [skills.run("get", {"id": asked, "X-Trace": SECRET, "tags": [SECRET]}) for asked in ("200", "500")]
    assert results[0].data["headers"]["X-Key"] == "***"
    assert (
        "s3cret" not in f"{results} {[vars(each) for each in caplog.records]} {(tmp_path / 'runs.jsonl').read_text()}"
    )


def test_a_write_that_answers_error_has_failed_and_a_read_has_not(pets):
    assert [pets().run(name, {"id": "error"}).status for name in ("get", "post")] == ["success", "error"]


@pytest.mark.parametrize(
    ("name", "arguments", "path", "content"),
    [
        ("update_issue", {"id": "a"} | NULLS, "/issues/a", json.dumps(NULLS)),
        ("auth_header", {}, "/auth", ""),
        ("json_param", {"filter": {"status": "open"}}, "/content?filter=%7B%22status%22%3A%22open%22%7D", ""),
        ("no_explode", {"color": {"R": 1, "G": 2}}, "/noexplode?color=R,1,G,2", ""),
        ("stripe_form", {"items": [{"price": "p_1"}]}, "/v1/subscriptions", "items%5B0%5D%5Bprice%5D=p_1"),
        ("optional_body", {}, "/optional", ""),
        ("query_method", {}, "/q", ""),
        ("fastapi_enum_keys", {"titles": {"en": "a"}}, "/products", '{"titles": {"en": "a"}}'),
    ],
)
def test_reported_calls(cli, write, server, name, arguments, path, content):
    file = Path(__file__).parent / "reported/openapi-calls" / ("nullable.yaml" if "id" in arguments else "styles.json")
    api = f'file = "{file}"\nbase_url = "http://127.0.0.1:{server.server_port}"'
    write("skillpick.toml", f'sources = "{file}"\n[[run.apis]]\n{api}')
    seen = cli("run", name, "--args", json.dumps(arguments)).json
    assert (seen["path"], seen["body"]) == (path, content)


@pytest.fixture
def call(pets):
    """call(operation, **arguments) gives what the server saw, or else the failure."""

    def call(operation, path="/a", version=("openapi", "3.1.0"), **arguments):
        document = dict([version]) | {"paths": {path: {"post": operation | {"operationId": "it"}}}}
        result = pets(document=document).run("it", arguments)
        return result.data if result.status == "success" else result

    return call


# The table "Style Examples" of OpenAPI 3.1.1, with shorter values.
@pytest.mark.parametrize(
    ("location", "style", "explode", "text", "array", "mapping"),
    [
        ("path", "matrix", None, ";c=x", ";c=x,y", ";c=R,1,G,2"),
        ("path", "matrix", True, ";c=x", ";c=x;c=y", ";R=1;G=2"),
        ("path", "label", None, ".x", ".x,y", ".R,1,G,2"),
        ("path", "label", True, ".x", ".x.y", ".R=1.G=2"),
        ("path", None, None, "x", "x,y", "R,1,G,2"),
        ("path", "simple", True, "x", "x,y", "R=1,G=2"),
        ("header", None, None, "x", "x,y", "R,1,G,2"),
        ("header", None, True, "x", "x,y", "R=1,G=2"),
        ("cookie", None, False, "c=x", "c=x,y", "c=R,1,G,2"),
        ("cookie", None, None, "c=x", "c=x; c=y", "R=1; G=2"),
        *[
            (location, *row)
            for location in ("query", "field")
            for row in [
                ("form", False, "c=x", "c=x,y", "c=R,1,G,2"),
                ("form", None, "c=x", "c=x&c=y", "R=1&G=2"),
                ("spaceDelimited", None, "c=x", "c=x%20y", "c=R%201%20G%202"),
                ("pipeDelimited", False, "c=x", "c=x%7Cy", "c=R%7C1%7CG%7C2"),
                ("deepObject", True, "c=x", "c%5B0%5D=x&c%5B1%5D=y", "c%5BR%5D=1&c%5BG%5D=2"),
            ]
        ],
    ],
)
def test_styles(call, location, style, explode, text, array, mapping):
    how = {key: value for key, value in {"style": style, "explode": explode}.items() if value is not None}
    operation = {"parameters": [parameter("c", location, {}, **how)]}
    if location == "field":
        operation = {"requestBody": {"content": {FORM: {"schema": {"properties": {"c": {}}}, "encoding": {"c": how}}}}}
    for value, written in (("x", text), (["x", "y"], array), ({"R": 1, "G": 2}, mapping)):
        seen = call(operation, "/a/{c}" if location == "path" else "/a", c=value)
        places = {"header": seen["headers"].get("c"), "cookie": seen["headers"].get("Cookie"), "field": seen["body"]}
        assert places.get(location, seen["path"][len("/v1/a?") :]) == written


@pytest.mark.parametrize(
    ("how", "value", "query"),
    [
        ({"explode": False}, ["a,b", "c"], "?c=a%2Cb,c"),
        ({"allowReserved": True}, "a/b:c%20d%&e#", "?c=a/b:c%20d%25%26e%23"),
        ({"content": {"application/json": {}}}, "a", "?c=%22a%22"),
        ({"content": {"text/plain": {}}}, "a b", "?c=a%20b"),
        *[({}, nothing, "") for nothing in (None, [], {})],
    ],
)
def test_queries(call, how, value, query):
    assert call({"parameters": [{"name": "c", "in": "query"} | how]}, c=value)["path"] == f"/v1/a{query}"


@pytest.mark.parametrize(
    ("location", "style", "item"), [("header", "simple", "a,b"), ("query", "pipeDelimited", "a|b")]
)
def test_an_item_that_holds_its_delimiter_is_refused(call, location, style, item):
    assert (
        "which separates them" in call({"parameters": [parameter("c", location, LIST, style=style)]}, c=[item]).message
    )


@pytest.mark.parametrize(
    ("written", "query"), [("ssv", "x%20y"), ("tsv", "x%09y"), ("pipes", "x%7Cy"), ("multi", "x&c=y")]
)
def test_collection_formats(call, written, query):
    operation = {"parameters": [{"name": "c", "in": "query", "collectionFormat": written} | LIST]}
    assert call(operation, version=("swagger", "2.0"), c=["x", "y"])["path"] == f"/v1/a?c={query}"


@pytest.mark.parametrize(
    ("kind", "value", "content"),
    [
        (FORM, {"a": {"b": 1}, "c": [1, 2], "d": None}, "a=%7B%22b%22%3A1%7D&c=1&c=2&d="),
        ("application/merge-patch+json", None, "null"),
        ("application/x-ndjson", [{"a": 1}, 2], '{"a": 1}\n2\n'),
        ("text/plain", 5, "5"),
        ("application/xml", "<a/>", "<a/>"),
    ],
)
def test_bodies(call, kind, value, content):
    seen = call({"requestBody": {"content": {kind: {}}}}, body=value)
    assert (seen["headers"]["Content-Type"], seen["body"]) == (kind, content)


def test_an_object_is_not_sent_as_json_where_xml_is_wanted(call):
    assert call({"requestBody": body("application/xml")}, name="Rex").code == "NOT_RUNNABLE"


def test_the_parts_of_a_multipart_body(call):
    media = {"encoding": {"b": {"contentType": "text/csv"}, "c": {"explode": False}}}
    seen = call(
        {"requestBody": {"content": {"multipart/form-data": media}}}, body={"a": {"k": 1}, "b": "x", "c": ["é", 2]}
    )
    for part in ('"a"\nContent-Type: application/json\n\n{"k":1}', '"b"\nContent-Type: text/csv\n\nx', '"c"\n\né,2'):
        assert f"name={part}\n" in seen["body"].replace("\r", "")


def test_an_optional_body_is_whole_or_absent(call):
    schema = {"properties": {"a": TEXT, "b": TEXT, "c": TEXT}, "required": ["a", "b"]}
    operation = {"requestBody": {"content": {"application/json": {"schema": schema}}}}
    assert "Content-Type" not in call(operation)["headers"]
    assert call(operation, a="1", b="2")["body"] == '{"a": "1", "b": "2"}'
    assert all(
        "is missing" in call(operation, **dict.fromkeys(names, "1")).message for names in ("a", "b", "c", "ac", "bc")
    )
    assert call({"requestBody": body("application/json") | {"required": True}})["body"] == "{}"


@pytest.mark.parametrize(
    "schema",
    [
        TEXT | {"x-nullable": True},
        {"type": ["string", "null"], "enum": ["x"]},
        {"type": ["string", "null"], "allOf": [TEXT]},
        {"anyOf": [TEXT, {"type": "null"}]},
        {"nullable": True, "const": "x"},
        {"nullable": True, "oneOf": [TEXT | {"nullable": True}, LIST | {"nullable": True}]},
    ],
)
def test_null_is_sent_however_it_is_allowed(call, schema):
    operation = {"requestBody": {"content": {"application/json": {"schema": {"properties": {"a": schema}}}}}}
    assert [call(operation, a=each)["body"] for each in (None, "x")] == ['{"a": null}', '{"a": "x"}']
