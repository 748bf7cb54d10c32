"""What the form of a crawl is made from: the declared options, and the seeds."""

import re

from salticid.features import OPTIONS
from salticid.model import units
from salticid.model.grants import PERMISSIONS
from salticid.model.options import Option
from salticid.model.settings import SIGNING_IN
from salticid.model.values import Choice, timeout
from salticid.reports import status
from salticid.serve import labels
from salticid.serve.api import shapes
from salticid.serve.api.endpoint import Json, Window, endpoint, listing
from salticid.serve.context import Context
from salticid.spelling import Opt
from salticid.store import folder
from salticid.store import seeds as stored
from salticid.store.folder import Manifest

_FLAG = re.compile(r"--([a-z]+(?:-[a-z]+)*)")
_MOST_ORIGINS = 20


@endpoint("GET /api/options", {"items": [shapes.OPTION]})
def options(context: Context) -> Json:
    """Every option of a crawl, with its default and its saved value as they would be typed.

    A `local` one is taken only on the command line, and its value is not told. `only_for` is null unless the option is
    a permission, and then has up to 20 origins if it holds for only some of the seeds'.
    """
    manifest = folder.read_manifest(context.root) if context.is_crawl else Manifest()
    secrets = {
        name: Option(None, SIGNING_IN, str, "", "", False, label, True) for name, label in labels.SECRETS.items()
    }
    return {"items": [_described(name, option, manifest) for name, option in (OPTIONS | secrets).items()]}


def _described(name: str, option: Option, manifest: Manifest) -> Json:
    choices = option.parse.choices if isinstance(option.parse, Choice) else ()
    kind = {bool: "switch", tuple: "list"}.get(type(option.default), "choice" if choices else "text")
    value = option.default if option.local else manifest.settings.by_name().get(name, option.default)
    only_for = None
    if name in PERMISSIONS and not option.local:
        covered = {origin for grant in manifest.grants if grant.name == name for origin in grant.origins}
        value = value if covered else option.default
        only_for = [] if covered.issuperset(manifest.origins) else sorted(covered)[:_MOST_ORIGINS]
    return {
        "name": name,
        "label": option.label,
        "group": option.group,
        "help": _FLAG.sub(lambda flag: str(Opt(flag[1].replace("-", "_"))), option.help),
        "kind": kind,
        "choices": choices,
        "default": _as_typed(option.default, option),
        "value": _as_typed(value, option),
        "local": option.local,
        "only_for": only_for,
    }


def _as_typed(value: object, option: Option) -> str:
    """A list has one item to a line."""
    if isinstance(value, tuple | list):
        return "\n".join(map(str, value))
    if isinstance(value, int) and option.parse is units.size:
        return units.written_size(value)
    if isinstance(value, bool | None):
        return {True: "true", False: "false", None: ""}[value]
    if isinstance(value, float) and option.parse in (units.duration, timeout):
        return f"{value:f}".rstrip("0").rstrip(".") + "s"
    return str(value)


@endpoint("GET /api/seeds", shapes.list_of(shapes.SEED))
def seeds(context: Context, window: Window) -> Json:
    """The seeds, each with what became of it at the end of its redirects."""
    with context.reading() as reader:
        given = window.of(stored.given(reader))
        return listing([status.of_seed(reader, url) for url in given["items"]], given["total"])


@endpoint("DELETE /api/seeds", {"removed": int})
def remove_seed(context: Context, *, url: str) -> Json:
    """Take a seed out, with its part of the scope. Its stored pages stay."""
    context.runs.remove_seed(url)
    return {"removed": 1}
