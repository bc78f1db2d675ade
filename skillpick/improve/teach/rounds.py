"""What to ask, and in which order: requests for every skill, then more and checks, then labels for traffic."""

from skillpick.improve.label.order import questions
from skillpick.improve.teach.batches import Batcher, usual_count
from skillpick.improve.teach.examples_file import NO_SKILL
from skillpick.improve.teach.prompts import Batch
from skillpick.improve.teach.review import most_confused, most_doubted, review
from skillpick.improve.teach.teaching import FIRST, MORE, Question, Teaching, label_id

_STRAGGLERS = 0.1
"""The share of skills that may still lack requests when the others go on, so that a refusal holds nothing up."""


class Rounds:
    def __init__(self, teaching: Teaching, per_skill: int | None, batch_size: int, most_labels: int) -> None:
        self.teaching, self._most_labels = teaching, most_labels
        catalogue = teaching.catalogue
        self.batcher = Batcher(catalogue, teaching.languages, per_skill or usual_count(len(catalogue)), batch_size)

    def calls(self) -> tuple[int, int]:
        """The calls that are certain, and the most that may follow them."""
        left, batcher = self.teaching.left(), self.batcher
        certain = batcher.calls(len(left.untaught), batcher.per_skill) + left.needs_unserved
        certain += batcher.calls(len(left.confused), batcher.further) + batcher.label_calls(len(left.doubted))

        fresh = len(left.untaught) + left.needs_unserved + len(left.unreviewed)
        unlabelled = set(map(label_id, self.teaching.traffic)) - set(self.teaching.examples.ledger.labelled)
        further = batcher.calls(most_confused(fresh), batcher.further) + batcher.label_calls(most_doubted(fresh))
        return certain, further + batcher.label_calls(min(len(unlabelled), self._most_labels))

    def waiting(self) -> list[Batch]:
        """All that can be answered now."""
        return [*self.first(), *self.second()] or self.labels()

    def first(self) -> list[Batch]:
        teaching, left, batches = self.teaching, self.teaching.left(), list[Batch]()
        if ids := {name: teaching.id(FIRST, name) for name in left.untaught}:
            batches += self.batcher.first(ids, teaching.untaught_router(), teaching.real_requests())
        return [*batches, self.batcher.unserved(teaching.id(FIRST, NO_SKILL))] if left.needs_unserved else batches

    def second(self) -> list[Batch]:
        teaching = self.teaching
        if teaching.left().unreviewed and self._is_mostly_taught():
            review(teaching)
        left, entries = teaching.left(), teaching.examples.ledger.skills
        rivals = {name: [rival for rival in entries[name].rivals if rival in teaching.keys] for name in left.confused}
        shown = set(rivals).union(*rivals.values())
        written = {name: list(filter(teaching.is_no_test, teaching.examples.written(name))) for name in shown}
        more = self.batcher.more({name: teaching.id(MORE, name) for name in rivals}, rivals, written)
        checks = self.batcher.labels(left.doubted, teaching.router(teaching.written())) if left.doubted else ()
        return [*more, *checks]

    def labels(self) -> list[Batch]:
        """They come last, since written requests settle much of what the router is unsure of."""
        teaching = self.teaching
        if not (teaching.traffic and self._is_mostly_taught()):
            return []
        router, judged = teaching.router(teaching.written()), set(teaching.examples.ledger.labelled)
        unsure = [
            Question(label_id(request), request)
            for request, (best, *_) in questions(router, teaching.traffic, random=False)
            if best.confidence < router.threshold(best.name)
        ]
        return list(
            self.batcher.labels([each for each in unsure[: self._most_labels] if each.id not in judged], router)
        )

    def _is_mostly_taught(self) -> bool:
        return len(self.teaching.left().untaught) <= _STRAGGLERS * len(self.teaching.catalogue)
