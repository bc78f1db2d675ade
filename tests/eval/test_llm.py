"""A scripted endpoint stands in for the chat model."""

from uuid import uuid4

import pytest

from skillpick.eval.llm.arguments import wrong_arguments


def calling(*names, arguments="{}", finish="tool_calls"):
    calls = [{"id": name, "type": "function", "function": {"name": name, "arguments": arguments}} for name in names]
    return {"choices": [{"index": 0, "finish_reason": finish, "message": {"role": "assistant", "tool_calls": calls}}]}


@pytest.fixture
def run(cli, four_skills, write, endpoint):
    model = f"scripted-{uuid4()}"  # The cache outlives the run.

    def run(script, *options, source=four_skills):
        answers = {case["request"]: answer for case, answer in script}
        endpoint.answer = lambda body: answers[body["messages"][-1]["content"]]
        cases = write("cases.jsonl", [case for case, _ in script])
        return cli("eval", "-c", source, cases, "--llm", "--chat-model", model, "--chat-url", endpoint.url, *options)

    return run


def test_each_failure_says_whose_fault_it_is(run, naming, endpoint, tmp_path):
    def case(name="book_room", **fields):
        return naming(name, **fields)[0]

    script = [
        (case(arguments={"room": "Oak"}), calling("book_room", arguments='{"room": "oak"}')),
        (case(expected=[]), "I cannot help with that."),
        (case("send_email", expected="book_room"), calling("book_room")),
        (case(), "Which room?"),
        (case(), calling("book_room", "made_up")),
        (case(expected=[]), calling("book_room")),
        (case(arguments={"room": "Oak"}), calling("book_room", arguments='{"room": "Elm"}')),
        (case(arguments={"room": "Oak"}), calling("book_room", arguments='{"room": ')),
    ]
    llm = run(script, "-k", 1, "--json").json["llm"]
    assert [(failure["fault"], failure["problem"]) for failure in llm["failures"]] == [
        ("router", "book_room was not offered"),
        ("model", "called nothing for book_room"),
        ("model", "called book_room, made_up for book_room"),
        ("model", "called book_room for a request out of scope"),
        ("model", "wrong arguments: room"),
        ("model", "the arguments are not a JSON object"),
    ]
    assert (llm["accuracy"], llm["argument_accuracy"], llm["faults"]) == (4 / 8, 1 / 3, {"router": 1, "model": 5})
    assert all(len(body["tools"]) == 1 for body in endpoint.bodies)

    assert "book_room was not offered" in run(script, "-k", 1, "--html", tmp_path / "report.html").out
    assert "wrong arguments: room" in (tmp_path / "report.html").read_text("utf-8")
    assert len(endpoint.bodies) == len(script)
    run(script, "-k", 2)
    assert len(endpoint.bodies) == 2 * len(script)


def test_stand_in_names_dependencies_and_history(run, write, endpoint):
    skills = [{"name": "crm.find_lead", "dependencies": ["log_in"]}, {"name": "log_in"}]
    history = [{"role": "assistant", "content": None}, {"role": "tool", "content": "3 leads"}]
    case = {"request": "crm.find_lead", "expected": "crm.find_lead", "history": history}
    source = write("crm.json", skills)
    run([(case, "")], source=source)
    (body,) = endpoint.bodies
    assert [message["role"] for message in body["messages"]] == ["system", "user", "user"]
    names = [tool["function"]["name"] for tool in body["tools"]]
    assert "crm.find_lead" not in names
    assert run([(case | {"history": []}, calling(*names))], "--json", source=source).json["llm"]["accuracy"] == 1


@pytest.mark.parametrize("failure", [(500, {"error": {"message": "busy"}}), {"choices": []}, calling(finish="length")])
def test_a_providers_error_is_never_a_wrong_answer(run, naming, endpoint, failure):
    good, unlucky = naming("book_room", 2)
    done = run([(good, calling("book_room")), (unlucky, failure)], "--json")
    llm = done.json["llm"]
    assert (done.code, llm["cases"], llm["accuracy"], llm["failures"], len(llm["errors"])) == (2, 1, 1, [], 1)
    assert "1 of 2 cases got no answer" in done.err and "cases.jsonl:2" in done.err

    endpoint.bodies.clear()
    done = run([(good, "not asked"), (unlucky, calling("book_room"))], "--json")
    assert (done.code, done.json["llm"]["accuracy"], len(endpoint.bodies)) == (0, 1, 1)


def test_a_dead_provider_is_given_up_on(run, naming, endpoint):
    done = run([(case, (401, {"error": {"message": "bad key"}})) for case in naming("book_room", 60)])
    assert done.code == 2 and "60 of 60" in done.err and "401: bad key" in done.err
    assert len(endpoint.bodies) < 30


def test_the_files_key_does_not_follow_a_typed_address(cli, four_skills, naming, write, endpoint, monkeypatch):
    monkeypatch.setenv("TEAM_KEY", "secret")
    chat = f'[chat]\nmodel = "{uuid4()}"\nbase_url = "{endpoint.url}"\napi_key_env = "TEAM_KEY"'
    settings = write("skillpick.toml", f'sources = "skills.json"\n{chat}')
    command = ("eval", "--settings", settings, write("cases.jsonl", naming("book_room")), "--llm")
    endpoint.answer = lambda body: "No."
    cli(*command)
    cli(*command, "--chat-url", f"{endpoint.url}/other")
    assert [headers["Authorization"] for headers in endpoint.headers] == ["Bearer secret", "Bearer none"]


@pytest.mark.parametrize(("option", "message"), [(["--llm"], "name a chat model"), (["--chat-model", "m"], "--llm")])
def test_half_a_request_for_a_model_is_bad_input(cli, four_skills, option, message):
    done = cli("eval", "-c", four_skills, "cases.jsonl", *option)
    assert done.code == 2 and message in done.err


@pytest.mark.parametrize(
    ("sent", "expected", "schema", "right"),
    [
        ({"x": " New  york", "extra": 1}, "new York", {}, True),
        ({"x": 2.0}, 2, {}, True),
        ({"x": "2"}, 2, {}, False),
        ({"x": 1}, True, {}, False),
        ({}, 0, {}, False),
        ({}, 5, {"default": 5}, True),
        ({"x": "NYC"}, ["New York", "NYC"], {"type": "string"}, True),
        ({}, ["", "NYC"], {"type": "string"}, True),
        ({"x": ["a", "b"]}, ["a", "b"], {"type": "array"}, True),
        ({"x": "a"}, ["a", "b"], {"type": "array"}, False),
        ({"x": ["a"]}, ["a", "b"], {"type": "array"}, False),
        ({"x": ["b"]}, [["a"], ["b"]], {"type": "array"}, True),
        ({"x": {"y": 2}}, [{"y": [1, 2]}], {"type": "object"}, True),
        ({"x": {"y": 3}}, {"y": 2}, True, False),
    ],
)
def test_arguments(sent, expected, schema, right):
    assert wrong_arguments(sent, {"x": expected}, {"properties": {"x": schema}}) == ([] if right else ["x"])


def test_cached_answers_are_their_owners_alone(run, naming, cache):
    (cache / "answers").mkdir(exist_ok=True)
    (cache / "answers").chmod(0o755)
    run([(naming("book_room")[0], calling("book_room"))])
    assert (cache / "answers").stat().st_mode & 0o777 == 0o700
