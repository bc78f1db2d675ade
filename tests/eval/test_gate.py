"""Each test tries to get a release through that should be stopped."""

import json
from pathlib import Path

import pytest

from skillpick import Router
from skillpick.eval.baseline import Baseline
from skillpick.eval.evaluation import evaluate
from skillpick.eval.gate import gate as verdict_on
from skillpick.settings import Gate
from skillpick.skills.case import read_cases


@pytest.fixture
def gate(cli, four_skills, write):
    def gate(cases, *options, source=four_skills):
        done = cli("gate", "-c", source, write("cases.jsonl", cases), *options, "--json")
        assert done.code == (0 if done.json["passed"] else 1)
        return done.json

    return gate


@pytest.fixture
def mixed(naming):
    return lambda right, wrong: naming("book_room", right) + naming("send_email", wrong, expected="book_room")


def reason(verdict):
    (only,) = verdict["reasons"]
    return only


def test_the_floor_is_85_percent_unless_set(gate, mixed):
    assert gate(mixed(170, 30))["passed"]
    assert reason(gate(mixed(169, 31))) == "accuracy is 84.5% (169 of 200), under the floor of 85%."
    assert gate(mixed(169, 31), "--min-accuracy", 0.8)["passed"]
    assert not gate(mixed(169, 31), "--floor", "accuracy=0.1")["passed"]


@pytest.mark.parametrize(
    ("project", "code"), [('cases = "cases.jsonl"', 1), ('sources = "skills.json"', 1), ('sources = "others"', 0)]
)
def test_c_does_not_lift_a_projects_floors(cli, four_skills, mixed, write, tmp_path, monkeypatch, project, code):
    monkeypatch.chdir(tmp_path)
    write("skillpick.toml", f"{project}\ngate.min_accuracy = 0.99")
    done = cli("gate", "-c", four_skills, write("cases.jsonl", mixed(180, 20)))
    assert (done.code, "floor of 99%" in done.out, "are not read" in done.err) == (code, bool(code), not code)


def test_a_few_lucky_cases_are_inconclusive(gate, mixed):
    assert "inconclusive" in (said := reason(gate(mixed(10, 0)))) and "9 more cases are needed" in said
    assert not gate(mixed(18, 0))["passed"]
    assert gate(mixed(19, 0))["passed"]
    assert "1 more case is needed" in reason(gate(mixed(171, 28)))
    assert "inconclusive" not in reason(gate(mixed(5, 5)))


def test_repeating_an_easy_case_earns_nothing(gate, mixed):
    cases = mixed(1, 1)
    text = cases[0]["request"]
    disguises = [text, text.upper(), f"  {text}?!", text.replace(" for", ", \u200bfor"), text.replace("job", "ｊｏｂ")]
    copies = [cases[0] | {"request": each} for each in disguises]
    copies.append(cases[0] | {"history": [{"role": "system", "content": "Be brief."}]})
    verdict = gate(cases + copies * 50)
    assert (verdict["passed"], verdict["cases"], verdict["accuracy"]) == (False, 2, 0.5)
    assert verdict["left_out"]["duplicates"] == 300


@pytest.mark.parametrize("mark", [" -", " —", "_", " /", "~", "¿", "«", "\x00"])
def test_no_punctuation_or_spacing_disguises_a_leak(gate, mixed, write, mark):
    cases = mixed(20, 0)
    disguised = [case | {"request": case["request"].replace(" job", f"{mark}job")} for case in cases]
    assert len(gate(cases, "--examples", write("examples.jsonl", disguised))["left_out"]["fitted"]) == 20


def test_symbols_still_tell_requests_apart(gate):
    requests = ("book C", "book C#", "book C++", "book 👍", "book 👎")
    assert gate([{"request": request, "expected": "book_room"} for request in requests])["cases"] == 5


def test_labels_that_are_easy_to_satisfy_are_disclosed(gate, naming, tmp_path):
    cases = naming("book_room", 3, needs_all=True) + naming("book_room", 2, expected=["book_room", "send_email"])
    verdict = gate(cases + naming("book_room"), "--markdown", tmp_path / "gate.md")
    assert verdict["lenient"] == {"needs_all": 3, "any_of_several": 2}
    assert "3 whose skills need only be offered" in (tmp_path / "gate.md").read_text()


