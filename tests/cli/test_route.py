import os
import subprocess
import sys

import pytest

from skillpick import Router

SKILLS = [
    {"name": "get_forecast", "description": "Get the weather forecast for a town.", "owner": "ops"},
    {"name": "refund_order", "description": "Refund the payment\nfor an order.\x1b[2J", "tags": ["shop"]},
    {"name": "tell_time", "core": True},
]


@pytest.fixture
def source(write):
    return write("skills.json", SKILLS)


def command(*arguments, **environment):
    line = [sys.executable, "-m", "skillpick", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, encoding="utf-8", env=os.environ | environment, check=False)


def test_json_is_what_python_gives(cli, source):
    expected = Router.load(source).route("will it rain?", top_k=2).to_dict()
    assert list(expected) == ["decision", "matches", "offered", "question"]
    assert cli("route", "-c", source, "will it rain?", "-k", 2, "--json").json == expected
    assert cli("route", "-c", source, "-", "-k", 2, "--json", stdin="will it rain?\n").json == expected


def test_the_summary_is_plain_text(cli, source):
    out = cli("route", "-c", source, "refund my order", "-k", 1).out
    assert out.startswith("select: refund_order\n")
    assert "Refund the payment for an order. [2J\n" in out
    assert out.endswith("offered: tell_time, refund_order\n")


def test_history_only_and_format(cli, source, write):
    history = write("chat.json", {"messages": [{"role": "user", "content": "refund my order"}]})
    assert (
        cli("route", "-c", source, "yes", "--history", history, "--json").json["matches"][0]["name"] == "refund_order"
    )
    tools = cli("route", "-c", source, "rain?", "--only", "shop", "--format", "mcp").json["tools"]
    assert [tool["name"] for tool in tools] == ["refund_order"]


def test_list_keeps_unknown_fields(cli, source):
    assert cli("list", "-c", source, "--json").json == [*SKILLS[:2], SKILLS[2] | {"description": ""}]
    assert [line.split()[0] for line in cli("list", "-c", source).out.splitlines()] == [s["name"] for s in SKILLS]


def test_export(cli, source):
    assert cli("export", "-c", source, "--format", "anthropic").json == Router.load(source).tools("anthropic")
    assert "get_forecast" in cli("export", "-c", source, "--format", "prompt").out


def test_settings_are_read_beside_their_file_and_options_beat_them(cli, source, write, monkeypatch):
    settings = write("team/skillpick.toml", '\ufeffsources = "../skills.json"\ntop_k = 1\ncore = ["refund_order"]')
    assert len(cli("route", "--settings", settings, "rain?", "--json").json["matches"]) == 1
    monkeypatch.chdir(settings.parent)
    assert len(Router.load().route("rain?").matches) == 1
    answer = cli("route", "rain?", "-k", 3, "--core", "get_forecast", "--json").json
    assert (len(answer["matches"]), answer["offered"]) == (3, [skill["name"] for skill in SKILLS])


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({}, ["hi"], "skillpick.toml: no such file"),
        ({}, ["-c", "gone.json", "hi"], "gone.json"),
        ({"s.json": "[{"}, ["-c", "s.json", "hi"], "s.json:1"),
        ({"s.json": []}, ["-c", "s.json", "hi"], "empty"),
        ({"s.json": SKILLS * 2}, ["-c", "s.json", "hi"], "defined twice"),
        ({"s.json": [{"name": "a", "description": "A.", "dependencies": "a"}]}, ["-c", "s.json", "hi"], "cycle"),
        ({"s.json": SKILLS}, ["-c", "s.json", " "], "the request is empty"),
        ({"s.json": SKILLS}, ["-c", "s.json", "hi", "-k", "0"], "top_k"),
        ({"s.json": SKILLS}, ["-c", "s.json", "hi", "--core", "tel_time"], 'Did you mean "tell_time"'),
        ({"s.json": SKILLS}, ["-c", "s.json", "hi", "--model", "./no such/model"], "there is no model"),
        ({"s.json": SKILLS}, ["-c", "s.json", "hi", "--model", "."], "has no config.json"),
        ({"skillpick.toml": "topk = 3"}, ["hi"], 'Did you mean "top_k"'),
        ({"skillpick.toml": "top_k = \n"}, ["hi"], "line 1"),
    ],
)
def test_bad_input_is_one_message_and_exit_2(cli, write, tmp_path, monkeypatch, files, arguments, message):
    monkeypatch.chdir(tmp_path)
    for name, content in files.items():
        write(name, content)
    finished = cli("route", *arguments, "--json")
    assert (finished.code, finished.out, finished.err.count("\n")) == (2, "", 1)
    assert message in finished.err


def test_an_input_past_the_limit_is_not_given_a_length(cli, source):
    assert "more than the limit of 200,000" in cli("route", "-c", source, "-", stdin="a" * 300_000).err


def test_the_first_run_needs_the_hub_and_runs_after_index_do_not(cli, source, empty_cache, tmp_path):
    no_hub = {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    failed = command("route", "-c", source, "rain?", **no_hub)
    assert (failed.returncode, failed.stderr.count("\n")) == (2, 1)
    assert "skillpick index" in failed.stderr

    assert cli("index", "-c", source, "--multilingual", "--json").json["skills"] == 3
    for request in ("will it rain?", "明天会下雨吗"):
        assert "get_forecast" in command("route", "-c", source, request, **no_hub).stdout.splitlines()[2]


def test_a_cached_route_imports_nothing_heavy(source):
    Router.load(source)
    imported = command("route", "-c", source, "rain?", PYTHONPROFILEIMPORTTIME="1").stderr
    modules = {line.rpartition("|")[2].strip() for line in imported.splitlines()}
    assert "onnxruntime" in modules
    assert not modules & {"torch", "scipy", "openai", "onnx", "huggingface_hub", "fastapi", "sqlalchemy", "jinja2"}


def test_chinese_takes_two_columns_a_character(cli, write):
    source = write("skills.json", [{"name": "天气", "description": "A."}, {"name": "clock", "description": "B."}])
    assert cli("list", "-c", source).out == "天气     A.\nclock    B.\n"


def test_chinese_is_printed_under_an_ascii_locale(write):
    source = write("skills.json", [{"name": "天气", "description": "查询天气"}])
    assert "查询天气" in command("list", "-c", source, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0").stdout
