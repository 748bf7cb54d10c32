"""Compares two captures. Every decision that two pages are the same, or that one has changed, is made here.

A capture is a list of pieces, each at a place in the markup. Nothing in it is passed over because of what it says:
`Noise` holds only what was seen to differ between two fetches of one URL, moments apart.
"""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Any, NamedTuple
from urllib.parse import unquote_plus

from salticid.extract.times import Dated, tell_same_time
from salticid.web import embeds
from salticid.web.tree import Tree

_UNSEEN = frozenset({"script", "style", "template", "-comment", "-doctype"})
_CODE = frozenset({"pre", "code", "kbd", "samp"})
_ADDRESSES = {"a": "href", "img": "src", "video": "src", "audio": "src", "source": "src"} | embeds.ADDRESS_ATTRIBUTES
_LETTER = r"[^\W\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]"  # Of a script that parts its words.
_TOKEN = re.compile(rf"{_LETTER}+(?:[:.,-]{_LETTER}+)*|.", re.DOTALL)
_DIGIT = re.compile(r"\d")
_CLAUSE_ENDS = frozenset(".:!?|。：！？")
_BY_CHANCE = 5  # Tokens, spaces included, with which two unrelated sentences may start or end.
_MOST_RULES = 200  # For one place. A longer list of random things is noise throughout.


class Piece(NamedTuple):
    """A run of text, or the address of a link or an image."""

    place: int  # A hash of the tags and classes around it.
    text: str
    is_address: bool = False
    is_navigation: bool = False
    is_code: bool = False


def pieces_of(tree: Tree, address: Callable[[str], str | None]) -> list[Piece]:
    """`address` resolves a reference."""
    found: list[Piece] = []
    stack = [(tree.root, 0, False, False)] if tree.root else []
    while stack:
        node, place, is_navigation, is_code = stack.pop()
        if (tag := node.tag or "") == "-text":
            if (text := node.text_content or "").strip():
                found.append(Piece(place, text if is_code else " ".join(text.split()), False, is_navigation, is_code))
        elif tag not in _UNSEEN and (own := node.attributes) is not None:
            name = next(iter((own.get("class") or "").split()), "") if tag not in ("html", "body") else ""
            place = zlib.crc32(f"{tag}.{'' if _DIGIT.search(name) else name}".encode(errors="replace"), place)
            is_navigation = is_navigation or tag == "nav" or own.get("role") == "navigation"
            if tag in _ADDRESSES and (url := address(_reference(tag, own))):
                found.append(Piece(place ^ 1, url, True, is_navigation))
            if label := _label(tag, own):
                found.append(Piece(place, label, False, is_navigation))
            if tag != "time" or not label:
                children = reversed(list(node.iter(include_text=True)))
                stack += [(child, place, is_navigation, is_code or tag in _CODE) for child in children]
    return found


def _reference(tag: str, attributes: dict[str, str | None]) -> str:
    if tag in embeds.ADDRESS_ATTRIBUTES and (references := embeds.references(tag, attributes)):
        return references[0]
    return attributes.get("data-src") or attributes.get(_ADDRESSES[tag]) or "#"


def _label(tag: str, attributes: dict[str, str | None]) -> str | None:
    """What an element says through an attribute. The text of a `<time>` only puts that in other words."""
    if tag == "input" and attributes.get("type") in ("submit", "button"):
        return attributes.get("value")
    if tag == "iframe":
        return embeds.inline_markup(attributes)
    return attributes.get("alt" if tag == "img" else "datetime") if tag in ("img", "time") else None


def pieces_of_text(text: str) -> list[Piece]:
    return [Piece(0, line) for line in text.splitlines() if line.strip()]


class Rule(NamedTuple):
    """One piece of noise: some fixed fragments, with a gap that varies between each two."""

    fragments: tuple[str, ...]
    is_narrow: bool = False  # Each gap is one word or number.
    nth: int | None = None  # Which piece at its place, if steady ones there would fit too.
    is_optional: bool = False  # The piece may be absent.

    def fits(self, text: str) -> bool:
        first, *middle = self.fragments
        if not middle:
            return text == first
        *middle, last = middle
        if len(text) < len(first) + len(last) or not (text.startswith(first) and text.endswith(last)):
            return False
        rest, gaps = text[len(first) : len(text) - len(last)], []
        for fragment in middle:
            gap, found, rest = rest.partition(fragment)
            if not found:
                return False
            gaps.append(gap)
        return not self.is_narrow or not any(" " in gap for gap in (*gaps, rest))


