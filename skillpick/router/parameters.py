"""The numbers that shape a route. Those here were chosen, and coefficients.json holds the regressions' coefficients.

A score is on the scale of a cosine. Sizes of text are in UTF-8 bytes, which follow tokens better than characters do.
"""

import json
from pathlib import Path

from skillpick.index.cache import fingerprint

METHOD_VERSION = 15
"""Raise it when code in router/ or index/ changes a route. tests/router/test_recorded_routes.py tells you when."""

COEFFICIENTS_FILE = Path(__file__).with_name("coefficients.json")
COEFFICIENTS = json.loads(COEFFICIENTS_FILE.read_bytes())["coefficients"]


class Parsing:
    short_bytes = 300  # An instruction fits in this, so a longer first or last line is taken for content.
    pasted_bytes = 600  # Past this, a request of several lines is likely a pasted text with an instruction.
    long_bytes = 1000  # About the 256 tokens that the English encoder takes at once.
    passage_bytes = 400  # Small enough that one sentence still shows in the passage's vector.
    max_passages, edge_passages = 20, 2  # Embedded, which bounds the time; and how many of them are at each end.
    rare_passages = 2  # A term in more passages is what a pasted text is about, and marks none of them as the ask.
    max_clauses = 32  # Each costs a search, and so many are a list rather than separate intents.


class Spelling:
    own_weight = 5.0  # Of the catalogue's and the examples' words, against about 3 for those of English at large.
    smoothing = 1000  # In words, so that those of a tiny catalogue do not each seem common.
    max_words, longest, reach = 50_000, 24, 500  # They bound time and memory. The last two are in characters.
    slip, lost_space = 1e-3, 3e-4  # The chance that a given letter is dropped, doubled, swapped or split off.
    near_key, extra_key, any_key = 5e-4, 1e-4, 1e-5  # That a near letter replaces it or joins it, or that any does.
    first_letter = 0.1  # People seldom get it wrong.
    unknown, unknown_per_letter = 1.25e-3, 2.0  # Scale the letters' likelihood: rare words are longer than known ones.
    common, rare = (
        38_000,
        1e-7,
    )  # Past so many English words the list is full of misspellings, and each has this chance.
    zipf, stop_word = 0.3, 1e-3  # A word's chance is the first over its rank. Wikipedia seldom says "my" or "please".
    listed = 1e-6  # Their chance where a misspelling is no concern: if the stem is common, or to tell the language.
    letter_smoothing = 5  # In n-grams.
    inflected, abbreviation = 100, 1e-7  # "Unblocked" is likelier than its letters say, and so is "gbp".


class Understanding:
    sure = 0.8  # The mean probability from which a run of words is an aside or mentioned. Dropping a wish costs most.
    very_sure, short_aside = 0.97, 3  # An aside of more words than this needs that much to be cut out of a clause.
    still = 0.1  # From this probability, the rest of a clause keeps the role that the clause has.
    mentioning = 0.25  # The share of a request from which it may be ruled out, though no run of it surely is.
    pointer = 14  # The most terms of a request that only points to what it quotes.
    questioning = 0.35  # The share of a request from which it asks about an action. A question may have a preamble.
    worth_rereading = 0.25  # The share of asides from which a document is read again without them.
    most_sentences = 6  # Between asides. Each costs a pass of the encoder, to see whether it is small talk.
    off_topic, on_topic = 0.2, 0.45  # It is if it scores this far behind the best sentence, and less than this.
    aside_weight = 0.3  # Times the probability that a sentence is an aside, taken from its score.
    own_subject, no_subject = 0.5, 0.2  # Under these, a request needs what it encloses: if it says "this", or anyway.
    pointer_letters = 4  # Tagged as a pointer, from which a text hands over what it quotes...
    own_margin = 0.1  # ...unless it scores this much more itself.
    quoting_depth = 3  # Of mails forwarded within each other.
    most_mentioned = 3  # Each mentioned part costs a pass of the encoder.
    mentioned_weight = 0.3  # Of what is mentioned, in the vector of what is asked.
    clear, vague_weight = 0.3, 0.6  # If what is asked scores less, it leans more on that, and nothing is selected.
    near = 0.08  # A mentioned skill this close to the best for what is asked is wanted after all.
    behind = 0.05  # How far a skill that is held back is put behind the best of the others.
    rivals, question_margin = 4, 0.05  # A skill that looks up, and is this close, answers a question about an action.
    examples = 12  # Of a skill, that show how it is asked for.
    usually_questioned, usually_mentioned = 0.25, 0.6  # The shares of those from which it may be asked for so.
    title_bytes, answering = 160, 0.75  # A skill whose title is tagged as questioned to this share changes nothing.
    ruled_out, doubted = 0.1, 0.45  # The most confidence in a skill that is ruled out, and in one that may be.


