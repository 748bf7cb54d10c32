"""EPUB: the chapters in reading order, as one page of HTML."""

from html import escape
from urllib.parse import unquote

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from salticid.errors import FetchError
from salticid.extract.documents.converted import Converted, Unreadable
from salticid.extract.documents.package import Element, Package, first_text, part_at
from salticid.web import encoding, nesting

_XHTML = "application/xhtml+xml"
_ENCRYPTION = "META-INF/encryption.xml"
_ROLES = {
    "noteref": "doc-noteref",
    "footnote": "doc-footnote",
    "endnote": "doc-footnote",
    "rearnote": "doc-footnote",
    "backlink": "doc-backlink",
}


def convert(data: bytes, max_nesting: int) -> Converted:
    package = Package(data)
    path = next(iter(_values(package.xml("META-INF/container.xml"), "rootfile", "full-path")), "")
    if not path or (book := package.xml(path)) is None:
        raise Unreadable("the file is damaged: it has no list of chapters")
    files = {item.get("id"): part_at(path, item.get("href", "")) for item in book.iter("{*}item")}
    chapters = list(dict.fromkeys(files.get(key, key) for key in _values(book, "itemref", "idref")))
    package.check_size(chapters)

    # Fonts are often listed here too, which keeps no text from us.
    encrypted = _values(package.xml(_ENCRYPTION), "CipherReference", "URI") if _ENCRYPTION in package.sizes else []
    if locked := set(map(unquote, encrypted)).intersection(chapters):
        package.problems.append(f"the file is encrypted (DRM) in {len(locked):,} of its {len(chapters):,} chapters")
    html = []
    for name in chapters:
        try:
            html.append("" if name in locked else _chapter(package.markup(name), name, max_nesting))
        except FetchError as refusal:
            package.problems.append(f"{name} is left out: {refusal.detail}")
    return Converted(
        "".join(html),
        package.problems,
        title=first_text(book, "title"),
        author=", ".join(creator.text for creator in book.iter("{*}creator") if creator.text),
        date=first_text(book, "date"),
        description=first_text(book, "description"),
        language=first_text(book, "language"),
    )


def _values(root: Element | None, tag: str, name: str) -> list[str]:
    return [] if root is None else [element.get(name, "") for element in root.iter(f"{{*}}{tag}")]


def _chapter(data: bytes, name: str, max_nesting: int) -> str:
    markup = encoding.utf8_html(data, encoding.sniff(data, _XHTML), _XHTML)
    nesting.check(markup, max_nesting)
    body = LexborHTMLParser(markup.decode("utf-8-sig", "replace"), options=LexborDocumentOptions.WO_EVENTS).body
    if body is None:
        return ""
    for node in body.css("*"):
        _relocate(node, name)
    for image in body.css("img"):
        if not _is_external(image.attributes.get("src") or ""):
            image.replace_with(image.attributes.get("alt") or "")
    return f'<section id="{escape(name)}">{body.inner_html}</section>'


def _relocate(node: LexborNode, chapter: str) -> None:
    """Make ids unique in the book, and drop the links between its parts, which have no address. Notes keep theirs."""
    own = node.attributes
    if roles := [_ROLES[kind] for kind in (own.get("epub:type") or "").split() if kind in _ROLES]:
        node.attrs["role"] = roles[0]
    if own.get("id"):
        node.attrs["id"] = f"{chapter}:{own['id']}"
    if (href := own.get("href")) is not None and not _is_external(href):
        path, _, fragment = href.partition("#")
        if node.attrs.get("role") in ("doc-noteref", "doc-backlink"):
            node.attrs["href"] = f"#{part_at(chapter, path)}:{unquote(fragment)}"
        else:
            del node.attrs["href"]


def _is_external(reference: str) -> bool:
    return reference.lower().startswith(("http:", "https:", "ftp:", "mailto:", "tel:"))