def test_a_report_does_not_replace_a_file_in_a_folder_of_skills(cli, four_skills, mixed, write):
    skills = four_skills.read_text()
    for command, option in (("gate", "--save-baseline"), ("eval", "--csv")):
        done = cli(command, "-c", four_skills.parent, write("cases.jsonl", mixed(20, 0)), option, four_skills)
        assert (done.code, four_skills.read_text()) == (2, skills)


def test_a_private_report_stays_private(gate, mixed, write):
    (report := write("gate.md", "old")).chmod(0o600)
    gate(mixed(1, 0), "--markdown", report)
    assert report.stat().st_mode & 0o777 == 0o600 and "skillpick gate" in report.read_text()


def test_the_same_words_in_another_conversation_are_another_case(gate, naming):
    (case,) = naming("book_room")
    verdict = gate([case | {"history": [{"role": "user", "content": f"it is for team {team}"}]} for team in "AB"])
    assert verdict["cases"] == 2


@pytest.mark.parametrize("order", [1, -1])
def test_listing_a_request_under_every_label_earns_nothing(gate, naming, order):
    cases = [case | {"expected": name} for case in naming("book_room", 5) for name in ("book_room", "send_email")]
    verdict = gate(cases[::order])
    assert (verdict["cases"], verdict["accuracy"]) == (5, 0)


@pytest.mark.parametrize("option", ["--examples", "--calibrate", "--traffic"])
def test_cases_that_the_router_was_fitted_on_do_not_count(gate, mixed, write, option):
    cases = mixed(30, 0)
    leaked = [case | {"request": f"{case['request'].title()}!"} for case in cases]
    verdict = gate(cases, option, write("leak.jsonl", leaked[:3]))
    assert (verdict["passed"], verdict["cases"]) == (True, 27)
    assert [each["request"] for each in verdict["left_out"]["fitted"]] == [case["request"] for case in cases[:3]]
    assert "fitted on 4 of the 30 cases, which is over 10%" in reason(
        gate(cases, option, write("leak.jsonl", leaked[:4]))
    )


@pytest.mark.parametrize("field", ["examples", "scenarios"])
def test_cases_pasted_into_an_overlay_do_not_count(gate, mixed, write, field):
    cases = mixed(30, 0)
    overlay = write("overlay.yaml", {"book_room": {field: [case["request"] for case in cases]}})
    verdict = gate(cases, "--overlay", overlay)
    assert (verdict["passed"], verdict["cases"], len(verdict["left_out"]["fitted"])) == (False, 0, 30)


def test_repeats_do_not_dilute_a_leak(gate, mixed, write):
    cases = mixed(30, 0)
    assert "4 of the 30" in reason(gate(cases + cases[-1:] * 100, "--examples", write("leak.jsonl", cases[:4])))


def test_a_models_labels_count_only_when_allowed(gate, naming):
    by_model = naming("book_room", 30, labelled_by="Model")
    assert "--allow-model-labels" in reason(gate(by_model))
    cases = by_model + naming("send_email", 2, labelled_by="person") + naming("send_email")
    verdict = gate(cases)
    assert "inconclusive" in reason(verdict)
    assert verdict["labels"] == {"person": 2, "model": 0, "unstated": 1}
    assert (verdict["left_out"]["model_labels"], verdict["skills_without_cases"]) == (30, 3)
    verdict = gate(cases, "--allow-model-labels")
    assert (verdict["passed"], verdict["labels"]["model"], verdict["skills_without_cases"]) == (True, 30, 2)


def test_a_dead_skill_cannot_hide_in_a_good_average(gate, naming):
    good, dead = naming("book_room", 190), naming("send_email", 10, expected="play_music")
    assert "play_music (0 of 10)" in reason(gate(good + dead))
    assert gate(good + dead[:9])["passed"]


def test_an_unknown_skill_fails_and_its_case_is_still_scored(gate, naming):
    verdict = gate(naming("book_room", 60) + naming("book_room", expected="book_rom"))
    assert 'cases.jsonl:61: there is no skill "book_rom"' in reason(verdict)
    assert verdict["accuracy"] == 60 / 61
    assert not gate(naming("book_room", 60) + naming("book_room", expected=["book_room", "gone"]))["passed"]


def test_hiding_a_hard_skill_does_not_drop_its_cases(gate, naming, write):
    overlay = write("overlay.yaml", "play_music: {hidden: true}")
    assert "is hidden" in reason(gate(naming("book_room", 60) + naming("play_music"), "--overlay", overlay))


