"""SKILL.md skills, and the files that they link to."""

import pytest

from tests.service.gateway.helpers import text
from tests.serving import ROUTE

BODY = """Read [the guide](references/my%20guide.md#top) and `scripts/fill.py`.先读references/中文.md。
See [sign-in](../shared/SKILL.md), ![logo](logo.png), the themes/ folder and large.txt.
Not to be served: [a](../../secret.txt), [b](escape.txt), .env, [c](../hidden/SKILL.md), [d](../loose.txt)."""


def skill(name, body):
    return f"---\nname: {name}\ndescription: Helps with {name}.\n---\n{body}"


@pytest.fixture
def session(gateway, write, tmp_path, monkeypatch):
    home = write("md/forms/SKILL.md", skill("forms", BODY)).parent
    write("md/shared/SKILL.md", skill("shared", "Sign in first."))
    write("md/hidden/SKILL.md", skill("hidden", "Hidden."))
    write("md/forms/references/my guide.md", "More in [depth](deep.md).")
    for name in ("references/deep.md", "references/中文.md", "scripts/fill.py", "themes/sea.css", ".env", "notes.txt"):
        write(f"md/forms/{name}", name)
    write("md/forms/large.txt", "a" * 2_000_001)
    write("md/loose.txt", "loose")
    (home / "logo.png").write_bytes(b"\x89PNG\xff")
    (home / "escape.txt").symlink_to(write("secret.txt", "secret"))
    write("overlay.yaml", "hidden: {hidden: true}")
    monkeypatch.setenv("FORMS", ROUTE)
    toml = 'sources = "md"\noverlay = "overlay.yaml"\nservice.tokens.forms = {env = "FORMS", only = "forms"}'
    return gateway(toml)


def read(session, file):
    return session.call("forms", {"file": file}, "call_read_only_skill")


def test_instructions_and_then_files(session):
    found = session.search("help with forms")["skills"][0]
    assert (found["call_with"], list(found["inputSchema"]["properties"])) == ("call_read_only_skill", ["file"])
    instructions, hint = read(session, None).content
    assert instructions.text == BODY and '"file"' in hint.text
    assert len(session.call("shared").content) == 1

    for name in ("scripts/fill.py", "references/deep.md", "references/中文.md", "themes/sea.css"):
        assert text(read(session, name)) == name
    assert text(read(session, "deep.md")) == "references/deep.md"
    assert text(read(session, "./references/my%20guide.md#top")).startswith("More in")
    assert text(read(session, "../shared/SKILL.md")).endswith("Sign in first.")
    assert read(session, "logo.png").content[0].mime_type == "image/png"
    assert "larger than the limit" in text(read(session, "large.txt"))


def test_no_other_file_is_served(session, tmp_path):
    outside = ("../../secret.txt", tmp_path / "secret.txt", "escape.txt", "../hidden/SKILL.md", "../loose.txt")
    for name in (*outside, ".env", "notes.txt", "themes", "\0", "a" * 5000):
        assert "links to no file" in text(read(session, str(name)))
    assert read(session.as_(ROUTE), "../shared/SKILL.md").is_error


def test_scripts_can_be_found_and_a_user_only_skill_takes_its_name_and_the_tool_that_users_approve(gateway, write):
    home = write("md/tidy/SKILL.md", skill("tidy", "Run {baseDir}/sort.py")).parent.resolve()
    write("md/tidy/sort.py", "")
    write("md/ship-it/SKILL.md", "---\ndescription: Deploy to production.\ndisable-model-invocation: true\n---\nPush.")
    session = gateway('sources = "md"')
    instructions, hint = session.call("tidy").content
    assert instructions.text == f"Run {home}/sort.py" and hint.text.endswith(str(home))

    assert [each["name"] for each in session.search("deploy to production")["skills"]] == ["tidy"]
    assert "ship-it" not in text(session.call("ship"))
    assert session.call("ship-it", None, "call_read_only_skill").is_error
    assert text(session.call("ship-it")) == "Push."
