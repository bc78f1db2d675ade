"""Telling what the user wrote from an earlier mail, a block that their client attached, and a pasted log."""

import re
from typing import NamedTuple

_SENDER = r"[ *]{0,4}(?:From|Von|De|发件人) ?[:：].*\n"
_HEADER = (
    r"[ *]{0,4}(?:Sent|Date|To|Cc|Gesendet|An|Betreff|Envoyé|Objet|Subject|发送时间|日期|收件人|抄送|主题) ?[:：].*\n"
)
_MAIL_ONLY = r"[ *]{0,4}(?:Sent|Subject|Betreff|Objet|主题)"  # A journey has "From", "To" and "Date" too.
_RULE = (
    r"^ ?(?:-{2,40} ?(?:Original Message|Forwarded message|原始邮件|转发的?邮件|On .{9,200} wrote|Forwarded by .{3,99})"
    r" ?-{2,40}|Begin forwarded message:|_{10,80}(?=\n+\**From:))"
)
_WROTE = (
    r"^(?:On|Am|Le|El|在|于)(?=.{0,40}\d)(?:.{0,200}+\n.{0,60}|.{0,260})"
    r"(?:wrote|schrieb.{0,99}|a écrit ?|escribió|写道)[:：] ?\n"
)
_EARLIER_MAIL = re.compile(
    rf"{_RULE}\s*(?:{_SENDER}|{_HEADER})*|^{_SENDER}(?=(?:.*\n){{0,5}}?{_MAIL_ONLY})(?:{_HEADER})+|"
    rf"{_WROTE}(?!\s*>)",
    re.MULTILINE | re.IGNORECASE,
)
"""What mail programs put above the mail that is answered or forwarded. All below it is quoted."""
_QUOTED_LINES = re.compile(
    rf"(?:{_WROTE}\s*|^.{{0,200}}(?: wrote|@.{{0,80}}):\n\s*)?((?:^ ?>(?!>> ).*\n)+)", re.MULTILINE
)
_QUOTE_MARKS = re.compile(r"^ ?> ?", re.MULTILINE)
_PASTED = re.compile(
    r"""(^\ {0,3}```.*\n(?:(?!\ {0,3}```).*\n)*+(?:\ {0,3}```.*\n)?
    |^(?:.{0,12}\d\d:\d\d:\d\d|(?:[^a-z\n]{0,40}|\S+\ )\b(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL|CRITICAL)\b
        |Traceback\ \(|[\w.]{0,80}(?:Error|Exception)(?::|$)|[\ \t]{1,12}at\ \S|[{\[]{1,2}").*\n
    |^\ {0,8}File\ ".*\n(?:\ {4}.*\n)*+)""",
    re.MULTILINE | re.VERBOSE,
)
"""A block of code, or a line of a log or a stack trace."""
_OPENING_TAG = re.compile(r"^ {0,4}<([A-Za-z][\w-]{3,40})(?: [^<>\n]{0,300})?>", re.MULTILINE)
_USERS_OWN = re.compile(r"user.?(query|request|message|input|prompt)|task|query|request|question", re.IGNORECASE)
_MOST_BLOCKS = 50


class Written(NamedTuple):
    own: str
    quoted: str = ""
    pasted: str = ""


def written(text: str) -> Written:
    """If nothing is the user's own, then what they quote is their request."""
    if "\n" not in text and "<" not in text:
        return Written(text)
    own, quoted = _without_blocks(text.replace("\r\n", "\n") + "\n")
    if earlier := _EARLIER_MAIL.search(own):
        own, quoted = own[: earlier.start()], [*quoted, own[earlier.end() :]]
    pieces = _QUOTED_LINES.split(own)
    own, quoted = "".join(pieces[::2]).strip(), [*(_QUOTE_MARKS.sub("", each) for each in pieces[1::2]), *quoted]
    if not own:
        return Written("\n".join(quoted).strip() or text)
    pieces = _PASTED.split(f"{own}\n")
    prose = "".join(pieces[::2]).strip()
    return Written(prose or own, "\n".join(quoted).strip(), "".join(pieces[1::2]) if prose else "")


def _without_blocks(text: str) -> tuple[str, list[str]]:
    """A block in tags that starts a line is attached, unless its tag says that it holds the request."""
    own: list[str] = []
    attached: list[str] = []
    done = 0
    for _, tag in zip(range(_MOST_BLOCKS), _OPENING_TAG.finditer(text), strict=False):
        if tag.start() >= done and (end := text.find(f"</{tag[1]}>", tag.end())) > 0:
            own.append(text[done : tag.start()])
            (own if _USERS_OWN.fullmatch(tag[1]) else attached).append(text[tag.end() : end])
            done = end + len(f"</{tag[1]}>")
    return "".join([*own, text[done:]]), attached