class Noise:
    """What changes by itself on a page, by place."""

    def __init__(self, saved: Iterable[Sequence[Any]] = ()) -> None:
        self.rules: dict[int, list[Rule]] = defaultdict(list)
        self.is_shuffled = False
        for place, fragments, *rest in saved:
            self._add(place, Rule(tuple(fragments), *rest))

    def saved(self) -> list[list[Any]]:
        return [[place, *rule] for place, rules in self.rules.items() for rule in rules]

    def joined(self, other: "Noise", without: Container[int] = ()) -> "Noise":
        """With the rules of another page too, apart from those that hold only for its own layout."""
        shared = (rule for rule in other.saved() if rule[0] not in without and Rule(*rule[1:]).nth is None)
        noise = Noise([*self.saved(), *shared])
        noise.is_shuffled = self.is_shuffled
        return noise

    def learn(self, one: Sequence[Piece], other: Sequence[Piece]) -> bool:
        """Learn from two fetches of one URL. Returns whether they differ in anything that was not known."""
        is_news = self.masked(one) != self.masked(other)
        first, second = _by_place(one), _by_place(other)
        for place in first.keys() | second.keys():
            ours, theirs = first.get(place, []), second.get(place, [])
            if sorted(ours) == sorted(theirs):
                self.is_shuffled |= ours != theirs
            else:
                for rule in _rules(ours, theirs):
                    self._add(place, rule)
        return is_news

    def _add(self, place: int, rule: Rule) -> None:
        if rule not in (rules := self.rules[place]) and len(rules) < _MOST_RULES:
            rules.append(rule)
            rules.sort(key=lambda rule: (not rule.is_optional, sum(map(len, rule.fragments))))  # The widest first.

    def masked(self, pieces: Sequence[Piece]) -> list[Piece]:
        """The pieces with NUL in each gap that varies."""
        found, counts = [], Counter[int]()
        for piece in pieces:
            if rules := self.rules.get(piece.place):
                nth, counts[piece.place] = counts[piece.place], counts[piece.place] + 1
                if rule := next((rule for rule in rules if rule.nth in (None, nth) and rule.fits(piece.text)), None):
                    found += [] if rule.is_optional else [piece._replace(text="\0".join(rule.fragments))]
                    continue
            found.append(piece)
        return sorted(found) if self.is_shuffled else found


def differences(old: Sequence[Piece], new: Sequence[Piece], noise: Noise) -> tuple[list[Piece], list[Piece]]:
    """The pieces that were removed, and those that were added."""
    from rapidfuzz.distance import Indel  # Most crawls compare no two pages so closely.

    old, new = noise.masked(old), noise.masked(new)
    edits = Indel.editops([piece.text for piece in old], [piece.text for piece in new])
    removed = [old[edit.src_pos] for edit in edits if edit.tag == "delete"]
    return removed, [new[edit.dest_pos] for edit in edits if edit.tag == "insert"]


def without_times(
    removed: list[Piece], added: list[Piece], times: tuple[float, float], language: str | None = None
) -> tuple[list[Piece], list[Piece]]:
    """Leave out the pairs of pieces that tell the same time. `times` says when the two captures were served."""
    waiting, left = dict[int, list[Piece]](), []
    for piece in reversed(added):
        waiting.setdefault(piece.place, []).append(piece)
    for piece in removed:
        other = waiting[piece.place].pop() if waiting.get(piece.place) else None
        texts = [unquote_plus(one.text) if one.is_address else one.text for one in (piece, other or piece)]
        if (
            not other
            or piece.is_code
            or not tell_same_time(Dated(texts[0], times[0]), Dated(texts[1], times[1]), language)
        ):
            left.append((piece, other))
    unpaired = [piece for pieces in waiting.values() for piece in pieces]
    return [piece for piece, _ in left], [other for _, other in left if other] + unpaired


def fingerprint(texts: Iterable[str]) -> int:
    """Equal for the same texts, in any order."""
    joined = "\0".join(sorted(set(texts))).encode(errors="replace")
    return zlib.crc32(joined) << 24 | len(joined) % 2**24


def _by_place(pieces: Sequence[Piece]) -> dict[int, list[str]]:
    found = defaultdict(list)
    for piece in pieces:
        found[piece.place].append(piece.text)
    return found


def _rules(ours: list[str], theirs: list[str]) -> Iterator[Rule]:
    """From the texts that two fetches had at one place."""
    steady = set(ours) & set(theirs)
    if len(ours) != len(theirs):
        lone = sorted(set(ours) ^ set(theirs))
        yield from (Rule((text,), is_optional=True) for text in lone) if steady else [Rule(("", ""), is_optional=True)]
        return
    for nth, (one, other) in enumerate(zip(ours, theirs, strict=True)):
        if one != other:
            rule = _rule(_TOKEN.findall(one), _TOKEN.findall(other))
            yield rule._replace(nth=nth) if any(map(rule.fits, steady)) else rule


def _rule(one: list[str], other: list[str]) -> Rule:
    """The narrowest rule that two versions of a piece suggest."""
    start, end = _shared(one, other), _shared(one[::-1], other[::-1])
    end = min(end, len(one) - start, len(other) - start)
    if len(one) == len(other):
        middle = [(a, b) for a, b in zip(one[start : len(one) - end], other[start:], strict=False) if a != " "]
        differing = [a + b for a, b in middle if a != b]
        if all(map(_DIGIT.search, differing)) or 2 * len(differing) < len(middle):
            gapped = "".join(a if a == b else "\0" for a, b in zip(one, other, strict=True))
            return Rule(tuple(re.split("\0+", gapped)), is_narrow=True)
    before, after = one[:start], one[len(one) - end :]
    return Rule(("".join(_whole_clauses(before)), "".join(_whole_clauses(after[::-1])[::-1])))


def _shared(one: list[str], other: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def _whole_clauses(tokens: list[str]) -> list[str]:
    """Without the last word or two after a clause, which two random sentences may share by chance."""
    kept = max((index + 1 for index, token in enumerate(tokens) if token in _CLAUSE_ENDS), default=0)
    rest = tokens[kept:]
    if len(rest) > _BY_CHANCE or any(map(_DIGIT.search, rest)):
        return tokens
    return tokens[:kept] if kept > 1 else []
