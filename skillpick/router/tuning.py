"""A model of a team's own, tuned on its examples."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from skillpick.errors import SkillpickError
from skillpick.index.encoders import model_files
from skillpick.index.encoders.torch import sentence_transformer
from skillpick.index.encoders.tuning import tune
from skillpick.index.language import is_english
from skillpick.router.lessons import Labelled, Lessons
from skillpick.router.models import TUNING_FILE, Models, Tuning
from skillpick.router.sameness import digest
from skillpick.router.teaching import worth_describing
from skillpick.router.views import views
from skillpick.settings import Settings
from skillpick.skills.catalogue import Catalogue

_FEWEST_EXAMPLES = 50


def write_tuned_model(catalogue: Catalogue, settings: Settings, folder: Path) -> Tuning:
    """Tunes the model that reads most of the examples. It always starts from the original, never from a tuned one."""
    if folder.exists() and not Tuning.of(str(folder)) and not (folder.is_dir() and not any(folder.iterdir())):
        raise SkillpickError(f"{folder}: this is not a tuned model, so it is not replaced. Name a new folder.")
    if settings.model and _is_yet_to_be_made(settings.model, folder):
        settings = settings.model_copy(update={"model": None})
    models, lessons = Models.of(catalogue, settings), Lessons.load(catalogue, settings)
    english = 2 * sum(is_english(example.request) for example in lessons.examples) >= len(lessons.examples)
    model = models.reading(english=english)
    if not isinstance(model, str) or model.startswith("openai:"):
        raise SkillpickError("a model behind an endpoint cannot be tuned. Name a hub model or a folder with --model.")

    readable = lessons if models.single else lessons.in_language(english=english)
    examples = [example for example in readable.examples if len(example.expected) == 1 and not example.history]
    if len(examples) < _FEWEST_EXAMPLES:
        raise SkillpickError(
            f"tuning takes at least {_FEWEST_EXAMPLES} examples that each expect one skill, and there are "
            f"{len(examples)}. Give more with --examples."
        )

    original = before.original if (before := Tuning.of(model)) else model.removeprefix("torch:")
    original = str(Path(original).resolve()) if Path(original).is_dir() else original
    tuning = Tuning(original=original, alone=models.single, requests=[digest(each.request) for each in examples])
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent, prefix=".tuning") as scratch:
            network = sentence_transformer(model_files(original))
            tune(network, *_labelled_texts(catalogue, examples))
            network.save(str(draft := Path(scratch, "model")), create_model_card=False)
            (draft / TUNING_FILE).write_text(tuning.model_dump_json(indent=2), "utf-8")
            # safetensors writes for the owner alone, and a service often runs as another user.
            for weights in draft.rglob("*.safetensors"):
                shutil.copymode(draft / TUNING_FILE, weights)
            shutil.copytree(draft, folder, copy_function=os.replace, dirs_exist_ok=True)
    except OSError as error:
        raise SkillpickError(f"{folder}: cannot write the model there ({error.strerror or error}).") from None
    return tuning


def _is_yet_to_be_made(model: str, folder: Path) -> bool:
    """A settings file may name the folder already, from wherever that file is."""
    parts = Path(os.path.normpath(model)).parts
    return not Tuning.of(model) and folder.resolve().parts[-len(parts) :] == parts


def _labelled_texts(catalogue: Catalogue, examples: Sequence[Labelled]) -> tuple[list[str], list[int]]:
    """Descriptions count as examples, so that the model keeps them near their requests and apart from the others."""
    positions = worth_describing(np.isin(np.arange(len(catalogue)), [example.expected[0] for example in examples]))
    label = {position: index for index, position in enumerate(positions)}
    texts = [views(catalogue.skills[position]).title for position in positions]
    return texts + [each.request for each in examples], [*label.values(), *(label[e.expected[0]] for e in examples)]
