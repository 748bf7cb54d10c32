"""Which worker runs which shard. When nodes come and go, most shards stay where they are."""

import hashlib
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

_SLACK = 1.05  # Over an even share of the work.


class Node(NamedTuple):
    id: str
    address: str
    labels: frozenset[str]
    cores: float = 1.0


class Slot(NamedTuple):
    """The place of one worker."""

    node: Node
    number: int


def slots(nodes: Sequence[Node], workers: int | None, labels: Sequence[str | None]) -> list[Slot]:
    """One on each node, unless `workers` says how many. A node for each label comes first, then all by their cores."""
    used = Counter[Node]()
    for label in dict.fromkeys(filter(None, labels)):
        if not any(label in node.labels for node in used):
            used[min(node for node in nodes if label in node.labels)] += 1
    while used.total() < (workers or len(nodes)):
        used[min(nodes, key=lambda node: (used[node] / node.cores, node.id))] += 1
    return [Slot(node, number) for node in sorted(used) for number in range(used[node])]


def place(labels: Sequence[str | None], slots: Sequence[Slot], sizes: Mapping[int, int]) -> dict[Slot, list[int]]:
    """`labels` has the label of each shard, and `sizes` the work in those that have any.

    Each shard ranks the slots by a hash, and takes the first that has room. The largest choose first.
    """
    placed: dict[Slot, list[int]] = {slot: [] for slot in slots}
    loads = Counter[Slot]()
    fair_load, fair_count = sum(sizes.values()) / len(slots), math.ceil(len(labels) / len(slots))
    for shard in sorted(range(len(labels)), key=lambda shard: (labels[shard] is None, -sizes.get(shard, 0))):
        label, size = labels[shard], sizes.get(shard, 0)
        ranked = sorted(
            (slot for slot in slots if not label or label in slot.node.labels), key=lambda s: _hash(shard, s)
        )
        if size:
            roomy = [slot for slot in ranked if loads[slot] + size <= _SLACK * fair_load] or [
                min(ranked, key=loads.__getitem__)
            ]
        else:
            roomy = [slot for slot in ranked if len(placed[slot]) < fair_count] or ranked
        placed[roomy[0]].append(shard)
        loads[roomy[0]] += size
    return {slot: sorted(shards) for slot, shards in placed.items() if shards}


def _hash(shard: int, slot: Slot) -> bytes:
    return hashlib.blake2b(f"{shard} {slot.node.id} {slot.number}".encode(), digest_size=8).digest()
