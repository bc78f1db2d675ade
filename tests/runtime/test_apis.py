import json
import logging
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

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
            self.wfile.write(json.dumps(seen | {"error": "only data"}).encode())

    do_PUT = do_POST = do_GET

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
        "tags": "x,y&z",
        "ids": [1, 2],
        "filter": {"k": True},
        "X-Trace": "t",
        "session": "a;b",
    }
    assert skills.run("get", arguments | {"X-Key": "mine"}).status == "success"
    for name in ("put", "post"):
        skills.run(name, {"id": "rex", "name": "R&x", "age": "3"})
    got, put, post = server.seen
    assert got["path"] == "/v1/pets/a%20b%3Fc%23d?tags=x&tags=y%26z&ids=1%2C2&filter%5Bk%5D=true"
    assert got["headers"].items() >= {"X-Trace": "t", "X-Key": SECRET, "Cookie": "session=a%3Bb"}.items()
    assert (put["method"], json.loads(put["body"])) == ("PUT", {"name": "R&x", "age": 3})
    assert (post["body"], "Cookie" in post["headers"]) == ("name=R%26x&age=3", False)


def test_openapi_2(pets, server):
    parameters = [{"name": "ids", "in": "query"} | LIST, {"name": "note", "in": "formData"} | TEXT]
    skills = pets(document={"swagger": "2.0", "paths": {"/a": {"post": {"parameters": parameters}}}})
    skills.run("post_a", {"ids": ["1", "2"], "note": "hi"})
    assert (server.seen[0]["path"], server.seen[0]["body"]) == ("/v1/a?ids=1%2C2", "note=hi")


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
