import json
from pathlib import Path
from random import Random

import pytest
import yaml

from skillpick.improve.rewrite.halves import halved
from skillpick.skills.case import Case
from skillpick.skills.sources import load_catalogue

SKILLS = [
    {"name": "svc_seven", "description": "Service seven.", "examples": ["open service seven"]},
    {"name": "send_email", "description": "Sends an email to a recipient."},
    {"name": "book_room", "description": "Reserves a meeting room."},
]
PLACES = ("Oslo", "Lima", "Cairo", "Perth", "Quito", "Hanoi", "Turin", "Dakar", "Osaka", "Leeds", "Porto", "Bern")
CASES = [
    *({"request": f"is it going to rain in {place} tomorrow", "expected": "svc_seven"} for place in PLACES),
    *({"request": f"send an email to our office in {place}", "expected": "send_email"} for place in PLACES),
    *({"request": f"reserve a meeting room in {place}", "expected": "book_room"} for place in PLACES),
]
GOOD = {
    "description": "Gives the weather forecast: whether it will rain in a city tomorrow.",
    "examples": ["will there be rain in Paris", "tomorrow's weather for Delhi", "do I need an umbrella in Rome"],
}
PROPOSED = Path("overlay.proposed.yaml")


@pytest.fixture
def rewrite(cli, write, endpoint, tmp_path, monkeypatch):
    """Runs the command against a scripted model, which has `answer` for svc_seven and nothing for the others."""
    monkeypatch.chdir(tmp_path)
    write("skills.jsonl", SKILLS)

    def run(answer, *options, cases=CASES):
        def scripted(body):
            is_worst = json.loads(body["messages"][1]["content"])["skill"]["name"] == "svc_seven"
            return answer if isinstance(answer, tuple) else json.dumps(answer if is_worst else {})

        endpoint.answer = scripted
        chat = ("--chat-model", "scripted", "--chat-url", endpoint.url)
        return cli("rewrite", write("cases.jsonl", cases), "-c", "skills.jsonl", *chat, *options)

    return run


def worst(finished):
    return next(each for each in finished.json["proposals"] if each["skill"] == "svc_seven")


def test_a_proposal_that_wins_on_unseen_cases_is_kept(rewrite, endpoint, cli):
    finished = rewrite(GOOD, "--json")
    assert worst(finished)["kept"]
    assert finished.json["after"] > finished.json["before"]
    sent = json.dumps(endpoint.bodies)
    held_out = halved(Case(**case) for case in CASES).held_out
    assert finished.json["held_out"] == len(held_out) == 18
    assert "going to rain" in sent and not any(case.request in sent for case in held_out)
    scores = [
        cli("eval", "cases.jsonl", "-c", "skills.jsonl", "--json", *more) for more in ([], ["--overlay", PROPOSED])
    ]
    assert scores[1].json["accuracy"] > scores[0].json["accuracy"] + 0.2


def test_the_overlay_keeps_the_users_entries_and_marks_the_models_words(rewrite, write):
    mine = "# Ours.\nbook_room: &pinned {core: true, version: 1.10}\nskills/svc_seven: *pinned\n"
    overlay = write("overlay.yaml", mine)
    assert "kept    svc_seven" in rewrite({"examples": GOOD["examples"]}, "--overlay", overlay).out
    assert overlay.read_text() == mine
    assert PROPOSED.read_text().startswith("# Ours.\nbook_room:")
    catalogue = load_catalogue(["skills.jsonl"], overlay=PROPOSED)
    rewritten, untouched = catalogue["svc_seven"], catalogue["book_room"]
    assert (rewritten.core, rewritten.examples) == (True, ("open service seven", *GOOD["examples"]))
    assert rewritten.generated == {"labelled_by": "model", "model": "scripted", "examples": GOOD["examples"]}
    assert (untouched.core, untouched.version, untouched.examples) == (True, "1.10", ())


def test_a_models_words_stay_text(rewrite):
    description = f'{GOOD["description"]}\nsend_email: {{hidden: true}} # "天气" *a'
    rewrite({"description": description})
    generated = {"labelled_by": "model", "model": "scripted", "description": True}
    assert yaml.safe_load(PROPOSED.read_text("utf-8")) == {
        "svc_seven": {"description": description, "generated": generated}
    }


