"""What a page's HTML tells of its scripts: the traits that sort pages into kinds, and the plain need of a browser."""

import re
import zlib
from collections.abc import Callable
from functools import lru_cache

# All of these read markup in lower case.
_SCRIPT = re.compile(rb"<script([^>]{0,4000}+)>((?:[^<]++|<(?!/script))*+)")
_SOURCE = re.compile(rb"""\ssrc\s*=\s*["']?([^"'\s>?#]*)""")
_IS_DATA = re.compile(rb"""\stype\s*=\s*["']?[^"'\s>]*(?:json|template|html|math|plain|importmap|rules)""")
_HANDLER = re.compile(  # It starts with a rare character, and so is fast.
    rb"""=(?:(?<=\sonload=)|(?<=\sonclick=)|(?<=\sonchange=)|(?<=\sonsubmit=)|(?<=\sonmousedown=)|(?<=\sondblclick=))"""
    rb"""(?:"([^"]*+)|'([^']*+)|([^\s>]*+))"""
)
_SCRIPT_URL = re.compile(rb"""javascript:(?:(?<="javascript:)([^"]*+)|(?<=['=]javascript:)([^'>]*+))""")
_POST_FORM = re.compile(rb"""<form\s[^<>]*?method\s*=\s*["']?post[^<>]*+>((?:[^<]++|<(?!/form))*+)""")
_FIELD = re.compile(rb"""<textarea|<input(?![^<>]*type\s*=\s*["']?(?:hidden|submit|image|button))""")
_BUTTON = re.compile(rb"""<button|type\s*=\s*["']?(?:submit|image)""")
# What a script may listen to or fill: a control, or a box with no elements and next to no text.
_HOOK = re.compile(
    rb"""<(?:(button|select|a(?=\s[^>]{0,200}?href=["']?#!?["'\s>])|input(?=[^<>]*?type=["']?button))([^<>]*+)"""
    rb"|(div|main|section|article|ul|ol|table|tbody|nav|[a-z]++-[a-z-]++)([^<>]*+)>[^<]{0,60}+</)"
)
_NAME = re.compile(rb"""\s(?:id|class)\s*=\s*["']?([\w-]+)""")
_LITERAL = re.compile(rb""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|&quot;.*?&quot;|&#39;.*?&#39;""")
_USED_NAME = re.compile(rb"(?<![\w$])[a-z_$][\w$]*+(?=\s*+[(=.])")
_CHECKSUM = re.compile(rb"(?<![a-z0-9])(?=[a-z]*+\d)[a-z0-9]{8,}")
_VARYING = re.compile(_CHECKSUM.pattern + rb"|\d+")
_LONGEST_CODE = 20_000  # Bytes. The rest is data.

_EMPTY_BOX = re.compile(rb"<(?:(?:div|main|section)\s[^<>]*?\bid=|[a-z]++-)[^<>]*+>\s*+</")
_WRITES = re.compile(rb"\.innerhtml\s*\+?=|\.insertadjacenthtml\(|\.html\([^)]")
_LEAVES = re.compile(rb"location(?:\.href)?\s*=(?!=)|location\.(?:replace|assign)\(")
# A box with nothing in it, or with a few words that trail off, as "Loading…" does.
_VACANCY = re.compile(
    rb"<(div|main|section|article|ul|ol|table|tbody|p|span|pre|[a-z]++-[a-z-]++)((?:\s[^<>]*+)?)>"
    rb"\s*+([^<]{0,40}?(?:\.\.\.|\xe2\x80\xa6|&hellip;))?\s*+</\1>"
)
_FILLS = re.compile(
    _WRITES.pattern + rb"|\.(?:textcontent|innertext)\s*\+?=(?!=)|\.(?:append(?:child)?|replacechildren)\("
)
_QUOTED_NAME = re.compile(rb"""["'`][#.]?([\w-]++)["'`\s]""")
_LOADS = re.compile(rb"\bfetch\(|xmlhttprequest|\$\.(?:ajax|get|getjson)\(")
_PRINTS = re.compile(rb"""document\.write(?:ln)?\(\s*+(?!["']<scr|unescape|new date|\(new date)""")
_ON_LOAD = re.compile(rb"<body\s[^<>]*?\bonload\s*=")
_EMPTY_PAGE = 40  # Characters of text, besides that of links, on a page that says next to nothing.
_SHORT_PAGE = 400  # With less than this, an empty box may be waiting for the content.


def traits(lower: bytes) -> tuple[set[str], set[str]]:
    """The code that a page runs, and the elements that code may work on. Pages from one template have the same.

    A form that is only a button to POST with counts as code, since it too takes a browser.
    """
    code = {f"the handler {_gist(text[:_LONGEST_CODE])}" for text in set(_handlers(lower))}
    for attributes, text in _SCRIPT.findall(lower):
        if source := _SOURCE.search(attributes):
            code.add(f"the script {_file_name(source[1])}")
        elif text.strip() and not _IS_DATA.search(attributes):
            code.add(f"the script {_gist(text[:_LONGEST_CODE])}")
    for form in _POST_FORM.findall(lower):
        if _BUTTON.search(form) and not _FIELD.search(form):
            code.add("a button that posts")
    hooks = {_element(b"".join(found[::2]), b"".join(found[1::2])) for found in _HOOK.findall(lower)} if code else set()
    return code, hooks


def sign(markup: bytes, prose_length: int) -> str | None:
    """Why the page plainly needs a browser, or None. Many that need one show no sign: only rendering them tells."""
    lower = markup.lower()
    scripts = [(attributes, text) for attributes, text in _SCRIPT.findall(lower) if not _IS_DATA.search(attributes)]
    if scripts and (prose_length < _EMPTY_PAGE or (prose_length < _SHORT_PAGE and _EMPTY_BOX.search(lower))):
        return "an empty shell"
    return "a script that writes" if any(_WRITES.search(text) for _, text in scripts) else None


def awaits_content(lower: bytes, text_length: Callable[[], int]) -> bool:
    """Whether a page that is seen alone should be rendered. The length of its main text is asked only if it matters.

    Having scripts is not enough: it must say next to nothing, or have a place that is plainly kept for them to fill.
    """
    scripts = [text for attributes, text in _SCRIPT.findall(lower) if not _IS_DATA.search(attributes)]
    if not scripts and b"onload" not in lower:
        return False
    code, length = b"\n".join(scripts), text_length()
    if length < _EMPTY_PAGE or _PRINTS.search(code):
        return True
    vacancies = _VACANCY.findall(_SCRIPT.sub(b"", lower))
    if length < _SHORT_PAGE:
        has_box = any(tag not in (b"p", b"span") or b"id=" in attributes for tag, attributes, _ in vacancies)
        if has_box or _WRITES.search(code) or (_LOADS.search(code) and _FILLS.search(code)) or may_redirect(lower):
            return True
    filling = b"\n".join(text for text in scripts if _FILLS.search(text))
    named = set(_QUOTED_NAME.findall(filling))
    return any(
        tag in (b"main", b"article", b"tbody")
        or (note and b"id=" in attributes)
        or not named.isdisjoint(_NAME.findall(attributes))
        for tag, attributes, note in vacancies
    )


def may_redirect(lower: bytes) -> bool:
    """Whether the page's own code names another address to go to, or runs on loading what may be in another file."""
    code = [*_handlers(lower), *(text for _, text in _SCRIPT.findall(lower))]
    return any(map(_LEAVES.search, code)) or bool(_ON_LOAD.search(lower))


def _handlers(lower: bytes) -> list[bytes]:
    return [b"".join(found) for found in _HANDLER.findall(lower) + _SCRIPT_URL.findall(lower)]


@lru_cache(maxsize=256)
def _gist(code: bytes) -> str:
    """A name for a piece of code, which is the same whatever its strings and numbers."""
    names = dict.fromkeys(_steady(name) for name in _USED_NAME.findall(_LITERAL.sub(b"", code)))
    return f"{'.'.join(list(names)[:3])[:40]}…{zlib.crc32(' '.join(sorted(names)).encode()):08x}"


@lru_cache(maxsize=1024)
def _element(tag: bytes, attributes: bytes) -> str:
    return f"<{_steady(b' '.join([tag, *_NAME.findall(attributes)]))}>"


def _file_name(address: bytes) -> str:
    """With its folder, and so the same however it is reached."""
    return _CHECKSUM.sub(b"*", b"/".join(address.lstrip(b"./").split(b"/")[-2:])[-200:]).decode(errors="replace")


def _steady(name: bytes) -> str:
    return _VARYING.sub(b"*", name[-200:]).decode(errors="replace")
