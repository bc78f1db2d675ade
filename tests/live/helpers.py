GATED = 'cases = "cases.jsonl"\n'


def put(client, name, /, **fields):
    etag = client.get(f"/v1/skills/{name}").json().get("etag")
    return client.put(f"/v1/skills/{name}", json={"skill": fields, "based_on": etag, "reason": "a test"})


def edit(client, name, /, **fields):
    """Changes these fields and no other, and gives the change's number."""
    return put(client, name, **read(client, name) | fields).raise_for_status().json()["change"]["id"]


def read(client, name):
    return client.get(f"/v1/skills/{name}").json()["skill"]


def described(client):
    return {skill["name"]: skill["description"] for skill in client.get("/v1/skills").json()["skills"]}


def status(client):
    return client.get("/v1/status").json()


def undo(client, number):
    return client.post(f"/v1/changes/{number}/undo")
