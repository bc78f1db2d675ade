"""skillpick route"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from skillpick.cli.options import Json, with_routing_options
from skillpick.cli.output import one_line, print_json, print_rows
from skillpick.errors import SkillpickError
from skillpick.router.router import LONGEST_REQUEST, Router, checked
from skillpick.settings import Settings
from skillpick.skills.files.document import read_text
from skillpick.skills.files.json_text import parse_json
from skillpick.skills.writers import Platform


@with_routing_options
def route(
    settings: Settings,
    text: Annotated[str, Argument(metavar="REQUEST", help="In quotes; - reads standard input.")],
    history: Annotated[Path | None, Option(metavar="FILE", help="The chat messages before it, as JSON.")] = None,
    only: Annotated[
        list[str] | None, Option(metavar="NAME", help="Consider only this skill or tag. Repeatable.")
    ] = None,
    platform: Annotated[Platform | None, Option("--format", help="Print JSON with the tools for a platform.")] = None,
    json: Json = False,
) -> None:
    """Find the skills for a request."""
    request = _piped() if text == "-" else text
    # Before the router loads, which may mean a download.
    messages = checked(request, None if history is None else _messages(history))
    found = Router.from_settings(settings).route(request, history=messages, only=only or None)
    if json or platform:
        print_json(found.to_dict() | ({"tools": found.tools(platform)} if platform else {}))
        return
    verdict = found.question or (found.matches[0].name if found.decision == "select" else "no skill seems to fit")
    print(f"{found.decision}: {one_line(verdict)}\n")
    print_rows([(f"{match.confidence:.2f}", match.name, match.skill.description) for match in found.matches])
    print(f"\noffered: {one_line(', '.join(skill.name for skill in found.offered))}")
    if found.note:
        print(one_line(found.note))


def _piped() -> str:
    """No more is read than can be routed, so the length of a longer input is not known."""
    request = sys.stdin.read(LONGEST_REQUEST)
    if sys.stdin.read(1):
        raise SkillpickError(f"standard input has more than the limit of {LONGEST_REQUEST:,} characters. Shorten it.")
    return request


def _messages(file: Path) -> list[dict[str, object]]:
    messages = parse_json(read_text(file), file).data
    messages = messages.get("messages") if isinstance(messages, dict) else messages
    if not isinstance(messages, list):
        raise SkillpickError(f'{file}: expected a list of chat messages, each with "role" and "content".')
    return messages
