"""Language detection, by script and stop words.

Statistical detectors guess badly on five words, and a wrong guess here costs a model download. So a text is
English until its script or its stop words say otherwise.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from skillpick.index.pieces import ends
from skillpick.index.terms import STOP_WORDS, UNSPACED
from skillpick.skills.case import Message

Language = Literal["english", "chinese", "other"]

# Frequent in Spanish, Portuguese, French, Italian, German, Dutch, the Nordic languages, Polish, Turkish or
# Indonesian, and not words of English.
_OTHER_STOP_WORDS = frozenset(
    """al con cual cuando cuanto de del donde el en es esta este favor hace hoy la las los mi mis necesito para por
    puedes que quiero se su un una y ao como da das eu hoje meu minha na nao pra qual quero uma voce au aux avec ce
    dans demain des du est et il je le les ma mes moi mon nous pas peux pour quel quelle qui sur une veux vous che
    della di domani fa gli mia mio puoi sono vorrei auf bitte dem den der die ein eine einen einem für heute ich im
    ist kannst mein meine meinen mich mir mit morgen nach nicht sie und von wie wird zu een het ik mijn naar niet weer
    van voor wat att det ett jag jeg och og på är czy jak jaka jest mnie nie się bir bu için nasıl apa dan saya
    tolong untuk yang""".split()  # noqa: SIM905
)

_SHARED_STOP_WORDS = frozenset("a am an as d do her i in is m me of on s so t was we will".split())  # noqa: SIM905
"""English, but as frequent in one of those languages."""

_NAME = re.compile(r"(?<=\S )[A-ZÀ-Þ][A-Za-zÀ-ɏ]+|\bet al\b")
_WORD = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
_CODE = re.compile(r"(?<![!-~])[!-~]*?[A-Za-z0-9][_/.@-][A-Za-z0-9][!-~]*")
_CHINESE = re.compile("[\u4e00-\u9fff]")
_KANA = re.compile("[\u3040-\u30ff]")
_END_OF_LATIN = "\u0250"
_SAMPLE = 2000


def detect_language(request: str, history: Sequence[Message] = ()) -> Language:
    """The language of the user's latest text that shows one: an "OK, go ahead" in a Chinese conversation is Chinese."""
    for text in (request, *(message.content for message in reversed(history) if message.role == "user")):
        if not is_english(text):
            return "chinese" if _CHINESE.search(text) and not _KANA.search(text) else "other"
        if len(text.split(maxsplit=3)) > 3:
            break
    return "english"


def is_english(text: str) -> bool:
    """A foreign name or quotation in an English sentence leaves it English."""
    return _is_english(ends(text, _SAMPLE))


@lru_cache(maxsize=1024)
def _is_english(sample: str) -> bool:
    """Weighs its English words against its foreign ones. Cached, since a service asks before it routes."""
    if sample.isascii() and _OTHER_STOP_WORDS.isdisjoint(sample.lower().split()):
        return True
    english = foreign = 0.0
    for word in _WORD.findall(_NAME.sub("x", _CODE.sub(" ", sample)).lower()):
        if _END_OF_LATIN <= word[0] < "\u1e00" or word[0] >= "\u1f00":
            foreign += 1.25
        elif word in _OTHER_STOP_WORDS:
            foreign += 1
        elif not word.isascii():
            foreign += 0.75
        elif word in STOP_WORDS and word not in _SHARED_STOP_WORDS:
            english += 1.5
        else:
            english += 0.25
    return foreign <= max(english, 1)
