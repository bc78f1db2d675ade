"""What a model should know beyond the result itself: what to do next, and what is deprecated."""

from typing import Any

from skillpick.runtime.contract import called
from skillpick.runtime.result import CUT_OFF, Failure, Result, Success
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.skill import Skill


def advised(result: Result, skill: Skill, catalogue: Catalogue, arguments: Any) -> Result:
    if isinstance(result, Failure) and not result.suggestion:
        return result.model_copy(update={"suggestion": _suggestion(result.code, skill, catalogue)})
    if isinstance(result, Success) and (old := _deprecated(skill, arguments)):
        return result.model_copy(update={"message": f'{result.message} "{old}" is deprecated, and will be removed.'})
    return result


def _suggestion(code: str, skill: Skill, catalogue: Catalogue) -> str:
    if code == "DEPENDENCY_FAILED" and (needed := catalogue.dependencies(skill.name)):
        return f"Call {called(needed)} first."
    if code not in CUT_OFF:
        return "Change the arguments if the message points to one, or else tell the user what went wrong."
    if skill.read_only or skill.idempotent:
        return "It is safe to call it again."
    return "It may have done its work, so check before calling it again."


def _deprecated(skill: Skill, arguments: Any) -> str | None:
    inputs = (skill.input_schema or {}).get("properties")
    if not isinstance(inputs, dict) or not isinstance(arguments, dict):
        return None
    return next(
        (name for name in arguments if isinstance(each := inputs.get(name), dict) and each.get("deprecated")), None
    )
