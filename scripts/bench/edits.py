"""Times an edit to one skill with its gate, through `skillpick serve`, on a copy of examples/workplace.

With --against, another checkout serves a copy of its own, and the two take turns. CPU time is read from /proc.
"""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from secrets import randbelow
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Annotated, Any

import httpx2
from typer import Option

from bench.shared.data import write_rows
from bench.shared.processes import serving
from bench.shared.tables import Table, print_table
from skillpick.errors import SkillpickError
from skillpick.skills.sources import load_catalogue

ROOT = Path(__file__).resolve().parents[2]
SKILL = "set_reminder"


class Owner:
    """Each of its edits is new, so that no fit comes from the cache."""

    def __init__(self, client: httpx2.Client, process: int) -> None:
        self._client, self._process = client, process
        self.has_previews = "/v1/previews" in self._call("GET", "/openapi.json")["paths"]

    def put(self) -> None:
        self._call("PUT", f"/v1/skills/{SKILL}", self._reworded())

    def preview_and_publish(self) -> None:
        if not self.has_previews:
            return self.put()
        body = {"edit": {"action": "publish", "name": SKILL, **self._reworded()}}
        self._call(
            "POST", "/v1/changes", body | {"previewed_on": self._call("POST", "/v1/previews", body)["previewed_on"]}
        )
        return None

    def accept(self) -> None:
        body = {"request": f"nudge me about ticket {randbelow(10**6)} after lunch", "expected": SKILL}
        self._call("POST", f"/v1/feedback/{self._call('POST', '/v1/feedback', body)['feedback']['id']}/accept")

    def timed(self, edit: Callable[["Owner"], None]) -> tuple[float, float]:
        """Seconds, and the service's CPU seconds."""
        start, used = perf_counter(), self._cpu_seconds()
        edit(self)
        return perf_counter() - start, self._cpu_seconds() - used

    def _reworded(self) -> dict[str, Any]:
        found = self._call("GET", f"/v1/skills/{SKILL}")
        description = f"{found['skill']['description'].partition(' See ')[0]} See form {randbelow(10**6)}."
        return {"skill": found["skill"] | {"description": description}, "based_on": found["etag"]}

    def _call(self, method: str, path: str, body: object = None) -> Any:
        answer = self._client.request(method, path, json=body)
        if answer.is_error:
            raise SkillpickError(f"{method} {path}: {answer.text:.1000}")
        return answer.json()

    def _cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self._process}/stat").read_text("utf-8").rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


EDITS = {
    "a new description": Owner.put,
    "the same, previewed first": Owner.preview_and_publish,
    "accepting feedback": Owner.accept,
}


@contextmanager
def owner_of(checkout: Path, more_skills: Path | None) -> Iterator[Owner]:
    with TemporaryDirectory() as scratch:
        folder = shutil.copytree(ROOT / "examples" / "workplace", Path(scratch, "workplace"))
        if more_skills:
            own, rows = load_catalogue([folder / "skills"]), map(json.loads, more_skills.read_bytes().splitlines())
            # A namesake would make the cases ambiguous.
            write_rows(folder / "skills" / "more.jsonl", (row for row in rows if row["name"] not in own))
        with (
            serving(cwd=folder, PYTHONPATH=str(checkout.resolve())) as server,
            httpx2.Client(base_url=f"http://127.0.0.1:{server.port}", timeout=None, trust_env=False) as client,
        ):
            yield Owner(client, server.process.pid)


def times(owners: dict[str, Owner], runs: int) -> Table:
    yield ["seconds (of CPU)", *owners]
    for title, edit, count in [("the first edit", Owner.put, 1), *((*each, runs) for each in EDITS.items())]:
        turns = [[owner.timed(edit) for owner in owners.values()] for _ in range(count)]
        medians = (map(median, zip(*its, strict=True)) for its in zip(*turns, strict=True))
        yield [title, *(f"{seconds:.2f} ({cpu:.2f})" for seconds, cpu in medians)]


def main(
    against: Annotated[Path | None, Option(help="Another checkout of skillpick.")] = None,
    more_skills: Annotated[Path | None, Option(help="A file of skills to add, as `catalogue` writes.")] = None,
    runs: int = 5,
) -> None:
    checkouts = {"this checkout": ROOT} | ({str(against): against} if against else {})
    with ExitStack() as stack:
        owners = {name: stack.enter_context(owner_of(each, more_skills)) for name, each in checkouts.items()}
        print_table(times(owners, runs))
