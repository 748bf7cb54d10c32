"""Which seeds each credential and each permission was given for.

A folder can gain seeds with every run. What a command is given covers the seeds of that command, so a header for one
site never goes to another, and a saved `--ignore-robots` does not spread to sites that are added later.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from salticid.errors import UsageError
from salticid.model.access import COOKIES, LOGIN, Access, header_secret
from salticid.model.settings import DEFAULTS, Settings
from salticid.spelling import Opt

# The options that relax a safe default.
PERMISSIONS = ("ignore_robots", "allow_writes", "allow_private", "verify_tls", "guide")

Origins = frozenset[str]


class Grant(NamedTuple):
    name: str  # A permission, or a credential as `Access.names` calls it.
    origins: Origins  # A header has one grant for each group of origins that share a value.


class Coverage(NamedTuple):
    saved: list[Grant]  # For the manifest.
    origins: dict[str, Origins]  # What each name covers in this run.


def permissions(settings: Settings) -> list[str]:
    return [name for name in PERMISSIONS if getattr(settings, name) != getattr(DEFAULTS, name)]


def cover(
    saved: Sequence[Grant], settings: Settings, given: Iterable[str], access: Access, seeds: Origins, earlier: Origins
) -> Coverage:
    """Add a command's grants to a folder's.

    `given` names the command's own options, and `seeds` has its seeds' origins. `earlier` has the folder's.
    """
    active, given = permissions(settings), set(given)
    grants = [grant for grant in saved if grant.name in active or grant.name not in PERMISSIONS]
    covered = {name: _all_of(grants, name) for name in active}
    for name in given.intersection(active):
        # Another guide may hold another site's password, so it does not inherit the sites of the last.
        is_guide = name == "guide"
        covered[name] = _group(grants, name, seeds, earlier) if is_guide else covered[name] | (seeds or earlier)
    if access.has_browser_state:  # Each names its own domain, so one file serves all its sites.
        covered[COOKIES] = _all_of(grants, COOKIES) | seeds or earlier
    grants = [grant for grant in grants if grant.name not in covered] + [Grant(*pair) for pair in covered.items()]

    for name in [*map(header_secret, access.headers), *([LOGIN] if access.account else [])]:
        covered[name] = _group(grants, name, seeds, earlier)
        grants = _regrouped(grants, Grant(name, covered[name]))
    for origin, headers in access.headers_by_origin.items():
        for name in map(header_secret, headers):
            grants = _regrouped(grants, Grant(name, frozenset({origin})))
    return Coverage(grants, covered)


def lacking(coverage: Coverage, needs: Iterable[str], access: Access) -> Mapping[str, list[str]]:
    """For each origin, the credentials that it was crawled with and this run does not have."""
    missing: dict[str, list[str]] = {}
    for name in sorted(needs):
        for origin in _all_of(coverage.saved, name) - coverage.origins.get(name, frozenset()):
            if name not in map(header_secret, access.headers_by_origin.get(origin, ())):
                missing.setdefault(origin, []).append(name)
    return missing


def _all_of(grants: Iterable[Grant], name: str) -> Origins:
    return frozenset().union(*(grant.origins for grant in grants if grant.name == name))


def _group(grants: Iterable[Grant], name: str, seeds: Origins, earlier: Origins) -> Origins:
    """The origins that a value is meant for: its seeds, or with none those that had a value before."""
    groups = [seeds] if seeds else [grant.origins for grant in grants if grant.name == name]
    if len(groups) > 1:
        first, second, *_ = sorted(map(min, groups))
        raise UsageError(
            f"{first} and {second} were each given {name} separately, so it is not clear which this one is for. "
            f"Give the seed too, or name the site, as in {Opt('headers', first + ' Name: value')}."
        )
    return groups[0] if groups else earlier


def _regrouped(grants: Iterable[Grant], new: Grant) -> list[Grant]:
    others = (old._replace(origins=old.origins - new.origins) if old.name == new.name else old for old in grants)
    return [*(grant for grant in others if grant.origins), new]
