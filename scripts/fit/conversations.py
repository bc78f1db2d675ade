"""The conversations that follow-ups are fitted on: sgd_merged's val file, and some made from single requests.

Each catalogue comes with and without examples, since examples raise the scores of vague requests too.
"""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from confidence import WORKPLACE, first_of_each

from skillpick.skills.case import Case, Message, read_cases
from skillpick.skills.skill import Skill
from skillpick.skills.sources import SourceLike, load_catalogue

WRITTEN = Path(__file__).with_name("conversations.jsonl")
"""Short conversations over the workplace skills, which a model wrote and labelled."""
NEW_SUBJECT, UNRELATED = "new subject", "unrelated"
"""Tags for a request that states a subject, and for one whose history is about something else."""
CHANGE = NEW_SUBJECT, UNRELATED
MADE = 800
VAGUE = frozenset(("ask_user", "yes", "no", "maybe", "cancel", "repeat", "thank_you", "goodbye"))
"""Skills whose requests are follow-ups themselves."""

REPLIES = (
    "Shall I?", "Do you want me to go ahead?", "I can do that. Please confirm.", "Sure. Which one do you mean?",
    "Done.", "Sorry, that did not work.", "Here you are. Anything else?", "One moment.",
)  # fmt: skip
SMALL_TALK = (
    "Thanks for reaching out, I am happy to help with that.", "I have looked into it and gathered the details below.",
    "Keep in mind that this can take a few minutes, and that some of the information may change during the day.",
    "If anything is missing or looks wrong, tell me and I will correct it before we continue.",
    "I checked the current settings of your account and the latest records, and nothing stands in the way.",
    "You can also ask your team or your manager if you would like a second opinion first.",
)  # fmt: skip
FOLLOW_UPS = (
    "yes", "yes, do it", "sure, go on", "ok", "please proceed", "do it", "confirmed", "that one", "the last one",
    "try once more", "go on then", "sounds right", "and the other one?", "again please", "yes that's what I meant",
    "same as before", "alright", "continue",
)  # fmt: skip
NEXT_STEPS = (
    ("search_flights", "book_flight", "book that one", "buy the cheapest", "ok, book the morning one"),
    ("search_hotels", "book_hotel", "book the second one", "reserve it", "great, book that"),
    ("check_room_availability", "book_room", "reserve the small one", "book that one for me"),
    ("book_flight", "cancel_travel_booking", "actually, cancel that", "cancel it again please"),
    ("book_hotel", "cancel_travel_booking", "no wait, cancel it", "cancel that one"),
    ("book_flight", "change_flight", "change it to Sunday", "move it a day later"),
    ("book_room", "release_room", "release it", "give it up, we went online"),
    ("schedule_meeting", "cancel_meeting", "cancel it", "please cancel that one"),
    ("schedule_meeting", "reschedule_meeting", "move it to 5", "reschedule it for Monday"),
    ("list_meetings", "cancel_meeting", "cancel the first one", "cancel them all"),
    ("find_meeting_time", "schedule_meeting", "schedule the first one", "ok, schedule it"),
    ("request_time_off", "cancel_time_off", "cancel that", "withdraw it"),
    ("draft_email", "send_email", "send it", "good, now send that"),
    ("search_email", "forward_email", "forward it to Sam", "forward the last one"),
    ("search_email", "reply_to_email", "reply that I agree", "reply to it"),
    ("search_email", "summarize_email_thread", "summarize it", "summarize the second one"),
    ("search_files", "summarize_document", "summarize it", "summarize the first one"),
    ("search_files", "share_document", "share it with Lee", "share that one"),
    ("create_document", "export_document", "export it", "now export that"),
    ("search_issues", "create_issue", "then create one", "file a new one"),
    ("get_build_status", "rerun_build", "rerun it", "run that one again"),
    ("deploy_service", "rollback_deployment", "roll it back", "roll that back now"),
    ("get_on_call", "page_on_call", "page them", "ok, page her"),
    ("submit_expense", "get_expense_status", "what's its status?", "has it been paid?"),
    ("submit_invoice", "get_invoice_status", "what's its status?", "has it been paid?"),
    ("create_it_ticket", "get_it_ticket_status", "what's the status of it?", "check its status"),
    ("create_opportunity", "update_opportunity", "update it to 50k", "change the amount"),
    ("create_channel", "invite_to_channel", "invite Bo", "add Ann to it"),
    ("create_todo", "list_todos", "list them all", "show me the whole list"),
)
"""The skill of a first request, the skill that comes next, and ways to ask for that one."""


class Group(NamedTuple):
    name: str
    source: SourceLike
    cases: list[Case]
    examples: list[Case]
    weight: float
    """Of each case in the fit."""


