"""What a chat model suggests for one skill, to someone who is editing it.

The model sees no test case. A text that was written to fit the cases would pass them, and tell nothing.
"""

from collections.abc import Sequence

from skillpick.clients.chat import ChatClient
from skillpick.eval.copies import Originals
from skillpick.eval.evaluation import evaluate
from skillpick.improve.lint import neighbours
from skillpick.improve.rewrite.copies import without_copies
from skillpick.improve.rewrite.proposal import Proposal, propose
from skillpick.improve.teach.batches import Batcher, usual_count
from skillpick.improve.teach.cards import languages_of, spread
from skillpick.improve.teach.replies import answers_in, requests_in
from skillpick.improve.teach.teaching import FIRST
from skillpick.router.query.identity import bare
from skillpick.router.router import Router
from skillpick.skills.case import Case
from skillpick.skills.skill import Skill

_MOST_REAL = 10


class Suggestions:
    def __init__(self, chat: ChatClient, router: Router, draft: Skill, tests: Originals) -> None:
        """`draft` is one of the router's skills, as it has been edited so far."""
        self._chat, self._router, self._draft, self._tests = chat, router, draft, tests
        position = router.catalogue.position(draft.name)
        own = [each for each in router.training.examples if position in each.expected]
        self._known = {bare(each.request) for each in own}
        real = [each.request for each in own if not (each.by_model or each.history or tests.copied_by(each.request))]
        self._real = spread(real, _MOST_REAL)

    def examples(self) -> Proposal:
        """New requests, asked for as `skillpick teach` does."""
        live, name = self._router.catalogue, self._draft.name
        catalogue = live.revised([self._draft if skill.name == name else skill for skill in live])
        batcher = Batcher(catalogue, languages_of(catalogue), usual_count(len(catalogue)), size=1)
        (batch,) = batcher.first({name: FIRST}, self._router, {name: self._real})
        reply = self._chat.ask(batch.instructions, batch.question)
        if not (written := next((requests_in(each) for each in answers_in(reply) if each["id"] == FIRST), None)):
            raise self._chat.failure(f"wrote no requests, but said {reply[:100]!r}")
        new = (text for text in written if bare(text) not in self._known and not self._tests.copied_by(text))
        return Proposal(examples=tuple(new))

    def rewrite(self, feedback: Sequence[Case]) -> Proposal:
        """As `skillpick rewrite` asks for one. It learns from the skill's neighbours, and from misses in feedback."""
        router, skill = self._router, self._draft.revised(examples=tuple(self._real))
        cases = [case for case in feedback if not self._tests.copied_by(case.request)]
        failures = evaluate(router, cases).failures if cases else []
        proposal = propose(self._chat, router.catalogue, skill, failures, neighbours(router, skill))
        return without_copies(proposal, skill, self._tests)