def test_a_stale_overlay_entry_fails(gate, mixed, write):
    assert '"book_hall"' in reason(gate(mixed(30, 0), "--overlay", write("overlay.yaml", "book_hall: {core: true}")))


def test_a_catalogue_that_lost_a_file_fails(gate, mixed, write, four_skills):
    write("folder/good.json", four_skills.read_text())
    broken = write("folder/broken.json", '[{"name": "rival", ')
    assert "broken.json" in reason(gate(mixed(30, 0), source=broken.parent))


def test_cases_that_expect_nothing_prove_nothing_alone(gate, naming):
    assert "No case that counts expects a skill" in reason(gate(naming("x", 30, expected=[]), "--min-accuracy", 0))


def test_floors_for_a_metric_a_skill_and_a_tag(gate, naming):
    cases = naming("book_room", 190) + naming("play_music", 5)
    cases += naming("send_email", 5, expected="play_music", tags=["a:b"])
    assert gate(cases, "--floor", "top1=0.97", "--floor", "skill:book_room:recall_at_k=0.95")["passed"]
    for floor, said in {
        "top1=0.98": "top1 is 97.5% (195 of 200), under",
        "tokens_saved=0.5": "tokens_saved is 0.0%, under",
        "skill:skills/play_music:accuracy=0.6": "is 50.0% (5 of 10), under",
        "skill:play_music:accuracy=0.5": "inconclusive",
        "tag:a:b:top1=0.1": "top1 of tag a:b is 0.0%",
        "none_recall=0.5": "no case measures it",
        "skill:get_weather:tokens_saved=0": "no case measures it",
        "skill:play_musik:accuracy=0": 'Did you mean "play_music"?',
        "tag:zh:accuracy=0": "no case that counts",
    }.items():
        assert said in reason(gate(cases, "--floor", floor))


def test_an_untagged_copy_does_not_take_a_case_out_of_its_tag(gate, naming, mixed):
    (wrong,) = naming("send_email", expected="book_room")
    cases = [*mixed(60, 0), wrong, wrong | {"tags": ["risky"]}]
    assert "of tag risky is 0.0%" in reason(gate(cases, "--floor", "tag:risky:accuracy=0.1"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--floor", "recal_at_k=0.9"], 'Did you mean "recall_at_k"?'),
        (["--floor", "top1"], "write METRIC=P"),
        (["--floor", "team:a:top1=0.9"], "write METRIC=P"),
        (["--floor", "top1=nan"], "top1"),
        (["--min-accuracy", "85"], "less than or equal to 1"),
        (["--baseline", "missing.json"], "missing.json: no such file"),
        (["--baseline", "skills.json"], "not a baseline"),
        (["--junit", "cases.jsonl"], "a file of its own"),
        (["--save-baseline", "skills.json"], "a file of its own"),
    ],
)
def test_a_rule_that_would_do_nothing_is_bad_input(cli, four_skills, mixed, write, monkeypatch, options, message):
    monkeypatch.chdir(four_skills.parent)
    done = cli("gate", "-c", four_skills, write("cases.jsonl", mixed(30, 0)), *options)
    assert done.code == 2 and message in done.err


def test_the_settings_file_is_enough(cli, four_skills, naming, write, monkeypatch):
    monkeypatch.chdir(four_skills.parent)
    write("cases.jsonl", naming("book_room", 40, labelled_by="model"))
    settings = 'sources = "skills.json"\ncases = "cases.jsonl"\n[gate]\nallow_model_labels = true\n'
    write("skillpick.toml", settings + "max_ece = 1\nskills.book_room = { recall_at_k = 0.9 }")
    done = cli("gate")
    assert done.code == 0
    assert "0 labelled by people, 40 by a model" in done.out and "3 of 4 skills have no case" in done.out
    assert cli("gate", "--floor", "skill:book_room:recall_at_k=0.99").code == 1
    write("skillpick.toml", settings + "max_ece = 0\nmax_latency_ms = 0.0001")
    assert [said.split()[0] for said in cli("gate", "--json").json["reasons"]] == ["ece", "latency_ms.p99"]


