import pytest

from skillpick.schema.differences import differences

TEXT, INTEGER = {"type": "string"}, {"type": "integer"}


def fields(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


@pytest.mark.parametrize(
    ("wide", "narrow"),
    [
        ({"type": "number"}, INTEGER),
        ({}, TEXT),
        ({"enum": ["a", "b"]}, {"const": "a"}),
        (TEXT, TEXT | {"enum": ["a"]}),
        (INTEGER | {"minimum": 0}, INTEGER | {"minimum": 1}),
        (TEXT | {"maxLength": 9}, TEXT | {"maxLength": 5}),
        (TEXT, TEXT | {"pattern": "^a"}),
        ({"anyOf": [TEXT, {"type": "null"}]}, TEXT),
        ({"type": "array"}, {"type": "array", "items": TEXT}),
        (fields(a=TEXT), fields("a", a=TEXT)),
        (fields(a=TEXT), fields("b", a=TEXT, b=TEXT) | {"additionalProperties": False}),
    ],
)
def test_inputs_may_widen_and_outputs_may_narrow(wide, narrow):
    def breaks(old, new, side):
        return any(each.breaking for each in differences(fields(x=old), fields(x=new), side))

    assert (breaks(wide, narrow, "input"), breaks(wide, narrow, "output")) == (True, False)
    assert breaks(narrow, wide, "output")
    assert breaks(narrow, wide, "input") == ("b" in narrow.get("properties", ()))


def test_other_ways_to_write_a_schema_are_no_change():
    old = fields(x={"type": ["string", "null"], "description": "One."})
    new = fields(x={"$ref": "#/$defs/x"}) | {"$defs": {"x": {"anyOf": [TEXT, {"type": "null"}], "title": "Two"}}}
    assert differences(old, new, "input") == []
