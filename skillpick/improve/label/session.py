"""A sitting: the questions, and how far the person has come."""

from collections.abc import Sequence

from skillpick.improve.label.labels import Labels
from skillpick.improve.label.order import Question
from skillpick.router.router import Router
from skillpick.skills.skill import Skill

_MOST_FOUND = 9


class Session:
    def __init__(self, router: Router, questions: Sequence[Question], labels: Labels) -> None:
        self.questions, self.labels = questions, labels
        self._router = router
        self._saved: list[bool] = []

    @property
    def position(self) -> int:
        return len(self._saved)

    @property
    def question(self) -> Question | None:
        return self.questions[self.position] if self.position < len(self.questions) else None

    def label(self, skill: Skill | None) -> None:
        """None says that no skill fits."""
        self.labels.add(self.questions[self.position].request, [skill.name] if skill else [])
        self._saved.append(True)

    def skip(self) -> None:
        self._saved.append(False)

    def undo(self) -> None:
        """Goes back one question, whether it was labelled or skipped."""
        if self._saved[-1]:
            self.labels.take_back()
        self._saved.pop()

    def search(self, words: str) -> list[Skill]:
        """Skills with the words in their name, shortest first, then those that the words route to."""
        wanted = words.casefold().split()
        named = [skill for skill in self._router.catalogue if all(word in skill.name.casefold() for word in wanted)]
        routed = [match.skill for match in self._router.route(words, _MOST_FOUND).matches]
        return list(dict.fromkeys(sorted(named, key=lambda skill: len(skill.name)) + routed))[:_MOST_FOUND]
