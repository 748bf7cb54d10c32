"""Whether sending a GET form might change something.

A form is more often an action than a link is, so what would only make a link suspect makes a form a plain action.
And as no list has every verb, a form also has to show that it only reads.
"""

import re

from salticid.web import urls
from salticid.web.actions import addresses, commands, paging, tokens, vocabulary
from salticid.web.actions.commands import OBJECTS, Action, Doubt, word_set
from salticid.web.actions.links import Signs
from salticid.web.forms import Form, Submission

_SENDING = frozenset({"submit", "apply"})  # Verbs that say nothing of what a form does.
_VIEWS = frozenset({"archive", "report"})  # Verbs that more often name what a form shows.
_GOING, _NEUTRAL, _LANGUAGES = map(word_set, (vocabulary.GOING, vocabulary.SENDING, vocabulary.LANGUAGES))
_SHOWING_UNSPACED = re.compile("|".join(vocabulary.SHOWING_UNSPACED.split()))
_VIEW_FIELDS = word_set("sort sortby order orderby dir filter view page limit category cat tag year month")
_HELD = Signs.ACTION | Signs.PLAIN_ACTION


def signs_of(form: Form, submission: Submission, page_url: str = "", language: str = "") -> Signs:
    """`page_url` and `language` are those of the page that has the form."""
    url, button = submission.url, submission.button
    methods = {value.lower() for name, value in addresses.query_pairs(url) if name.lower() == "_method"}
    if (
        form.is_guarded
        or methods - {"get"}
        or tokens.named_in(url)
        or (_commands(button) and _has_verb(button, _SENDING))
        or any(map(commands.is_command, submission.labels))
        or any(map(_changes_something, addresses.actions_in(url)))
    ):
        return _HELD
    return _doubt(form, submission, page_url, language) | (Signs.ACTION if _commands(button) else Signs.NONE)


def _doubt(form: Form, submission: Submission, page_url: str, language: str) -> Signs:
    """For a form that names no known action. `Signs.ACTION` holds it back only when signed in."""
    url, button = submission.url, submission.button
    said, pairs = commands.words(button), list(addresses.query_pairs(url))
    if _shows(button):
        return Signs.NONE
    if not pairs:  # A link in the shape of a button.
        return Signs.ACTION
    chosen = {name for field in form.fields if len(field) > 1 for choice in field for name, _ in choice.pairs}
    is_view = bool(chosen) and all(_VIEW_FIELDS.intersection(commands.words(name)) for name in chosen)
    is_value = any(said == commands.words(value) for name, value in pairs if name in chosen)
    goes = not _GOING.isdisjoint(said[:1])
    if said and not (goes or is_value or said[0] in _NEUTRAL):
        is_foreign = language not in {"", *_LANGUAGES}  # Its "Show" would be unknown too.
        if paging.is_named_after(form.action, button) or not (is_view or is_foreign):
            return _HELD
    elif is_view:
        return Signs.NONE
    # A hidden field that names an item says what the choice is done to, unless it is the page's own.
    items = {pair for pair in pairs if pair[0] not in chosen and paging.names_item(*pair)}
    is_here = bool(page_url) and urls.path(page_url) == urls.path(url)
    if not is_view and items - set(addresses.query_pairs(page_url) if is_here else ()):
        return _HELD
    return Signs.NONE if goes and not items else Signs.ACTION


def _shows(label: str) -> bool:
    said = commands.words(label)
    has_verb = any(word in paging.SHOWING for word in said[:1] + said[-1:] if word not in OBJECTS)
    return has_verb or bool(_SHOWING_UNSPACED.search(label)) or paging.says_more(label)


def _commands(label: str) -> bool:
    return commands.is_command(label) or any(map(commands.effects, commands.words(label)[:1]))


def _changes_something(action: Action) -> bool:
    name, is_pair, value = action.name.partition("=")
    field = commands.parse(name) if is_pair else None
    if field and field.doubt is Doubt.ALSO_A_PAGE:  # As in `?start=20`.
        return _has_verb(value, _SENDING | _VIEWS)
    return not commands.effects(action.name) or _has_verb(action.name, _SENDING | _VIEWS)


def _has_verb(text: str, other_than: frozenset[str]) -> bool:
    return any(commands.effects(word) for word in commands.words(text) if word not in other_than)
