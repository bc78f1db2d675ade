import pickle
from functools import partial
from typing import Annotated, Literal

import pytest
from pydantic import Field

from skillpick.errors import SkillpickError
from skillpick.skills.skill import Skill
from skillpick.skills.sources import load_catalogue


def book_room(room: "str", seats: Annotated[int, Field(ge=1)] = 2, floor: Literal["top", "ground"] = "top", **rest):
    """Book a meeting room.

    Args:
        room: The name on its door.
    """


def test_null_means_absent_and_a_version_is_text():
    skill = Skill.model_validate({"name": "a", "description": None, "core": None, "tags": None, "version": 2})
    assert skill == Skill(name="a", version="2")


def test_a_users_own_fields_never_collide_with_ours(write):
    fields = {"name": "a", "place": "Paris", "full_name": "Ada L.", "origin": "UK"}
    skill = load_catalogue([write("crm.json", [fields])])["a"]
    assert skill.model_dump(exclude_defaults=True) == fields
    assert (skill.place, skill.full_name, skill.bare_name) == ("crm.json:2", "crm/a", "a")
    assert pickle.loads(pickle.dumps(skill)).place == "crm.json:2"


def test_a_function_is_described_by_its_hints_and_docstring():
    assert Skill.from_function(book_room, core=True) == Skill(
        name="book_room",
        description="Book a meeting room.",
        core=True,
        input_schema={
            "type": "object",
            "properties": {
                "room": {"type": "string", "description": "The name on its door."},
                "seats": {"type": "integer", "minimum": 1, "default": 2},
                "floor": {"type": "string", "enum": ["top", "ground"], "default": "top"},
            },
            "required": ["room"],
        },
    )


def test_methods_partials_and_awkward_argument_names():
    class Store:
        async def find(self, _id: Annotated[int, "Which one."], model_config, title: str = ""): ...

    assert Skill.from_function(Store().find).input_schema["properties"] == {
        "_id": {"type": "integer", "description": "Which one."},
        "model_config": {},
        "title": {"type": "string", "default": ""},
    }
    assert list(Skill.from_function(partial(book_room, "Oak")).input_schema["properties"]) == ["seats", "floor"]


def test_a_hint_that_json_cannot_hold_names_the_function():
    class Connection: ...

    def query(connection: Connection): ...

    with pytest.raises(SkillpickError, match=r'function "query".*Connection'):
        Skill.from_function(query)


def test_skills_dicts_functions_and_lists_are_sources(refusal):
    tool = {"type": "function", "function": {"name": "c"}}
    catalogue = load_catalogue([Skill(name="a"), [{"name": "b"}, tool], book_room])
    assert [skill.full_name for skill in catalogue] == ["python/a", "python/b", "python/c", "python/book_room"]
    assert "not 3" in refusal(3)
    assert "defined twice" in refusal(book_room, book_room)
