"""What running a skill adds to the bare function, beside the time of one route. python scripts/bench_run.py"""

import runpy
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from skillpick import Router, SkillRegistry
from skillpick.skills.case import read_cases

EXAMPLES = Path(__file__).parent.parent / "examples"
CALLS = 1000


def milliseconds(work: Callable[[], object], calls: int = CALLS) -> float:
    times = []
    for _ in range(calls):
        start = perf_counter()
        result = work()
        times.append(perf_counter() - start)
        assert getattr(result, "status", "success") == "success", result
    return 1000 * median(times)


def function_of(name: str) -> Callable[..., object]:
    return runpy.run_path(str(EXAMPLES / "skills" / name / "core.py"))[name]


def main(scratch: Path) -> None:
    router = Router.load(EXAMPLES / "workplace" / "skills")
    requests = [case.request for case in read_cases(EXAMPLES / "workplace" / "cases.jsonl") if case.request.isascii()]
    route = milliseconds(lambda: router.route(requests.pop()), len(requests))

    run = SkillRegistry(EXAMPLES / "skills").run
    record = SkillRegistry(EXAMPLES / "skills", run={"record": scratch / "runs.jsonl"}).run
    date_utils, check_availability = function_of("date_utils"), function_of("check_availability")
    in_process = SkillRegistry(date_utils).run
    valid = {"operation": "add", "date": "2027-01-31", "days": 3}
    many = {"meetings": [{"title": f"Meeting {n}", "start": "09:00", "end": "10:00"} for n in range(10_000)]}

    print(f"One route: {route:.2f} ms\n\n| call | bare, ms | added, ms | in routes |\n|---|---|---|---|")
    for title, runner, function, arguments, sent, calls in [
        ("folder skill, first call", run, date_utils, valid, valid, 1),
        ("folder skill, warm", run, date_utils, valid, valid, CALLS),
        ("with two repairs", run, date_utils, valid, valid | {"operation": "ADD", "days": "3"}, CALLS),
        ('with "tomorrow"', run, date_utils, valid, valid | {"date": "tomorrow"}, 100),
        ("while recording", record, date_utils, valid, valid, CALLS),
        ("with a list of 10,000 objects", run, check_availability, many, many, 9),
        ("Python function", in_process, date_utils, valid, valid, CALLS),
    ]:
        bare = milliseconds(partial(function, **arguments), calls)
        added = milliseconds(partial(runner, function.__name__, sent), calls) - bare
        print(f"| {title} | {bare:.3f} | {added:.2f} | {added / route:.2f} |")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
