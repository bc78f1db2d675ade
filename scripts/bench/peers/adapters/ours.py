"""skillpick, with its default settings."""

from bench.peers.task import Answer, Embed, Job
from skillpick import Router


def start(job: Job, _: Embed | None) -> Answer:
    examples = {"examples": job.task.examples_file} if job.task.taught else {}
    router = Router.load(job.task.file("skills"), **examples)
    return lambda case: [match.name for match in router.route(case["request"], history=case.get("history")).matches]
