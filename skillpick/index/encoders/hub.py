"""Finding a model's files, in a folder or on the Hugging Face hub."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from skillpick.errors import SkillpickError
from skillpick.index.cache import fingerprint

# The hub's client would tell the hub which coding agent runs it. It reads the variable once, when it is imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
if imported := sys.modules.get("huggingface_hub.constants"):
    vars(imported)["HF_HUB_DISABLE_TELEMETRY"] = True


@dataclass(frozen=True)
class ModelFiles:
    name: str
    commit: str | None = None

    @property
    def key(self) -> str:
        """Tells models apart without the network and without reading their weights."""
        if not (folder := Path(self.name).expanduser()).is_dir():
            return fingerprint(self.name, self.commit)
        files = sorted(file.resolve() for pattern in ("*", "*/*.json") for file in folder.glob(pattern))
        return fingerprint([(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()])

    def find(self, file: str) -> Path | None:
        """The file on disk, downloaded if need be, or None if the model has no such file."""
        if (folder := Path(self.name).expanduser()).is_dir():
            return folder / file if (folder / file).is_file() else None

        from huggingface_hub import errors, hf_hub_download

        try:
            return Path(hf_hub_download(self.name, file, revision=self.commit))
        except errors.RemoteEntryNotFoundError:
            return None
        except (errors.RepositoryNotFoundError, errors.HFValidationError):
            raise SkillpickError(
                f'there is no model "{self.name}". Name a folder, or a hub model such as "intfloat/e5-small-v2".'
            ) from None
        except Exception as error:  # The hub's HTTP client, and so its errors, change between its releases.
            if isinstance(cause := error.__cause__, errors.HfHubHTTPError) and cause.response.status_code == 404:
                return None  # A mirror of the hub leaves out the header that names the error.
            raise SkillpickError(
                f'cannot download the model "{self.name}" ({type(error.__cause__ or error).__name__}), and no folder '
                "has that name. Check it and the network. To work offline, first run `skillpick index` online, with "
                "--multilingual if requests come in other languages than English."
            ) from None
