"""All that is stored of a task, and what its caller sees."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from skillpick.runtime.result import Failure
from skillpick.runtime.secrets import Secrets
from skillpick.runtime.tasks.plan import Step, Strict

LONGEST_TEXT = 20_000
MOST_TURNS = 100
EXPIRED = Failure(
    code="EXPIRED",
    message="The task was left for longer than tasks.wait_days.",
    suggestion="Check which steps ran before you start it anew.",
)


class ResolvedStep(Step):
    """A step with what the catalogue said of it, stored so that a recovered task takes the same course."""

    needs: tuple[str, ...] = ()
    repeatable: bool = False
    guarded: bool = False
    """Whether it waits for approval."""


class Question(BaseModel):
    id: str = Field(default="", description="What a reply is addressed to.")
    kind: Literal["approval", "input", "unknown_outcome", "error", "request"] = Field(
        description="Why the task has stopped to ask."
    )
    message: str = Field(description="The question to put to the user.")
    step: str = Field(default="", description="The id of the step that waits.")
    skill: str = Field(default="", description="That step's skill.")
    arguments: dict[str, Any] = Field(default={}, description="That step's arguments.")


class Reply(Strict):
    action: Literal["run", "done", "skip", "stop"] = Field(
        description="run: approve the step, or run it again. done: it has happened, and gave `data`."
    )
    arguments: dict[str, Any] = Field(default={}, description="For run: these replace or add to the step's.")
    text: str | None = Field(default=None, max_length=LONGEST_TEXT, description="For run: words for the model.")
    data: Any = Field(default=None, description="For done: what the step gave, for later steps to read.")


class TaskResult(BaseModel):
    status: Literal["success", "error", "need_user_input", "running"] = Field(
        description="How it ended, or that it runs or waits for a reply."
    )
    task: str = Field(description="Its id.")
    message: str = Field(description="Its outcome, in words for the user.")
    data: dict[str, Any] = Field(default={}, description="Of each step that has succeeded, by its id.")
    skipped: list[str] = Field(default=[], description="The ids of the steps that were skipped.")
    code: str | None = Field(default=None, description="With an error: its kind.")
    suggestion: str | None = Field(default=None, description="With an error: what to do next.")
    question: Question | None = Field(default=None, description="What it waits for an answer to.")

    def to_dict(self) -> dict[str, Any]:
        """As `skillpick task --json` prints it."""
        return {name: value for name, value in self.model_dump().items() if value is not None}

    def masked(self, secrets: Secrets, *, data: bool) -> "TaskResult":
        """With its words masked, and its `data` too if asked. Ids stay as they are: callers go on by them."""
        result = self.model_copy(
            update={name: secrets.masked(getattr(self, name)) for name in ("message", "suggestion")}
        )
        if data:
            result.data = {step: secrets.masked(each) for step, each in self.data.items()}
        if self.question:
            result.question = self.question.model_copy(
                update={"message": result.message, "arguments": secrets.masked(self.question.arguments)}
            )
        return result


class Task(BaseModel):
    """A task goes in turns. Each ends with the task or with a question, so one that waits holds no thread."""

    id: str
    turn: int = 0
    fingerprint: str
    owner: str
    only: list[str] | None
    request: str | None
    dialogue: list[dict[str, str]] = []
    steps: list[ResolvedStep] = []

    data: dict[str, Any] = {}
    skipped: list[str] = []
    given: dict[str, dict[str, Any]] = {}
    """The arguments of steps that were asked about. They are not worked out again."""
    approved: dict[str, dict[str, Any]] = {}
    questions: list[Question] = []
    failure: Failure | None = None
    message: str = "Done."
    secrets: list[str] = []
    """Those that its values hold, so that a process which does not have them in its environment masks them too."""

    @property
    def turn_id(self) -> str:
        return f"{self.id}.{self.turn}"

    @property
    def waits(self) -> bool:
        return bool(self.questions) and not self.failure

    def share_secrets(self, secrets: Secrets) -> None:
        """Adds the task's secrets to `secrets`, and stores in the task all of those that its values hold."""
        secrets.add(*self.secrets)
        self.secrets = sorted(secrets.found_in(stored(self)))

    def result(self) -> TaskResult:
        data = {step.id: self.data[step.id] for step in self.steps if step.id in self.data}
        fields: dict[str, Any] = {"status": "success", "message": self.message}
        if self.failure:
            unknown = [each.message for each in self.questions if each.kind == "unknown_outcome"]
            fields = self.failure.model_dump() | {"message": " ".join([self.failure.message, *unknown])}
        elif self.questions:
            question = self.questions[0].model_copy(update={"id": self.turn_id})
            fields = {"status": "need_user_input", "message": question.message, "question": question}
        return TaskResult(task=self.id, data=data, skipped=self.skipped, **fields)


def stored(model: BaseModel) -> Any:
    """The stored form, which leaves out defaults. So neither a field's name nor its default may ever change."""
    return model.model_dump(exclude_defaults=True)
