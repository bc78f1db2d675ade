"""Fine-tuning an encoder on a team's examples, and saving it as a model folder. It takes the torch extra."""

import os
import shutil
from collections.abc import Iterator, Sequence
from itertools import islice
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from skillpick.errors import SkillpickError
from skillpick.index.arrays import Integers
from skillpick.index.encoders import model_files, parse_model
from skillpick.index.encoders.prefixes import TUNING_FILE, Prefixes, model_prefixes
from skillpick.index.encoders.torch import sentence_transformer
from skillpick.index.pieces import ends, well_formed
from skillpick.index.progress import tracked
from skillpick.router.learn.data import Labelled, TrainingData
from skillpick.router.learn.training import described_skills
from skillpick.router.models import Models, Tuning
from skillpick.router.query.identity import digest
from skillpick.router.query.language import is_english
from skillpick.router.retrieve.scope import scoped
from skillpick.router.retrieve.views import views
from skillpick.settings import Embeddings, Settings
from skillpick.skills.catalogue import Catalogue

_FEWEST_EXAMPLES = 50  # Fewer hardly fill a batch.
_BATCH, _EPOCHS, _LONGEST_TEXT = 32, 5, 300  # They keep tuning to minutes on two cores.
_FEWEST_STEPS, _MOST_EPOCHS, _MOST_STEPS = 250, 14, 2000  # A small set gets more epochs, and a large one a time limit.
_RATE, _CENTRE_RATE, _WARM_UP = 1e-4, 1e-3, 0.1  # The centres move faster, to keep up with the encoder.
_LOGIT_SCALE = 10  # Cosines alone span too little for a softmax to become sure.
_TOKEN_DROPOUT = 0.15  # So that no single word decides.


def write_tuned_model(catalogue: Catalogue, settings: Settings, folder: Path) -> Tuning:
    """Tunes the model that reads most of the examples. It always starts from the original, never from a tuned one."""
    if folder.exists() and not Tuning.of(str(folder)) and not (folder.is_dir() and not any(folder.iterdir())):
        raise SkillpickError(f"{folder}: this is not a tuned model, so it is not replaced. Name a new folder.")
    if settings.model and _is_yet_to_be_made(settings.model, folder):
        settings = settings.model_copy(update={"model": None})
    models, data = Models.of(catalogue, settings), TrainingData.load(catalogue, settings)
    english = 2 * sum(is_english(example.request) for example in data.examples) >= len(data.examples)
    model = models.for_language(english=english)
    if isinstance(parsed := parse_model(model), Embeddings):
        raise SkillpickError("a model behind an endpoint cannot be tuned. Name a hub model or a folder with --model.")

    readable = data if models.single else data.in_language(english=english)
    examples = [example for example in readable.examples if len(example.expected) == 1 and not example.history]
    if len(examples) < _FEWEST_EXAMPLES:
        raise SkillpickError(
            f"tuning takes at least {_FEWEST_EXAMPLES} examples that each expect one skill, and there are "
            f"{len(examples)}. Give more with --examples."
        )

    original = before.original if (before := Tuning.of(model)) else parsed.name
    original = str(Path(original).resolve()) if Path(original).is_dir() else original
    requests = [digest(each.request) for each in examples]
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent, prefix=".tuning") as scratch:
            network = sentence_transformer(model_files(original)).float()  # Small steps vanish in 16 bits.
            prefixes = model_prefixes(original, network.prompts, network.default_prompt_name)
            tuning = Tuning(original=original, alone=models.single, requests=requests, prefixes=prefixes)
            _train(network, *_labelled_texts(catalogue, examples, prefixes))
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


def _labelled_texts(
    catalogue: Catalogue, examples: Sequence[Labelled], prefixes: Prefixes
) -> tuple[list[str], list[int]]:
    """Descriptions count as examples, so that the model keeps them near their requests and apart from the others."""
    positions = described_skills(np.isin(np.arange(len(catalogue)), [example.expected[0] for example in examples]))
    label = {position: index for index, position in enumerate(positions)}
    skills = scoped(catalogue.skills)
    texts = [prefixes.document + views(skills[position]).title for position in positions]
    texts += [prefixes.query + each.request for each in examples]
    return texts, [*label.values(), *(label[e.expected[0]] for e in examples)]


def _train(model: Any, texts: Sequence[str], labels: Sequence[int]) -> None:
    """Trains a SentenceTransformer with a cosine softmax loss over learnt class centres. Labels run from 0 up."""
    import torch
    from torch.nn.functional import cross_entropy, normalize

    torch.manual_seed(0)
    texts = [well_formed(ends(text, _LONGEST_TEXT)) for text in texts]
    targets = torch.tensor(labels, device=model.device)

    # Random centres would wreck what the model knows while they converge.
    vectors = model.encode(texts, prompt="", convert_to_tensor=True, normalize_embeddings=True, show_progress_bar=False)
    sums = torch.zeros(max(labels) + 1, vectors.shape[1], device=model.device)
    centres = normalize(sums.index_add(0, targets, vectors - vectors.mean(0) / 2)).requires_grad_()

    # Examples hold few of the words, so the embedding table is frozen. That also saves most of the memory.
    layers = [weights for name, weights in model.named_parameters() if "embeddings" not in name]
    model.requires_grad_(False)
    groups = [{"params": [each.requires_grad_() for each in layers]}, {"params": [centres], "lr": _CENTRE_RATE}]
    optimiser = torch.optim.AdamW(groups, _RATE, fused=True)
    per_epoch = ceil(len(texts) / _BATCH)
    steps = min(max(_EPOCHS * per_epoch, _FEWEST_STEPS), _MOST_EPOCHS * per_epoch, _MOST_STEPS)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / _WARM_UP, (steps - step) / (1 - _WARM_UP)) / steps
    )

    model.train()
    for batch in tracked(islice(_batches(texts), steps), steps, "Tuning", " steps"):
        tokens = model.preprocess([texts[index] for index in batch])
        tokens = {key: value.to(model.device) if torch.is_tensor(value) else value for key, value in tokens.items()}
        shown = tokens["attention_mask"]
        shown[:, 1:] *= torch.rand(shown.shape, device=model.device)[:, 1:] >= _TOKEN_DROPOUT
        cosines = normalize(model(tokens)["sentence_embedding"]) @ normalize(centres).T
        cross_entropy(_LOGIT_SCALE * cosines, targets[batch]).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    model.eval()


def _batches(texts: Sequence[str]) -> Iterator[Integers]:
    """Epoch after epoch. Texts of about one length share a batch, since padding costs as much as words do."""
    random, lengths = np.random.default_rng(0), np.array([len(text) for text in texts])
    while True:
        batches = np.array_split(np.argsort(lengths * random.uniform(0.7, 1.3, len(texts))), ceil(len(texts) / _BATCH))
        yield from (batches[index] for index in random.permutation(len(batches)))
