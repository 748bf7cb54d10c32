"""What changes on a page without making it another state: clocks, counters, random ids and rotating adverts.

A number may be all that tells two real pages apart, so only a clock is known by its looks. The rest is learned
from how a *place* behaves, which is a token with a digit in it, known by its slot and its neighbouring words.
"""

import re
from collections import Counter, defaultdict
from functools import lru_cache

from salticid.explore.views import Line, View

Place = tuple[int, str, str]

_TOKEN = re.compile(r"(?<![\w.:-])(?=[\w.:-]*?\d)[\w.:-]*\w", re.ASCII)
_CLOCK = re.compile(r"\d:\d\d:\d\d|^1\d{12} |\d (?:sec|second)$")
_PLAIN_NUMBER = re.compile(r"\D*\d{1,4}(?:\.\d\d?)?\D*")
_COUNTING = re.compile(r"count|click|like|view|visit|vote|score|times|total|render|tick", re.IGNORECASE)
# A place is a counter once one event has given it this many values: in a terse line such as "Likes: 3", or in any.
_PROOF, _PROOF_IN_PROSE = 8, 40
_TERSE = 3  # Words.
_SUSPICIOUS = 3  # Values that are no plain numbers, after which a replay tests whether they are random.
_MOST_ROTATING = 3  # Lines.


class Noise:
    def __init__(self) -> None:
        self._places: set[Place] = set()
        self._rotating: set[Line] = set()
        self._values: defaultdict[Place, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._has_fallen: set[Place] = set()
        self._doubted: set[Place] = set()
        self.wants_replay = False  # Going the same way again would show whether something is random.

    def steady(self, view: View) -> list[str]:
        """The view's lines, with the noise taken out."""
        counts = Counter(place for line in view.lines for place, _ in _tokens(line))
        lines = []
        for line in view.lines:
            tokens = _tokens(line)
            noisy = [
                place in self._places or (counts[place] == 1 and _is_time(place, token)) for place, token in tokens
            ]
            if line not in self._rotating:
                lines.append(_masked(line[1], noisy) if any(noisy) else line[1])
        return lines

    def learn_from_surprise(self, expected: View, found: View, on_loading: bool) -> bool:
        """Learn from a move that has ended otherwise than before. True if new noise was found."""
        if [slot for slot, _ in expected.lines] != [slot for slot, _ in found.lines]:
            return False
        known = len(self._places), len(self._rotating)
        pairs = [(old, new) for old, new in zip(expected.lines, found.lines, strict=True) if old != new]
        reworded = [pair for pair in pairs if _TOKEN.sub("#", pair[0][1]) != _TOKEN.sub("#", pair[1][1])]
        if on_loading and len(reworded) <= min(_MOST_ROTATING, len(found.lines) // 2):
            self._rotating.update(*reworded)
        for old, new in set(pairs) - set(reworded) if on_loading or not reworded else ():
            for (place, before), (_, after) in zip(_tokens(old), _tokens(new), strict=False):
                # After an event, another small number more likely means that the application remembers something.
                if before != after and (on_loading or not _PLAIN_NUMBER.fullmatch(after)):
                    self._places.add(place)
        return known != (len(self._places), len(self._rotating))

    def learn_from_step(self, source: View, event: str, target: View) -> bool:
        """Learn from an event that changed the page with no new data from the server. True if a counter was found."""
        known = len(self._places)
        before, after = _lone_tokens(source), _lone_tokens(target)
        for place in (before.keys() & after.keys()) - self._places:
            old, (new, text) = before[place][0], after[place]
            if old == new:
                continue
            values = self._values[place]
            values[event].add(new)
            if not _PLAIN_NUMBER.fullmatch(new):
                if len(values[event]) >= _SUSPICIOUS and place not in self._doubted:
                    self._doubted.add(place)
                    self.wants_replay = True
                if len(values[event]) >= _PROOF_IN_PROSE:
                    self._places.add(place)
                continue
            if (len(new), new) < (len(old), old):
                self._has_fallen.add(place)
            is_terse = len(text.split()) <= _TERSE or _COUNTING.search(text)
            # It only ever rises, and with more than one event: so it counts clicks.
            counts_all = place not in self._has_fallen and sum(len(seen) > 1 for seen in values.values()) > 1
            if counts_all or len(values[event]) >= (_PROOF if is_terse else _PROOF_IN_PROSE):
                self._places.add(place)
        return len(self._places) > known


@lru_cache(maxsize=20_000)
def _tokens(line: Line) -> list[tuple[Place, str]]:
    slot, text = line
    between = _TOKEN.split(text)
    return [
        ((slot, "".join(between[index].split()[-1:]), "".join(between[index + 1].split()[:1]).rstrip("s")), token)
        for index, token in enumerate(_TOKEN.findall(text))
    ]


def _is_time(place: Place, token: str) -> bool:
    return _CLOCK.search(f"{token} {place[2]}") is not None


def _lone_tokens(view: View) -> dict[Place, tuple[str, str]]:
    """The tokens that are not a column of some list, each with its line."""
    found = [(place, token, line[1]) for line in view.lines for place, token in _tokens(line)]
    counts = Counter(place for place, _, _ in found)
    return {place: (token, text) for place, token, text in found if counts[place] == 1}


def _masked(text: str, noisy: list[bool]) -> str:
    flags = iter(noisy)
    return re.sub(r"(# \w+)s\b", r"\1", _TOKEN.sub(lambda token: "#" if next(flags) else token[0], text))
