"""Rewrites HTML and CSS, with every address pointing at replay and nothing that acts by itself.

A sandbox does not stop a click from leaving, nor a hint from opening a connection, so this must. A browser may parse
the result otherwise than we parsed the source. That is harmless, since each `<` in it starts a tag that was written
here, and an attribute is treated by its name wherever it stands.
An address that is missed in CSS is stopped by the sandbox.
"""

import re
import sys
from collections.abc import Callable, Iterator
from html import escape

from selectolax.lexbor import LexborNode

from salticid.errors import FetchError
from salticid.web import media, tree, urls

Relink = Callable[[str], str | None]  # From an address as written to the one in replay. None if it may have none.

_NAME = re.compile(r"[a-zA-Z_][\w:.-]*", re.ASCII)
_DOCTYPE = re.compile(rb"(?:\s++|<!--.*?-->|<\?[^>]*+>)*+(<!doctype[\w\s\"'/:.+-]*+>)", re.IGNORECASE | re.DOTALL)

_VOID = frozenset("area br col frame hr img input link meta source track wbr".split())
# SVG's animations can set a link's address.
_DROPPED = frozenset("script base template noembed noframes param applet portal fencedframe set animate".split())
_RENAMED = {"xmp": "pre", "plaintext": "pre", "object": "iframe", "embed": "iframe"}
_FRAMES = ("iframe", "frame")
_LOAD_THEIR_HREF = ("link", "image", "feimage")
_LINKS = {"stylesheet", "icon"}
_METAS = ("viewport", "color-scheme")

_ADDRESSES = frozenset("href xlink:href src poster background".split())
_IGNORED = frozenset(
    "action formaction ping target download attributionsrc integrity crossorigin referrerpolicy http-equiv charset "
    "manifest xml:base data codebase archive longdesc lowsrc dynsrc imagesrcset allow csp sandbox autofocus".split()
)
_MOST_NESTED_DOCUMENTS = 3
_ROOM = 32 << 20  # Characters of addresses. Under a long base, a small page could otherwise fill the memory.

_STRING = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_TOKEN = re.compile(
    rf"""(?=[/\\"'@ui()])(?:/\*.*?(?:\*/|\Z)|\\.|@namespace[^;{{]*+"""
    rf"""|url\(\s*+(?P<address>{_STRING}|(?:[^\s"'()\\]|\\[0-9a-f]{{1,6}}\s?|\\.)*+)\s*+\)"""
    rf"""|(?P<sheet>@import\s*+)?(?P<string>{_STRING})|(?P<open>(?:image-set)?\()|(?P<close>\)))""",
    re.IGNORECASE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})\s?|\n|(.))")
_UNSAFE = re.compile(r"""["\\\n\r\f<]""")