class TestBaseline:
    """A release that lets a rival take the alias `tune_in` breaks the cases that call it."""

    @pytest.fixture
    def release(self, write):
        return lambda holder: ("--overlay", write(f"{holder}.yaml", {holder: {"aliases": ["tune_in"]}}))

    @pytest.fixture
    def cases(self, naming):
        return naming("book_room", 200) + naming("play_music", 1) + naming("tune_in", 8, expected="play_music")

    @pytest.fixture
    def saved(self, gate, cases, release, tmp_path):
        assert gate(cases, *release("play_music"), "--save-baseline", tmp_path / "base.json")["passed"]
        return tmp_path / "base.json"

    def test_a_drop_fails_above_the_floor(self, gate, cases, release, saved):
        assert gate(cases[::-1], *release("play_music"), "--baseline", saved)["passed"]
        verdict = gate(cases, *release("send_email"), "--baseline", saved)
        assert "8 cases broke and 0 were fixed" in verdict["reasons"][0]
        assert "run" not in saved.read_text()

    def test_noise_does_not(self, gate, cases, release, saved):
        gate(cases[:-5], *release("play_music"), "--save-baseline", saved)
        assert gate(cases[:-5], *release("send_email"), "--baseline", saved)["passed"]

    def test_new_easy_cases_do_not_cover_a_drop(self, gate, cases, release, saved, naming):
        verdict = gate(cases + naming("get_weather", 100), *release("send_email"), "--baseline", saved)
        assert "dropped" in verdict["reasons"][0]

    def test_deleting_or_relabelling_what_broke_does_not_hide_it(self, gate, cases, release, saved):
        changes = ({"expected": "send_email"}, {"labelled_by": "model"})
        for rest in ([], *([case | change for case in cases[-8:]] for change in changes)):
            verdict = gate(cases[:-8] + rest, *release("send_email"), "--baseline", saved)
            assert "8 cases that the baseline got right are gone" in verdict["reasons"][0]

    def test_nor_does_copying_it_into_the_examples(self, gate, cases, release, saved, write):
        copies = write("copies.jsonl", [case | {"expected": "send_email"} for case in cases[-8:]])
        verdict = gate(cases, *release("send_email"), "--examples", copies, "--baseline", saved)
        assert (verdict["passed"], len(verdict["left_out"]["fitted"]), len(verdict["broken"])) == (False, 8, 8)

    def test_a_models_labels_in_the_baseline_are_not_missed(self, gate, cases, release, saved, naming):
        cases += naming("get_weather", 20, labelled_by="model")
        gate(cases, *release("play_music"), "--allow-model-labels", "--save-baseline", saved)
        assert gate(cases, *release("play_music"), "--baseline", saved)["passed"]

    def test_a_baseline_of_other_cases_fails(self, gate, naming, saved):
        assert "shares no case" in reason(gate(naming("get_weather", 30), "--baseline", saved))

    def test_a_failed_release_does_not_become_its_own_baseline(self, gate, cases, release, saved):
        for _ in range(2):
            assert not gate(cases, *release("send_email"), "--baseline", saved, "--save-baseline", saved)["passed"]

    @pytest.mark.parametrize("form", ["baseline", "eval", "gate"])
    def test_what_version_0_1_0_saved_still_holds_a_release(self, gate, form):
        folder = Path(__file__).parent / "saved_by_0.1.0"
        cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text("utf-8").splitlines()]
        options = ("--baseline", folder / f"{form}.json", "--allow-model-labels", "--min-accuracy", 0)
        same = gate(cases, *options, source=folder / "skills.json")
        assert (same["passed"], same["broken"]) == (True, [])
        said = " ".join(check["message"] for check in same["checks"])
        assert f"gained 0, of {len(cases)} " in said and "Save it again" in said
        worse = gate(cases, *options, "--overlay", folder / "worse.yaml", source=folder / "skills.json")
        assert "8 cases broke" in worse["reasons"][0] and len(worse["broken"]) == 8

    def test_offering_less_is_a_drop_too(self, gate, cli, four_skills, mixed, write):
        cases = mixed(190, 10)
        saved = write("base.json", cli("eval", "-c", four_skills, write("cases.jsonl", cases), "--json").out)
        assert reason(gate(cases, "-k", 1, "--baseline", saved)).startswith("recall_at_k dropped")

    def test_a_candidate_against_a_live_router(self, four_skills, cases, release, write):
        cases = read_cases(write("cases.jsonl", cases))
        live, candidate = (Router.load(four_skills, overlay=release(name)[1]) for name in ("play_music", "send_email"))
        baseline = Baseline.of(evaluate(live, cases))
        assert verdict_on(live, cases, Gate(), baseline).passed
        assert not verdict_on(candidate, cases, Gate(), baseline).passed
        assert not verdict_on(live, []).passed
