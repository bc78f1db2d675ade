"""Secrets, and masking them in all that is shown, logged, recorded or sent to a model."""

import json
import os
import re
from collections.abc import Callable, Mapping
from threading import Lock
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from skillpick.runtime.result import Failed

MASK = "***"
SHORTEST = 6
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_SECRET_NAME = re.compile(
    r"((^|[_-])(KEY|KEY_BASE|PAT|PASS|AUTHORIZATION|AUTH_HEADER|CREDENTIALS?)"
    r"|(API|ACCESS|PRIVATE|SECRET)KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|[_-]PWD)$",
    re.IGNORECASE,
)
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]{1,15}|[A-Z]{1,15}")
_SCHEME = re.compile(r"^(Bearer|Basic|Token) ", re.IGNORECASE)
_LOGIN = re.compile(r"://(?P<user>[^:/@\s]*):(?P<password>[^/@\s]+)@")
_PLACEHOLDER = re.compile(r"\[secret-\d+\]")


class Secrets:
    """Those that the settings name, any variable with a name such as X_KEY or X_TOKEN, and passwords in URLs."""

    def __init__(self) -> None:
        self._added: set[str] = set()
        self._forms: frozenset[str] = frozenset()
        self._pattern: re.Pattern[str] | None = None
        self._lock = Lock()
        self._add_by_name(os.environ)

    def add(self, *secrets: str) -> None:
        """Adds those of at least SHORTEST characters. Masking a shorter value would garble every result."""
        with self._lock:
            if new := {each for each in map(str.strip, secrets) if len(each) >= SHORTEST} - self._added:
                self._added |= new
                self._forms |= {form for secret in new for form in _forms(secret)}
                self._pattern = re.compile("|".join(map(re.escape, sorted(self._forms, key=len, reverse=True))))

    def add_from_settings(self, settings: Mapping[str, str]) -> None:
        """Adds the value of each ${NAME} in these variables or headers, and any secret that is written out."""
        self.add(*(os.environ.get(name, "") for value in settings.values() for name in _VARIABLE.findall(value)))
        self.add_written({name: value for name, value in settings.items() if not _VARIABLE.search(value)})

    def add_written(self, settings: Mapping[str, str]) -> None:
        """Adds the secrets that these variables or headers spell out. PROJECT_KEY = "PLATFORM" is a label."""
        labels = {name for name in settings if name.upper().endswith("KEY") and _PLAIN_WORD.fullmatch(settings[name])}
        self._add_by_name({name: value for name, value in settings.items() if name not in labels})

    def masked(self, value: Any) -> Any:
        """A text, or any JSON value, without the secrets."""
        return _replaced(value, self._pattern, _mask)

    def masked_message(self, message: str, length: int | None = None) -> str:
        """The masked message, cut to `length`. Where it quotes a value in part, the start of a secret is masked too."""
        message = self.masked(message)
        *cut, last = (f"{message[: length - 1]}…" if length and len(message) > length else message).split("…")
        return "…".join([*map(self._without_start, cut), last])

    def found_in(self, value: Any) -> set[str]:
        """The secrets in a value, as they are written there."""
        return set(self._with_placeholders(value)[1])

    def through_placeholders(self, ask: Callable[[Any], Any], question: Any) -> Any:
        """Asks with a placeholder for each secret, and puts those secrets back wherever the answer repeats one."""
        hidden, placeholders = self._with_placeholders(question)
        secrets = {placeholder: secret for secret, placeholder in placeholders.items()}
        return _replaced(ask(hidden), _PLACEHOLDER, lambda found: secrets.get(found, found))

    def restored(self, edited: Any, original: Any) -> Any:
        """`edited` was made from the masked `original`. What it left as it was gets its true value back.

        Raises ValueError if a changed part still holds a mask, since nobody knows what that stands for.
        """
        if (shown := self.masked(original)) == original:
            return edited
        if edited == shown:
            return original
        if isinstance(edited, dict) and isinstance(original, dict) and original.keys() == shown.keys():
            return {key: self.restored(each, original.get(key)) for key, each in edited.items()}
        if MASK in json.dumps(edited):
            raise ValueError(f"a changed value holds {MASK}, which hid a secret. Write it in full, or leave it out.")
        return edited

    def _add_by_name(self, values: Mapping[str, str]) -> None:
        self.add(*(_SCHEME.sub("", value) for name, value in values.items() if _SECRET_NAME.search(name)))
        for login in _LOGIN.finditer("\n".join(values.values())):
            password = login["password"]
            # A word such as "postgres" is also found in ordinary data, so it is a secret only as part of its login.
            self.add(*([login[0]] if _PLAIN_WORD.fullmatch(password) else [password, unquote(password)]))

    def _with_placeholders(self, value: Any) -> tuple[Any, dict[str, str]]:
        given: dict[str, str] = {}
        hidden = _replaced(value, self._pattern, lambda found: given.setdefault(found, f"[secret-{len(given) + 1}]"))
        return hidden, given

    def _without_start(self, text: str) -> str:
        starts = (form[:length] for form in self._forms for length in range(1, min(len(form), len(text) + 1)))
        longest = max(filter(text.endswith, starts), key=len, default="")
        return text.removesuffix(longest) + MASK if len(longest) >= SHORTEST else text


def interpolated(template: str) -> str:
    """The text with each ${NAME} filled in."""
    for name in _VARIABLE.findall(template):
        if not os.environ.get(name):
            raise Failed("NOT_RUNNABLE", f"The environment variable {name} is not set.", "Set it, and start again.")
    return _VARIABLE.sub(lambda found: os.environ[found[1]].strip(), template)


def _mask(secret: str) -> str:
    return f"://{login['user']}:{MASK}@" if (login := _LOGIN.fullmatch(secret)) else MASK


def _forms(secret: str) -> set[str]:
    """The secret as it is, on one line, and escaped for a URL, JSON or Python."""
    in_urls = {escape(secret, safe=safe, errors="replace") for escape in (quote, quote_plus) for safe in ("", "/")}
    quoted = (json.dumps(secret), json.dumps(secret, ensure_ascii=False), repr(secret))
    return {secret, " ".join(secret.split()), *in_urls, *(each[1:-1] for each in quoted)}


def _replaced(value: Any, pattern: re.Pattern[str] | None, replacement: Callable[[str], str]) -> Any:
    if pattern is None:
        return value
    if isinstance(value, str):
        return pattern.sub(lambda found: replacement(found[0]), value)
    if isinstance(value, int) and pattern.fullmatch(str(value)):
        return replacement(str(value))
    if isinstance(value, dict):
        return {_replaced(key, pattern, replacement): _replaced(value[key], pattern, replacement) for key in value}
    return [_replaced(each, pattern, replacement) for each in value] if isinstance(value, list | tuple) else value