class Casing:
    longest = 500  # In characters. One word's case hardly moves the vector of a longer request.
    few_words = 3  # Up to so many, the first word's case is worth two more passes of the encoder.


class Indexing:
    passage_bytes = 800  # Leaves room for the skill's name in the encoder's window.
    max_details = 40  # Sentences that get a vector each: this bounds what one long description adds to the index.
    outline_weight = 0.5  # A body says how a skill works, and only in part what it is for.
    segment_size = 1000  # Skills, on average. An edit indexes one segment again.
    # These show what cosine a model gives to unrelated texts, and are negatives for the reranker.
    unrelated = (
        "the old bridge was painted green last spring", "how do whales sleep", "pour the batter into a warm pan",
        "which team won in extra time", "quarterly interest is added to the principal",
        "my knee hurts when I climb stairs", "compile the driver with debug symbols", "a sonnet has fourteen lines",
    )  # fmt: skip


class Hybrid:
    bm25_weight = 0.03  # Brings BM25 to the scale of cosines, where it settles close calls.
    bm25_ceiling = 0.8  # A long request shares many words with a long description by chance.
    body_weight = 0.2  # Low, so that a long body cannot drown a description.
    candidates = 256  # Vectors that approximate search fetches for a ranking.
    clause_candidates = 64  # Fewer for a clause, of which only the best skill is wanted.


class Intents:
    min_score = 0.3  # A clause whose best skill scores less is taken to ask for nothing.
    most = 10  # So that the clauses of a rambling request cannot fill a whole ranking.
    best_passage_weight = 0.7  # Against the whole of a long request, whose mean vector blurs what it asks.
    edge_bonus = 0.1  # People put what they want before or after the text that they paste.
    mention_margin = 0.15  # A named skill leads by this, which is enough for it to be selected.


class FollowUps:
    turns, turn_characters = 6, 1000  # Searched by keywords. Stored identities rest on both, so they must stay.
    embedded, embedded_characters = 2, 300  # They bound the time. Embedding all six turns gains under a point.
    role_weights = (("user", 1.0), ("assistant", 0.8), ("tool", 0.4))  # It is the user who sets the subject.
    decay = 0.85  # For each later turn, so that the latest subject wins.
    any_term, subject_terms = 0.01, 4  # A few words may state a subject even if none is a keyword of the catalogue.
    surely_alone = 0.95  # Past this probability, the history is not read.
    full_terms = 15  # The keywords of a turn with more terms count for less.
    short_terms = 4  # In a request this short, a word of a skill's name is likely what is asked for.
    naming_turns = 3  # The turns that "it" may point to.
    many_skills = 50  # Among fewer, a follow-up seldom matches some other skill by chance.
    neighbours = 4  # Skills that may share a subject, such as searching, booking, changing and cancelling.
    max_keywords, max_length = 0.3, 30  # Few of the turns that the regressions were fitted on exceed these.


