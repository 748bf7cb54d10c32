"""The blocks of text that each host repeats, as far as the pages so far show."""

from collections import Counter, OrderedDict
from dataclasses import dataclass, field

from salticid.focus.passages import LINK

_REPEATED_SHARE = 0.2
_MENU_REPEATS, _TEXT_REPEATS = 3, 100  # For a block that the host's first page did not have.
_BLOCKS_REMEMBERED = 100_000


@dataclass(slots=True)
class _Blocks:
    first: set[int]  # The blocks of the host's first page.
    counts: Counter[int] = field(default_factory=Counter)
    pages: int = 0


class Boilerplate:
    def __init__(self) -> None:
        self._hosts: OrderedDict[str, _Blocks] = OrderedDict()
        self._size = 0

    def find(self, host: str, blocks: list[str]) -> list[bool]:
        """Whether each block of a page is boilerplate. The page is remembered."""
        keys = list(map(hash, blocks))
        seen = self._hosts.pop(host, None) or _Blocks(set(keys))
        counts, least = seen.counts, max(1, _REPEATED_SHARE * seen.pages)
        # A focused crawl sees many pages alike, and what only those share may be the very topic.
        repeated = [
            (count := counts.get(key, 0)) >= least
            and (key in seen.first or count >= (_MENU_REPEATS if LINK in block else _TEXT_REPEATS))
            for key, block in zip(keys, blocks, strict=True)
        ]
        self._size -= len(counts)
        counts.update(set(keys))
        seen.pages += 1
        if len(counts) > _BLOCKS_REMEMBERED // 4:
            seen.counts = Counter({key: count // 2 for key, count in counts.items() if count > 1})
            seen.pages //= 2
        self._hosts[host] = seen
        self._size += len(seen.counts)
        while self._size > _BLOCKS_REMEMBERED:
            self._size -= len(self._hosts.popitem(last=False)[1].counts)
        return repeated
