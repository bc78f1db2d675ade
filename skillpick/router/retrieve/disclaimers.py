"""The parts of a description that say what its skill is not for, and which skill is."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

# Neither an abbreviation nor a wrapped line ends a sentence here, since the rest of a disclaimer would be left behind.
_SENTENCE = re.compile(
    r"""(?:\b(?:e\.g|i\.e|vs)\.|[^.!?;。！？；\n]|[.!?](?!["'”’*]{0,2}(?!\S))|\n(?=[ \t]*[a-z])){1,1000}+"""
    r"""(?:[.!?;。！？；]["'”’*]{0,2})?"""
)
_BULLET = re.compile(r"\s*(?:[-*•]|\d+[)、])\s|\s*\d+\.$")

_ITSELF = r"(?:(?:this|the)\ (?:skill|tool|function|endpoint|command|agent|action|plugin|api)|this\ one)"
_IT = rf"(?:{_ITSELF}|it|this)"
_NOT = r"(?:(?:do|does|should|must|can|will)\ ?n[o'’]?t|can['’]t|won['’]t|never)"
_IS_NOT = rf"(?:{_IT}(?:\ is\ ?|['’]s\ )|is\ ?)?(?:n[o'’]t|never)\**"
_WHEN = r"\ (?:for|when|if|to|on|with|in|as|by)\b"
_CLAUSE = rf"(?:^[\W_]*+|[,:(—–，：（][\s*_]{{0,20}}+|\ --?\ |\ (?=but\ |and\ {_NOT}\ use\ {_IT}))"
# A negation must open a clause, and be about using the skill. Anywhere else it is what the skill deals with: "Use when
# tests do not pass", "Do not forget to".
_DISCLAIMER = re.compile(
    rf"""{_CLAUSE}(?:(?:but|and|so|then|please|however,|note\ that)\ )?(?:
        (?:(?:you|{_IT})\ )?(?:{_NOT}|avoid)\**\ (?:be\ )?
            (?:us(?:e|ed|ing)|trigger(?:ed)?|invoked?|activated?|(?:call|pick|choose|select|load|run)(?=\ {_IT}))
            (?:(?:\ {_IT})?\**(?:{_WHEN}|(?=:))|\ {_IT}(?=[.,;]|\ and))
        |{_IS_NOT}\ (?:for\b|(?:intended|meant|designed|built|suitable|suited|appropriate|recommended|applicable
            |to\ be\ used|used|the\ right\ \w+){_WHEN})
        |unsuitable\ for|(?:skip|avoid)(?:\ {_IT})?\ (?:only\ )?(?:for|when|if)\b
        |(?:when\ not\ to\ use(?:\ {_IT})?|out\ of\ scope|not\ (?:in\ scope|supported|covered)|exclu(?:des|sions)
            |anti-triggers?)\**(?=:|$)
        |{_ITSELF}\ (?:{_NOT}|is\ ?n[o'’]t)\ (?!require|need|be\ )
        |(?:{_IT}\ )?{_NOT}\ (?:handle|cover|deal\ with|apply\ to)\b
        |(?:但是?)?(?:[本此该](?:技能|工具|\ ?skill\ ?)|它)?
            (?:不(?:适用|适合|负责|支持|涉及|包[括含])|(?:不能?|无法)处理|(?:不[要能可应得]?|请?勿|禁止)使?用它?[于来]
                |不要在(?=.{{1,40}}(?:使用|调用|触发)))[于用]*
    )""",
    re.IGNORECASE | re.VERBOSE,
)
# These count only after a sentence that says what the skill does, and not with the verbs of a symptom.
_AFTERTHOUGHT = re.compile(
    r"""\s*(?:(?:(?:It|This)\ (?i:does)|Does)\ ?(?i:n[o'’]?t)
            \ (?!work\W*$|require|need|load|start|open|respond|arrive|show|appear|receive|know|recogni|match|matter)
        |(?:(?:It\ c|C)an(?i:not|['’]t)|(?:It\ w|W)(?:on['’]t|ill\ not))
            \ (?:edit|create|generate|modify|process|produce|support|do|work\ (?:for|with|on))[ ]
        |(?:(?:It|This)\ is\ (?i:not)|N(?i:ot))\ an?[ ]
        |(?=(?!.*\b(?i:when|if|that|which|whether)\b).{1,200}\ (?:is|are)
            \ (?i:not\ (?:supported|handled|covered|in\ scope)|unsupported|out\ of\ scope)(?:\ here)?\W*$))""",
    re.VERBOSE,
)
_EXCEPTION = re.compile(
    r"(?:,? (?<!try )except(?: for)?|, excluding|(?:, | \()(?i:not)(?! \w+(?:ing|ed)\b| just| only| yet)) (?=[^,]*+$)"
)
_RESUMED = re.compile(
    rf"[,—–，]\s*(?:(?:but|and)\ )?(?:only|(?:instead,?\ )?use\ {_IT}|(?:仅|只)?(?:适用|用于))"
    r"|\s(?-i:USE\ FOR|WHEN|TRIGGERS?):",
    re.IGNORECASE | re.VERBOSE,
)

_POINTER = re.compile(
    r"""(?:(?:\b(?<!not\ )(?<!never\ )(?<!n't\ )
            (?:(?P<sees>see|refer\ to)|use|try|prefer|call|invoke|(?:go|switch|defer|hand\ off)\ to
                |(?P<owns>(?:is|are)\ handled\ by|belongs?\ (?:to|in)))
            \ (?:the\ )?|(?:→|->|(?P<changes>请?改用|请使?用)|请?(?:使用|调用|参见|参考|[用走见]))\ ?)
        [`'"*/$「“]*(?P<name>[a-z0-9]\w*(?:[-./:]\w+)*|(?<=[「“`])[^」”`\n]{1,40}|(?<=用)[\u4e00-\u9fff]{2,12}(?=[。；）]|$))
        [`'"*」”]*(?:\(\))?
        (?P<kind>\ (?:mcp\ )?(?:skill|tool|function)\b)?
        (?P<instead>,?\ instead\b(?!\ of)|\ (?:instead\ of|rather\ than)\ this\b)?)""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_CONDITION = re.compile(rf"{_CLAUSE}(?:but\ )?(?:(?:for|if|when|to)\ |如果|若|如需)", re.IGNORECASE)
_HEADWORD = re.compile(r"[^:]{1,80}(?::| [-—–]) ")
_PURPOSE = re.compile(r" (?:for|when|if|to) ", re.IGNORECASE)
_SEQUENCE = re.compile(r"\b(?:first|before|after|afterwards|again|next|also)\b|先|之后|然后", re.IGNORECASE)
_FILLER = re.compile(
    r"^(?:[\W_]|(?:and|or|but|for|if|when|to|these|those|that|this)\b|如果|若|如需)*"
    r"|(?:[\s,.;:(*—–，。；：（、-]|\b(?:then|and|please|instead)\b){1,20}$",
    re.IGNORECASE,
)
_LONGEST_TOPIC = 400
_LETTERS = bytes(ord(chr(byte).lower()) if chr(byte).isalpha() and byte < 128 else 32 for byte in range(256))
_SIGNS = frozenset(
    b"""not t dont doesnt cannot never avoid skip unsuitable scope excludes exclusions anti except excluding
    see refer use try prefer call invoke go switch defer hand handled belong belongs unsupported""".split()
)


class Referral(NamedTuple):
    topic: str
    name: str


class Disclaimer(NamedTuple):
    start: int
    end: int
    referrals: list[Referral]


def may_disclaim(text: str) -> bool:
    """A quick test that most descriptions fail, which spares a large catalogue the slow one."""
    return not text.isascii() or not _SIGNS.isdisjoint(text.encode().translate(_LETTERS).split())


def disclaimers(text: str, is_other: Callable[[str], bool | None]) -> Iterator[Disclaimer]:
    """`is_other` is true of another skill's name, false of this skill's or its parameters', and None of the rest."""
    topic, in_list, runs_on = "", False, False
    for found in _SENTENCE.finditer(text):
        sentence = found[0]
        if not sentence.strip():
            continue
        is_item = runs_on or (in_list and bool(_BULLET.match(sentence)))
        span = (0, 0) if is_item else _opening(sentence, is_other, follows=found.start() > 0, disclaimed=bool(topic))
        if not span:
            topic, in_list, runs_on = "", False, False
            continue
        start, subject = span
        end = _end(sentence, start, subject)
        said = sentence[subject:end]
        yield Disclaimer(found.start() + start, found.start() + end, list(_referrals(said, topic, is_other)))
        topic = _trimmed(said)
        in_list = is_item or not topic or said.rstrip("* ").endswith((":", "："))
        has_colon = runs_on or said.lstrip("* ").startswith((":", "："))
        runs_on = (has_colon and said.endswith((";", "；"))) or (is_item and said.strip(" .").isdigit())


def _opening(
    sentence: str, is_other: Callable[[str], bool | None], *, follows: bool, disclaimed: bool
) -> tuple[int, int] | None:
    """Where the sentence's disclaimer starts, and where it starts to name its topic."""
    if cue := _DISCLAIMER.search(sentence) or (follows and _AFTERTHOUGHT.match(sentence)):
        # "If the user names an author, do not use this tool."
        is_conclusion = re.search(rf"(?i)\b{_IT}$", cue[0]) and _CONDITION.match(sentence)
        return (0, 0) if is_conclusion else cue.span()
    pointer = next((each for each in _POINTER.finditer(sentence) if _points_away(each, is_other)), None)
    if not pointer or _is_a_step(pointer):
        return exception.span() if (exception := _EXCEPTION.search(sentence)) else None
    before = sentence[: pointer.start()]
    if conditions := list(_CONDITION.finditer(before)):
        return conditions[-1].span()
    if not _trimmed(before):
        is_referral = disclaimed or pointer["instead"] or _PURPOSE.match(sentence, pointer.end())
        return (0, 0) if is_referral else None
    if pointer["changes"]:  # Chinese names the topic without a "for".
        return (clause := max(before.rstrip("，").rfind("，"), before.rfind("（"), 0)), clause
    if pointer["owns"] or (is_other(pointer["name"]) and _HEADWORD.fullmatch(before)):
        return 0, 0
    return (pointer.start(), pointer.start()) if pointer["instead"] or pointer["sees"] else None


def _points_away(pointer: re.Match[str], is_other: Callable[[str], bool | None]) -> bool:
    """Whether it names another skill, even one that the catalogue lacks. "For speed, use a cache" does not."""
    name, rest = pointer["name"], pointer.string[pointer.end() : pointer.end() + 20]
    is_identifier, is_last = bool(re.search(r"[-_/]|[a-z][A-Z]", name)), not re.match(r" ?\w", rest, re.ASCII)
    if (known := is_other(name)) is not None:
        return known and bool(is_identifier or is_last or pointer["kind"] or pointer["instead"] or _PURPOSE.match(rest))
    if name.lower() in ("this", "it", "that", "a", "an", "any", "below", "above"):
        return False
    is_skill = pointer["kind"] or pointer["instead"] or (pointer["changes"] and is_identifier)
    return bool(is_skill or (is_last and not pointer["owns"] and (is_identifier or pointer["sees"])))


def _is_a_step(pointer: re.Match[str]) -> bool:
    """In "To get the ID, call find_user first", the other skill is used with this one, not in its place."""
    is_replacement = pointer["instead"] or pointer["changes"] or pointer["sees"]
    return not is_replacement and bool(_SEQUENCE.search(pointer.string, max(pointer.start() - len("first "), 0)))


def _end(sentence: str, start: int, subject: int) -> int:
    """A disclaimer runs to the end of its sentence or its brackets, or until the skill's own use is taken up again."""
    ends = [len(sentence)]
    if resumed := _RESUMED.search(sentence, subject):
        ends.append(resumed.start())
    opened, closed = (max(sentence.rfind(mark, 0, subject + 1) for mark in marks) for marks in ("(（", ")）"))
    if opened > closed and (closing := re.compile("[)）]").search(sentence, subject)):
        ends.append(closing.end() if opened >= start else closing.start())
    return min(ends)


def _referrals(said: str, earlier_topic: str, is_other: Callable[[str], bool | None]) -> Iterator[Referral]:
    """The topic stands before the skill's name, after it ("Use Y for X"), or in the sentence before."""
    pointers = [each for each in _POINTER.finditer(said) if _points_away(each, is_other)]
    starts = [0, *(each.end() for each in pointers)]
    for pointer, start, following in zip(pointers, starts, [*pointers[1:], None], strict=False):
        before, after = said[start : pointer.start()], said[pointer.end() : following.start() if following else None]
        if before.endswith(("(", "（")):  # In a list, brackets belong to the last item.
            before = re.split("[,，、]", before)[-1]
        topic = _trimmed(_DISCLAIMER.split(before)[0]) or (_PURPOSE.match(after) and _trimmed(after)) or earlier_topic
        if topic and is_other(pointer["name"]):
            yield Referral(topic, pointer["name"])


def _trimmed(text: str) -> str:
    return _FILLER.sub("", text[:_LONGEST_TOPIC])
