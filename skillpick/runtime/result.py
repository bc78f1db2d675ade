"""What running a skill gives."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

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
    status: Literal["success"] = "success"
    data: Any = None
    message: str = Field(default="Done.", description="May hint at how to word the answer.")


class Failure(_Result):
    status: Literal["error"] = "error"
    code: str
    message: str
    suggestion: str = Field(default="", description="What to do next.")


class NeedUserInput(_Result):
    status: Literal["need_user_input"] = "need_user_input"
    message: str = Field(description="The question to put to the user.")


Result = Annotated[Success | Failure | NeedUserInput, Field(discriminator="status")]
RESULT = TypeAdapter[Result](Result)


class Failed(Exception):
    """Ends a run with this failure. A handler may raise it too."""

    def __init__(self, code: str, message: str, suggestion: str = "") -> None:
        super().__init__(message)
        self.failure = Failure(code=code, message=message, suggestion=suggestion)


def result_of(returned: object) -> Result:
    """What a skill's code meant by the value that it returned."""
    if isinstance(returned, Success | Failure | NeedUserInput):
        return returned
    if not isinstance(returned, dict):
        return Success(data=returned)
    if isinstance(code := returned.get("error"), str) and code:
        message, suggestion = returned.get("message") or code, returned.get("suggestion") or ""
        return Failure(code=code, message=str(message), suggestion=str(suggestion))
    # {"status": "success"} alone, or with other keys, is a skill's own data.
    if "status" in returned and (returned["status"] != "success" or "data" in returned):
        try:
            return RESULT.validate_python(returned)
        except ValidationError:
            pass
    return Success(data=returned)


def raised(error: BaseException) -> Failure:
    if isinstance(error, Failed):
        return error.failure
    return Failure(code="SKILL_FAILED", message=f"The skill raised {type(error).__name__}: {error}")


def timed_out(seconds: float) -> Failed:
    return Failed("TIMEOUT", f"The skill did not finish within {seconds:g} s.")
