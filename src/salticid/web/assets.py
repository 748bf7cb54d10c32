"""Finds the assets that HTML, SVG, CSS, a module or a manifest names: all that a browser would load to show it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import orjson

from salticid.web import css, embeds, media, tree

Reference = tuple[str, str]  # An address as it is written, and the kind of asset.

KINDS = IMAGE, STYLE, SCRIPT, FONT, MEDIA, TRACK, FRAME, ICON, MANIFEST, DATA = (
    *("image", "style", "script", "font", "media"),
    *("track", "frame", "icon", "manifest", "data"),
)

_HREFS = ("href", "xlink:href")
_LOADS = {
    **dict.fromkeys(("img", "amp-img"), (("src",), IMAGE)),
    **dict.fromkeys(("image", "feimage", "use"), (_HREFS, IMAGE)),
    **dict.fromkeys(("video", "audio", "source"), (("src",), MEDIA)),
    "script": (("src", *_HREFS), SCRIPT),
    "track": (("src",), TRACK),
}
_ELEMENTS = ", ".join([*_LOADS, *embeds.ADDRESS_ATTRIBUTES, "feImage, link, style, input[type=image i], template"])
_RELATIONS = {"stylesheet": STYLE, "modulepreload": SCRIPT, "manifest": MANIFEST}
_DESTINATIONS = {"audio": MEDIA, "video": MEDIA, "worker": SCRIPT} | {kind: kind for kind in KINDS}
_RUNS = re.compile(r"\s*(?:$|module|.*script)", re.IGNORECASE)  # The `type` of a script.
# Lazy loading keeps the real address aside, under a name that differs from one library to the next.
_LAZY = re.compile(
    rb"\sdata-(?:[a-z0-9]++-){0,4}?(?:src|srcset|original|lazy|lazyload|bg|bgset|background|poster)(?:-[a-z0-9]++)*+(?==)"
)
_LAZY_TAGS = ("img", "source", "video", "audio", "iframe")
_MOST_LAZY_NAMES = 50
_PATH = re.compile(r"\s*+[^\s/.?{<]*+[/.?][^\s{<]++\s*+$")  # Other lazy attributes hold flags, captions and templates.
_FONT = re.compile(r"\.(?:woff2?|[ot]tf|eot)(?:$|[?#])", re.IGNORECASE)
_NO_ADDRESS = re.compile(r"\s*+(?:$|#|data:)|.*?(?:\{\{|\$\{)", re.IGNORECASE)

# Comments and strings are matched too, so that an import which is only quoted there is passed over.
_SCRIPT_TOKEN = re.compile(
    r"""(?=[/"'`\\fin])(?://[^\n]*+|/\*.*?(?:\*/|\Z)|\\."""
    r"""|(?<![\w$.])(?:import|from)\s*+["'](?P<static>[^"'\n]++)["']"""
    r"""|(?<![\w$.])import\s*+\(\s*+["'`](?P<dynamic>[^"'`\n]++)["'`]\s*+[,)]"""
    r"""|new\s++URL\(\s*+["'](?P<file>[^"'\n]*[^"'\n/.])["']\s*+,\s*+import\.meta\.url"""
    r"""|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`(?:[^`\\]|\\.){0,5000}+`)""",
    re.DOTALL,
)
_SPECIFIER = ("./", "../", "/", "http://", "https://")  # Any other is a name from an import map.


def of_markup(markup: bytes, max_nesting: int, depth: int = 0) -> Iterator[Reference]:
    """Of HTML or SVG in UTF-8. Raises `FetchError` if it is nested too deeply."""
    lazy = list(dict.fromkeys(name[1:].decode() for name in _LAZY.findall(markup)))[:_MOST_LAZY_NAMES]
    selector = ", ".join([_ELEMENTS, *(f"[{name}]" for name in ("style", "background", *lazy))])
    for node in tree.parse(markup, max_nesting).css(f":is({selector})"):
        tag, given = (node.tag or "").lower(), {name: value or "" for name, value in node.attributes.items()}
        yield from _of_element(tag, given)
        yield from (found for name in lazy if name in given for found in _of_lazy(tag, name, given[name]))
        if tag == "style":
            yield from of_css(node.text())
        elif tag == "script":
            yield from _of_inline_script(given.get("type", "").strip().lower(), node.text())
        inner = embeds.inline_markup(given) if tag in embeds.ADDRESS_ATTRIBUTES else None
        if tag == "template" and "shadowrootmode" in given:  # Any other is inert.
            inner = (node.html or "").partition(">")[2]
        if inner and depth < embeds.MOST_NESTING:
            yield from of_markup(inner.encode(errors="replace"), max_nesting, depth + 1)


def of_css(sheet: str) -> Iterator[Reference]:
    for reference, _, is_import in css.addresses(sheet):
        yield reference, STYLE if is_import else _kind_of_file(reference, IMAGE)


def of_script(source: str) -> Iterator[Reference]:
    """The modules that it imports, and the files that it names beside itself. What else it loads, only a run shows."""
    for token in _SCRIPT_TOKEN.finditer(source) if "import" in source or "export" in source else ():
        if token["file"]:
            yield token["file"], _kind_of_file(token["file"], DATA)
        elif (specifier := token["static"] or token["dynamic"]) and specifier.startswith(_SPECIFIER):
            yield specifier, _kind_of_file(specifier, SCRIPT)


def of_manifest(source: str) -> Iterator[Reference]:
    icons = _json_object(source).get("icons")
    for icon in icons if isinstance(icons, list) else ():
        if isinstance(icon, dict) and isinstance(icon.get("src"), str):
            yield icon["src"], ICON


def of_link(target: str, attributes: Mapping[str, str]) -> Iterator[Reference]:
    """Of a `<link>`, or of a link in the `Link` header."""
    relations, destination = tree.relations(attributes.get("rel")), attributes.get("as", "").lower()
    yield from ((target, kind) for relation, kind in _RELATIONS.items() if relation in relations)
    if any("icon" in relation for relation in relations):
        yield target, ICON
    if "preload" in relations or ("prefetch" in relations and destination not in ("", "document")):
        yield target, _DESTINATIONS.get(destination, DATA)
        yield from _candidates(attributes.get("imagesrcset", ""))


def is_address(reference: str) -> bool:
    """Not if it points into its own document, holds its own data, or is a template's placeholder."""
    return not _NO_ADDRESS.match(reference)


def names_image(reference: str) -> bool:
    return media.has_image_extension(_path(reference))


def once_in_view(tag: str, given: Mapping[str, str]) -> dict[str, str]:
    """The attributes that a script for lazy loading would set."""
    found = {}
    for name, value in given.items():
        if not name.startswith("data-") or not value or not _LAZY.match(f" {name}=".encode()):
            continue
        real = "srcset" if "srcset" in name else "poster" if "poster" in name else "src"
        if "-bg" in name or "background" in name:
            if image := next((found for found, kind in _of_lazy("", name, value) if kind == IMAGE), None):
                found["style"] = f"background-image:url({orjson.dumps(image).decode()});{given.get('style', '')}"
        elif tag in _LAZY_TAGS and (name == f"data-{real}" or real == "srcset" or _PATH.match(value)):
            # Under another name it may be a variant, such as one to zoom into.
            is_usual = name in (f"data-{real}", "data-original") or "lazy" in name
            if is_usual or (real not in found and real != "srcset" and not is_address(given.get(real, ""))):
                found[real] = value
    return found


def _of_element(tag: str, given: dict[str, str]) -> Iterator[Reference]:
    if tag == "link":
        yield from of_link(given.get("href", ""), given)
    elif tag in embeds.ADDRESS_ATTRIBUTES:
        written = [*embeds.references(tag, given), given.get(embeds.ADDRESS_ATTRIBUTES[tag], "")]
        yield from ((reference, _kind_of_embed(reference)) for reference in written)
    elif tag == "input" and given.get("type", "").lower() == "image":
        yield given.get("src", ""), IMAGE
    elif tag in _LOADS and (tag != "script" or _RUNS.match(given.get("type", ""))):
        names, kind = _LOADS[tag]
        yield from ((given[name], kind) for name in names if name in given)
        yield from _candidates(given.get("srcset", ""))
        yield given.get("poster", ""), IMAGE
    if "style" in given:
        yield from of_css(given["style"])
    if tag in ("body", "table", "tr", "td", "th"):
        yield given.get("background", ""), IMAGE


def _of_lazy(tag: str, name: str, value: str) -> Iterator[Reference]:
    """Outside images and players, such an attribute may name anything, so it counts only if it names such a file."""
    found = list(of_css(value) if "url(" in value else _candidates(value) if "set" in name else [(value, IMAGE)])
    for reference, _ in found:
        kind = _kind_of_file(reference, "")
        if tag in _LOADS and _PATH.match(reference):
            yield reference, kind or (_LOADS[tag][1] if name.endswith("src") else IMAGE)
        elif kind in (IMAGE, MEDIA) or "url(" in value:
            yield reference, kind or IMAGE


def _of_inline_script(kind: str, source: str) -> Iterator[Reference]:
    if kind == "importmap":
        found = _json_object(source)
        scopes = found["scopes"].values() if isinstance(found.get("scopes"), dict) else ()
        targets = (
            target for one in (found.get("imports"), *scopes) if isinstance(one, dict) for target in one.values()
        )
        yield from ((target, SCRIPT) for target in targets if isinstance(target, str) and not target.endswith("/"))
    elif _RUNS.match(kind):
        yield from of_script(source)


def _candidates(srcset: str) -> Iterator[Reference]:
    return ((url.rstrip(","), IMAGE) for url, _ in tree.SRCSET_CANDIDATE.findall(srcset))


def _kind_of_embed(reference: str) -> str:
    """An embedded SVG is a document, which may load assets of its own."""
    return FRAME if _path(reference).endswith(".svg") else _kind_of_file(reference, FRAME)


def _kind_of_file(reference: str, otherwise: str) -> str:
    path = _path(reference)
    if media.has_image_extension(path):
        return IMAGE
    return MEDIA if media.has_recording_extension(path) else FONT if _FONT.search(path) else otherwise


def _path(reference: str) -> str:
    return reference.partition("#")[0].partition("?")[0].strip().lower()


def _json_object(source: str) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(found := orjson.loads(source), dict):
            return found
    return {}
