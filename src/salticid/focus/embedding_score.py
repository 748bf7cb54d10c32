"""The topic among sentence embeddings: how near a text is to it, and which texts of links have led to it."""

import base64
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from salticid.focus.topic import Vector

_DOUBT = 3.0  # The variance of a weight before anything is learned.
_DRIFT = 1e-4  # What it grows by with each page, since what pays changes as a crawl goes on.
_USUAL = 0.2  # The relevance of a page behind a link that is like no other.
_PAGE_TO_PAGE = 0.7  # Two pages on a topic are nearer to each other than a page is to the topic's name.


class EmbeddingScorer:
    def __init__(
        self, size: int, names: Sequence[Vector], examples: Sequence[Vector], counter_examples: Sequence[Vector]
    ) -> None:
        """`names` are of the topic as a whole, and then of its parts."""
        aims = [*names, _unit(np.mean(examples, axis=0))] if examples else list(names)
        self.has_aim = bool(aims)
        self._aims = np.array(aims or [np.zeros(size, np.float32)], dtype=np.float32)
        self._for_pages = self._aims.copy()
        self._for_pages[len(names) :] *= _PAGE_TO_PAGE
        self._unwanted = np.array(counter_examples, dtype=np.float32).reshape(-1, size)
        # The sums of the vectors of relevant pages and of the others. Each starts with a page that means nothing.
        self._sums, self._masses = np.zeros((2, size), dtype=np.float32), np.ones(2)
        self._contrast = np.zeros(size, dtype=np.float32)
        # A regression from a link's text to its page's relevance, by recursive least squares.
        self._weights, self._doubt = np.zeros(size, dtype=np.float32), np.eye(size, dtype=np.float32) * _DOUBT

    @staticmethod
    def pack(vector: Vector) -> str:
        """A byte for each dimension."""
        scaled = np.rint(vector * (127 / max(float(np.abs(vector).max()), 1e-9)))
        return base64.b64encode(scaled.astype(np.int8).tobytes()).decode()

    def unpack(self, packed: str) -> "Vector | None":
        """None if there is none, or it is another model's."""
        vector = _unpack(packed)
        return vector if len(vector) == len(self._weights) else None

    def nearness(self, vector: Vector, is_page: bool = False) -> float:
        """A cosine: half for the topic as a whole, and half for its nearest part."""
        cosines = ((self._for_pages if is_page else self._aims) @ vector).tolist()
        near = (cosines[0] + max(cosines)) / 2
        if len(self._unwanted):
            near -= max(0.0, float((self._unwanted @ vector).max()) * (_PAGE_TO_PAGE if is_page else 1) - near)
        return float(near)

    def likeness(self, vector: Vector) -> float:
        """How much nearer it is to the relevant pages so far than to the others."""
        return float(vector @ self._contrast)

    def payoff(self, vector: Vector) -> float:
        """How much better than usual the links with such a text have turned out."""
        return float(vector @ self._weights)

    def learn_page(self, vector: Vector, relevance: float) -> None:
        shares = np.array([relevance, 1 - relevance])
        self._sums += np.outer(shares, vector)
        self._masses += shares
        self._contrast = (np.array([1, -1]) / self._masses @ self._sums).astype(np.float32)

    def learn_link(self, vector: Vector, relevance: float) -> None:
        spread = self._doubt @ vector
        gain = spread / (1 + vector @ spread)
        self._weights += gain * (relevance - _USUAL - self.payoff(vector))
        self._doubt -= np.outer(gain, spread)
        np.fill_diagonal(self._doubt, np.minimum(self._doubt.diagonal() + _DRIFT, _DOUBT))

    def _learned(self) -> list[Any]:
        return [self._sums, self._masses, self._contrast, self._weights, self._doubt]

    def save(self) -> list[str]:
        return [base64.b64encode(array.astype("<f4").tobytes()).decode() for array in self._learned()]

    def load(self, saved: Sequence[str]) -> None:
        for array, packed in zip(self._learned(), saved, strict=True):
            array[...] = np.frombuffer(base64.b64decode(packed), "<f4").reshape(array.shape)


@lru_cache(maxsize=4096)
def _unpack(packed: str) -> Vector:
    return _unit(np.frombuffer(base64.b64decode(packed), np.int8).astype(np.float32))


def _unit(vector: Vector) -> Vector:
    return vector / max(float(np.sqrt(vector @ vector)), 1e-9)
