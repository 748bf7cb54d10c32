"""A small neural network that says how likely each unit of a page is to be content.

It scores each unit alone, and then again with the averages of the groups that the unit is in. The weights are made by
`benchmarks/train_extraction.py`, which also says whose labels they were learned from.
"""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from salticid.extract.features import Floats, Integers, Measures

Matrix = NDArray[np.float32]
Weights = Mapping[str, Matrix]  # For each layer, a matrix for each network. The bias is its last column.


@cache
def trained() -> Weights:
    with (files(__package__) / "classifier.npz").open("rb") as file:
        return dict(np.load(file))


def log_odds(measures: Measures, weights: Weights) -> Floats:
    """The mean of a few networks that were trained alike, which varies less than any one."""
    features, groups = measures.features(), measures.groups()
    networks = (dict(zip(weights, layers, strict=True)) for layers in zip(*weights.values(), strict=True))
    return np.asarray(np.mean([_log_odds(features, groups, measures.size + 5, one) for one in networks], axis=0))


def _log_odds(features: Matrix, groups: Integers, size: Floats, weights: Weights) -> Floats:
    def layer(name: str, inputs: Matrix) -> Matrix:
        # Unlike `@`, this starts no threads, whose waiting would cost more than the sums.
        products: Matrix = np.einsum("ij,jk->ik", weights[name][:, :-1], inputs)
        return products + weights[name][:, -1:]

    hidden = np.maximum(layer("hidden", features), 0)
    alone = layer("alone", hidden)[0]
    message = np.tanh(layer("message", hidden))
    shared = np.vstack([message * np.sqrt(size), np.sqrt(size), size * chance(alone), size])
    sums = np.array([_group_sums(shared, group) for group in groups])
    content = sums[-1, -2]
    context = [
        hidden,
        np.roll(message, 1, axis=1),
        np.roll(message, -1, axis=1),
        *(sums[:, :-3] / sums[:, -3:-2]),
        sums[:, -2] / sums[:, -1],
        sums[:-1, -2] / (content + 1),
        np.log1p(content) / 5,
    ]
    mixed = np.maximum(layer("mixed", np.vstack(context, dtype=np.float32)), 0)
    return np.asarray(alone + layer("change", mixed)[0], float)


def chance(log_odds: Floats | Matrix) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2, float)


def _group_sums(rows: Floats, group: Integers) -> Floats:
    """Each value replaced by the sum of its row over its group."""
    cells = group + (group.max() + 1) * np.arange(len(rows))[:, None]
    return np.asarray(np.bincount(cells.ravel(), rows.ravel())[cells], float)
