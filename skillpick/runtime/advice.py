"""What a model should do after a failure."""

from skillpick.runtime.contract import called
from skillpick.runtime.result import CUT_OFF, Failure, Result
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.skill import Skill


def repeatable(skill: Skill) -> bool:
    """Whether a second call does no harm."""
    return skill.read_only or skill.idempotent


def advised(result: Result, skill: Skill, catalogue: Catalogue) -> Result:
    if isinstance(result, Failure) and not result.suggestion:
        return result.model_copy(update={"suggestion": _suggestion(result.code, skill, catalogue)})
    return result


def _suggestion(code: str, skill: Skill, catalogue: Catalogue) -> str:
    if code == "DEPENDENCY_FAILED" and (needed := catalogue.dependencies(skill.name)):
        return f"Call {called(needed)} first."
    if code not in CUT_OFF:
        return "Change the arguments if the message points to one, or else tell the user what went wrong."
    if repeatable(skill):
        return "It is safe to call it again."
    return "It may have done its work, so check before calling it again."
