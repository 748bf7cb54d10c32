"""Messages name options as the command line does. A caller in Python is told the keywords instead."""

import re
from collections.abc import Container, Iterator
from contextlib import contextmanager

from salticid.errors import Error
from salticid.features import OPTIONS
from salticid.model.options import flag_of

_OTHERS = ("as_of", "auth", "budget", "by", "cookies", "format", "kind", "min_score", "plan", "proxy", "since", "until")
_SWITCHES = ("all", "pagerank", "posted", *(name for name in OPTIONS if isinstance(OPTIONS[name].default, bool)))
_KEYWORDS = {flag_of(name): name for name in (*OPTIONS, *_OTHERS)}
_KEYWORDS |= {"--header": "headers", "--from": "since", "--to": "until"}
_KEYWORDS |= {flag_of(name): f"{name}=True" for name in _SWITCHES}
_KEYWORDS |= {flag_of(f"no_{name}"): f"{name}=False" for name in _SWITCHES}
_CHOICES = "|".join(option.metavar for option in OPTIONS.values() if option.metavar.islower())
# A whole command, between backticks or after a colon, is matched only to be passed over.
_FLAG = re.compile(rf"`[^`]*`|: salticid .*|(?<![^\s(])(--[a-z-]+)(?![\w/])(?: ('[^']*'|(?:none|{_CHOICES})\b))?")


def keywords(message: str, only: Container[str] | None = None) -> str:
    """`--max-pages` becomes `max_pages`, and `--render never` becomes `render='never'`.

    A caller that takes `only` some of the keywords is told the others as flags.
    """

    def spell(found: re.Match[str]) -> str:
        flag, value = found.groups()
        if flag not in _KEYWORDS or (only is not None and _KEYWORDS[flag].partition("=")[0] not in only):
            return found[0]
        if not value:
            return f"`{_KEYWORDS[flag]}`"
        value = "None" if value == "none" else value if value.startswith("'") else repr(value)
        return f"`{_KEYWORDS[flag].partition('=')[0]}={value}`"

    return _FLAG.sub(spell, re.sub(r"([Gg]ive) -o", r"\1", message).replace("Add -o PATH", "Give a path"))


@contextmanager
def with_keywords(only: Container[str] | None = None) -> Iterator[None]:
    """Around whatever a public function does. It also serves as a decorator."""
    try:
        yield
    except Error as error:
        vars(error).setdefault("_with_flags", str(error))
        error.args = (keywords(with_flags(error), only),)
        raise


def with_flags(error: Error) -> str:
    """The message as it was written, for the commands that go through the Python API."""
    return str(vars(error).get("_with_flags", error))
