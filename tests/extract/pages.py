"""Builds pages for the tests, and reads Markdown back with an independent parser."""

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from salticid.extract.extract import from_html

URL = "https://site.example/guide/page.html"
MENU = "<nav><a href='/'>Home</a> <a href='/shop'>Shop</a> <a href='/about'>About us</a></nav>"

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def extract(body, head="", url=URL, language=None):
    return from_html(f"<!doctype html><html><head>{head}</head><body>{body}</body></html>", url, language)


def markdown(body, head=""):
    return extract(body, head).markdown


def rendered(source):
    return LexborHTMLParser(_PARSER.render(source)).body


def sentence(topic):
    return f"This paragraph is about {topic}, and it goes on for long enough that it reads as real prose about {topic}."


def prose(topic, count=4):
    return "".join(f"<p>{sentence(f'{topic} {number}')}</p>" for number in range(count))


def declared(schema_type):
    return f'<script type="application/ld+json">{{"@type": "{schema_type}"}}</script>'
