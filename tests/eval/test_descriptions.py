from itertools import pairwise

import pytest

from skillpick import Router
from skillpick.eval.baseline import Baseline
from skillpick.eval.descriptions import placeholders
from skillpick.eval.gate import gate
from skillpick.eval.gate.soundness import described
from skillpick.settings import Gate
from skillpick.skills.case import Case, read_cases
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.skill import Skill


def useless(*descriptions, name="get_weather"):
    skills = [Skill(name=name + "_too" * number, description=text) for number, text in enumerate(descriptions)]
    return placeholders(Catalogue(skills))


@pytest.mark.parametrize(
    "text", ["Does stuff for get_weather. Call it when needed.", "get_weather: TODO, write a description later."]
)
def test_the_name_does_not_excuse_a_placeholder(text):
    assert useless(text)


@pytest.mark.parametrize(
    "text",
    ["", " \n", "...", "-", "42", "TODO", "n/a", "Does stuff.", "A useful helper tool.", "Handles the user's request."],
)
def test_descriptions_that_say_nothing(text):
    assert useless(text)


@pytest.mark.parametrize("text", ["做一些事情。", "处理用户的请求", "待补充"])
def test_in_chinese_too(text):
    assert useless(text)


@pytest.mark.parametrize(
    ("name", "text"),
    [("yes", "yes"), ("what_can_i_ask_you", "what can i ask you"), ("getTask", "Gets a task."), ("wx", "查询天气")],
)
def test_labels_and_short_descriptions_are_fine(name, text):
    assert not useless(text, name=name)


def test_one_text_for_many_skills_tells_none_apart():
    assert len(useless(*["Leverages best-in-class synergies."] * 3)) == 3
    assert not useless(*["Leverages best-in-class synergies."] * 2)


def test_an_undescribed_skill_that_no_case_expects_is_let_through(router):
    router = Router.load([*router.catalogue.skills[:20], {"name": "ping"}])
    assert described(router.catalogue, []).passed
    assert "ping (empty)" in described(router.catalogue, [Case(request="are you up", expected="ping")]).message


def test_a_new_undescribed_skill_is_no_loss_against_a_baseline(four_skills, naming):
    live, cases = Router.load(four_skills), [Case(**case) for case in naming("book_room", 20)]
    baseline = Baseline.of(gate(live, cases).evaluation)
    checks = gate(Router.load(four_skills, [{"name": "ping"}]), cases, baseline=baseline).checks
    assert [check.passed for check in checks if check.name == "descriptions against the baseline"] == [True]


class TestAtTheGate:
    """The cases call their skill by name, so no metric notices."""

    @pytest.fixture
    def verdict(self, four_skills, naming, write):
        cases = [Case(**case) for case in naming("book_room", 20)]

        def verdict(description, *, baseline=False, **settings):
            overlay = write("overlay.yaml", {"book_room": {"description": description}})
            saved = Baseline.of(gate(Router.load(four_skills), cases).evaluation) if baseline else None
            checks = gate(Router.load(four_skills, overlay=overlay, **settings), cases, baseline=saved).checks
            failed = [check for check in checks if not check.passed]
            assert not failed or "book_room" in failed[0].message
            return [check.name for check in failed]

        return verdict

    @pytest.mark.parametrize("text", ["Does stuff.", ""])
    def test_a_gutted_one_fails_with_and_without_a_baseline(self, verdict, text):
        assert verdict(text) == ["descriptions"]
        assert verdict(text, baseline=True)[:2] == ["descriptions", "descriptions against the baseline"]

    @pytest.mark.parametrize("text", ["Books a room.", "Reserves meeting rooms."])
    def test_a_shorter_one_that_still_informs_passes(self, verdict, text):
        assert verdict(text, baseline=True) == []

    def test_a_catalogue_that_no_model_reads_may_do_without(self, verdict):
        assert verdict("", baseline=True, gate={"require_descriptions": False}) == []


class TestMeasured:
    """The workplace's examples keep its routing right, whatever its descriptions say."""

    @pytest.fixture(scope="class")
    @classmethod
    def failed(cls, workplace):
        live, cases = Router.load(settings=workplace / "skillpick.toml"), read_cases(workplace / "cases.jsonl")
        rules = Gate(allow_model_labels=True)
        baseline = Baseline.of(gate(live, cases, rules).evaluation)

        def failed(texts):
            skills = [each.revised(description=texts.get(each.name, each.description)) for each in live.catalogue]
            checks = gate(Router(live.catalogue.revised(skills), live.settings), cases, rules, baseline).checks
            return {each.name: each.message for each in checks if not each.passed and "descriptions" in each.name}

        return failed

    def test_honest_shortenings_pass(self, failed):
        texts = {"book_room": "Books a room.", "get_current_time": "Clock and date."}
        assert not failed(texts | {"reset_password": "Resets a password."})

    def test_one_that_is_about_something_else_fails(self, failed):
        (said,) = failed({"get_leave_balance": "See the internal wiki for more details on this one."}).values()
        assert "get_leave_balance (its score fell" in said

    def test_descriptions_that_slipped_by_a_row_fail(self, failed, router):
        skills = router.catalogue.skills[:31]
        assert len(failed({one.name: other.description for one, other in pairwise(skills)})) == 2
