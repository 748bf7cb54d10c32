"""Detects from its HTML that a page needs a browser, because scripts add content or links to it."""

import re

_EMPTY_ELEMENT = re.compile(
    rb"<(div|main|section|article|ul|ol|table|tbody|nav|[a-z]++-[a-z-]++)(\s[^<>]{0,500}+)?>\s*+"
    rb"((?:<(?!a\s)[^<>]{1,200}>\s*+){0,3}"  # A link is not a placeholder, even to "Loading libraries".
    rb"(?:loading|please wait|laden|l\xc3\xa4dt|chargement|cargando|caricamento|carregando)[^<]{0,40}+)?<(?(3)/|/\1>)"
)
_NAME = re.compile(rb"""\s(?:id|class)=["']?([\w-]+)""")
_HIDDEN = re.compile(rb"""\s(?:aria-)?hidden\b|display:\s*none""")
_MOUNT_POINT = re.compile(
    rb"_*(?:[a-z]+[-_])?(?:app|application|root|next|nuxt|gatsby|svelte|react|main|content|view|outlet|mount"
    rb"|list|feed|posts|items|products|comments|replies|reviews|articles|ui)"
)
_WIDGET = re.compile(rb"search|suggest|complete|modal|portal|popup|toast|tooltip|overlay|cookie|consent")
_INLINE_SCRIPT = re.compile(rb"<script(?![^>]*(?:\ssrc=|json|template))[^>]*+>((?:[^<]++|<(?!/script))*+)")
_WRITES_DOM = re.compile(
    rb"innerhtml|insertadjacent|innertext|textcontent|\.html\(|\.append\(|attachshadow"
    rb"|createelement\(.(?!script|link|style|i?frame|img)|document\.write(?:ln)?\((?![^)]*(?:scr|@|date|style))"
)
_WRITES_WIDGET = re.compile(rb"search[-_]?results?|cookie[-_ ]?(?:consent|notice|banner)")
_SCRIPT_LINK = re.compile(
    rb"""href=["']?(?:#!?/\w|#!\w|javascript:(?!\s*(?:void|;|["'>]|(?:window\.)?(?:history|print|close))))"""
    rb"""|onclick=["'][^>]{0,200}?(?:location\b|window\.open|\b(?:go|nav|open|load)\w*\(['"\d])|\srole=["']?link\b"""
)
_TEMPLATE = re.compile(rb"\s(?:data-)?(?:ng-app|ng-repeat|v-for|v-cloak|x-for)\b|hx-trigger=.(?:load|revealed)")
# These rule out most pages. Each starts with a fixed character, which makes it far faster than the expressions above.
_SCRIPT_LINK_HINTS = (
    re.compile(rb"#[/!]"),
    re.compile(rb":(?<=javascript:)"),
    re.compile(rb"k(?:(?<=onclick)|(?<=role=link)|(?<=role=.link))"),
)
_TEMPLATE_HINT = re.compile(rb"-(?<=[gvx]-)(?:app|repeat|for|cloak|trigger)\b")

_EMPTY_PAGE = 40  # Characters of text, besides that of links, on a page that says next to nothing.
_SHORT_PAGE = 400  # With less than this, any empty element with an id may be waiting for content.


def sign(markup: bytes, prose_length: int) -> str | None:
    """Why the page seems to need a browser, or None. Pages from one template give the same reason."""
    markup = markup.lower()
    if any(hint.search(markup) for hint in _SCRIPT_LINK_HINTS) and _SCRIPT_LINK.search(markup):
        return "script links"
    if b"<script" not in markup:
        return None
    scripts = _INLINE_SCRIPT.findall(markup)
    inline = b"\n".join(scripts)
    writes, loads_more = _WRITES_DOM.search(inline), b"src=" in markup or b"import" in inline
    if prose_length < _EMPTY_PAGE and (writes or loads_more or b"location" in inline):
        return "an empty shell"
    for tag, attributes, placeholder in _EMPTY_ELEMENT.findall(markup):
        names = [tag, *_NAME.findall(attributes)]
        if _HIDDEN.search(attributes) or any(map(_WIDGET.search, names)):
            continue
        is_slot = placeholder or any(map(_MOUNT_POINT.fullmatch, names)) or tag == b"tbody"
        is_likely = prose_length < _SHORT_PAGE and (b"-" in tag or b" id=" in attributes)
        if (is_slot or is_likely) and (writes or loads_more):
            return f"an empty {names[-1].decode(errors='replace')}"
    if _TEMPLATE_HINT.search(markup) and _TEMPLATE.search(markup):
        return "a template"
    if writes and any(_WRITES_DOM.search(script) and not _WRITES_WIDGET.search(script) for script in scripts):
        return "a script that writes"
    return None
