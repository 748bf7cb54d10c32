"""Embed texts beside the event loop. Those that are asked for while the model is busy make its next batch."""

import asyncio
from collections.abc import Callable, Iterable, Sequence

from salticid.fetch.threads import in_thread
from salticid.focus.topic import Vector

_REMEMBERED = 20_000
_LONGEST_REMEMBERED = 100  # The texts of links come again, and those of pages do not.


class Embedder:
    def __init__(self, encode: Callable[[Sequence[str]], list[Vector]]) -> None:
        self._encode = encode
        self._known: dict[str, Vector] = {}
        self._waiting: list[tuple[list[str], dict[str, Vector]]] = []
        self._busy = asyncio.Lock()

    async def fill(self, vectors: dict[str, Vector], texts: Iterable[str]) -> None:
        self._waiting.append((list(texts), vectors))
        async with self._busy:
            requests, self._waiting = self._waiting, []
            new = list(dict.fromkeys(text for asked, _ in requests for text in asked if text not in self._known))
            made = dict(zip(new, await in_thread(lambda: self._encode(new)), strict=True)) if new else {}
            for asked, answers in requests:
                answers.update((text, made[text] if text in made else self._known[text]) for text in asked)
            if len(self._known) > _REMEMBERED:
                self._known.clear()
            self._known.update((text, vector) for text, vector in made.items() if len(text) <= _LONGEST_REMEMBERED)
