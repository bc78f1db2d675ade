import subprocess
import sys

from tests.serving import ADMIN, LUNCH, bearer

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_schemathesis_finds_no_500_and_no_answer_outside_the_schema(serve, team, postgres_url):
    """On PostgreSQL, which is stricter than SQLite about text and numbers."""
    # One model for every language, so that no random text waits for an index.
    team('model = "all-MiniLM-L6-v2"')
    server = serve("--store", postgres_url, SKILLPICK_ADMIN_TOKEN=ADMIN)
    server.headers.update(bearer(ADMIN))
    server.put("/v1/skills/0", json={"skill": LUNCH, "reason": "\0"}).raise_for_status()
    server.post("/v1/feedback", json={"request": "I am \0 hungry", "expected": "0"}).raise_for_status()

    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.base_url}/openapi.json", "--checks", CHECKS]
    command += ["-H", f"Authorization: Bearer {ADMIN}", "--phases", "coverage,fuzzing", "-n", "10", "--seed", "1"]
    finished = subprocess.run(command, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr
