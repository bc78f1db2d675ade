import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillpick.index.arrays import highest
from skillpick.index.keywords import Counts, KeywordIndex, without_stop_words
from skillpick.index.pieces import clauses, passages, size
from skillpick.index.terms import terms

seeded = settings(derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("text", "some"),
    [
        ("list_open-issues", {"list", "open", "issu"}),
        ("getHTTPResponse", {"get", "http", "respons"}),
        ("GitHub", {"github", "git", "hub"}),
        ("用ＡＰＩ查天气", {"api", "天气", "天", "查天"}),
    ],
)
def test_terms_take_identifiers_and_chinese_apart(text, some):
    assert some <= set(terms(text))


def test_bm25_is_the_textbook_formula():
    index = KeywordIndex.bm25(
        Counts.of(map(without_stop_words, [["red", "fish", "fish"], ["blue", "fish"], ["the", "sky"]]))
    )
    idf = np.log(1 + (3 - 2 + 0.5) / (2 + 0.5))
    expected = [idf * 2 / (2 + 1.5 * (0.25 + 0.75 * 3 / 2)), idf / (1 + 1.5), 0]
    assert index.total(["fish", "the", "unseen"]) == pytest.approx(expected)
    assert index.total([]).tolist() == [0, 0, 0]


def test_clauses_keep_short_parts_together():
    assert clauses("Yes, book salt and pepper for lunch, then mail the minutes") == [
        "Yes, book salt",
        "and pepper for lunch,",
        "then mail the minutes",
    ]
    assert clauses("send email and submit my expenses") == ["send email", "and submit my expenses"]
    assert clauses("合并分支并提交报销单") == ["合并分支", "并提交报销单"]
    assert clauses("订一间会议室，然后查一下明天的天气") == ["订一间会议室，", "然后查一下明天的天气"]


@seeded
@given(st.text(st.sampled_from("ab .,\n。天and"), max_size=300), st.integers(8, 60))
def test_pieces_lose_nothing(text, limit):
    def squeezed(parts):
        return "".join("".join(parts).split())

    assert squeezed(clauses(text)) == squeezed(passages(text, limit)) == squeezed([text])
    assert all(0 < size(passage) <= limit for passage in passages(text, limit))


@seeded
@given(st.integers(0, 1000), st.integers(1, 600), st.integers(1, 300))
def test_highest_is_a_stable_sort(seed, length, count):
    scores = np.random.default_rng(seed).integers(0, 20, length).astype(np.float32)
    assert highest(scores, count).tolist() == sorted(range(length), key=lambda index: -scores[index])[:count]