class Dialogue:
    """Typical turns for each dialogue act. They are embedded with the catalogue, so they suit any model."""

    follow_ups = (
        ("agrees", ("yes please", "that's correct", "go ahead and do it", "yes, I confirm", "ok")),
        ("likes", ("ok, that sounds good", "that one suits me", "great, I like it")),
        ("closes", ("no thanks", "thank you, that's all", "thanks for your help")),
        ("browses", ("are there any other options?", "what else is there?", "find me another one")),
        ("asks", ("tell me more about that one", "how much does it cost?", "what is their address and phone number?")),
        ("repeats", ("what about tomorrow?", "same again, but for last week", "do the same for the next one")),
        ("corrects", ("make it 3 pm instead", "no, change it to Monday", "try again")),
        ("answers", ("the first one", "for two people", "on the 5th of March", "in New York")),
    )
    other_acts = (
        ("orders", ("book it", "send it", "I want to buy that", "please reserve it for me", "I'll take that one")),
        ("seeks", ("I need to find something", "can you search for one?", "Where should I search?")),
        ("proposes", ("Shall I go ahead?", "Please confirm the details.", "Do you want me to book it?")),
        ("reports", ("It has been done successfully.", "Your booking is confirmed.", "Sorry, I could not do that.")),
        ("offers", ("I found 3 results.", "How about this one?", "There is one at 9 am that costs $40.")),
    )
    doing = ("book", "create", "send", "buy", "reserve", "cancel", "change", "add", "start", "submit")
    looking = ("find", "search", "get", "list", "check", "show", "look up", "browse")
    clear = 0.2  # A description that leans this far towards either kind of verb is of that kind.


class Rocchio:
    description_weight = 2.0  # In examples, so that a single odd example cannot take over a skill's vector.
    shared_shift = 0.5  # Of the mean shift, given to skills without examples so that they can still compete.
    shift_smoothing = 10  # In skills. Among few, the mean shift is their subject rather than the style of requests.


class Ridge:
    landmarks = 2304  # Bounds the cost of a route, which compares the request with each.
    texts_per_landmark = 4  # That lend it their terms. More would slow a route, which looks its terms up among them.
    landmarks_per_skill = 2  # With fewer, the kernel tells skills apart badly, so the blend weight shrinks fast.
    components = 192  # Principal components kept: a quarter of the default encoders' 768, for speed.
    layer_weights, term_weight = (1.0, 0.4), 0.2  # Meaning (the last layer) leads; wording and shared terms refine it.
    l2 = 0.015  # Small, since examples are few and mostly right.
    rerank_depth = 24  # The right skill is seldom further down, and each costs a product with all landmarks.
    max_blend, examples_at_half_blend = 0.9, 4.0  # The more examples a skill has, the more they decide its score.
    lift = 0.05  # Lifts predictions to the range of cosines.
    real_weight = 2.0  # Of a person's example against a model's, which only guesses how requests are put.
    out_of_scope_bias = 0.15  # If few skills have examples, any request resembles those seen: the out-of-scope ones.
    max_negatives = 500  # Descriptions of skills without examples. More would crowd out the examples as landmarks.


class Offsets:
    held_out = 1500  # Examples, of whole skills. Each adds a column to the regression's solve, and two searches.
    smoothing = 3  # In skills. An estimate from so few is half trusted.
    caution = 0.08  # Times the squared blend weight: 0.01 at three examples a skill, 0.03 at ten and 0.05 at thirty.


class SelfTraining:
    max_requests, candidates, rounds = 30_000, 12, 15  # They bound time and memory, which grow with their product.
    temperature = 0.035  # Low, so that most of a request goes to one skill.
    step = 0.8  # How far scores follow the moving centroids. The rest keeps them tied to the first scores.
    relevance = (0.15, 0.8)  # Over these similarities a request goes from no weight to full: k-means has no "none".
    prior_weight, max_weight = 1.5, 20.0  # In requests. The cap keeps a popular skill anchored to its description.
    negative_weight = 0.25  # Rocchio's negative feedback, from nearby requests that went to other skills.
    max_bias = 0.02  # Favours skills with few requests, so that a popular neighbour does not absorb them.
    plausible, certain = (0.35, 0.5), (0.35, 0.6)  # Scores over which a request comes to count as such for a skill.
    certain_temperature, certain_probability = 0.02, 0.9  # A certain request also has no close runner-up.
    some_coverage = (0.38, 0.62)  # Over these shares of skills reached, centroids go from fixed to free.
    full_coverage = (0.65, 0.73)  # Over these, skills without certain requests are freed too.
    label_coverage = 0.9  # Pseudo-labels need nearly full coverage, or they favour the skills that traffic reached.
    label_probability, label_score = 0.7, 0.4  # A pseudo-label must be both clear of its rivals and on topic.
    labels_per_skill = 40  # So that popular skills do not dominate the regression.


