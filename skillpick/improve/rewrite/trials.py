"""Trying each proposal on the router."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import sqrt
from typing import Any

from skillpick.clients.chat import ChatClient
from skillpick.clients.connection import EndpointError
from skillpick.errors import SkillpickError
from skillpick.eval.copies import Originals
from skillpick.eval.evaluation import Evaluation, evaluate
from skillpick.eval.result import Result
from skillpick.eval.screening import screen
from skillpick.eval.stats import Paired, paired_test
from skillpick.improve.rewrite.copies import without_copies
from skillpick.improve.rewrite.halves import halved
from skillpick.improve.rewrite.proposal import Proposal, propose
from skillpick.router.query.identity import identity
from skillpick.router.router import Router
from skillpick.skills.case import Case
from skillpick.skills.skill import Skill


@dataclass(frozen=True)
class Trial:
    skill: Skill
    proposal: Proposal = field(default_factory=Proposal)
    moved: Paired = field(default=Paired(0, 0, 0))
    robbed: dict[str, int] = field(default_factory=dict)
    """Held-out cases of other skills that this one took, by skill."""
    error: str | None = None

    @property
    def kept(self) -> bool:
        """A lead of more than its standard error: 2 to 0 or 4 to 1 wins, and 1 to 0 or 3 to 1 does not."""
        return self.moved.fixed - self.moved.broken > sqrt(self.moved.fixed + self.moved.broken)

    def to_dict(self) -> dict[str, Any]:
        outcome = {"fixed": self.moved.fixed, "broken": self.moved.broken, "robbed": self.robbed, "error": self.error}
        return {"skill": self.skill.name, "kept": self.kept, **self.proposal.model_dump(), **outcome}


class Rewriting:
    """Each proposal is tried on top of those that were kept. `before` and `after` are of the held-out cases."""

    def __init__(self, router: Router, cases: Sequence[Case], chat: ChatClient, tests: Sequence[Case] = ()) -> None:
        """`tests` are the gate's cases. Those that choose a rewrite flatter it, so these have no part in it."""
        self._chat, self._originals = chat, Originals([*cases, *tests])
        reserved = {identity(case.request, case.history) for case in tests}
        cases = [case for case in cases if identity(case.request, case.history) not in reserved]
        self._shown, self._held_out = halved(screen(cases, router).cases)
        if len(self._held_out) < 2:
            raise SkillpickError(
                "too few cases that the router has not learnt from and that the gate does not use. "
                "Label several for each skill into a file of their own, and name that file."
            )
        self._failures = evaluate(router, self._shown).failures
        self.before = self.after = evaluate(router, self._held_out)

    def trials(self, most: int) -> Iterator[Trial]:
        """For the skills with a part in the most failures. The held-out cases have no say in which those are."""
        blamed = Counter(name for each in self._failures for name in sorted({*each.expected, each.got or ""} - {""}))
        catalogue = self.before.router.catalogue
        for name, _ in blamed.most_common(most):
            try:
                proposal = propose(self._chat, catalogue, catalogue[name], self._failures)
            except EndpointError as error:
                yield Trial(catalogue[name], error=str(error))
            else:
                yield self._trial(catalogue[name], without_copies(proposal, catalogue[name], self._originals))

    def to_dict(self) -> dict[str, Any]:
        moved = _paired(self.before, self.after)
        before, after = (each.rates["accuracy"].value for each in (self.before, self.after))
        counts = {"shown": len(self._shown), "held_out": moved.cases, "fixed": moved.fixed, "broken": moved.broken}
        return counts | {"before": before, "after": after}

    def _trial(self, skill: Skill, proposal: Proposal) -> Trial:
        if not (variants := proposal.variants()):
            return Trial(skill)
        # Chosen on the shown cases, so that the held-out ones are asked only once about each skill.
        routers = {variant: self._router_with(variant.applied(skill)) for variant in variants}
        best = min(variants, key=lambda variant: len(evaluate(routers[variant], self._shown).failures))
        tried = evaluate(routers[best], self._held_out)
        trial = Trial(skill, best, _paired(self.after, tried), _robbed(skill, self.after.results, tried.results))
        if trial.kept:
            self.after = tried
        return trial

    def _router_with(self, revised: Skill) -> Router:
        router = self.after.router
        skills = [revised if skill.name == revised.name else skill for skill in router.catalogue]
        return Router(router.catalogue.revised(skills), router.settings)


def _paired(before: Evaluation, after: Evaluation) -> Paired:
    return paired_test((each.right for each in before.results), (each.right for each in after.results))


def _robbed(skill: Skill, before: Sequence[Result], after: Sequence[Result]) -> dict[str, int]:
    broken = (new for old, new in zip(before, after, strict=True) if old.right and not new.right)
    return dict(Counter(name for each in broken if each.got == skill.name for name in each.expected).most_common())