class Rewriter:
    def __init__(self, resolve: Callable[[str], str | None], locate: Callable[[str], str], max_nesting: int) -> None:
        """`resolve` gives the URL of a reference, and `locate` the address in replay of a URL."""
        self._resolve, self._locate, self._max_nesting = resolve, locate, max_nesting
        self._room = _ROOM

    def document(self, markup: bytes, depth: int = 0) -> str:
        """Rewrite a page in UTF-8. Raises `FetchError` if it is nested too deeply, or would grow too large."""
        doctype = _DOCTYPE.match(markup)  # It decides between the browser's ways of laying out.
        root = tree.parse(markup, self._max_nesting).root
        return (doctype[1].decode() if doctype else "") + "".join(self._pieces(root, depth))

    def relink(self, reference: str, takes_data: bool = True) -> str | None:
        """The address in replay for a reference, or None to drop it. `takes_data` allows a `data:` URL."""
        reference = reference.strip()
        if reference[:5].lower() == "data:":
            return reference if takes_data else None
        url = self._resolve(reference) if reference else None
        if url is None:
            return None
        self._room -= len(url)
        if self._room < 0:
            raise FetchError("too-large", f"its addresses come to more than {_ROOM:,} characters")
        if urls.route(url):
            return self._locate(url)
        _, mark, fragment = reference.partition("#")
        return reference if reference.startswith("#") else self._locate(url) + mark + fragment

    def _pieces(self, root: LexborNode | None, depth: int) -> Iterator[str]:
        waiting: list[LexborNode | str] = [root] if root else []
        while waiting:
            node = waiting.pop()
            if isinstance(node, str):
                yield node
            elif node.is_text_node:
                yield escape(node.text_content or "", quote=False)
            elif node.is_element_node:
                start, contents = self._element(node, depth)
                yield start
                waiting += reversed(contents)

    def _element(self, node: LexborNode, depth: int) -> tuple[str, list[LexborNode | str]]:
        """An element's new start tag, and the children and end tag that follow it."""
        tag = (node.tag or "").lower()
        given = {name.lower(): value or "" for name, value in node.attributes.items()}
        if _is_dropped(tag, given):
            return "", []
        if not _NAME.fullmatch(tag) or (tag == "object" and "data" not in given):
            return "", [*node.iter(include_text=True)]
        tag, given = _without_scripts(tag, given)
        kept = ((name, self._value(tag, name, value, depth)) for name, value in given.items())
        start = f"<{tag}" + "".join(f' {name}="{escape(value)}"' for name, value in kept if value is not None) + ">"
        if tag in _VOID:
            return start, []
        if tag == "style":
            return start, [rewrite_css(node.text(), self.relink).replace("<", "\\3c "), "</style>"]
        if tag in ("pre", "textarea") and node.child and (node.child.text_content or "").startswith("\n"):
            start += "\n"  # A parser drops the first.
        return start, [*(() if tag == "iframe" else node.iter(include_text=True)), f"</{tag}>"]

    def _value(self, tag: str, name: str, value: str, depth: int) -> str | None:
        if name in _IGNORED or name.startswith("on") or not _NAME.fullmatch(name):
            return None
        if name in _ADDRESSES:
            return self.relink(value, tag in _LOAD_THEIR_HREF if name.endswith("href") else tag not in _FRAMES)
        if name == "srcset":
            candidates = ((self.relink(url.rstrip(",")), size) for url, size in tree.SRCSET_CANDIDATE.findall(value))
            return ", ".join(url + size for url, size in candidates if url)
        if name == "srcdoc":
            return self.document(value.encode(), depth + 1) if depth < _MOST_NESTED_DOCUMENTS else None
        if name == "rel":
            return " ".join(word for word in value.lower().split() if word in _LINKS or word == "alternate")
        return rewrite_css(value, self.relink) if name == "style" else value


def _is_dropped(tag: str, attributes: dict[str, str]) -> bool:
    if tag == "link":
        return not _LINKS.intersection(attributes.get("rel", "").lower().split())
    if tag == "meta":
        return attributes.get("name", "").lower() not in _METAS
    return tag in _DROPPED


def _without_scripts(tag: str, attributes: dict[str, str]) -> tuple[str, dict[str, str]]:
    """An element that shows the same with neither scripts nor plug-ins."""
    if tag == "object":
        attributes["src"] = attributes["data"]
    if tag in ("object", "embed") and _is_image(attributes):
        return "img", attributes  # A frame would not take its size.
    if tag in ("img", "source"):
        attributes |= {name: lazy for name in ("src", "srcset") if (lazy := attributes.get(f"data-{name}"))}
    return _RENAMED.get(tag, tag), attributes


def _is_image(attributes: dict[str, str]) -> bool:
    path = re.split("[?#]", attributes.get("src", ""))[0]
    return attributes.get("type", "").startswith("image/") or media.has_image_extension(path)


def rewrite_css(css: str, relink: Relink) -> str:
    calls: list[str] = []  # The functions that are open. In `image-set`, a bare string is an address.

    def replace(token: re.Match[str]) -> str:
        if token["address"] is not None:
            return f"url({_relinked(token['address'], relink)})"
        if token["string"] and (token["sheet"] or calls[-1:] == ["image-set("]):
            return (token["sheet"] or "") + _relinked(token["string"], relink)
        if token["open"]:
            calls.append(token["open"].lower())
        elif token["close"] and calls:
            calls.pop()
        return token[0]

    return _TOKEN.sub(replace, css)


def _relinked(written: str, relink: Relink) -> str:
    bare = written[1:].removesuffix(written[0]) if written.startswith(('"', "'")) else written
    target = relink(_ESCAPE.sub(_unescape, bare)) or ""
    return '"' + _UNSAFE.sub(lambda mark: f"\\{ord(mark[0]):x} ", target) + '"'


def _unescape(escape: re.Match[str]) -> str:
    if not escape[1]:
        return escape[2] or ""
    code = int(escape[1], 16)
    return chr(code) if 0 < code <= sys.maxunicode and not 0xD800 <= code <= 0xDFFF else "\ufffd"
