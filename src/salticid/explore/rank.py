"""AjaxRank: PageRank over states, where a visitor who gives up starts again at the first state."""

from collections.abc import Collection, Mapping

_DAMPING = 0.85
_ROUNDS = 60


def ajax_rank(successors: Mapping[str, Collection[str]], root: str) -> dict[str, float]:
    rank = dict.fromkeys(successors, 0.0) | {root: 1.0}
    for _ in range(_ROUNDS):
        passed = dict.fromkeys(successors, 0.0)
        for state, targets in successors.items():
            for target in targets:
                passed[target] += _DAMPING * rank[state] / len(targets)
        passed[root] += 1 - sum(passed.values())
        rank = passed
    return rank
