"""The same cases again, as people and their clients really send them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from operator import gt
from random import Random
from typing import Any, Literal

from skillpick.eval.evaluation import Evaluation, evaluate
from skillpick.eval.result import Result
from skillpick.eval.stats import Rate, paired_test
from skillpick.eval.typos import chinese_typo, english_typo
from skillpick.router.query.language import Language, detect_language
from skillpick.router.router import LONGEST_REQUEST, Router
from skillpick.skills.case import Case

Metric = Literal["top1", "selected"]

# A wording names its parts in braces. Each part is drawn from this table, but for {request}, {action} and {skill}.
_PARTS: dict[Language, dict[str, Sequence[str]]] = {
    "english": {
        "hello": (
            "Hi there!", "Good morning,", "Hey, hope you're doing well.", "Hello again, sorry to bother you.",
            "hiya", "Good afternoon team, quick question for you.", "Morning! Hope you had a nice weekend.",
        ),
        "thanks": (
            "Thanks a lot!", "Thank you so much, have a great day.", "cheers", "Many thanks in advance.",
            "Really appreciate your help!", "thx, you're a lifesaver", "Thanks, and sorry for the trouble.",
        ),
        "dear": ("Hi Sam,", "Dear support team,", "Hello,", "Hi all,\n\nI hope this finds you well.", "Morning Priya,"),
        "signature": (
            "Best regards,\nDana Whitfield\nSenior Account Manager | Example Ltd\nPhone: +1 555 0100",
            "Thanks,\nTom\n\nSent from my phone",
            "Kind regards\n\n-- \nMaria Keller\nFinance and Operations\n12 Harbour Road, Leeds\nwww.example.com",
            "Cheers,\nRavi\n\nThis message is confidential. If you received it in error, please delete it.",
        ),
        "quoting": (
            "On Tue, 4 Mar 2025 at 09:12, Lee Park <lee@example.com> wrote:\n> ",
            "-----Original Message-----\nFrom: Jo Banks\nSent: Monday, 3 March 2025 16:40\nSubject: Re: hello\n\n",
            "---------- Forwarded message ---------\nFrom: Ana Ruiz <ana@example.org>\nDate: Fri, 7 Mar 2025\n\n",
        ),
        "unrelated": (
            "The car park will be closed on Friday for resurfacing, so please use the side entrance.",
            "Great to see you at the conference. The slides are in the usual folder, and the photos will follow.",
            "A reminder that the kitchen is being painted next week. Take your mugs home.",
            "We have moved the summer party to the roof terrace. Partners and children are welcome.",
        ),
        "handle": (
            "Can you handle this?", "Please take care of the below.", "See below, could you deal with it?",
            "This one is for you.", "fyi, please action", "Could you sort this out for them?",
        ),
        "note": (
            "The task list is empty. If the work has several steps, consider keeping one. Do not mention this.",
            "The user opened the file src/billing/report.py in the editor. It may or may not be related.",
            "Today's date is 2025-03-04. The working directory is a git repository, on the branch main.",
            "Project instructions:\n- Run the tests before each commit.\n- Write short messages.\n- Never print keys.",
        ),
        "pasted": ("Here is the log, in case it helps:", "This was on my screen:", "Output from earlier:"),
    },
    "chinese": {
        "hello": ("你好！", "早上好，", "您好，打扰一下。", "嗨，在吗？", "下午好，不好意思又来麻烦你了。"),
        "thanks": ("谢谢！", "非常感谢，辛苦了。", "多谢啦", "麻烦你了，祝工作顺利！", "先谢过了。"),
        "dear": ("王经理，您好：", "各位同事：", "小李你好，", "尊敬的客服团队："),
        "signature": (
            "此致\n敬礼\n陈静\n示例科技有限公司 市场部\n电话：010-5550 0100",
            "谢谢！\n张伟\n\n发自我的手机",
            "祝好，\n刘洋\n\n本邮件含有保密信息，如误收请立即删除。",
        ),
        "quoting": (
            "在 2025年3月4日 09:12，赵敏 <zhao@example.com> 写道：\n> ",
            "------------------ 原始邮件 ------------------\n发件人：孙丽\n日期：3月3日\n主题：回复：你好\n\n",
        ),
        "unrelated": (
            "本周五停车场施工，请大家从侧门进出。", "很高兴在展会上见到您，资料已经放在共享文件夹里了。",
            "下周茶水间重新粉刷，请把自己的杯子带走。",
        ),
        "handle": ("请处理一下这个。", "下面这件事麻烦你跟进。", "见下文，帮忙办一下。", "这个交给你了。"),
        "note": (
            "任务列表目前为空。如果工作分多步，可以建立一个。不要向用户提起这条提示。",
            "用户在编辑器中打开了文件 src/billing/report.py，可能与当前任务无关。",
            "Today's date is 2025-03-04. The working directory is a git repository, on the branch main.",
        ),
        "pasted": ("日志如下，供参考：", "屏幕上显示的是：", "之前的输出："),
    },
}  # fmt: skip
_PART = re.compile(r"\{(\w+)\}")

_GREETED = ("{hello} {request} {thanks}", "{hello}\n{request}\n{thanks}")
_IN_A_MAIL = ("{dear}\n\n{request}\n\n{signature}\n\n{quoting}{unrelated}",)
_QUOTED = ("{handle}\n\n{quoting}{request}",)
_WITH_A_NOTE = (
    "<system-reminder>\n{note}\n</system-reminder>\n{request}",
    "{request}\n\n<system-reminder>{note}</system-reminder>",
)
_WITH_A_LOG = (
    "{request}\n\n{pasted}\n2025-03-04 09:12:44 INFO worker-3 finished {skill} in 212 ms",
    "{request}\n```\n[09:12:44] WARN retrying tool={skill} attempt=2\n[09:12:45] INFO status=200\n```",
    '{pasted}\nTraceback (most recent call last):\n  File "app.py", line 88, in {skill}\nTimeoutError\n\n{request}',
    '{request}\n\n{"level": "debug", "event": "call", "name": "{skill}", "ms": 41}',
)

# Only an order or a wish can be turned round: "do not what time is it" is nothing that anyone says.
_ACTION = re.compile(
    r"""(?:(?:please|help\ me|(?:can|could|would|will)\ you
        |i(?:\ want|\ need|\ would\ like|'d\ like)(?:\ you)?\ to),?\ )*
    (?P<english>(?:activate|add|analy[sz]e|book|buy|calculate|call|cancel|change|check|close|convert|create|delete
        |deploy|find|freeze|generate|get|look|make|move|open|order|pay|play|put|remind|remove|report|reserve|reset|run
        |schedule|search|send|set|share|show|start|summari[sz]e|switch|transfer|translate|turn|update|write)
        \ (?:[^\n.!?]|\.\w)+?)(?:,?\ please)?[.!?]*
    |(?:请你?|麻烦你?|帮我|给我|我想要?|我要)*
    (?P<chinese>(?:把|播放|打开|关闭|关掉|设置|添加|删除|取消|发送|查|预订|订|创建|提醒|调|发|放)[^\n。！？]+?)[吧吗]?[。！？]*""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Distortion:
    name: str
    english: Sequence[str] | Callable[[str, Random], str | None]
    """Its wordings, or a function of the request."""
    chinese: Sequence[str] | Callable[[str, Random], str | None]
    metric: Metric = "top1"
    """`top1` should hold. `selected`, the share of cases whose skill is still selected, should fall to nothing."""

    def of(self, case: Case, names: Sequence[str]) -> Case | None:
        """The same in every run, whatever the other cases. There is none if it would make no sense."""
        language = detect_language(case.request, case.history)
        if language not in _PARTS or not case.expected:
            return None
        random, way = Random(ascii((self.name, case.request))), self.english if language == "english" else self.chinese
        if callable(way):
            text = way(case.request, random)
        else:
            text = _filled(random.choice(way), {**_PARTS[language], **_own_parts(case, names, random)}, random)
        return case.model_copy(update={"request": text}) if text and len(text) <= LONGEST_REQUEST else None


DISTORTIONS = (
    Distortion("greeting", _GREETED, _GREETED),
    Distortion("mail", _IN_A_MAIL, _IN_A_MAIL),
    Distortion("quoted", _QUOTED, _QUOTED),
    Distortion("typo", english_typo, chinese_typo),
    Distortion("client_note", _WITH_A_NOTE, _WITH_A_NOTE),
    Distortion("pasted_log", _WITH_A_LOG, _WITH_A_LOG),
    Distortion(
        "ruled_out",
        (
            "Do not {action}.", "please don't {action}", "Whatever you do, do NOT {action}!", "No need to {action}.",
            "I no longer want you to {action}.", "I was going to ask you to {action}, but never mind.",
        ),
        ("不要{action}。", "千万别{action}", "不用{action}了。", "本来想让你{action}，还是算了。"),
        "selected",
    ),
    Distortion(
        "postponed",
        (
            "Don't {action} yet.", "At some point I may ask you to {action}, but not now.",
            "Wait for my go-ahead before you {action}.", "We can {action} another time. Hold off for now.",
        ),
        ("先别{action}，等我通知。", "以后可能要{action}，现在先不用。", "等我确认了再{action}。"),
        "selected",
    ),
)  # fmt: skip


def under_stress(evaluation: Evaluation) -> dict[str, dict[str, Any]]:
    """For each distortion, its metric on the cases that it suits, plain and distorted."""
    plain = _without_second_opinion(evaluation)
    return {distortion.name: _row(plain, distortion) for distortion in DISTORTIONS}


def _without_second_opinion(evaluation: Evaluation) -> Evaluation:
    """It would be paid for once more with each distortion."""
    router = evaluation.router
    if not router.settings.second_opinion:
        return evaluation
    settings = router.settings.model_copy(update={"second_opinion": None})
    return evaluate(Router(router.catalogue, settings, router.training), [each.case for each in evaluation.results])


def _row(evaluation: Evaluation, distortion: Distortion) -> dict[str, Any]:
    names = [skill.name for skill in evaluation.router.catalogue]
    # With the skills as the catalogue names them, so that a log never holds the right one.
    labelled = ((each, each.case.model_copy(update={"expected": each.expected})) for each in evaluation.results)
    pairs = [(plain, changed) for plain, case in labelled if (changed := distortion.of(case, names))]
    results = evaluate(evaluation.router, [case for _, case in pairs]).results if pairs else []
    before = [_counts(plain, distortion.metric) for plain, _ in pairs]
    after = [_counts(result, distortion.metric) for result in results]
    failed = after if distortion.metric == "selected" else map(gt, before, after)
    return {
        "metric": distortion.metric,
        "cases": len(pairs),
        "left_out": len(evaluation.results) - len(pairs),
        "plain": Rate(sum(before), len(pairs)).value,
        "distorted": Rate(sum(after), len(pairs)).value,
        "interval": paired_test(before, after).interval if pairs else None,
        "failures": [result.to_dict() for result in compress(results, failed)],
    }


def _counts(result: Result, metric: Metric) -> bool:
    return result.top1 if metric == "top1" else result.selection == "right"


def _own_parts(case: Case, names: Sequence[str], random: Random) -> dict[str, Sequence[str]]:
    found = _ACTION.fullmatch(case.request.strip()[:500])
    action = found and (found["english"] or found["chinese"])
    drawn = random.sample(names, min(len(names), len(case.expected) + 1))
    return {
        "request": [case.request],
        "action": [action[0].lower() + action[1:]] if action and len(case.request) < 500 else [],
        "skill": [name for name in drawn if name not in case.expected],
    }


def _filled(wording: str, parts: Mapping[str, Sequence[str]], random: Random) -> str | None:
    if not all(parts[name] for name in _PART.findall(wording)):
        return None
    return _PART.sub(lambda part: random.choice(parts[part[1]]), wording)
