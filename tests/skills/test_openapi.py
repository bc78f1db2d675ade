import json

import pytest

from skillpick.skills.sources import load_catalogue

PETS = """
openapi: 3.0.3
paths:
  /v1/pets/{pet_id}:
    parameters: [{$ref: "#/components/parameters/Id"}]
    get: {}
    put:
      operationId: replacePet
      summary: Replace a pet
      description: All of it.
      tags: [pets]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}}
components:
  parameters:
    Id: {name: pet_id, in: path, description: Which pet., schema: {type: integer, minimum: 0, exclusiveMinimum: true}}
  schemas:
    Pet:
      type: object
      required: [id, name]
      properties:
        id: {type: integer, readOnly: true}
        name: {type: string, nullable: true}
        mother: {$ref: "#/components/schemas/Pet"}
"""


def api(operation, **rest):
    return {"swagger": "2.0", "paths": {"/a": {"post": operation}}, **rest}


def body(schema):
    return {"name": "payload", "in": "body", "required": True, "schema": schema}


def test_each_operation_is_a_skill(write):
    get, put = load_catalogue([write("pets.yaml", PETS)])
    assert (get.name, get.description, get.read_only) == ("get_v1_pets_by_pet_id", "Get pets by pet id.", True)
    assert (put.name, put.description, put.tags) == ("replacePet", "Replace a pet\n\nAll of it.", ("pets",))
    assert (put.read_only, put.idempotent, put.place) == (False, True, "pets.yaml:8")
    fields = {"name": {"type": ["string", "null"]}, "mother": {"$ref": "#/$defs/Pet"}}
    assert put.input_schema == {
        "type": "object",
        "properties": {
            "pet_id": {"type": "integer", "exclusiveMinimum": 0, "description": "Which pet."},
            **fields,
        },
        "required": ["pet_id"],
        "dependentRequired": {"mother": ["name"]},
        "$defs": {"Pet": {"type": "object", "required": ["name"], "properties": fields}},
    }


def test_swagger_parameters_and_a_body_that_clashes_with_them():
    query = {"name": "id", "in": "query", "type": "array", "items": {"type": "string"}, "collectionFormat": "csv"}
    payload = {"properties": {"id": {"type": "integer"}}}
    (skill,) = load_catalogue([api({"parameters": [body(payload), query]})])
    assert skill.input_schema["properties"] == {
        "id": {"type": "array", "items": {"type": "string"}},
        "payload": payload,
    }


def test_schemas_that_all_lead_to_each_other_stay_small():
    links = {f"to{n}": {"$ref": f"#/definitions/{n}"} for n in range(20)}
    definitions = {str(n): {"type": "object", "properties": links} for n in range(20)}
    (skill,) = load_catalogue([api({"parameters": [body(links["to0"])]}, definitions=definitions)])
    assert list(skill.input_schema["properties"]) == list(links)
    assert len(json.dumps(skill.input_schema)) < 20_000


def test_only_a_schema_that_is_used_twice_is_shared():
    place, note, size = {"properties": {"city": {"type": "string"}}}, {"items": {}}, {"type": "integer"}
    uses = {"from": "place", "to": "place", "note": "note", "width": "size", "height": "size"}
    fields = {name: {"$ref": f"#/definitions/{target}"} for name, target in uses.items()}
    fields["to"]["nullable"] = True
    definitions = {"place": place, "note": note, "size": size}
    (skill,) = load_catalogue([api({"parameters": [body({"properties": fields})]}, definitions=definitions)])
    shared = {"$ref": "#/$defs/place"}
    assert skill.input_schema["$defs"] == {"place": place}
    assert skill.input_schema["properties"] == {
        "from": shared,
        "to": {"anyOf": [shared, {"type": "null"}]},
        "note": note,
        "width": size,
        "height": size,
    }


def test_an_endless_chain_of_schemas_is_cut():
    links = [{"$ref": f"#/definitions/{n}"} for n in range(3000)]
    definitions = {str(n): {"type": "object", "properties": {"a": to, "b": to}} for n, to in enumerate(links[1:])}
    (skill,) = load_catalogue([api({"parameters": [body(links[0])]}, definitions=definitions)])
    assert len(skill.input_schema["$defs"]) < 200


@pytest.mark.parametrize("reference", ["other.yaml#/Pet", "#/definitions/missing", "#/definitions/loop"])
def test_a_reference_to_nothing_allows_any_value(caplog, reference):
    document = api({"parameters": [body({"$ref": reference})]}, definitions={"loop": {"$ref": reference}})
    (skill,) = load_catalogue([document])
    assert skill.input_schema["properties"] == {"payload": {}}
    assert reference in caplog.text


def test_broken_operations_are_named(refusal):
    assert "POST /a" in refusal(api({"parameters": ["id"]}))
    assert "Bundle it" in refusal({"openapi": "3.1.0", "paths": {"/a": {"$ref": "a.yaml"}}})
