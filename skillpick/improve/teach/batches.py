"""Cutting the work into batches, each with all that a model needs to answer it."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil

from skillpick.improve.teach import prompts
from skillpick.improve.teach.cards import Card, brief, card, spread
from skillpick.improve.teach.examples_file import NO_SKILL
from skillpick.improve.teach.prompts import Batch
from skillpick.improve.teach.teaching import Question
from skillpick.index.terms import spaced
from skillpick.router.router import Router
from skillpick.skills.catalogue import Catalogue

Texts = Mapping[str, Sequence[str]]

_REQUESTS_IN_ALL, _FEWEST, _MOST = 8000, 8, 30
_LOOK_ALIKES = 6
_MOST_NAMED, _MOST_DESCRIBED = 200, 600
_REAL_SHOWN, _RIVALS_REQUESTS_SHOWN, _OWN_REQUESTS_SHOWN = 5, 6, 60
_LONGEST_REAL = 300
_UNSERVED = 60
_LABELS_A_BATCH, _CANDIDATES = 25, 10


def usual_count(skills: int) -> int:
    """Requests a skill. A large catalogue gets fewer, to bound the cost and the time to index them."""
    return max(_FEWEST, min(_MOST, _REQUESTS_IN_ALL // skills))


@dataclass(frozen=True)
class Batcher:
    catalogue: Catalogue
    languages: Sequence[str]
    per_skill: int
    size: int

    @property
    def further(self) -> int:
        """Requests for a skill that is still confused."""
        return max(4, self.per_skill // 2)

    def calls(self, skills: int, count: int) -> int:
        return ceil(skills / self._skills_a_batch(count))

    def label_calls(self, requests: int) -> int:
        return ceil(requests / _LABELS_A_BATCH)

    def first(self, ids: Mapping[str, str], untaught: Router, real: Texts) -> Iterator[Batch]:
        """`ids` maps each skill to the id of its answer."""
        texts = [
            f"{spaced(skill.bare_name)}. {skill.description[:400]}" for skill in map(self.catalogue.__getitem__, ids)
        ]
        alike = {
            name: [match.name for match in route.matches if match.name != name][:_LOOK_ALIKES]
            for name, route in zip(
                ids, untaught.route_many(texts, _LOOK_ALIKES + 1, cache=True, literal=True), strict=True
            )
        }
        shown = {
            name: {"real_requests": [each[:_LONGEST_REAL] for each in spread(real[name], _REAL_SHOWN)]}
            for name in ids
            if real.get(name)
        }
        return self._writing(prompts.WRITE, self.per_skill, ids, alike, shown, {})

    def more(self, ids: Mapping[str, str], rivals: Texts, written: Texts) -> Iterator[Batch]:
        shown = {name: {"written_so_far": spread(written[name], _OWN_REQUESTS_SHOWN)} for name in ids}
        theirs = {name: {"requests": spread(each, _RIVALS_REQUESTS_SHOWN)} for name, each in written.items()}
        return self._writing(prompts.MORE, self.further, ids, rivals, shown, theirs)

    def unserved(self, id: str) -> Batch:
        skills = spread(self.catalogue.skills, _MOST_DESCRIBED)
        data = {
            "id": id,
            "languages": list(self.languages),
            "requests_per_language": min(_UNSERVED, 2 * self.per_skill),
            "skills_in_all": len(self.catalogue),
            "skills": {skill.name: brief(skill, 80)["description"] for skill in skills},
        }
        return Batch(prompts.UNSERVED, data, (id,))

    def labels(self, questions: Sequence[Question], router: Router) -> Iterator[Batch]:
        routes = router.route_many([each.request for each in questions], _CANDIDATES, cache=True)
        # Requests with the same best match share most candidates, which are then described once.
        ordered = sorted(zip(questions, routes, strict=True), key=lambda each: each[1].matches[0].name)
        for start in range(0, len(ordered), _LABELS_A_BATCH):
            part = {
                question: sorted({question.written_for, *(match.name for match in route.matches)} - {NO_SKILL})
                for question, route in ordered[start : start + _LABELS_A_BATCH]
            }
            names = sorted({name for candidates in part.values() for name in candidates})
            data = {
                "skills": [brief(self.catalogue[name]) for name in names],
                "other_skills": self._others(names),
                "requests": [{"id": each.id, "text": each.request, "candidates": part[each]} for each in part],
            }
            yield Batch(prompts.LABEL, data, tuple(each.id for each in part))

    def _writing(
        self,
        instructions: str,
        count: int,
        ids: Mapping[str, str],
        alike: Texts,
        of_skills: Mapping[str, Card],
        of_look_alikes: Mapping[str, Card],
    ) -> Iterator[Batch]:
        for names in _groups(alike, self._skills_a_batch(count)):
            near = list(dict.fromkeys(other for name in names for other in alike[name] if other not in names))
            data = {
                "languages": list(self.languages),
                "requests_per_language": count,
                "other_skills": self._others([*names, *near]),
                "look_alikes": [brief(self.catalogue[name]) | of_look_alikes.get(name, {}) for name in near],
                "skills": [
                    {"id": ids[name], **card(self.catalogue[name]), "look_alikes": alike[name]}
                    | of_skills.get(name, {})
                    for name in names
                ],
            }
            yield Batch(instructions, data, tuple(ids[name] for name in names))

    def _skills_a_batch(self, count: int) -> int:
        return max(1, self.size // (count * len(self.languages)))

    def _others(self, shown: Sequence[str]) -> list[str]:
        """They tell the model what the catalogue is about, and what is taken."""
        most = _MOST_NAMED if len(self.catalogue) <= _MOST_NAMED else _MOST_NAMED // 4
        return [skill.name for skill in spread(self.catalogue.skills, most) if skill.name not in shown]


def _groups(alike: Texts, size: int) -> Iterator[list[str]]:
    """Full groups, filled breadth first, so that a model writes for look-alikes side by side."""
    waiting = dict.fromkeys(alike)
    while waiting:
        group: list[str] = []
        near = deque[str]()
        while waiting and len(group) < size:
            if (name := near.popleft() if near else next(iter(waiting))) in waiting:
                del waiting[name]
                group.append(name)
                near.extend(alike[name])
        yield group
