"""Whether sending a GET form might change something.

A form is more often an action than a link is, so what would only make a link suspect makes a form a plain action.
"""

from salticid.web.actions import addresses, commands, tokens
from salticid.web.actions.commands import Action, Doubt
from salticid.web.actions.links import Signs
from salticid.web.forms import Form, Submission

_SENDING = frozenset({"submit", "apply"})  # Verbs that say nothing of what a form does.
_VIEWS = frozenset({"archive", "report"})  # Verbs that more often name what a form shows.


def signs_of(form: Form, submission: Submission) -> Signs:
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
        return Signs.ACTION | Signs.PLAIN_ACTION
    return Signs.ACTION if _commands(button) else Signs.NONE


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
