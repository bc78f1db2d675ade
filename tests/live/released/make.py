"""How format-1.sql and served.json were made, with the code of a610e80. They are never made again."""

import json
import sqlite3
from pathlib import Path

from tests.serving import LUNCH, SKILLS

FILES = [
    SKILLS[0] | {"tags": ["edited after its retirement"]},
    SKILLS[1] | {"tags": ["edited after it was published"]},
    *SKILLS[2:],
    {"name": "set_alarm", "description": "Sets an alarm."},
]
"""What skills/all.json held in the end."""

if __name__ == "__main__":
    from fastapi.testclient import TestClient

    from skillpick.service.app import create_app
    from skillpick.settings import Settings
    from tests.live.helpers import edit, put, read

    def service(skills):
        Path("skills").mkdir(exist_ok=True)
        Path("skills/all.json").write_text(json.dumps(skills))
        return TestClient(create_app(Settings.load(sources="skills")), "http://localhost")

    with service(SKILLS) as client:
        edit(client, "book_room", description="Reserves a desk.")
        edit(client, "send_email", description="An edit that lapses.")
        client.delete("/v1/skills/get_weather")
        client.delete("/v1/skills/convert_currency")
        put(client, "order_lunch", **LUNCH)
        client.post("/v1/feedback", json={"request": "some jazz", "expected": "play_music"})
        client.post("/v1/feedback/1/accept")
        edit(client, "play_music", description="A mistake.")
        client.post("/v1/rollback", json={"to": 6})
    with service(FILES) as client:
        served = [read(client, each["name"]) for each in client.get("/v1/skills").json()["skills"]]
    Path("served.json").write_text(json.dumps(served, indent=1) + "\n")
    Path("format-1.sql").write_text("\n".join(sqlite3.connect("skillpick.db").iterdump()) + "\n")
