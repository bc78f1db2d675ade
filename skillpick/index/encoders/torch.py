"""Any model that sentence-transformers can run, on a GPU if there is one."""

import hashlib
import threading
from pathlib import Path

import numpy as np

from skillpick.errors import SkillpickError
from skillpick.index.arrays import Floats
from skillpick.index.bundles import fingerprint
from skillpick.index.encoders.base import BatchEncoder


class TorchEncoder(BatchEncoder):
    batch_size = 512

    def __init__(self, name: str) -> None:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError:
            raise SkillpickError(
                f'the model "{name}" needs sentence-transformers. In a clone of skillpick, run: pip install ".[torch]"'
            ) from None
        place = str(folder) if (folder := Path(name).expanduser()).is_dir() else name
        try:
            self._model = SentenceTransformer(place)
        except Exception as error:  # Each kind of model fails in its own way.
            cause = str(error).partition("\n")[0]
            raise SkillpickError(f'cannot load the model "{name}". Check its name and the network: {cause}') from None
        # Its tokenizer changes its own settings on every call.
        self._lock = threading.Lock()
        weights = hashlib.sha256()
        for tensor in self._model.state_dict().values():
            weights.update(tensor.float().cpu().contiguous().numpy())
        self.fingerprint = fingerprint(weights.hexdigest(), repr(self._model))

    def count_tokens(self, text: str) -> int:
        with self._lock:
            return len(self._model.tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def fits(self, text: str) -> bool:
        return bool(self.count_tokens(text) + 2 <= (self._model.max_seq_length or 512))

    def embed(self, batch: list[str]) -> Floats:
        with self._lock:
            return np.asarray(self._model.encode(batch, show_progress_bar=False), np.float32)
