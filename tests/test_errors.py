import pytest
from pydantic import BaseModel, Field, ValidationError

from skillpick.errors import explain


class Form(BaseModel):
    steps: list[int] = Field(default=[], max_length=2)
    name: str = Field(default="", max_length=3)
    count: int = 0


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"steps": [1] * 100_000}, '"steps": List should have at most 2 items, not 100000.'),
        ({"name": "a" * 5000}, '"name": String should have at most 3 characters, not 5,000.'),
        ({"count": "many"}, """"count": Input should be a valid integer, not 'many'."""),
    ],
)
def test_a_complaint_is_one_plain_sentence(fields, message):
    with pytest.raises(ValidationError) as raised:
        Form(**fields)
    assert explain(raised.value) == message
