"""The words of a text that are not stop words or filler, and so tell one skill from another."""

import re
from functools import lru_cache

from skillpick.index.terms import STOP_WORDS, UNSPACED, spaced, terms

_FILLER = STOP_WORDS | frozenset(
    """all api data default do execute exec existing func function general generic get given handle handler helper
    info information item main manage manager misc my object op operation perform process provide return run some
    something specific specified stuff temp thing tmp tool use used useful util utility various""".split()  # noqa: SIM905
)
_FILLER_STEMS = frozenset(terms(" ".join(_FILLER)))
_CHINESE_FILLER = re.compile(
    "一个|一些|这个|用于|用来|可以|相关|各种|指定|进行|执行|运行|处理|操作|获取|返回|提供|管理|"
    "工具|助手|功能|函数|接口|服务|数据|信息|通用|[的了和与或是]"
)
PLACEHOLDER = re.compile(
    r"\W*((todo|tbd|fixme)\s*[:,.(-]|(todo|tbd|fixme|n/a|none|no description)\W*$|lorem ipsum|replace with description"
    r"|待补充|待完善|暂无)",
    re.IGNORECASE,
)
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\W\d_{UNSPACED}]+")


def content_words(text: str) -> dict[str, str]:
    """Each under its stem, in order. Two Chinese characters count as a word."""
    words = _WORD.findall(_CHINESE_FILLER.sub(" ", spaced(text)))
    return {stem: word.casefold() for word in words if (stem := _stem(word)) not in _FILLER_STEMS}


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return max(terms(word.casefold()), key=len, default=word)
