import re
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillpick.errors import SkillpickError
from skillpick.skills.skill import Skill
from skillpick.skills.writers import Platform, Toolbox

# The small alphabet makes names that fight over one spelling.
NAME = st.text(min_size=1) | st.text("a1_./ é会", min_size=1, max_size=3) | st.text("ab", min_size=63, max_size=66)


def exported(*names: str) -> list[str]:
    skills = [Skill(name=name) for name in names]
    return [tool["name"] for tool in Toolbox(skills).write(skills, "anthropic")]


@settings(derandomize=True, deadline=None, database=None, max_examples=50)
@given(names=st.lists(NAME.map(str.strip).filter(bool), min_size=1, max_size=12, unique=True))
def test_any_names_become_legal_and_distinct_and_map_back(names: list[str], platform: Platform, accepted: Any) -> None:
    skills = [Skill(name=name) for name in names]
    written = accepted(skills, platform)
    assert len({name for name, _, _ in written}) == len(names)
    assert accepted(skills[::-1], platform) == written[::-1]
    for name, (sent, _, _) in zip(names, written, strict=True):
        assert sent == name or not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", name)


def test_stand_ins_are_readable() -> None:
    assert exported("wiki/search", "notes.list", "PDF Tools") == ["wiki__search", "notes_list", "PDF_Tools"]


def test_a_name_does_not_depend_on_what_is_written_beside_it() -> None:
    skills = [Skill(name="notes.list"), Skill(name="notes_list")]
    assert Toolbox(skills).write(skills[:1], "anthropic")[0]["name"] == "notes_list_f2455f"


def test_nobody_keeps_a_contested_spelling() -> None:
    with pytest.raises(SkillpickError):
        Toolbox([Skill(name="notes.list"), Skill(name="notes list")]).skill("notes_list")


def test_a_name_that_copies_a_stand_in_keeps_it() -> None:
    dotted, *legal = exported("notes.list", "notes_list", "notes_list_f2455f")
    assert legal == ["notes_list", "notes_list_f2455f"]
    assert dotted not in legal


def test_chinese_names_stay_put_as_the_catalogue_grows() -> None:
    assert exported("查天气", "订会议室")[0] == exported("查天气")[0]