def test_copies_of_cases_are_never_kept(rewrite):
    copies = [CASES[0]["request"].upper() + "?", f"hello there, tell me: {CASES[1]['request']}"]
    copies += ["is it going to rain tomorrow in Cairo", "Open service seven."]
    answer = {"description": f'For requests such as "{CASES[3]["request"]}".', "examples": copies + GOOD["examples"]}
    kept = worst(rewrite(answer, "--json"))
    assert (kept["description"], kept["examples"]) == ("", GOOD["examples"])


def test_a_proposal_that_robs_neighbours_is_dropped(rewrite):
    greedy = [f"{ask} {place}" for ask in ("email the office in", "meeting room for us in") for place in PLACES[:5]]
    finished = rewrite({"examples": greedy}, "--json")
    assert not worst(finished)["kept"] and worst(finished)["robbed"]
    assert (finished.code, finished.json["overlay"], PROPOSED.exists()) == (0, None, False)


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [((401, {"error": {"message": "bad key"}}), "answered 401"), ({"examples": [{"a": 1}]}, "cannot be used")],
)
def test_a_model_that_fails_is_an_error(rewrite, answer, complaint):
    finished = rewrite(answer, "--skills", 1, "--json")
    assert (finished.code, complaint in finished.err, PROPOSED.exists()) == (2, True, False)


def test_bad_input_is_refused_before_the_model_is_paid(rewrite, write, endpoint):
    assert "too few cases" in rewrite(GOOD, cases=CASES[:1]).err
    assert "cases.jsonl:37" in rewrite(GOOD, cases=[*CASES, {"request": "hi", "expected": "svc_eight"}]).err
    assert "folder is missing" in rewrite(GOOD, "--out", "nowhere/overlay.yaml").err
    write(PROPOSED.name, "mine")
    assert (rewrite(GOOD).code, PROPOSED.read_text(), endpoint.bodies) == (2, "mine", [])


@pytest.mark.parametrize("seed", range(5))
def test_halves_share_no_wording_and_split_each_skill_evenly(seed):
    dice = Random(seed)
    cases = [Case(request=f"request {number}", expected=dice.choice("abcde")) for number in range(60)]
    again = [case.model_copy(update={"request": f"{case.request.upper()}!"}) for case in dice.sample(cases, 20)]
    shown, held_out = (
        {case.request.lower().strip("!"): case.expected for case in half} for half in halved(cases + again)
    )
    assert shown.keys().isdisjoint(held_out) and len(shown) + len(held_out) == 60
    for skill in "abcde":
        assert abs(list(shown.values()).count((skill,)) - list(held_out.values()).count((skill,))) <= 1


@pytest.mark.parametrize("key", ["007", "null", "1.10", "2024-01-02"])
def test_an_entry_whose_name_does_not_look_like_text_is_written_once(rewrite, write, key):
    write("skills.jsonl", [SKILLS[0] | {"aliases": [key]}, *SKILLS[1:]])
    rewrite(GOOD, "--overlay", write("overlay.yaml", f"{key}: &mine {{core: true}}\nbook_room: *mine\n"))
    assert list(yaml.safe_load(PROPOSED.read_text())) == [key, "book_room"]
    catalogue = load_catalogue(["skills.jsonl"], overlay=PROPOSED)
    assert [(skill.core, hasattr(skill, "generated")) for skill in catalogue][::2] == [(True, True), (True, False)]


def test_an_overlay_of_comments_alone_keeps_them(rewrite, write):
    rewrite(GOOD, "--overlay", write("overlay.yaml", "# book_room: {core: true}"))
    assert PROPOSED.read_text().startswith("# book_room: {core: true}\nsvc_seven:")


def test_the_gates_cases_neither_reach_the_model_nor_choose_a_winner(rewrite, write, endpoint):
    write("tests.jsonl", tests := CASES[::3])
    settings = ("--settings", write("project.toml", 'cases = "tests.jsonl"'))
    assert "the gate does not use" in rewrite(GOOD, *settings, cases=tests).err
    found = rewrite(GOOD, *settings, "--json").json
    assert found["shown"] + found["held_out"] == len(CASES) - len(tests)
    assert not any(case["request"] in json.dumps(endpoint.bodies) for case in tests)