def groups(sets: Path) -> Iterator[Group]:
    yield from sgd_groups(sets / "sgd_merged")
    draw, written = random.Random(0), read_cases(WRITTEN)
    written += [case.model_copy(update={"history": draw.choice(written).history + case.history}) for case in written]
    singles = single_requests(WORKPLACE / "examples.jsonl")
    examples = read_cases(WORKPLACE / "more_examples.jsonl")
    trivia = [case.request for case in read_cases(sets / "clinc150" / "train.jsonl") if not case.expected]
    outside = [Case(request=each, expected=(), history=draw.choice(written).history, tags=CHANGE) for each in trivia]
    for name, cases, weight in (
        ("written", written, 3),
        ("next steps", list(next_steps(singles, draw)), 3),
        ("workplace", list(made_from(singles, written, draw)), 1),
        ("out of scope", outside, 1),
    ):
        yield Group(name, WORKPLACE / "skills", cases, [], weight)
        yield Group(f"{name}, examples", WORKPLACE / "skills", cases, examples, weight)
    for name in ("banking77", "metatool", "clinc150"):
        source, cases = (
            sets / name / "skills.jsonl",
            list(made_from(single_requests(sets / name / "val.jsonl"), [], draw)),
        )
        yield Group(name, source, cases, [], 0.3)
        yield Group(f"{name}, examples", source, cases, read_cases(sets / name / "train10.jsonl"), 0.3)
    for skills, cases in small_catalogues(sets / "clinc150", draw):
        usable = [case for case in cases if VAGUE.isdisjoint(case.expected)]
        yield Group("clinc150, small", skills, list(made_from(usable, [], draw, MADE // 10)), [], 1)
    for skills, cases in small_catalogues(sets / "sgd_merged", draw):
        yield Group("sgd_merged, small", skills, [case for case in cases if not case.tags][: MADE // 10], [], 0.7)


def small_catalogues(folder: Path, draw: random.Random) -> Iterator[tuple[list[Skill], list[Case]]]:
    """Among few skills, a fair score is seldom chance, so it tells a change of subject better."""
    skills, cases = list(load_catalogue([folder / "skills.jsonl"])), tagged_cases(folder / "val.jsonl")
    for size in (5, 8, 12, 20) * 4:
        part = draw.sample(skills, size)
        names = {skill.name for skill in part}
        yield part, [case for case in cases if names.intersection(case.expected)]


def tagged_cases(file: Path) -> list[Case]:
    rows = map(json.loads, file.read_bytes().splitlines())
    tags = ((NEW_SUBJECT,) if row.get("first_turn") else () for row in rows)
    return [case.model_copy(update={"tags": its}) for case, its in zip(read_cases(file), tags, strict=True)]


def sgd_groups(folder: Path) -> Iterator[Group]:
    """The set has no train file, so each half of val's dialogues gives the examples for the other half."""
    rows = map(json.loads, (folder / "val.jsonl").read_bytes().splitlines())
    halves: tuple[list[Case], list[Case]] = [], []
    for case, row in zip(tagged_cases(folder / "val.jsonl"), rows, strict=True):
        halves[crc32(row["id"].rpartition("/")[0].encode()) % 2].append(case)
    first, second = halves
    openings = [case.model_copy(update={"history": ()}) for case in first if case.tags]
    yield Group("sgd_merged", folder / "skills.jsonl", first + second, [], 1)
    yield Group("sgd_merged, reworded", folder / "skills_v3.jsonl", first, [], 0.7)
    yield Group("sgd_merged, examples", folder / "skills.jsonl", second, first_of_each(openings, 10), 0.7)
    yield Group("sgd_merged, turns as examples", folder / "skills.jsonl", first, first_of_each(second, 20), 0.5)


def single_requests(file: Path) -> list[Case]:
    cases = (case for case in read_cases(file) if not case.history and case.request.isascii())
    return [case for case in cases if case.expected and VAGUE.isdisjoint(case.expected)]


def exchange(case: Case, draw: random.Random) -> tuple[Message, ...]:
    """The request and a reply that adds nothing to it. Some replies restate it, and some are long."""
    restated = draw.choice(([], [f"About this: {case.request}."]))
    reply = [*restated, *draw.sample(SMALL_TALK, draw.choice((0, 0, 0, 0, 2, 5))), draw.choice(REPLIES)]
    return Message(role="user", content=case.request), Message(role="assistant", content=" ".join(reply))


def made_from(singles: list[Case], conversations: list[Case], draw: random.Random, count: int = MADE) -> Iterator[Case]:
    """Bare follow-ups and changes of subject. Half of them come after an earlier subject too."""
    for _ in range(count // 2):
        older, latest, new = draw.sample(singles, 3)
        if new.expected in (older.expected, latest.expected):
            continue
        before = draw.choice(((), exchange(older, draw)))
        history = before + exchange(latest, draw)
        yield Case(request=draw.choice(FOLLOW_UPS), expected=latest.expected, history=history)
        history = before + draw.choice(conversations).history if conversations else history
        yield Case(request=new.request, expected=new.expected, history=history, tags=CHANGE)


def next_steps(singles: list[Case], draw: random.Random) -> Iterator[Case]:
    for first, following, *requests in NEXT_STEPS:
        for case in (each for each in singles if each.expected == (first,)):
            yield from (Case(request=each, expected=(following,), history=exchange(case, draw)) for each in requests)
