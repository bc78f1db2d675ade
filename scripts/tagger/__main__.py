"""Fits the taggers of each default model on the train files of the public sets, and measures it on their val files.

    python scripts/tagger SETS [--write] [--model MODEL] [--kind KIND]

It needs the torch extra, and takes a few minutes. Without --write nothing is saved, and the val texts are put only
in frames that the fit has not seen.
"""

import argparse
from pathlib import Path
from random import Random

import corpus
import numpy as np
import torch
from grammar import Part
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from skillpick.index.encoders import ENGLISH, MULTILINGUAL, fast_encoder
from skillpick.index.encoders.fast import FastEncoder
from skillpick.index.encoders.tagger import Role, features, tagger_file
from skillpick.index.pieces import clauses

MODELS = {
    "english": (ENGLISH, {"english": 90_000}),
    "multilingual": (MULTILINGUAL, {"english": 30_000, "chinese": 25_000}),
}
KINDS = {"requests": (corpus.requests, 1), "skills": (corpus.titles, 6), "asides": (corpus.asides, 5)}
"""How the texts of each tagger are drawn, and by what the counts above are divided."""
NARROW, HIDDEN, EPOCHS, BATCH = 64, 32, 4, 64

Sample = tuple[torch.Tensor, torch.Tensor]
"""The features (token, feature) of a text, and the roles (token, role) that each token may have."""


class Network(nn.Module):
    def __init__(self, sample: torch.Tensor) -> None:
        super().__init__()
        self.mean, self.spread = sample.mean(0), sample.std(0).clamp(min=0.1)  # Some features are constant.
        self.narrowing = nn.Linear(sample.shape[1], NARROW)
        self.lstm = nn.LSTM(NARROW, HIDDEN, bidirectional=True)
        self.output = nn.Linear(2 * HIDDEN, len(Role))

    def forward(self, given: torch.Tensor) -> torch.Tensor:
        noisy = nn.functional.dropout((given - self.mean) / self.spread, 0.2, self.training)
        return self.output(self.lstm(self.narrowing(noisy).relu())[0]).log_softmax(-1)

    def weights(self) -> dict[str, np.ndarray]:
        """As ONNX has them: its gates are in another order, and the scaling is folded into the first layer."""

        def both_ways(name: str) -> torch.Tensor:
            ways = (getattr(self.lstm, f"{name}_l0{way}").chunk(4) for way in ("", "_reverse"))
            return torch.stack([torch.cat([gates[at] for at in (0, 3, 1, 2)]) for gates in ways])

        narrowing = self.narrowing.weight / self.spread
        weights = {
            "narrowing": narrowing.T,
            "narrowing_bias": self.narrowing.bias - narrowing @ self.mean,
            "lstm_input": both_ways("weight_ih"),
            "lstm_state": both_ways("weight_hh"),
            "lstm_bias": torch.cat([both_ways("bias_ih"), both_ways("bias_hh")], dim=1),
            "output": self.output.weight.T,
            "output_bias": self.output.bias,
        }
        return {name: array.detach().half().contiguous().numpy() for name, array in weights.items()}


def sample(encoder: FastEncoder, parts: list[Part]) -> Sample:
    states, starts, lengths = encoder.tokens(tuple(clauses("".join(text for text, _ in parts))))
    possible = [[role in roles for role in Role] for text, roles in parts for _ in "".join(text.split())]
    middles = (np.cumsum(lengths) - lengths / 2).astype(int).clip(max=len(possible) - 1)
    return torch.tensor(features(states, starts)).half(), torch.tensor(possible)[middles]


def batches(samples: list[Sample]) -> list[list[Sample]]:
    """Of texts with the same number of tokens, so that none is padded."""
    by_length: dict[int, list[Sample]] = {}
    for each in samples:
        by_length.setdefault(len(each[0]), []).append(each)
    return [same[start : start + BATCH] for same in by_length.values() for start in range(0, len(same), BATCH)]


def fitted(samples: list[Sample]) -> Network:
    """Maximises the probability of the roles that each token may have. Each text counts once, whatever its length."""
    torch.manual_seed(0)
    network, random = Network(torch.cat([given for given, _ in samples[::20]]).float()), Random(0)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=EPOCHS * len(batches(samples)))
    for _ in range(EPOCHS):
        shuffled = batches(random.sample(samples, len(samples)))
        for batch in random.sample(shuffled, len(shuffled)):
            given, possible = map(pad_sequence, zip(*batch, strict=True))
            loss = -network(given.float()).masked_fill(~possible, -1e4).logsumexp(-1).mean(0).sum() / BATCH
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
    return network.eval()


def report(network: Network, samples: list[Sample]) -> str:
    """For the tokens that have one role, the share that get it."""
    right, seen = torch.zeros(len(Role)), torch.zeros(len(Role))
    for batch in batches(samples):
        given, possible = map(pad_sequence, zip(*batch, strict=True))
        known = possible & (possible.sum(-1, keepdim=True) == 1)
        right += (known & nn.functional.one_hot(network(given.float()).argmax(-1), len(Role)).bool()).sum((0, 1))
        seen += known.sum((0, 1))
    return ", ".join(f"{role.name.lower()} {100 * right[role] / seen[role]:.1f}" for role in Role if seen[role])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path, metavar="SETS", help="the folder of public sets")
    parser.add_argument("--write", action="store_true", help="replace the shipped taggers")
    parser.add_argument("--model", choices=MODELS, help="fit only this model's")
    parser.add_argument("--kind", choices=KINDS, help="fit only the tagger for these texts")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    for files, counts in [MODELS[arguments.model]] if arguments.model else MODELS.values():
        encoder = fast_encoder(files)
        for kind in [arguments.kind] if arguments.kind else KINDS:
            draw, share = KINDS[kind]

            def drawn(language: str, split: str, count: int, draw=draw, encoder=encoder) -> list[Sample]:
                source = corpus.grammar(arguments.sets, language, split, holding_out=not arguments.write)
                return [sample(encoder, parts) for parts in draw(source, count)]

            network = fitted([each for language, n in counts.items() for each in drawn(language, "train", n // share)])
            for language in counts:
                print(f"{files.name}, {kind} in {language}: {report(network, drawn(language, 'val', 3000 // share))}")
            if arguments.write:
                np.savez_compressed(tagger_file(files.name, kind), **network.weights())


if __name__ == "__main__":
    main()
