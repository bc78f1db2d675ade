"""The texts that a tagger is fitted on: the sets' requests as they are, and put in the frames of a grammar."""

import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from zlib import crc32

from grammar import ASKED, Grammar, Part, Roles, read_rules

from skillpick.eval.typos import english_typo
from skillpick.index.encoders.tagger import Role
from skillpick.index.pieces import sentences
from skillpick.index.terms import STOP_WORDS

SETS = {"english": ("clinc150", "banking77", "metatool"), "chinese": ("massive_zh",)}
_CATALOGUES = ("metatool", "bfcl_runs")
_GREETINGS, _THANKS = {"greeting", "general_greet"}, {"thank_you", "goodbye"}
_HELD_OUT_RULES = {"asked", "ruled out", "questioned", "with content", "small talk", "thanks"}
_LONGEST = 260

# The sets do not say what roles their words play. Where these signs suggest another role, either will do.
_POLITE = re.compile(r"\b(hi|hello|hey|thanks?|sorry|appreciate|good (morning|day))\b|谢|你好|嘿", re.IGNORECASE)
_CONTENT = re.compile(
    r"\b(remind\w*|to.?do|(to|on) my \w* ?list|text|tell (?!me)\w+|say|translate|never ?mind|(don'?t|not) (want|need)"
    r"|no longer)\b|提醒|告诉(?!我)|不要|不用|不想|别|说",
    re.IGNORECASE,
)
_QUESTION = re.compile(
    r"(^|[.,?] )(who|wh(at|en|ere|y|ich)|how|is|are|was|were|did|do|does|has|have|should|will(?! you)|am)\b"
    r"|\b(if|whether|why|how)\b|吗|什么|怎么|如何|哪|谁|没有|是否",
    re.IGNORECASE,
)
_COMMAND = re.compile(
    r"(?:(?:can|could|would) you |please |i (?:need|want) (?:you )?to |i'd like to |help me )+"
    r"(?!know|be )([^.?!]{8,})\W*"
    r"|((?:add|book|call|cancel|change|check|create|find|get|give|make|order|play|put|send|set|show|tell|turn)"
    r" [^.?!]+)\W*"
    r"|(?:请|帮我|给我)+([^，。？]{3,20})"
    r"|((?:把|播放|打开|关|设置|添加|删除|取消|发|查|订|创建|调)[^，。？]{2,20})",
    re.IGNORECASE,
)


def grammar(sets: Path, language: str, split: str, *, holding_out: bool = False) -> Grammar:
    """Over the requests of this split. With `holding_out`, val has a sixth of the frames, and train the rest."""
    random = Random(f"{language} {split}")
    rules = read_rules(*(Path(__file__).with_name(f"{name}.txt") for name in dict.fromkeys(["english", language])))
    for name in _HELD_OUT_RULES if holding_out else ():
        rules[name] = [line for line in rules[name] if (crc32(line.encode()) % 6 == 0) == (split == "val")] or rules[
            name
        ]

    real, greetings, thanks = [], [], []
    for name in SETS[language]:
        for case in map(json.loads, (sets / name / f"{split}.jsonl").read_bytes().splitlines()):
            labels = set(case["expected"])
            kind = greetings if labels & _GREETINGS else thanks if labels & _THANKS else real
            kind += [case["request"]] if len(case["request"]) <= _LONGEST else []
    commands = [found[found.lastindex] for found in map(_COMMAND.fullmatch, real) if found]

    files = ((sets / name / "skills.jsonl").read_bytes() for name in _CATALOGUES)
    described = [
        each for file in files for line in file.splitlines() for each in sentences(json.loads(line)["description"])
    ]
    # Unfamiliar words must come in every role, or they would be taken for a sign of one.
    words = sorted({word for text in real + described for word in re.findall(r"\b(?:the|a|my) ([a-z]{3,})\b", text)})

    def telegraphic() -> Part:
        text, roles = one_of(real)
        return " ".join([word for word in text.split() if word.lower() not in STOP_WORDS][:8]) or text, roles

    def one_of(texts: list[str]) -> Part:
        text = random.choice(texts)
        return text, _possible_roles(text)

    def verb(form: int, rule: str) -> Part:
        return _forms(made.text(rule))[form], ASKED

    def identifier() -> Part:
        verbs = english.text(random.choice(["change", "change", "look"]))
        words = f"{_forms(verbs)[0]} {english.text('kind') if random.random() < 0.2 else ''} {english.text('noun')}"
        first, *others = words.lower().split()
        camel = first + "".join(map(str.title, others))
        return random.choice([camel, *(mark.join([first, *others]) for mark in "____-.")]), ASKED

    given: dict[str, Callable[[], Part]] = {
        "real": partial(one_of, real),
        "real command": partial(one_of, commands),
        "real greeting": partial(one_of, greetings),
        "real thanks": partial(one_of, thanks),
        "short real": telegraphic,
        "described": partial(one_of, described),
        "word": lambda: (random.choice(words), ASKED),
        "identifier": identifier,
    }
    for form, suffix in enumerate(["", ":past", ":done", ":ing", ":s"]):
        given[f"verb{suffix}"] = partial(verb, form, "any verb")
        given[f"act{suffix}"] = partial(verb, form, "any change")
        given[f"see{suffix}"] = partial(verb, form, "look")
    english = Grammar(read_rules(Path(__file__).with_name("english.txt")), {}, random)
    made = Grammar(rules, given, random)
    return made


def requests(source: Grammar, count: int) -> list[list[Part]]:
    """Some are typed in haste: with a typo, or without punctuation."""
    random, drawn = Random(count), []
    for _ in range(count):
        parts, chance = source.draw("text"), random.random()
        if chance < 0.12:
            parts = [(re.sub(r"[,.?!'’，。？！](?!\w)", "", text), roles) for text, roles in parts]
        elif chance < 0.2:
            at = random.randrange(len(parts))
            parts[at] = english_typo(parts[at][0], random) or parts[at][0], parts[at][1]
        elif chance < 0.6:
            parts = [(text[:1].upper() + text[1:] if not at else text, roles) for at, (text, roles) in enumerate(parts)]
        drawn.append(parts)
    return drawn


def titles(source: Grammar, count: int) -> list[list[Part]]:
    return [source.draw("title") for _ in range(count)]


def asides(source: Grammar, count: int) -> list[list[Part]]:
    return [source.draw("aside") for _ in range(count)]


def _possible_roles(request: str) -> Roles:
    signs = {Role.ASIDE: _POLITE, Role.MENTIONED: _CONTENT, Role.QUESTIONED: _QUESTION}
    return ASKED | {role for role, sign in signs.items() if sign.search(request)}


def _forms(entry: str) -> list[str]:
    """A verb's base, past, participle, gerund and third person, from "send:sent" or "roll back"."""
    if not entry.isascii():
        return [entry] * 5
    verb, space, particle = entry.partition(" ")
    base, *irregular = verb.split(":")
    stem = re.sub(r"(?<=[^aeiou])y$", "i", base)
    past = irregular[0] if irregular else f"{stem.removesuffix('e')}ed"
    participle = irregular[1] if len(irregular) > 1 else past
    gerund = irregular[2] if len(irregular) > 2 else f"{base.removesuffix('e')}ing"
    third_person = f"{stem}es" if stem.endswith(("i", "s", "sh", "ch")) else f"{base}s"
    return [f"{form}{space}{particle}" for form in (base, past, participle, gerund, third_person)]
