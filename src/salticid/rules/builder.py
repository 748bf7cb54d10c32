"""Builds the parser's nodes, reducing hyphens, and negations under a distance operator, to simpler nodes."""

from salticid.rules.nodes import Both, Either, Gap, Near, Node, Not, Sized, Without, Words

MAX_NESTING = 100
MAX_SIZE = 1_000_000  # Nodes and their words.
ADJACENT = Gap(0, 0)


class SemanticError(Exception):
    """A rule that parses but has no meaning. It holds what is wrong and a hint; the parser adds the place."""


class Builder:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self._numbers: dict[Node, int] = {}
        self._placed: list[bool] = []  # Whether each match of the node covers some words. That of `!A` does not.
        self._size = 0

    def word(self, pieces: list[str]) -> int:
        """A word whose hyphens cut it into these pieces. At each of them the text may start a new word."""
        rests: dict[int, int] = {}
        for start in reversed(range(len(pieces))):
            ways = [self._add(Words(("".join(pieces[start:]),)), True)]
            for cut in range(start + 1, len(pieces)):
                head = self._add(Words(("".join(pieces[start:cut]),)), True)
                ways.append(self.near(head, rests[cut], ADJACENT))
            rests[start] = self.either(ways)
        return rests[0]

    def negation(self, part: int) -> int:
        node = self.nodes[part]
        return node.parts[0] if isinstance(node, Not) else self._add(Not((part,)), False)

    def either(self, parts: list[int]) -> int:
        """The node for alternatives. Plain words become one node, so a list of thousands costs no more than one."""
        patterns: set[str] = set()
        others = []
        for part in dict.fromkeys(parts):
            if isinstance(node := self.nodes[part], Words):
                patterns.update(node.patterns)
            else:
                others.append(part)
        if patterns:
            others.append(self._add(Words(tuple(sorted(patterns))), True))
        if len(others) == 1:
            return others[0]
        return self._add(Either(tuple(others)), all(self._placed[part] for part in others))

    def both(self, left: int, right: int) -> int:
        return self._add(Both((left, right)), self._placed[left] or self._placed[right])

    def sized(self, part: int, unit: str, least: int, most: int) -> int:
        return self._add(Sized((part,), unit, least, most), self._placed[part])

    def near(self, left: int, right: int, gap: Gap) -> int:
        if self._placed[left]:
            return self._beside(left, right, gap, True, 0)
        if self._placed[right]:
            return self._beside(right, left, gap, False, 0)
        raise SemanticError(
            "both sides of this operator are negated, so there is no word to measure from",
            "For a sentence with neither, write !A[&]!B.",
        )

    def _beside(self, anchor: int, side: int, gap: Gap, after: bool, depth: int) -> int:
        if self._placed[side]:
            return self._add(Near((anchor, side) if after else (side, anchor), gap), True)
        if depth < MAX_NESTING:
            match self.nodes[side]:
                case Not((part,)) if self._placed[part]:
                    sides = (after, not after) if gap.ordered else (True, True)
                    return self._add(Without((anchor, part), gap, *sides), True)
                case Either(parts):
                    return self.either([self._beside(anchor, part, gap, after, depth + 1) for part in parts])
                case Both((first, second)):
                    anchor = self._beside(anchor, first, gap, after, depth + 1)
                    return self._beside(anchor, second, gap, after, depth + 1)
                case Sized((part,), unit, least, most):
                    return self.sized(self._beside(anchor, part, gap, after, depth + 1), unit, least, most)
        raise SemanticError(
            "a side of this operator has a negation within a negation, which stands at no distance",
            "Negate the side once, as a whole: A[+]!(B[/]C).",
        )

    def _add(self, node: Node, placed: bool) -> int:
        self._size += 1 + (len(node.patterns) if isinstance(node, Words) else 0)
        if self._size > MAX_SIZE:
            raise SemanticError(f"the rules have more than {MAX_SIZE:,} parts by here, which is the limit", "")
        if node not in self._numbers:
            self._numbers[node] = len(self.nodes)
            self.nodes.append(node)
            self._placed.append(placed)
        return self._numbers[node]
