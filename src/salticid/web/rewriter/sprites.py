"""Copies into a page what its SVG `use` elements take from other files, which a page with no origin may not load."""

import re
from collections.abc import Callable, Iterator
from html import escape
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from salticid.web import tree
from salticid.web.rewriter.links import Links

_BEFORE_ID = r"""(?: id="|href="#|url\((?:&quot;|&#x27;|["'])?#)"""  # In markup that we wrote.
_ID = re.compile(rf"""({_BEFORE_ID})([^"'&)\s]*)""")
# Not `display:none`, under which gradients are not drawn.
_HOLDER = '<svg id="{}" aria-hidden="true" style="position:absolute;width:0;height:0"><defs>{}</defs></svg>'


class Sprites:
    def __init__(self, links: Links, max_nesting: int) -> None:
        self._links, self._max_nesting = links, max_nesting
        self._wanted: dict[str, tuple[str, list[str]]] = {}  # For each file, the prefix of its ids, and those in use.

    def take(self, reference: str) -> str | None:
        """The address that it will have within the page. That of a missing file is left to fail."""
        url = self._links.resolve(reference.strip())
        if not url or not self._links.load(url):
            return self._links.relink(reference)
        prefix, names = self._wanted.setdefault(url, (f"salticid-sprite-{len(self._wanted)}-", []))
        names.append(name := unquote(reference.strip().partition("#")[2]))
        return f"#{prefix}{name}"

    def definitions(self, rewrite: Callable[[LexborNode, str], str]) -> str:
        """What has been taken, and what that refers to in turn. `rewrite` is given an element and its file's URL."""
        return "".join(
            _HOLDER.format(prefix[:-1], _ID.sub(rf"\1{prefix}\2", "".join(self._parts(url, rewrite))))
            for url, (prefix, _) in self._wanted.items()
        )

    def _parts(self, url: str, rewrite: Callable[[LexborNode, str], str]) -> Iterator[str]:
        file, (prefix, waiting) = self._links.load(url), self._wanted[url]
        root = file and tree.parse(file.content, self._max_nesting).css_first("svg")
        if not root:
            return
        copied: set[str] = set()
        for style in root.css("style"):  # Its rules must not reach the page.
            rules = rewrite(style, url).partition(">")[2].removesuffix("</style>")
            waiting += [name for _, name in _ID.findall(rules)]
            yield f"<style>@scope (#{prefix[:-1]}) {{{escape(rules, quote=False)}}}</style>"
        root.strip_tags(["style"])
        by_id = {node.id: node for node in [*reversed(root.css("[id]")), root]}
        while waiting:
            name = waiting.pop()
            if name not in copied and (node := by_id.get(name) if name else root):
                markup = rewrite(node, url)
                copied.add(name)
                for before, other in _ID.findall(markup):
                    (copied.add if before == ' id="' else waiting.append)(other)
                yield markup if name else f'<g id="">{markup}</g>'
