"""Finds the page that an announcement is about, when it points at another URL: a diff, a revision, a comment.

Such a URL usually has the page's name in it. Where the name stands, and how a page's URL is made of a name, is learned
from the URLs that the site is known to have: `/index.php?title=Ferry&diff=7` stands for `/wiki/Ferry` if that way of
reading it also works for others like it.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple
from urllib.parse import quote, unquote_plus

from salticid.web import urls

_NAMED = re.compile(r"(.*[/=])[^/=?&]+?(/|\.[a-z]{3,5})?")
_MOST_TEMPLATES, _MOST_SLOTS, _MOST_PARAMETERS, _MOST_PARENTS = 8, 10, 6, 2

Template = tuple[str, str]  # What a page's URL has before its name, and after it.


class Rewrite(NamedTuple):
    slot: str  # The parameter that has the name, or a slash and the number of the path's segment.
    template: Template
    hits: int = 0  # The names for which it gave a known URL.

    def apply(self, url: str) -> str | None:
        name = _slots(url).get(self.slot)
        return urls.resolve(name.join(self.template)) if name else None


def family(url: str) -> str:
    """How the URLs start that are likely to be built as this one is."""
    first, slash, _ = urls.path(url)[1:].partition("/")
    return f"{urls.origin(url)}/{first}{slash or '?'}"


def templates(pages: Iterable[str]) -> list[Template]:
    """The commonest, among the URLs of a host's pages."""
    counts = Counter((match[1], match[2] or "") for url in pages if (match := _NAMED.fullmatch(url)))
    return [template for template, _ in counts.most_common(_MOST_TEMPLATES) if template[0].count("/") > 2]


def learn(
    examples: Sequence[str], known_templates: Sequence[Template], is_known: Callable[[str], bool]
) -> Rewrite | None:
    """The rewrite that leads from most of a family's names to a known URL, if it works for half of them."""
    rewrites = []
    for slot, _ in Counter(slot for url in examples for slot in _slots(url)).most_common(_MOST_SLOTS):
        for template in known_templates:
            rewrite = Rewrite(slot, template)
            targets = {target for url in examples if (target := rewrite.apply(url)) and target != url}
            is_fixed = slot.startswith("/") and len(targets) == 1  # A folder that they all share is no name.
            if not is_fixed and (hits := sum(map(is_known, targets))) and 2 * hits >= len(targets):
                rewrites.append(rewrite._replace(hits=hits))
    return max(rewrites, key=lambda one: (one.hits, -len(one.template[0])), default=None)


def shortened(url: str) -> Iterator[str]:
    """The URL with ever fewer parameters, and then with a shorter path, short of the site's root."""
    start, _, query = url.partition("?")
    pairs = query.split("&")[:_MOST_PARAMETERS] if query else []
    for count in reversed(range(len(pairs))):
        yield from (f"{start}?{'&'.join(kept)}" if kept else start for kept in combinations(pairs, count))
    for _ in range(_MOST_PARENTS):
        if (start := start.rstrip("/").rpartition("/")[0]).count("/") <= 2:
            return
        yield from (start, start + "/")


def _slots(url: str) -> dict[str, str]:
    path, _, query = urls.target(url).partition("?")
    segments = {f"/{number}": name for number, name in enumerate(path.split("/")) if name}
    pairs = (pair.partition("=") for pair in query.split("&"))
    return segments | {key: quote(unquote_plus(value), safe="/:;@$!*(),") for key, _, value in pairs if value}
