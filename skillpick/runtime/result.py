"""The result of running a skill: its three forms, the common failures, and what a model should do after one."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import is_dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from skillpick.extras import MissingExtra
from skillpick.schema.values import shown
from skillpick.skills.skill import Skill

NOT_RUN = frozenset({"UNKNOWN_SKILL", "UNKNOWN_VERSION", "INVALID_ARGUMENTS", "NOT_RUNNABLE", "UNREACHABLE"})
"""The codes after which nothing has happened."""
CUT_OFF = frozenset({"TIMEOUT", "CRASHED"})
"""The codes after which nobody knows whether the skill did its work."""


class _Result(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", json_schema_serialization_defaults_required=True)

    def to_dict(self) -> dict[str, Any]:
        """As `skillpick run --json` prints it."""
        return self.model_dump()


class Success(_Result):
    status: Literal["success"] = Field(default="success", description="The skill did its work.")
    data: Any = Field(default=None, description="What it returned.")
    message: str = Field(default="Done.", description="May hint at how to word the answer.")


class Failure(_Result):
    status: Literal["error"] = Field(default="error", description="The skill failed, or did not run.")
    code: str = Field(description="The kind of failure, such as INVALID_ARGUMENTS or TIMEOUT.")
    message: str = Field(description="What went wrong.")
    suggestion: str = Field(default="", description="What to do next.")


class NeedUserInput(_Result):
    status: Literal["need_user_input"] = Field(
        default="need_user_input", description="The skill cannot go on without an answer."
    )
    message: str = Field(description="The question to put to the user.")


Result = Annotated[Success | Failure | NeedUserInput, Field(discriminator="status")]


class Failed(Exception):
    """Ends a run with this failure. A handler may raise it too."""

    def __init__(self, code: str, message: str, suggestion: str = "") -> None:
        super().__init__(message)
        self.failure = Failure(code=code, message=message, suggestion=suggestion)


class BadArguments(Failed):
    """The arguments were refused before the skill ran."""

    def __init__(self, problem: str, suggestion: str, code: str = "INVALID_ARGUMENTS") -> None:
        super().__init__(code, f"The skill did not run: {problem}", suggestion)
        self.problem = problem


def result_of(returned: object, *, read_only: bool) -> Result:
    """What a skill's code meant by the value that it returned. A failure counts however little it says."""
    if isinstance(returned, Success | Failure | NeedUserInput):
        return returned
    fields = dict(returned) if isinstance(returned, BaseModel) else returned
    if is_dataclass(returned):
        fields = {name: getattr(returned, name) for name in returned.__dataclass_fields__}
    if not isinstance(fields, dict):
        return Success(data=returned)
    if failure := failure_in(fields, read_only=read_only):
        return failure
    if _status(fields) == "need_user_input":
        return NeedUserInput(message=str(fields.get("message") or fields.get("question") or shown(fields, 500)))
    # {"status": "success"} alone, or with other keys, is a skill's own data.
    if "status" in fields and "data" in fields and fields is returned:
        with suppress(ValidationError):
            return Success.model_validate(fields)
    return Success(data=returned)


def failure_in(answer: object, *, read_only: bool) -> Failure | None:
    """The failure that an answer reports. What a read finds may well be a failed job, so a read must say "error"."""
    if not isinstance(answer, dict):
        return None
    status, error = _status(answer), answer.get("error")
    flags = [flag for flag in map(answer.get, ("success", "ok")) if isinstance(flag, bool)]
    details = error if isinstance(error, dict) else {}
    if status in ("success", "ok") or True in flags:
        return None
    if isinstance(error, float) or details.get("code") == 0:  # A measurement, or the code for "no error".
        error, details = None, {}

    text = error if isinstance(error, str) else ""
    said = answer | details
    says_error = status == "error" or text or error is True or details.get("code") or (error and said.get("message"))
    says_failed = status in ("failed", "failure", "fail") or False in flags or answer.get("isError") or error
    if not says_error and (read_only or not says_failed):
        return None
    # Beside a status, "error" is the message more often than the code.
    code = text if text.isidentifier() or not (status or False in flags) else ""
    return Failure(
        code=str(code or said.get("code") or "SKILL_FAILED"),
        message=str(said.get("message") or text or f"The skill answered {shown(answer, 500)}"),
        suggestion=str(said.get("suggestion") or ""),
    )


def _status(fields: dict[str, Any]) -> str | None:
    return status.casefold() if isinstance(status := fields.get("status"), str) else None


def raised(error: BaseException) -> Failure:
    if isinstance(error, Failed):
        return error.failure
    if isinstance(error, MissingExtra):
        return Failure(code="NOT_RUNNABLE", message=error.problem, suggestion=error.fix)
    return Failure(code="SKILL_FAILED", message=f"The skill raised {type(error).__name__}: {error}")


def timed_out(seconds: float) -> Failed:
    return Failed("TIMEOUT", f"The skill did not finish within {seconds:g} s.")


def invalid_output(problem: str) -> Failed:
    suggestion = "Do not rely on this call; the skill's code or its output schema needs a fix."
    return Failed("INVALID_OUTPUT", f"The skill ran, but its output is broken: {problem}.", suggestion)


def default_suggestion(code: str, skill: Skill, dependencies: list[Skill]) -> str:
    if code == "DEPENDENCY_FAILED" and dependencies:
        return f"Call {quoted_names(dependencies)} first."
    if code not in CUT_OFF:
        return "Change the arguments if the message points to one, or else tell the user what went wrong."
    if repeatable(skill):
        return "It is safe to call it again."
    return "It may have done its work, so check before calling it again."


def repeatable(skill: Skill) -> bool:
    """Whether a second call does no harm."""
    return skill.read_only or skill.idempotent


def quoted_names(skills: Iterable[Skill]) -> str:
    return " and ".join(f'"{skill.name}"' for skill in skills)
