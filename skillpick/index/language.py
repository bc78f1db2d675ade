"""Whether a text is English.

Language detectors guess badly on five words, and a wrong guess here costs a model download. So a text is
English until its script or its small words say otherwise.
"""

import re

from skillpick.index.pieces import ends
from skillpick.index.terms import UNSPACED

ENGLISH_SMALL_WORDS = frozenset(
    """a about am an and any are as at be been but by can could d did do does for from had has have he her here him
    his how i if in into is it its just ll m me my of on or our please re s she should so some t than that the their
    them then there these they this those to us ve very was we were what when where which who whom why will with would
    you your""".split()  # noqa: SIM905
)

# Frequent in Spanish, Portuguese, French, Italian, German, Dutch, the Nordic languages, Polish, Turkish or
# Indonesian, and not words of English.
_OTHER_SMALL_WORDS = frozenset(
    """al con cual cuando cuanto de del donde el en es esta este favor hace hoy la las los mi mis necesito para por
    puedes que quiero se su un una y ao como da das eu hoje meu minha na nao pra qual quero uma voce au aux avec ce
    dans demain des du est et il je le les ma mes moi mon nous pas peux pour quel quelle qui sur une veux vous che
    della di domani fa gli mia mio puoi sono vorrei auf bitte dem den der die ein eine einen einem für heute ich im
    ist kannst mein meine meinen mich mir mit morgen nach nicht sie und von wie wird zu een het ik mijn naar niet weer
    van voor wat att det ett jag jeg och og på är czy jak jaka jest mnie nie się bir bu için nasıl apa dan saya
    tolong untuk yang""".split()  # noqa: SIM905
)

_SHARED_SMALL_WORDS = frozenset(
    [
        "a",
        "am",
        "an",
        "as",
        "d",
        "do",
        "her",
        "i",
        "in",
        "is",
        "m",
        "me",
        "of",
        "on",
        "s",
        "so",
        "t",
        "was",
        "we",
        "will",
    ]
)
"""English, but as frequent in one of those languages."""

_NAME = re.compile(r"(?<=\S )[A-ZÀ-Þ][A-Za-zÀ-ɏ]+|\bet al\b")
_WORD = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
_CODE = re.compile(r"(?<![!-~])[!-~]*?[A-Za-z0-9][_/.@-][A-Za-z0-9][!-~]*")
_CHINESE = re.compile("[\u4e00-\u9fff]")
_KANA = re.compile("[\u3040-\u30ff]")
_END_OF_LATIN = "\u0250"
_SAMPLE = 2000


def is_english(text: str) -> bool:
    """A foreign name or quotation in an English sentence leaves it English."""
    sample = ends(text, _SAMPLE)
    if sample.isascii() and _OTHER_SMALL_WORDS.isdisjoint(sample.lower().split()):
        return True
    english = foreign = 0.0
    for word in _WORD.findall(_NAME.sub("x", _CODE.sub(" ", sample)).lower()):
        if _END_OF_LATIN <= word[0] < "\u1e00" or word[0] >= "\u1f00":
            foreign += 1.25
        elif word in _OTHER_SMALL_WORDS:
            foreign += 1
        elif not word.isascii():
            foreign += 0.75
        elif word in ENGLISH_SMALL_WORDS and word not in _SHARED_SMALL_WORDS:
            english += 1.5
        else:
            english += 0.25
    return foreign <= max(english, 1)


def is_chinese(text: str) -> bool:
    return bool(_CHINESE.search(text)) and not _KANA.search(text) and not is_english(text)
