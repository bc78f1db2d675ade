"""The words that a model was trained to see before a query, and before a document."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

TUNING_FILE = "tuning.json"

_E5 = re.compile(r"\be5-(small|base|large)(?!-instruct)", re.IGNORECASE)


@dataclass(frozen=True)
class Prefixes:
    query: str = ""
    document: str = ""


def named_prefixes(name: str) -> Prefixes:
    """The E5 models need prefixes, but say so only in their README."""
    return Prefixes("query: ", "passage: ") if _E5.search(name) else Prefixes()


def model_prefixes(name: str, prompts: Mapping[str, str], default_prompt: str | None) -> Prefixes:
    """Those that the model was tuned with, or else declares to sentence-transformers, or else is known to need."""
    if (tuning := Path(name, TUNING_FILE).expanduser()).is_file():
        return Prefixes(**json.loads(tuning.read_bytes()).get("prefixes", {}))
    default = prompts.get(default_prompt or "", "")
    query = prompts.get("query") or default
    document = prompts.get("document") or prompts.get("passage") or prompts.get("corpus") or default
    return Prefixes(query, document) if query or document else named_prefixes(name)
