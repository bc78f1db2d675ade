"""A virtual environment for each contender, as its users would install it."""

import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from platformdirs import user_cache_path
from uv import find_uv_bin

from bench.shared.data import ROOT

WORK = user_cache_path("skillpick-peers")


@dataclass(frozen=True)
class Environment:
    name: str
    requirements: tuple[str, ...]

    @cached_property
    def python(self) -> Path:
        folder, uv = WORK / "environments" / self.name, find_uv_bin()
        if not folder.exists():
            subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, folder], check=True)
        # --exact removes what is no longer required, which would count towards the size.
        install = [uv, "pip", "install", "--quiet", "--exact", "--compile-bytecode", "--python", folder]
        subprocess.run([*install, *self.requirements], check=True, cwd=ROOT)
        return folder / "bin" / "python"

    @cached_property
    def megabytes(self) -> float:
        """Without the model and compiled bytecode."""
        folders = [self.python.parents[1] / "lib", *([ROOT / "skillpick"] if self == OURS else [])]
        files = (file for folder in folders for file in folder.rglob("*") if file.is_file() and file.suffix != ".pyc")
        return sum(file.stat().st_size for file in files) / 2**20


OURS = Environment("skillpick", ("--editable=.",))
SEMANTIC_ROUTER = Environment("semantic-router", ("semantic-router==1.1.1", "fastembed==0.10.1"))
LLAMA_INDEX = Environment(
    "LlamaIndex",
    (
        "llama-index-core==0.14.26",
        "llama-index-embeddings-fastembed==0.7.0",
        "llama-index-retrievers-bm25==0.8.0",
        "llama-index-vector-stores-faiss==0.7.0",
        "fastembed==0.10.1",
        "faiss-cpu",
    ),
)
RATEL = Environment("ratel-ai", ("ratel-ai==0.12.0",))

# The benchmark itself runs here, and so do peers on our encoder.
WORKSHOP = Environment(
    "workshop",
    (*(it for each in (OURS, SEMANTIC_ROUTER, LLAMA_INDEX, RATEL) for it in each.requirements), "matplotlib", "uv"),
)
