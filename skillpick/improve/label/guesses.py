"""The labels that `teach --traffic` had a model give.

They are for the requests that the router finds hardest. Test cases that left those out would be too easy, so they are
asked about like any other, and the router stops learning from each one that becomes a case.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from skillpick.eval.copies import Originals
from skillpick.improve.teach.examples_file import ExamplesFile, ledger_of
from skillpick.skills.case import Case


class Guesses:
    def __init__(self, examples: Iterable[Path]) -> None:
        self._labels = {file: ExamplesFile(file).labels() for file in examples if ledger_of(file).exists()}

    def __iter__(self) -> Iterator[str]:
        return (case.request for labels in self._labels.values() for case in labels.values())

    def withdraw(self, case: Case) -> None:
        """Near copies go too, since the gate would not count the case beside one."""
        tests = Originals([case])
        for file, labels in self._labels.items():
            if any(tests.copied_by(label.request) for label in labels.values()):
                with ExamplesFile.edited(file) as examples:
                    examples.drop_labels(tests)
