"""Checking a model's answers, and saving what passes."""

from collections.abc import Iterable
from typing import Literal

from skillpick.improve.teach.examples_file import NO_SKILL, Entry
from skillpick.improve.teach.replies import Answer, requests_in
from skillpick.improve.teach.teaching import CHECK, FIRST, MORE, Question, Teaching, label_id
from skillpick.router.query.identity import digest

Receipt = Literal["taken", "repeated", "unusable", "unknown"]

_FEWEST_REQUESTS = 3
"""An answer with fewer is a refusal or a slip, and its skill is asked for again."""


def take(teaching: Teaching, answers: Iterable[Answer]) -> None:
    """An answer may come any number of times, and in any order."""
    with teaching.editing():
        intake = _Intake(teaching)
        for answer in answers:
            teaching.tally[f"answers_{intake.take(answer)}"] += 1


class _Intake:
    def __init__(self, teaching: Teaching) -> None:
        self._teaching, self._examples, self._tally = teaching, teaching.examples, teaching.tally
        self._entries = teaching.examples.ledger.skills
        self._names = {teaching.id(step, name): name for name in teaching.keys for step in (FIRST, MORE)}
        self._users = {digest(case.request) for case in teaching.users_examples}
        self._judged = set(teaching.examples.ledger.labelled)
        asked = [*teaching.left().doubted, *(Question(label_id(text), text) for text in teaching.traffic)]
        self._questions = {question.id: question for question in asked}

    def take(self, answer: Answer) -> Receipt:
        if (id := answer["id"]) in self._names:
            return self._requests(answer, self._names[id], is_first=id.startswith(FIRST))
        if id in self._questions and id not in self._judged:
            return self._label(answer, self._questions[id])
        # The ledger forgets a check once it is answered.
        return "repeated" if id in self._judged or id.startswith(CHECK) else "unknown"

    def _requests(self, answer: Answer, name: str, *, is_first: bool) -> Receipt:
        teaching, requests = self._teaching, requests_in(answer)
        if not teaching.is_taught(name):
            if not is_first:
                return "unknown"
        elif is_first or self._entries[name].stage != "confused":
            return "repeated"
        is_mixed_up = answer.get("name") != name and self._is_skill(answer.get("name"))
        if is_mixed_up or len(requests) < _FEWEST_REQUESTS:
            return "unusable"

        if is_first:
            self._entries.setdefault(name, Entry())
            self._tally["replaced"] += len(self._examples.withdraw(name))
            full_name = name and teaching.catalogue[name].full_name
            self._entries[name] = Entry(full_name=full_name, key=teaching.keys[name], marks=self._entries[name].marks)
        else:
            self._entries[name].stage = "done"
        new = [request for request in requests if digest(request) not in self._users and teaching.is_no_test(request)]
        self._tally["written"] += self._examples.add(name, new)
        return "taken"

    def _label(self, answer: Answer, question: Question) -> Receipt:
        expected = answer.get("expected", False)
        names = [expected] if isinstance(expected, str) else expected
        if not (names is None or (isinstance(names, list) and all(map(self._is_skill, names)))):
            return "unusable"

        self._judged.add(question.id)
        if question.id.startswith(CHECK):
            entry = self._entries[question.written_for]
            entry.doubted = [id for id in entry.doubted if id != question.id]
            if names and question.written_for not in names:
                self._tally["dropped"] += self._examples.drop(question.written_for, [question.request])
        else:
            self._examples.ledger.labelled.append(question.id)
            if names is not None:
                self._examples.add_label(question.request, list(dict.fromkeys(names)))
                self._tally["labelled"] += 1
        return "taken"

    def _is_skill(self, name: object) -> bool:
        return isinstance(name, str) and name != NO_SKILL and name in self._teaching.keys
