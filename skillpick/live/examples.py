"""The examples that a service has besides its skills' own: from files, from feedback and from a chat model."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from skillpick.errors import SkillpickError
from skillpick.eval.copies import Originals, is_distinctive, wording
from skillpick.index.cache import fingerprint
from skillpick.live.files import configured_cases
from skillpick.live.release import Release
from skillpick.router.query.identity import Identity, digest, identity
from skillpick.settings import Settings
from skillpick.skills.case import Case, Message
from skillpick.store.changes import State, Version, taught_prefix
from skillpick.store.errors import Conflict
from skillpick.store.feedback import Feedback

Source = Literal["file", "feedback", "taught"]


class Learnt(NamedTuple):
    """An example of a skill."""

    case: Case
    source: Source
    feedback: int | None = None


class HeldOut:
    """The settings' cases, read when they are first needed. A router that has learnt one cannot be tested with it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def cases(self) -> list[Case]:
        return configured_cases(self._settings)

    @cached_property
    def originals(self) -> Originals:
        return Originals(self.cases)

    def copied_by(self, request: str, history: Sequence[Message] = ()) -> Case | None:
        """In another conversation, "yes please" is another request."""
        if not (test := self.originals.copied_by(request)) or is_distinctive(test.request):
            return test
        return self._in_conversations.get((wording(test.request), identity("", history)))

    def refuse_copies(self, examples: Iterable[str]) -> None:
        for text in examples:
            if test := self.copied_by(text):
                raise SkillpickError(
                    f'"{text:.200}" copies the test case at {test.place}, which could then test nothing. '
                    "Write the example in other words."
                )

    @cached_property
    def _in_conversations(self) -> dict[object, Case]:
        return {(wording(case.request), identity("", case.history)): case for case in self.cases}


def key_of(case: Case) -> Identity:
    return identity(case.request, case.history)


def example_id(case: Case) -> str:
    return fingerprint(key_of(case))[:16]


def examples_by_request(state: State) -> dict[Identity, list[Version]]:
    """Those from feedback and from a chat model."""
    found: dict[Identity, list[Version]] = {}
    for version in state.of_kind("example"):
        found.setdefault(key_of(Case.model_validate(version.content)), []).append(version)
    return found


def learnt(release: Release, full_name: str) -> Iterator[Learnt]:
    """The store does not keep where a file's example stands, so that is known only beside the files."""
    for version in release.state.of_kind("example"):
        for case in _of_skill(release, full_name, [version.content]):
            yield Learnt(case, "feedback", int(version.name)) if version.name.isdigit() else Learnt(case, "taught")
    in_files = {case.request: case for case in release.files.examples} if release.files else {}
    for case in _of_skill(release, full_name, release.state.listed("examples")):
        read = in_files.get(case.request, case)
        yield Learnt(case.model_copy(update={"place": read.place, "labelled_by": read.labelled_by}), "file")


def teach(release: Release, full_name: str, requests: Sequence[str]) -> list[Version]:
    """Adds examples that a model wrote. They stay out of the skill's definition, which has no way to mark them."""
    HeldOut(release.settings).refuse_copies(requests)
    names = {taught_prefix(full_name) + digest(request): request for request in requests}
    return [
        Version("example", name, "publish", {"request": request, "expected": [full_name], "labelled_by": "model"})
        for name, request in names.items()
        if release.state.get("example", name).action != "publish"
    ]


def forget(release: Release, full_name: str, ids: Collection[str]) -> list[Version]:
    """Takes out the examples of a skill that have these ids."""

    def goes(row: object) -> bool:
        return any(example_id(case) in ids for case in _of_skill(release, full_name, [row]))

    if not ids:
        return []
    state = release.state
    written = [each._replace(action="withdraw") for each in state.of_kind("example") if goes(each.content)]
    return written + _with_file_examples(state, [row for row in state.listed("examples") if not goes(row)])


def accept(release: Release, feedback: Sequence[Feedback]) -> list[Version]:
    """Each takes the place of what earlier feedback, a model or a file of examples says of the same request."""
    state, tests, corrections = release.state, HeldOut(release.settings), dict[Identity, Feedback]()
    for each in (each for each in feedback if state.get("example", str(each.id)).action != "publish"):
        if why := obstacle(release, tests, each.case):
            raise Conflict(f'"{each.case.request:.200}" cannot be an example: {why} Dismiss this feedback.')
        if (other := corrections.setdefault(key_of(each.case), each)).id != each.id:
            raise SkillpickError(f"feedback {other.id} and {each.id} are about one request. Accept only one of them.")

    def stays(example: Case) -> bool:
        correction = corrections.get(key_of(example))
        return not correction or correction.case.expected == example.expected

    earlier, written = examples_by_request(state), []
    for key, each in corrections.items():
        row = each.case.model_dump(mode="json", exclude_defaults=True)
        written.append(Version("example", str(each.id), "publish", row))
        written += [version._replace(action="withdraw") for version in earlier.get(key, ())]
    kept = [row for row in state.listed("examples") if stays(Case.model_validate(row))]
    return written + _with_file_examples(state, kept)


def obstacle(release: Release, tests: HeldOut, case: Case) -> str | None:
    """Why this feedback cannot be accepted."""
    if test := tests.copied_by(case.request, case.history):
        return f"it copies the test case at {test.place}."
    gone = next((name for name in case.expected if name not in release.skills), None)
    return gone and f'"{gone}" is no longer in the catalogue.'


def _with_file_examples(state: State, kept: list[object]) -> list[Version]:
    return [state.get("list", "examples")._replace(content=kept)] if len(kept) < len(state.listed("examples")) else []


def _of_skill(release: Release, full_name: str, rows: Iterable[object]) -> Iterator[Case]:
    return (case for case in release.cases(rows) if full_name in case.expected)
