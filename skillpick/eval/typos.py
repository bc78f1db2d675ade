"""One typing mistake in a request, of the kinds that people make."""

import re
from collections.abc import Iterator
from random import Random

_WORD = re.compile(r"(?<![^\s(\"])[A-Za-z][a-z]{3,}(?=[,.!?;:)\"]*(?:\s|$))")
_HAN_PAIR = re.compile("(?=[\u4e00-\u9fff]{2})")
_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_SOUND_ALIKE = (
    ("ie", "ei"), ("ei", "ie"), ("ance", "ence"), ("ence", "ance"), ("ant", "ent"), ("ent", "ant"), ("able", "ible"),
    ("ar", "er"), ("er", "ar"), ("or", "er"), ("ate", "ite"), ("ite", "ate"), ("tion", "sion"), ("ph", "f"),
    ("ea", "ee"), ("ou", "o"), ("ce", "se"), ("ch", "sh"), ("ck", "k"),
    *((letter * 2, letter) for letter in "cdlmnprst"),
)  # fmt: skip
# A pinyin keyboard offers the characters of each group for the same keys.
_HOMOPHONES = """在再 的得 是事式时十 做作坐 定订 件见建间 查察茶 发法 送宋 邮油由 天添 气器期起 提题 醒行 闹脑 钟中
    播波 放方 歌哥个 音因 会回 议意一以 程成 单但 灯等 关官 开凯 新心信 闻文问 票漂 到道 帮邦 请清情 今金 明名 点电"""


def english_typo(request: str, random: Random) -> str | None:
    """In a word of four letters or more that is no name or identifier. Each kind of mistake is as likely."""
    if not (found := [word for word in _WORD.finditer(request) if word[0].islower() or not word.start()]):
        return None
    match = random.choice(found)
    before, word, after = request[: match.start()], match[0], request[match.end() :]
    at = random.randrange(1, len(word) - 1)
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    kinds = [
        [head + tail[0] + letter + tail[1:]],
        [head + tail],
        [head + letter * 2 + tail],
        [head + key + tail for key in _neighbours(letter)],
        [f"{head} {letter}{tail}"],
        [word.replace(right, wrong, 1) for right, wrong in _SOUND_ALIKE],
    ]
    typed = [[before + each + after for each in kind if each != word] for kind in kinds]
    typed.append([before + word + after[1:]] if re.match(" [a-z]", after) else [])
    return random.choice(random.choice([kind for kind in typed if kind]))


def chinese_typo(request: str, random: Random) -> str | None:
    """A character that sounds the same or, failing that, two that change places."""
    slips = [(each, other) for group in _HOMOPHONES.split() for each in group for other in group if other != each]
    if possible := [slip for slip in slips if slip[0] in request]:
        return request.replace(*random.choice(possible), 1)
    if not (places := [at for pair in _HAN_PAIR.finditer(request) if request[at := pair.start()] != request[at + 1]]):
        return None
    at = random.choice(places)
    return request[:at] + request[at + 1] + request[at] + request[at + 2 :]


def _neighbours(letter: str) -> Iterator[str]:
    for row in _KEYBOARD:
        if (at := row.find(letter)) >= 0:
            yield from row[max(at - 1, 0) : at + 2]
