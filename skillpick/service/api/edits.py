"""Every kind of edit, in one form that can be previewed and then published."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Annotated, Any, Literal

from fastapi import Request
from pydantic import Field

from skillpick.errors import SkillpickError
from skillpick.live import edits, examples, undo
from skillpick.live.definitions import definition
from skillpick.live.diff import Diff, diff, summary
from skillpick.live.effect import Effect
from skillpick.live.gate import require_compatible
from skillpick.live.recording import LONGEST_RECORDED
from skillpick.live.release import Release
from skillpick.service.api.common import (
    ADMIN,
    LONGEST_NAME,
    MOST,
    Answer,
    Body,
    Changed,
    FeedbackIds,
    Reason,
    endpoints,
)
from skillpick.service.state import caller_of, release_of, service_of
from skillpick.skills.fields import Text, near_misses
from skillpick.skills.readers.skill_yaml import with_schemas
from skillpick.skills.readers.tools import tool_fields
from skillpick.skills.skill import FIELDS
from skillpick.store import feedback
from skillpick.store.changes import History, Version
from skillpick.store.errors import Conflict
from skillpick.store.feedback import Feedback

api = endpoints("changes")

BASED_ON = "The skill's etag when it was read. If it has changed since, the answer is 409."
_ACTION = "Which kind of edit this is."
_MOST_DIFFS = 200

Name = Annotated[str, Field(max_length=LONGEST_NAME, description="The skill's name or full name.")]
ChangeNumber = Annotated[int, Field(ge=0, le=MOST, strict=True)]


class Edit(Body):
    @property
    def gated(self) -> bool:
        return True

    def versions(self, release: Release, history: History) -> list[Version]:
        raise NotImplementedError

    def usual_reason(self, history: History) -> str:
        return ""

    def under_way(self, history: History) -> AbstractContextManager[None]:
        """What has to be done around the change."""
        return nullcontext()


class Definition(Body):
    skill: dict[str, Any] = Field(
        description="The whole definition, with a skill's fields, or as an OpenAI, Anthropic or MCP tool.",
        examples=[{"description": "Orders lunch for a team from a nearby restaurant."}],
    )
    based_on: str | None = Field(None, max_length=100, description=f"{BASED_ON} Leave it out for a new skill.")


class Publish(Edit, Definition):
    """Adds a skill, or replaces its definition and changes its examples."""

    action: Literal["publish"] = Field(description=_ACTION)
    name: Name
    partial: bool = False
    """Whether `skill` has only the fields to replace. The others then stay exactly as they are."""
    taught: list[Annotated[Text, Field(max_length=LONGEST_RECORDED)]] = Field([], max_length=1000)
    """Examples to add that a model wrote. They are kept as `labelled_by: model`."""
    forget: list[Annotated[str, Field(max_length=100)]] = Field([], max_length=1000)
    """The ids of examples to take out, from `/v1/examples`."""

    def versions(self, release: Release, history: History) -> list[Version]:
        fields = with_schemas(tool_fields(self.skill), "skill")
        for complaint in near_misses(fields, FIELDS):
            raise SkillpickError(f"skill: {complaint}")
        edits.expect(release, self.name, self.based_on)
        if self.partial and (live := release.find(self.name, retired_too=True, exactly=True)):
            fields = definition(live) | fields
        require_compatible(release, written := edits.publish(release, self.name, fields))
        name = written[0].name if written else release.full_name(self.name)
        return written + examples.teach(release, name, self.taught) + examples.forget(release, name, set(self.forget))


class Retire(Edit):
    """Takes a skill out of the catalogue."""

    action: Literal["retire"] = Field(description=_ACTION)
    name: Name
    based_on: str | None = Field(None, max_length=100, description=BASED_ON)

    def versions(self, release: Release, history: History) -> list[Version]:
        if self.based_on:
            edits.expect(release, self.name, self.based_on)
        return edits.retire(release, self.name)


class Restore(Edit):
    """Brings a retired skill back."""

    action: Literal["restore"] = Field(description=_ACTION)
    name: Name

    def versions(self, release: Release, history: History) -> list[Version]:
        return edits.restore(release, self.name)


class Accept(Edit):
    """Makes examples of feedback, in one change."""

    action: Literal["accept"] = Field(description=_ACTION)
    feedback: FeedbackIds
    """The ids to accept, at most one for each request."""
    dismiss: FeedbackIds = Field([])
    """The ids to dismiss once these are accepted, such as repeats."""

    def versions(self, release: Release, history: History) -> list[Version]:
        return examples.accept(release, self._sent(history))

    def usual_reason(self, history: History) -> str:
        return f"Feedback from {', '.join(sorted({each.author for each in self._sent(history)}))}"

    @contextmanager
    def under_way(self, history: History) -> Iterator[None]:
        reopened = [each.id for each in self._sent(history) if each.status == "dismissed"]
        feedback.mark(history, reopened, "pending")  # So that dismissing it again, meanwhile, is noticed.
        try:
            yield
            feedback.mark(history, self.dismiss, "dismissed")
        finally:
            feedback.mark(history, reopened, "dismissed")  # Unless it is accepted now.

    def _sent(self, history: History) -> list[Feedback]:
        return feedback.numbered(history, self.feedback)


class Undo(Edit):
    """Takes back one change, and keeps the later ones."""

    action: Literal["undo"] = Field(description=_ACTION)
    change: ChangeNumber
    """The number of that change."""

    def versions(self, release: Release, history: History) -> list[Version]:
        return undo.undo(release, history, self.change)

    def usual_reason(self, history: History) -> str:
        return f"Undo change {self.change}"


class Target(Body):
    to: ChangeNumber
    """The change to go back to. 0 is the files as first read."""
    skill: Name | None = None
    """Only this skill, which must then pass the gate."""


class Rollback(Edit, Target):
    """Goes back to the state after a change."""

    action: Literal["rollback"] = Field(description=_ACTION)

    @property
    def gated(self) -> bool:
        return bool(self.skill)

    def versions(self, release: Release, history: History) -> list[Version]:
        return undo.roll_back(release, history, self.to, self.skill)

    def usual_reason(self, history: History) -> str:
        return f"Back to change {self.to}"


class PreviewBody(Body):
    edit: Publish | Retire | Restore | Accept | Undo | Rollback = Field(
        discriminator="action", examples=[{"action": "retire", "name": "send_fax"}]
    )
    """One of six kinds, which its `action` names."""


class ChangeBody(PreviewBody):
    previewed_on: ChangeNumber | None = None
    """As the preview gave it. If another change has been made since, the answer is 409."""
    reason: Reason = ""


class Preview(Answer):
    previewed_on: int
    """The number of the change that the edit was tried on top of."""
    summary: str | None = None
    """What it touches, as the history would put it. Null if there is nothing to change."""
    touched: int = 0
    """How many skills, examples and lists it touches."""
    diffs: Sequence[Diff] = ()
    """The first 200 of them, with each field before and after."""
    effect: Effect | None = None
    """What it does to the cases. Null if there are none."""
    objections: Sequence[str] = ()
    """Why the gate would refuse it. If this is empty, it can be published."""


@api.post("/previews", summary="See what an edit would do, without making it", dependencies=ADMIN)
def preview_edit(body: PreviewBody, request: Request) -> Preview:
    """Publishing the same edit next is quick, since the router that was built and gated for this answer is kept."""
    live, edit = service_of(request).live, body.edit
    found = live.preview(lambda it: edit.versions(it, live.history), caller_of(request).name, gated=edit.gated)
    request.state.release = live.release
    if not found:
        return Preview(revision=release_of(request).revision, previewed_on=release_of(request).state.number)
    written, judgement = found.replacing, found.judgement
    return Preview(
        revision=release_of(request).revision,
        previewed_on=found.before.number,
        summary=summary(written),
        touched=len(written),
        diffs=list(map(diff, sorted(written, key=lambda version: version.kind != "skill")[:_MOST_DIFFS])),
        effect=judgement and judgement.effect,
        objections=judgement.objections if judgement and edit.gated else [],
    )


@api.post("/changes", summary="Publish an edit, if it passes the gate", dependencies=ADMIN)
def publish_edit(body: ChangeBody, request: Request) -> Changed:
    return make_change(request, body.edit, body.reason, body.previewed_on)


def make_change(request: Request, edit: Edit, reason: str, previewed_on: int | None = None) -> Changed:
    live, author = service_of(request).live, caller_of(request).name

    def plan(release: Release) -> list[Version]:
        if previewed_on not in (None, release.state.number):
            raise Conflict(f"change {release.state.number} has been made since the preview. Preview the edit again.")
        return edit.versions(release, live.history)

    reason = reason or edit.usual_reason(live.history)
    with edit.under_way(live.history):
        release, change = live.change(plan, author, reason, gated=edit.gated, accepting=isinstance(edit, Accept))
    request.state.release = release
    return Changed(revision=release.revision, change=change)
