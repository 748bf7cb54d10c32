"""Rewrites the addresses in CSS. One that is missed here is stopped by the page's Content-Security-Policy."""

import re

from salticid.web import encoding
from salticid.web.css import addresses, without_hidden_letters
from salticid.web.rewriter.links import Links, Use

_UNSAFE = re.compile(r"""["\\\n\r\f<]""")
_CHARSET_RULE = re.compile(r'@charset "([\w-]+)";')
# A custom property may be used as a mask, and its relative address would be resolved where it is used.
_SAME_ORIGIN_ONLY = re.compile(r"[\w-]*mask[\w-]*\s*:|shape-outside\s*:|(?<![\w-])--[\w-]+\s*:", re.IGNORECASE)
_LONGEST_DECLARATION = 500


def decode_css(body: bytes, content_type: str) -> str:
    """A style sheet's text, without the rule that names its old encoding."""
    if "charset" not in content_type.lower() and (rule := _CHARSET_RULE.match(body[:100].decode("latin-1"))):
        content_type = f"text/css; charset={rule[1]}"
    css = encoding.decode(body, encoding.sniff(body, content_type, markup=False))
    return css[rule.end() :] if (rule := _CHARSET_RULE.match(css)) else css


def rewrite_css(css: str, links: Links) -> str:
    css, pieces, done = without_hidden_letters(css), list[str](), 0
    for reference, (start, end), is_import in addresses(css):
        target = links.relink(reference, Use.STYLE if is_import else _use_at(css, start)) or ""
        string = '"' + _UNSAFE.sub(lambda mark: f"\\{ord(mark[0]):x} ", target) + '"'
        pieces += css[done:start], string if css[start] in "\"'" else f"url({string})"
        done = end
    return "".join(pieces) + css[done:]


def _use_at(css: str, position: int) -> Use:
    before = css[max(0, position - _LONGEST_DECLARATION) : position]
    declaration = before[max(map(before.rfind, ";{}")) + 1 :]
    return Use.INLINE if _SAME_ORIGIN_ONLY.search(declaration) else Use.ASSET
