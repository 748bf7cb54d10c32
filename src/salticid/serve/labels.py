"""What the web page calls each option and parameter, so that a message can use the words of its field."""

from collections.abc import Iterable

from salticid.features import OPTIONS
from salticid.spelling import Labels

# The options that are never saved, and so not declared.
SECRETS = {"headers": "Headers", "auth": "Password", "cookies": "Cookies", "proxy": "Proxy"}
_OF_SCREENS = {
    "as_of": "As it was at",
    "since": "From",
    "until": "To",
    "posted": "Posts, by when they were written",
    "model": "Rank by",
    "use": "For the use",
    "all": "Also duplicates and listings",
    "recursive": "With all that is in it",
}
_OF_THE_FORM = {name: option.label for name, option in OPTIONS.items()} | SECRETS


def for_request(parameters: Iterable[str]) -> Labels:
    """Where a parameter has the name of an option, the request's own is meant."""
    return Labels(_OF_SCREENS | _OF_THE_FORM | {name: _OF_SCREENS[name] for name in parameters if name in _OF_SCREENS})
