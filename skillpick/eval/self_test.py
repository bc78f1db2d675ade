"""Testing a catalogue before anyone has labelled a case, on the requests that a model wrote for it as examples."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from skillpick.errors import SkillpickError
from skillpick.eval.screening import screen
from skillpick.router.learn.data import TrainingData, up_to_date
from skillpick.router.query.identity import identity
from skillpick.router.router import Router
from skillpick.settings import Settings
from skillpick.skills.case import Case, read_cases, read_traffic
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.sources import catalogue_of


def written_requests(files: Iterable[Path]) -> list[Case]:
    return [case for file in files for case in read_cases(file) if case.labelled_by == "model"]


def are_among(cases: Sequence[Case], written: Iterable[Case]) -> bool:
    """Whether most of these cases are written requests, as in the examples file itself or a part of it."""
    known = {identity(case.request, case.history) for case in written}
    unchecked = (case for case in cases if case.labelled_by != "person")
    return 2 * sum(identity(case.request, case.history) in known for case in unchecked) > len(cases)


def untaught(settings: Settings, requests: Iterable[Case]) -> Router:
    """The router without any example of a model's, and without these requests wherever else it would learn them.

    It asks for no second opinion, which would be paid for and would hide a weak description.
    """
    catalogue, withheld = catalogue_of(settings), {identity(case.request, case.history) for case in requests}

    def others(cases: Iterable[Case]) -> list[Case]:
        return [case for case in cases if identity(case.request, case.history) not in withheld]

    training = TrainingData.of(
        catalogue,
        examples=others(case for file in settings.examples for case in read_cases(file) if case.labelled_by != "model"),
        traffic=(text for file in settings.traffic for text in read_traffic(file) if identity(text) not in withheld),
    )
    unused = {"second_opinion": None, "calibrate": (), "target_precision": None, "target_recall": None}
    return Router(catalogue, settings.model_copy(update=unused), training)


def shown(requests: Iterable[Case], *catalogues: Catalogue) -> list[Case]:
    """Without the requests that are passed over as examples too: their skill is hidden, gone or has a namesake."""

    def is_known(name: str) -> bool:
        is_ambiguous = any(name in catalogue and not catalogue.knows(name) for catalogue in catalogues)
        return not is_ambiguous and any(catalogue.knows(name) for catalogue in catalogues)

    def is_hidden(name: str) -> bool:
        return all(name in each.hidden or (each.knows(name) and each[name].user_only) for each in catalogues)

    current = up_to_date(list(requests), is_known)
    return [case for case in current if not (case.expected and all(map(is_hidden, case.expected)))]


def unseen(requests: Iterable[Case], router: Router) -> list[Case]:
    """Without repeats, and without those that stand in a skill's own texts or that the model was tuned on."""
    cases = screen(shown(requests, router.catalogue), router).cases
    if not any(case.expected for case in cases):
        raise SkillpickError(
            "no written request is left to test a description with: each expects no skill or a hidden one, or the "
            "router knows it from a skill's own texts or from tuning. Run skillpick teach, or name the untuned --model."
        )
    return cases
