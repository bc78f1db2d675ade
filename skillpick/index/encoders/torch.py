"""Any model that sentence-transformers can run, on a GPU if there is one."""

import hashlib
import threading
from pathlib import Path
from typing import Any

import numpy as np

from skillpick.errors import SkillpickError
from skillpick.extras import MissingExtra
from skillpick.index.arrays import Floats
from skillpick.index.cache import fingerprint
from skillpick.index.encoders.base import BatchEncoder
from skillpick.index.encoders.hub import ModelFiles
from skillpick.index.encoders.prefixes import model_prefixes


def sentence_transformer(files: ModelFiles) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar
    except ImportError:
        raise MissingExtra("sentence-transformers", "torch", f'Tuning or running "{files.name}" on torch') from None
    disable_progress_bar()
    place = str(folder) if (folder := Path(files.name).expanduser()).is_dir() else files.name
    try:
        return SentenceTransformer(place, revision=files.commit)
    except Exception as error:  # Each kind of model fails in its own way.
        cause = str(error).partition("\n")[0]
        raise SkillpickError(f'cannot load the model "{files.name}". Check its name and the network: {cause}') from None


class TorchEncoder(BatchEncoder):
    batch_size = 512

    def __init__(self, files: ModelFiles) -> None:
        self._model = sentence_transformer(files)
        # Its tokenizer changes its own settings on every call.
        self._lock = threading.Lock()
        weights = hashlib.sha256()
        for tensor in self._model.state_dict().values():
            weights.update(tensor.float().cpu().contiguous().numpy())
        prefixes = model_prefixes(files.name, self._model.prompts, self._model.default_prompt_name)
        super().__init__(fingerprint(weights.hexdigest(), repr(self._model)), prefixes)

    def count_tokens(self, text: str) -> int:
        with self._lock:
            return len(self._model.tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def fits(self, text: str) -> bool:
        return bool(self.count_tokens(self.prefix + text) + 2 <= (self._model.max_seq_length or 512))

    def embed(self, batch: list[str]) -> Floats:
        with self._lock:
            return np.asarray(self._model.encode(batch, prompt=self.prefix, show_progress_bar=False), np.float32)
