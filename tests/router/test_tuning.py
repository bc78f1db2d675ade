import json
import sys

import pytest

from skillpick import Router, SkillpickError
from skillpick.eval.screening import screen
from skillpick.index.encoders import ENGLISH, MULTILINGUAL, load_encoder
from skillpick.index.encoders.fast import FastEncoder
from skillpick.router.models import Models, Tuning
from skillpick.router.query.identity import digest
from skillpick.settings import Settings
from skillpick.skills.case import Case, read_cases

# In-house words that no model knows to belong together.
DESKS = {"red_desk": ["walrus", "violin", "Tuesday"], "blue_desk": ["seal", "cello", "Wednesday"]}
FORMS = ["{}", "the {} one", "about {}", "{} please", "I need {}", "get {}", "is {} in?", "{} now", "my {}"]


@pytest.fixture
def options(write):
    skills = [{"name": name, "description": name} for name in [*DESKS, "weather_forecast"]]
    rows = [{"request": f.format(word), "expected": name} for name in DESKS for word in DESKS[name] for f in FORMS]
    return "-c", write("skills.jsonl", skills), "--examples", write("examples.jsonl", rows)


def test_a_tuned_model_learns_the_examples_and_runs_on_the_fast_path(cli, options, tmp_path, write):
    pytest.importorskip("sentence_transformers")
    folder = tmp_path / "models" / "ours"
    write("models/ours/tuning.json", {"original": ENGLISH.name, "alone": False, "requests": []})
    notes = write("models/ours/NOTES.md", "keep me")
    done = cli("tune", folder, *options, "--json")
    assert notes.read_text() == "keep me"
    assert (folder / "model.safetensors").stat().st_mode == notes.stat().st_mode
    assert done.json == {"model": str(folder), "original": ENGLISH.name, "examples": 54}
    assert [each.name for each in folder.parent.iterdir()] == ["ours"]

    def lead(encoder):
        walrus, violin, seal = encoder.encode(["walrus", "violin", "seal"])[:, 0]
        return walrus @ violin - walrus @ seal

    assert isinstance(tuned := load_encoder(str(folder)), FastEncoder)
    assert lead(tuned) > lead(load_encoder(ENGLISH.name)) + 0.01

    router = Router.load(options[1], examples=options[3], model=str(folder))
    assert router.revision != Router.load(options[1], examples=options[3]).revision
    requests = ["a violin, quickly", "will it rain in Leeds?", "明天会下雨吗？"]
    assert [each.matches[0].name for each in router.route_many(requests)] == ["red_desk", *["weather_forecast"] * 2]

    cases = write("cases.jsonl", [{"request": "a violin, quickly", "expected": "red_desk"}])
    assert cli("compare", cases, *options, "--against-model", folder, "--json").json["after"]["top1"] == 1

    seen = Case(request="The VIOLIN one!", expected=("red_desk",))
    screened = screen([seen, *read_cases(cases)], Router.load(options[1], model=str(folder)))
    assert ([leak.case for leak in screened.fitted], len(screened.cases)) == ([seen], 1)


@pytest.mark.parametrize(
    ("original", "alone", "expected"),
    [
        (ENGLISH.name, False, ("tuned", MULTILINGUAL.name)),
        (MULTILINGUAL.name, False, (ENGLISH.name, "tuned")),
        (MULTILINGUAL.name, True, ("tuned", "tuned")),
    ],
)
def test_a_tuned_model_reads_what_its_original_did(small, write, tmp_path, monkeypatch, original, alone, expected):
    write("tuned/tuning.json", json.dumps({"original": original, "alone": alone, "requests": []}))
    monkeypatch.chdir(tmp_path)
    assert Models.of(small.catalogue, Settings(model="tuned")) == expected
    assert Tuning.of("torch:tuned") == Tuning.of("tuned")


def test_what_cannot_be_tuned_is_refused_and_nothing_is_replaced(cli, options, tmp_path, write, monkeypatch):
    notes = write("notes/plan.txt", "keep me")
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    for arguments, message in [
        ((notes.parent, *options), "not a tuned model"),
        ((notes, *options), "not a tuned model"),
        ((tmp_path / "new", *options[:2]), "at least 50 examples"),
        ((tmp_path / "new", *options, "--model", "openai:small"), "endpoint"),
        ((tmp_path / "new", *options, "--model", "new"), f'"{ENGLISH.name}" on torch needs'),
        ((tmp_path / "new", *options), 'the "torch" extra'),
    ]:
        done = cli("tune", *arguments)
        assert (done.code, message in done.err) == (2, True), done.err
    assert notes.read_text() == "keep me"
    assert sorted(each.name for each in tmp_path.iterdir()) == ["examples.jsonl", "notes", "skills.jsonl"]


def test_what_a_model_was_tuned_on_is_no_calibration_case(tools, write, tmp_path, empty_cache):
    rows = [{"request": f"rain on day {day}?", "expected": "get_forecast"} for day in range(30)]
    seen = [digest(f"Rain on day {day}") for day in range(25)]
    write("tuned/tuning.json", {"original": ENGLISH.name, "alone": True, "requests": seen})
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / "tuned" / name).symlink_to(ENGLISH.find(name))
    with pytest.raises(SkillpickError, match="there are 5 "):
        Router.load(tools, model=str(tmp_path / "tuned"), calibrate=write("val.jsonl", rows), target_recall=0.9)
