"""Markdown: CommonMark with tables, footnotes, formulas and front matter, as HTML.

It is rendered and written anew, so that its links are absolute and its raw HTML is read as a page's is.
"""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from html import escape
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from salticid.errors import FetchError
from salticid.extract.documents.converted import Converted, formula, note_reference, note_start
from salticid.web import nesting

MAX_DEPTH = 100
MAX_FRONT_MATTER = 20_000

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(.*?\n)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
# Any other tag within a line is more likely prose, like List<String>, and some would hide all that follows.
_INLINE_HTML = re.compile(
    r"<!--|</?(?:a|abbr|b|big|br|cite|code|dd|del|details|div|dl|dt|em|font|h[1-6]|hr|i|img|ins|kbd|li|mark|ol|p"
    r"|picture|pre|q|s|samp|small|source|span|strike|strong|sub|summary|sup|table|t[dhrt]|time|u|ul|var|wbr)[\s/>]",
    re.IGNORECASE,
)


def convert(text: str, max_nesting: int) -> Converted:
    fields, text = _front_matter(text.replace("\r\n", "\n").replace("\r", "\n"))
    parser, env = _parser(), dict[str, Any]()
    tokens = parser.parse(text, env)
    html = parser.renderer.render(tokens, parser.options, env)
    try:
        nesting.check(html.encode(errors="replace"), max_nesting)
    except FetchError as refusal:
        return Converted("", [refusal.detail])
    is_too_deep = any(token.level >= MAX_DEPTH - 1 for token in tokens)
    title = _field(fields, "title")
    if title and not any(token.tag == "h1" for token in tokens):  # A site's generator would make it the heading.
        html = f"<h1>{escape(title)}</h1>{html}"
    return Converted(
        html,
        [f"what nests more than {MAX_DEPTH} deep is left out"] if is_too_deep else [],
        title=title,
        author=_field(fields, "author", "authors"),
        date=_field(fields, "date", "published"),
        description=_field(fields, "description", "summary"),
        language=_field(fields, "lang", "language"),
    )


def _front_matter(text: str) -> tuple[dict[str, Any], str]:
    """The fields of YAML or TOML at the top, and the rest. Anything else between two rules is text."""
    if found := _FRONT_MATTER.match(text, endpos=MAX_FRONT_MATTER):
        try:
            fields = tomllib.loads(found[2]) if found[1] == "+++" else yaml.load(found[2], yaml.BaseLoader)
        except (yaml.YAMLError, ValueError, RecursionError):
            fields = None
        if isinstance(fields, dict):
            return fields, text[found.end() :]
    return {}, text


def _field(fields: dict[str, Any], *names: str) -> str:
    value = next((fields[name] for name in names if name in fields), "")
    items = value if isinstance(value, list) else [value]
    items = [item.get("name", "") if isinstance(item, dict) else item for item in items]
    return ", ".join(dict.fromkeys(str(item) for item in items if not isinstance(item, list | dict)))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH}).enable(["table", "strikethrough"])
    parser.use(footnote_plugin, inline=False, move_to_end=False)  # Moving them drops those that nothing refers to.
    parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # Unsafe links are dropped with a page's.
    for name in _RENDERED_HERE:
        parser.add_render_rule(name, _render)
    return parser


_RENDERED_HERE = (
    "html_inline math_inline math_inline_double math_block s_open s_close "
    "footnote_ref footnote_reference_open footnote_reference_close"
).split()


def _render(_renderer: object, tokens: Sequence[Token], index: int, _options: object, env: dict[str, Any]) -> str:
    token = tokens[index]
    match token.type:
        case "html_inline":
            return token.content if _INLINE_HTML.match(token.content) else escape(token.content)
        case "math_inline" | "math_inline_double":
            return formula(token.content)
        case "math_block":
            return f"<p>{formula(token.content, is_block=True)}</p>"
        case "footnote_ref":
            return note_reference(token.meta["id"] + 1)
        case "footnote_reference_open":
            number = env["footnotes"]["refs"][f":{token.meta['label']}"] + 1
            return note_start(number) if number else "<div>"
    return {"footnote_reference_close": "</div>", "s_open": "<del>", "s_close": "</del>"}.get(token.type, "")
