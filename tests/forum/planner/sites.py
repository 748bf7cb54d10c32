"""What the made-up sites share. A page exists once it has been linked to, and each site knows its own truth."""

import re
from urllib.parse import unquote

from tests.server import prose


class MadeUp:
    def __init__(self):
        self.views = {}

    def at(self, address, view, *arguments):
        self.views[address] = lambda: view(*arguments)
        return address

    def answer(self, path):
        view = self.views.get(self.plain(path))
        return view and view()

    def plain(self, path):
        return re.sub(r"[?&;](?:sid|visit)=\w+", "", unquote(path))


def a(address, text, attributes=""):
    return f'<a href="{address.replace("&", "&amp;")}" {attributes}>{text}</a>'


def phrase(seed, words):
    return prose(seed, words).rstrip(".")


def slug(text):
    return text.lower().replace(" ", "-")


def pages_of(items, size):
    return [items[start : start + size] for start in range(0, len(items), size)] or [[]]
