"""Fine-tuning a model, so that texts of one label come closer to each other. It takes the torch extra."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import ceil
from typing import Any

import numpy as np

from skillpick.index.arrays import Integers
from skillpick.index.pieces import ends, well_formed
from skillpick.index.progress import tracked

_BATCH, _PASSES = 32, 5
_FEWEST_STEPS, _MOST_STEPS, _MOST_PASSES = 250, 2000, 14
_RATE, _CENTRE_RATE, _WARM_UP = 1e-4, 1e-3, 0.1
_SHARPNESS = 10
_LONGEST_TEXT = 300
_HIDDEN = 0.15
"""The share of a text's tokens that each step leaves out, so that no single word decides."""


def tune(model: Any, texts: Sequence[str], labels: Sequence[int]) -> None:
    """Trains a SentenceTransformer to tell each label, from 0 up, by the cosine to a centre that moves with it."""
    import torch
    from torch.nn.functional import cross_entropy, normalize

    torch.manual_seed(0)
    texts = [well_formed(ends(text, _LONGEST_TEXT)) for text in texts]
    targets = torch.tensor(labels, device=model.device)

    # Random centres would wreck what the model knows while they find their places.
    vectors = model.encode(texts, convert_to_tensor=True, normalize_embeddings=True, show_progress_bar=False)
    sums = torch.zeros(max(labels) + 1, vectors.shape[1], device=model.device)
    centres = normalize(sums.index_add(0, targets, vectors - vectors.mean(0) / 2)).requires_grad_()

    # Examples hold few of the words, so the table of words stays as it is. That also saves most of the memory.
    layers = [weights for name, weights in model.named_parameters() if "embeddings" not in name]
    model.requires_grad_(False)
    groups = [{"params": [each.requires_grad_() for each in layers]}, {"params": [centres], "lr": _CENTRE_RATE}]
    optimiser = torch.optim.AdamW(groups, _RATE, fused=True)
    steps = _steps(len(texts))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / _WARM_UP, (steps - step) / (1 - _WARM_UP)) / steps
    )

    model.train()
    for batch in tracked(islice(_batches(texts), steps), steps, "Tuning", " steps"):
        tokens = model.preprocess([texts[index] for index in batch])
        tokens = {key: value.to(model.device) if torch.is_tensor(value) else value for key, value in tokens.items()}
        shown = tokens["attention_mask"]
        shown[:, 1:] *= torch.rand(shown.shape, device=model.device)[:, 1:] >= _HIDDEN
        cosines = normalize(model(tokens)["sentence_embedding"]) @ normalize(centres).T
        cross_entropy(_SHARPNESS * cosines, targets[batch]).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    model.eval()


def _steps(texts: int) -> int:
    a_pass = ceil(texts / _BATCH)
    return min(max(_PASSES * a_pass, _FEWEST_STEPS), _MOST_PASSES * a_pass, _MOST_STEPS)


def _batches(texts: Sequence[str]) -> Iterator[Integers]:
    """Pass after pass. Texts of about one length share a batch, since padding costs as much as words do."""
    chance, lengths = np.random.default_rng(0), np.array([len(text) for text in texts])
    while True:
        batches = np.array_split(np.argsort(lengths * chance.uniform(0.7, 1.3, len(texts))), ceil(len(texts) / _BATCH))
        yield from (batches[index] for index in chance.permutation(len(batches)))
