"""The conversations that follow-ups are fitted on: sgd_merged's val file, and some made from single requests.

Each catalogue comes with and without examples, since examples raise the scores of vague requests too.
"""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from confidence import first_of_each

from skillpick.index.terms import STOP_WORDS, spaced
from skillpick.skills.case import Case, Message, read_cases
from skillpick.skills.skill import Skill
from skillpick.skills.sources import SourceLike, load_catalogue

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
NEXT_STEPS = ("{} it", "ok, {} that one", "yes, {} it", "{} the first one", "now {} that", "actually, {} it")
VERBS = frozenset(
    """activate add book buy cancel change confirm edit freeze make order pay play redeem rent report reserve reset
    schedule share terminate update verify""".split()  # noqa: SIM905
)


class Group(NamedTuple):
    name: str
    source: SourceLike
    cases: list[Case]
    examples: list[Case]
    weight: float
    """Of each case in the fit."""


def groups(sets: Path) -> Iterator[Group]:
    yield from sgd_groups(sets / "sgd_merged")
    draw, clinc = random.Random(0), sets / "clinc150"
    singles = single_requests(clinc / "train10.jsonl")
    trivia = [case.request for case in read_cases(clinc / "train.jsonl") if not case.expected]
    outside = [
        Case(request=each, expected=(), history=exchange(draw.choice(singles), draw), tags=CHANGE) for each in trivia
    ]
    yield Group("out of scope", clinc / "skills.jsonl", outside, [], 1)
    yield Group("out of scope, examples", clinc / "skills.jsonl", outside, read_cases(clinc / "train10.jsonl"), 1)
    for name in ("clinc150", "banking77"):
        source, cases = sets / name / "skills.jsonl", list(next_steps(single_requests(sets / name / "val.jsonl"), draw))
        yield Group(f"{name}, next steps", source, cases, [], 2)
        yield Group(f"{name}, next steps, examples", source, cases, read_cases(sets / name / "train10.jsonl"), 2)
    for name in ("banking77", "metatool", "clinc150"):
        source, cases = (
            sets / name / "skills.jsonl",
            list(made_from(single_requests(sets / name / "val.jsonl"), draw)),
        )
        yield Group(name, source, cases, [], 0.7)
        yield Group(f"{name}, examples", source, cases, read_cases(sets / name / "train10.jsonl"), 0.7)
    for skills, cases in small_catalogues(sets / "clinc150", draw):
        usable = [case for case in cases if VAGUE.isdisjoint(case.expected)]
        yield Group("clinc150, small", skills, list(made_from(usable, draw, MADE // 10)), [], 1)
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
    steps = list(next_steps([case for case in first + second if case.tags], random.Random(0)))
    yield Group("sgd_merged, next steps", folder / "skills.jsonl", steps, [], 2)
    yield Group("sgd_merged, next steps, examples", folder / "skills.jsonl", steps, first_of_each(openings, 10), 2)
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


def made_from(singles: list[Case], draw: random.Random, count: int = MADE) -> Iterator[Case]:
    """Bare follow-ups and changes of subject. Half of them come after an earlier subject too."""
    for _ in range(count // 2):
        older, latest, new = draw.sample(singles, 3)
        if new.expected in (older.expected, latest.expected):
            continue
        before = draw.choice(((), exchange(older, draw)))
        history = before + exchange(latest, draw)
        yield Case(request=draw.choice(FOLLOW_UPS), expected=latest.expected, history=history)
        yield Case(request=new.request, expected=new.expected, history=history, tags=CHANGE)


def next_steps(singles: list[Case], draw: random.Random) -> Iterator[Case]:
    """A request for one skill, then the verb of another whose name shares a noun with it: "cancel it"."""
    words = {case.expected[0]: spaced(case.expected[0]).lower().split() for case in singles}
    for following, name in words.items():
        leading = name[2:3] if name[1:2] == ["1"] else name[:1]  # sgd_merged has names such as Music_1_PlaySong.
        for verb in VERBS.intersection(leading):
            nouns = {word for word in name if word.isalpha()} - STOP_WORDS - {verb}
            related = [case for case in singles if verb not in (its := words[case.expected[0]]) and nouns & {*its}]
            for case in draw.sample(related, min(len(related), 20)):
                request = draw.choice(NEXT_STEPS).format(verb)
                yield Case(request=request, expected=(following,), history=exchange(case, draw))
