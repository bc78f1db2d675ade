import pytest

from skillpick import Router
from skillpick.eval.baseline import Baseline
from skillpick.eval.descriptions import useless_descriptions
from skillpick.eval.gate import gate
from skillpick.eval.gate.soundness import described
from skillpick.skills.case import Case

EXAMPLES = ["will it rain", "is it sunny in Rome", "do I need a coat", "how hot is it", "any snow today"]


def useless(*descriptions, name="get_weather", examples=()):
    skills = [
        {"name": name + "_too" * number, "description": text, "examples": examples}
        for number, text in enumerate(descriptions)
    ]
    return useless_descriptions(Router.load(skills))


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


def test_a_text_that_has_nothing_to_do_with_the_skill():
    assert useless("asdf", examples=EXAMPLES)
    assert useless("The quick brown fox jumps over the lazy dog.", examples=EXAMPLES)
    assert not useless("Says whether rain is due.", examples=EXAMPLES)
    assert not useless("查询天气", examples=EXAMPLES)


def test_an_undescribed_skill_that_no_case_expects_is_let_through(router):
    router = Router.load([*router.catalogue.skills[:20], {"name": "ping"}])
    assert described(router, []).passed
    assert "ping (empty)" in described(router, [Case(request="are you up", expected="ping")]).message


class TestAtTheGate:
    """The cases call their skill by name, so no metric notices."""

    @pytest.fixture
    def verdict(self, four_skills, naming, write):
        cases = [Case(**case) for case in naming("book_room", 20)]

        def verdict(description, *, baseline=False, **settings):
            overlay = write("overlay.yaml", {"book_room": {"description": description}})
            saved = Baseline.of(gate(Router.load(four_skills), cases).evaluation) if baseline else None
            checks = gate(Router.load(four_skills, overlay=overlay, **settings), cases, baseline=saved).checks
            assert all("book_room" in check.message for check in checks if not check.passed)
            return [check.name for check in checks if not check.passed]

        return verdict

    @pytest.mark.parametrize("text", ["Does stuff.", ""])
    def test_a_gutted_one_fails_with_and_without_a_baseline(self, verdict, text):
        assert verdict(text) == ["descriptions"]
        assert verdict(text, baseline=True) == ["descriptions", "descriptions against the baseline"]

    def test_only_a_baseline_tells_a_bare_label_from_a_loss(self, verdict):
        assert verdict("Book a room.") == []
        assert verdict("Book a room.", baseline=True) == ["descriptions against the baseline"]

    def test_a_shorter_one_that_still_informs_passes(self, verdict):
        assert verdict("Reserves meeting rooms.", baseline=True) == []

    def test_a_catalogue_that_no_model_reads_may_do_without(self, verdict):
        assert verdict("", gate={"require_descriptions": False}) == []
