"""The blocks of text that each host repeats, as far as the pages so far show."""

from collections import Counter, OrderedDict
from dataclasses import dataclass, field

from salticid.web.passages import LINK

_REPEATED_SHARE = 0.2
_MENU_REPEATS, _TEXT_REPEATS = 3, 100  # For a block that the host's first page did not have.
_BLOCKS_REMEMBERED = 100_000


@dataclass(slots=True)
class _Habits:
    first: set[int]  # The blocks of the host's first page.
    counts: Counter[int] = field(default_factory=Counter)
    pages: int = 0


class Boilerplate:
    def __init__(self) -> None:
        self._hosts: OrderedDict[str, _Habits] = OrderedDict()
        self._size = 0

    def find(self, host: str, blocks: list[str]) -> list[bool]:
        """Whether each block of a page is boilerplate. The page is remembered."""
        keys = list(map(hash, blocks))
        habits = self._hosts.pop(host, None) or _Habits(set(keys))
        counts, least = habits.counts, max(1, _REPEATED_SHARE * habits.pages)
        # A focused crawl sees many pages alike, and what only those share may be the very topic.
        repeated = [
            (count := counts.get(key, 0)) >= least
            and (key in habits.first or count >= (_MENU_REPEATS if LINK in block else _TEXT_REPEATS))
            for key, block in zip(keys, blocks, strict=True)
        ]
        self._size -= len(counts)
        counts.update(set(keys))
        habits.pages += 1
        if len(counts) > _BLOCKS_REMEMBERED // 4:
            habits.counts = Counter({key: count // 2 for key, count in counts.items() if count > 1})
            habits.pages //= 2
        self._hosts[host] = habits
        self._size += len(habits.counts)
        while self._size > _BLOCKS_REMEMBERED:
            self._size -= len(self._hosts.popitem(last=False)[1].counts)
        return repeated
