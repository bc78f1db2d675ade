import time

import pytest

from skillpick import Router, Skill
from skillpick.router.parameters import Indexing
from skillpick.router.retrieve.scope import scoped

OWN = "Edit Word documents"
EXCEL = Skill(name="excel", description="Work with Excel workbooks and CSV files.")


def read(description, **fields):
    word, excel, slides = scoped(
        [Skill(name="word", description=description, **fields), EXCEL, Skill(name="make_deck")]
    )
    return " ".join(word.description.split()).strip(".。; "), excel.scenarios, slides.scenarios


@pytest.mark.parametrize(
    "ending",
    [
        ". Do not use for budgets.",
        ". Do NOT use this skill when the user wants budgets, e.g. monthly ones.",
        ". Don’t use it to plan budgets.",
        ". **NOT for** budgets.",
        ", not for budgets.",
        " but not for budgets or charts.",
        " (not intended for budgets).",
        "; never use for budgets.",
        " - does not handle budgets.",
        ". Note that this tool is not suitable for budgets.",
        ". It should not be used for\n    budgets.",
        ". Does not calculate budgets.",
        ". This skill cannot calculate budgets.",
        ". Skip for budgets.",
        ". DO NOT TRIGGER when: budgets; charts; sums.",
        ".\n\nWhen not to use:\n- budgets\n- charts",
        ".\nOut of scope:\n1. budgets\n2. charts",
        " except budgets.",
        ", not budgets.",
        " (not budgets).",
        " and do not use it for budgets.",
        ". This is NOT a budget tool.",
        ". It isn't meant for budgets.",
        ". Budgets are out of scope.",
        ". Avoid this skill when planning budgets.",
        ". Cannot edit budgets.",
        "，不能处理预算表。",
        ". If the user wants budgets, do not use this tool.",
        ". For budgets, see ledger.",
        ". For budgets after a merger, use the-ledger.",
        ". For budgets use the ledger skill instead.",
        "。不适用于预算表。",
        "，但不要用于预算表。",
    ],
)
def test_a_disclaimer_leaves_the_description(ending):
    assert read(OWN + ending) == (OWN, (), ())


@pytest.mark.parametrize(
    "ending",
    [
        ". For budgets, see excel.",
        ". For budgets, use `excel` instead.",
        " (for budgets, use the Excel skill).",
        ". Use excel for budgets.",
        "; budgets: use excel.",
        "; budgets are handled by the excel skill.",
        ". Not for budgets. Use excel instead.",
        ". Do not use for budgets; use excel.",
        ". Don't use for budgets — use excel for those.",
        ". DO NOT USE FOR: mail, budgets (use excel), photos (use gimp).",
        ".\nNot for:\n- budgets → excel",
        "，budgets请使用 excel。",
        "。不负责：budgets（走 excel）。",
    ],
)
def test_its_topic_goes_to_the_skill_that_it_names(ending):
    assert read(OWN + ending) == (OWN, ("budgets",), ())


def test_a_topic_that_the_other_skill_states_itself_is_not_repeated():
    assert read(f"{OWN}. For CSV files, see excel.") == (OWN, (), ())


def test_a_sentence_may_end_in_a_quotation():
    assert read('Use on "write a memo." For budgets, see excel.') == ('Use on "write a memo."', ("budgets",), ())


def test_each_skill_gets_its_own_topic_and_constraints_refer_too():
    assert read(f"{OWN}. For budgets, see excel; for talks, see make_deck.") == (OWN, ("budgets",), ("talks",))
    assert read(OWN, constraints=["For talks, use make_deck."]) == (OWN, (), ("talks",))


@pytest.mark.parametrize(
    "text",
    [
        "Not for budgets. Edits letters.",
        "Not for:\n- budgets\nUse for:\n- letters",
        "Edits (not for budgets) letters.",
        "Do not use for budgets, only for letters.",
        "Do not use for budgets; use it for letters.",
        "不适用于budgets，仅用于letters。",
    ],
)
def test_what_follows_a_disclaimer_stays(text):
    kept, *_ = read(text)
    assert "letters" in kept and "budgets" not in kept


@pytest.mark.parametrize(
    "text",
    [
        "card does not work",
        "Does not receive the code",
        "Use when tests do not pass",
        "Pack a bag. Do not forget to add a charger",
        "Do not disturb mode",
        "Join the list. Do not call registry",
        "Money was sent but not received",
        "Use when: app crashes, can't connect, does not start",
        "Login trouble. Cannot sign in. Does not work",
        "Find customers who do not use it for payments",
        'Trigger on "this is not for me"',
        "Donate to a not-for-profit",
        "Skip to the next track",
        "Card declined, not working",
        "Fix files. Use when a format is not supported",
        "Pay bills. Payments are handled by Stripe",
        "Do not use unless the user asks for a letter",
        "For long letters, use a template",
        "For long letters, use page_size",
        "For letters, use this tool",
        "Use this instead of excel for letters",
        "To get the ID, call make_deck first",
        "Use Excel formulas in a letter",
        "当打印机不能用或不支持双面时使用",
    ],
)
def test_a_negation_that_is_the_subject_stays(text):
    assert read(text, input_schema={"properties": {"page_size": {}}}) == (text, (), ())


@pytest.mark.parametrize("piece", ["not ", ", for x use excel ", "(", " ", "Not for a (use excel), ", "except ", "-"])
def test_a_long_description_is_read_quickly(piece):
    began = time.process_time()
    read("Use " + piece * (100_000 // len(piece)) + "x, y")
    assert time.process_time() - began < 2


def test_a_skill_does_not_attract_what_it_disclaims():
    word = Skill(name="word-documents", description=f"{OWN}. Do not use for spreadsheets or budget tables.")
    router = Router.load(word, EXCEL, Skill(name="track-parcel", description="Find where a parcel is."))
    assert router.route("update my budget spreadsheet").matches[0].name == "excel"
    (reason,) = router.explain("update my budget spreadsheet", ["word-documents"])
    assert (reason.keywords, reason.nearest) == ([], f"{OWN}.")
    assert router.route("edit a Word document").offered[0].description == word.description


def test_a_referral_reaches_a_skill_in_another_cached_segment(monkeypatch):
    monkeypatch.setattr(Indexing, "segment_size", 1)
    others = Skill(name="zeta", description="A helper."), Skill(name="bees", description="Buy honey.")
    for ending, first in (("", "bees"), (" For moving a swarm of bees into a hive, see zeta.", "zeta")):
        router = Router.load(Skill(name="word", description=f"{OWN}.{ending}"), *others)
        assert router.route("move a swarm of bees into my hive").matches[0].name == first
