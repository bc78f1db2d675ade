"""Keeping cases out of proposals."""

from skillpick.eval.copies import Originals, wording
from skillpick.improve.rewrite.proposal import LONGEST_TEXT, MOST_EXAMPLES, Proposal
from skillpick.skills.skill import Skill


def without_copies(proposal: Proposal, skill: Skill, cases: Originals) -> Proposal:
    """The proposal without what the cases or the skill say already."""
    own = set(map(wording, skill.examples))
    distinct = {wording(text): text for text in proposal.examples[: 5 * MOST_EXAMPLES] if len(text) <= LONGEST_TEXT}
    examples = [text for words, text in distinct.items() if words not in own and not cases.copied_by(text)]
    quoted = list(cases.quoted_in(skill.description))
    quotes = any(case not in quoted for case in cases.quoted_in(proposal.description))
    is_new = proposal.description != skill.description and not quotes
    return Proposal(description=proposal.description if is_new else "", examples=tuple(examples[:MOST_EXAMPLES]))
