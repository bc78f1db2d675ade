"""Telling the user what teaching will cost, what it did, and what is left."""

from collections.abc import Iterator, Sequence

from skillpick.eval.reports.wording import one_line
from skillpick.improve.teach.prompts import Batch
from skillpick.improve.teach.rounds import Rounds
from skillpick.improve.teach.teaching import Teaching
from skillpick.skills.names import some

_EVENTS = {
    "calls": "Calls made",
    "calls_failed": "Calls that failed",
    "answers_taken": "Answers taken in",
    "answers_repeated": "Answers that were in already",
    "answers_unusable": "Answers with too few requests or a wrong name, which are asked for again",
    "answers_unknown": "Answers with an id that is not asked for (was the skill edited, or --traffic left out?)",
    "written": "Requests written",
    "replaced": "Requests removed, because their skill or the languages changed",
    "dropped": "Requests dropped, because they fit another skill better",
    "labelled": "Real requests labelled",
}


def forecast(rounds: Rounds) -> str:
    certain, further = rounds.calls()
    batcher, skills = rounds.batcher, len(rounds.teaching.left().untaught)
    calls = f"Calls to make: {certain:,}" + (
        f", then at most {further:,} where the router is unsure." if further else "."
    )
    if not skills:
        return calls
    languages = one_line(" and in ".join(batcher.languages))
    return f"Skills to teach: {skills:,}, with {batcher.per_skill} requests each in {languages}. {calls}"


def report(teaching: Teaching, waiting: Sequence[Batch]) -> dict[str, object]:
    return {
        "out": teaching.out,
        "examples": len(teaching.examples),
        **{event: teaching.tally[event] for event in _EVENTS},
        "untaught": teaching.left().untaught,
        "confused": teaching.left().confused,
        "batches_left": len(waiting),
    }


def summary(teaching: Teaching, waiting: Sequence[Batch]) -> Iterator[str]:
    yield from (f"{words}: {teaching.tally[event]:,}." for event, words in _EVENTS.items() if teaching.tally[event])
    if not waiting:
        yield f"Nothing is left to do. Examples in {teaching.out}: {len(teaching.examples):,}."
        yield f"Read what the model wrote, change any of it, and commit it with {teaching.examples.ledger_file}."
        return
    yield f"Batches left: {len(waiting):,}."
    left = teaching.left()
    for words, names in (("without requests", left.untaught), ("that are still confused", left.confused)):
        if names:
            yield one_line(f"Skills {words}: {len(names):,} ({', '.join(some(names))}).")
    if left.doubted:
        yield f"Written requests that may fit another skill better: {len(left.doubted):,}."
    if left.needs_unserved:
        yield "The requests that no skill serves are still to be written."
    if left.untaught:
        yield "A shorter round follows, for the skills that the router then still confuses."
    elif not (left.needs_unserved or left.confused or left.doubted):
        yield f"Real requests to label: {sum(len(batch.ids) for batch in waiting):,}."
