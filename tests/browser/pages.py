"""Small applications, and what was found in them."""

import json

from tests.server import Reply, prose

_HELPERS = "const $ = (css) => document.querySelector(css), show = (text) => { $('#app').textContent = text };"


def app(script, body=""):
    """A page with an empty `#app`. Its script can call `$(css)` and `show(text)`."""
    return f'<!doctype html><title>App</title>{body}<div id="app"></div><script>{_HELPERS}\n{script}</script>'


def data(value):
    return Reply(json.dumps(value), content_type="application/json")


def texts(name, count):
    return [prose(f"{name} {number}", 8) for number in range(count)]


def page_at(folder, url):
    return next(page for page in folder.pages() if page.url == url)


def missing(folder, wanted):
    shown = "\n".join(state.text for state in folder.states())
    return [text for text in wanted if text not in shown]