class Calibration:
    temperature = 0.05  # A gap in score of this size is a factor of e in the odds.
    depth = 20  # Matches that count. Further ones have next to no probability.
    chance_score = 0.1  # A rival that is always there, so that a catalogue of one skill is not sure of everything.
    min_examples = 3  # From this many, a skill's scores spread like those of skills with examples.
    held_out, held_out_of_scope = 500, 100  # Examples to cross-validate on. The second kind is rare, so has a quota.
    min_coverage = 0.85  # Of skills with examples. One without is never right among examples, which would bias the fit.
    examples_l2, cases_l2 = 60, 2  # Examples are tidier than real requests, so they move the coefficients less.
    min_cases = 10  # Of a kind, before a regression is refitted on them.
    out_of_scope_share = 0.15  # The least assumed, since case files hold far fewer such cases than traffic does.
    tuned_scope_offset, tuned_right_offset = 1.0, 0.25  # In log-odds: a tuned model scores everything higher.
    provisional_scope = 0.5  # At most, while the English model stands in for the multilingual one.
    max_offered = 100  # For `target_recall`, so that a vague request cannot bring in the whole catalogue.


class Offering:
    least, most = 5, 20  # Matches offered unless `top_k` is set. Past twenty, models choose worse among them.
    plausible = 0.005  # A match this likely is offered: a missing tool costs a task, and a spare one a few tokens.
    hinted = 0.5  # The assistant's words or a tool's result bring in only a match that is this likely.
    worth_a_change = 0.15  # A longer list misses the prompt cache, so runners-up must together be this likely...
    runners_up = 5  # ...among this many. A vague follow-up has a long tail, which would always add up.


class Foresight:
    likely, likely_at_first = 0.162, 0.235  # The least score to be offered. An early tool is paid for at every step.
    flattening = 0.55  # Confidences share one answer, but a request often needs several of its matches.
    intent = 0.32  # The least confidence of the match for a part of a request.
    neighbours, nearest, fading = 24, 0.33, 13.5  # The chance that a run also calls the nearest tool, fading by rank.
    alike = 0.28  # Below this cosine the chance falls further, so that a small server brings in no strangers.
    stranger = 0.1  # Taken from the cosine of a tool of another server, source or tag.
    feeding, reading = 2.0, 1.5  # Times the chance, if it gives what the tool needs, or looks up what that changes.
    referred = 0.6  # The chance of a tool that another's description names.
    few = 6  # A description that names more tools, or a field that more of them need, points to none.
    soon = 0.26  # The share of related tools that are called before the next request.
    certain = 0.75  # A tool that follows a call this often is worth a change of the list by itself.
    implied = 0.3  # The least confidence with which a sentence of the system prompt points to a tool.
    in_domain = 0.4  # The least that all its sentences, and the tools near their matches, must add up to.
    most_expected = 14  # Tools that the system prompt brings in, and as many for the recorded runs.
    prior_runs = 4  # So many recorded calls of a tool weigh as much as what its definition tells.
    learnt = 1.5  # Times a share that was counted in runs, which is surer than a guess from definitions.
    usual = 0.3  # A tool that this share of the recorded runs call is offered from the start.
    unfamiliar = 0.3  # Times the odds of a match outside the prompt's domain, or of one that many runs never called.
    novel_runs = 10  # So many runs halve the odds of a tool that none of them called.


def method() -> str:
    """A fingerprint of the version and all the numbers. The revision and the cached fits rest on it."""
    groups = [vars(each) for each in globals().values() if isinstance(each, type) and each.__module__ == __name__]
    chosen = [sorted(item for item in group.items() if not item[0].startswith("_")) for group in groups]
    return fingerprint(METHOD_VERSION, chosen, COEFFICIENTS)
