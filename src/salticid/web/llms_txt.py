"""llms.txt, a site's index in Markdown, and the Markdown twins of pages that it usually links to."""

import re

from salticid.web import urls
from salticid.web.link_extractor import Outline

NAME = "llms.txt"

_BASE = re.compile(r"^[ >*_-]*+Base URL[*_]*+:[ *_`<]*+(https?://[^\s<>`*]+|/\S*)", re.IGNORECASE | re.MULTILINE)
_BARE_ITEM = re.compile(
    r"^[ \t]*+(?:[-*+] [^\n\[\]<>`]{0,200}?)?(https?://[^\s<>]{1,2000}?)[:.,;]?(?:\s|$)", re.MULTILINE
)
_MOST_PROSE = 5  # Lines for each link.
_PREFACE = 40  # Lines.


def is_named(url: str) -> bool:
    return urls.path(url).endswith(f"/{NAME}")


def guesses(seed: str) -> list[str]:
    """Where one that covers a page may be: in its folder, and at the root."""
    return list(dict.fromkeys(folder + NAME for folder in (urls.folder(seed), urls.origin(seed) + "/")))


def links(text: str, url: str) -> dict[str, str]:
    """Each with its name. `llms-full.txt` only repeats the text of the others."""
    from markdown_it import MarkdownIt

    stated = _BASE.search(text)
    base = (stated and urls.resolve(stated[1], url)) or url
    html = MarkdownIt("commonmark", {"html": False}).disable("code").render(text)
    found = Outline(html.encode(errors="replace"), base).links()
    found |= {one: "" for one in filter(None, map(urls.resolve, _BARE_ITEM.findall(text))) if one not in found}
    found.pop(url, None)
    return {one: name for one, name in found.items() if not urls.path(one).endswith("/llms-full.txt")} or found


def is_index(text: str, count: int) -> bool:
    """Whether a file with so many links is only an index. Some sites put their whole text under the name."""
    return sum(map(bool, map(str.strip, text.splitlines()))) <= _PREFACE + _MOST_PROSE * count and count > 0


def pages_of_twin(url: str) -> list[str]:
    """The URLs of the page that this may be the Markdown of: `/a`, `/a/` or `/a.html` for `/a.md`."""
    if not url.endswith(".md"):
        return []
    stem = url.removesuffix(".md")
    bare = stem.removesuffix(".html")
    folder = bare.removesuffix("index") if bare.endswith("/index") else bare + "/"
    return list(filter(urls.resolve, dict.fromkeys([stem, bare + ".html", folder, folder.rstrip("/")])))
