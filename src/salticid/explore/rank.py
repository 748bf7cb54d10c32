"""AjaxRank: PageRank over states, where a visitor who gives up starts again at the first state."""

from collections.abc import Collection, Mapping

from salticid.model.pagerank import page_rank


def ajax_rank(successors: Mapping[str, Collection[str]], root: str) -> dict[str, float]:
    numbers = {state: number for number, state in enumerate(successors)}
    ranks = page_rank(([numbers[target] for target in targets] for targets in successors.values()), numbers[root])
    return dict(zip(successors, ranks, strict=True))
