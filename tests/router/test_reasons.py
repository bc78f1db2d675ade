import pytest

from skillpick import Router, Skill
from skillpick.router.route import Match, clarifying_question


@pytest.mark.parametrize(
    ("request_text", "shared"),
    [("帮我预订一个明天的会议室", ["预订", "会议室"]), ("我的会议室有 Zoom 吗", ["会议室", "Zoom"]), ("一个的会", [])],
)
def test_shared_chinese_is_given_in_words_and_not_in_pairs(request_text, shared):
    router = Router.load([{"name": "book", "description": "为我的团队预订一个空闲的会议室，带 Zoom。"}])
    assert router.explain(request_text, "book")[0].keywords == shared


def test_a_question_does_not_cut_a_description_at_a_comma():
    texts = {"short": "Adds a new, unqualified prospect. It is free.", "long": "Adds " + "leads, " * 20}
    matches = [Match(name, 0.4, Skill(name=name, description=text)) for name, text in texts.items()]
    expected = f"Do you mean short (adds a new, unqualified prospect) or long (adds {'leads, ' * 8}leads…)?"
    assert clarifying_question(matches, "english") == expected
