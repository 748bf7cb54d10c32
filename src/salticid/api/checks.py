"""What can be found wrong with a crawl before its folder is touched."""

from collections.abc import Iterable
from pathlib import Path

from salticid.browser import discovery
from salticid.errors import UsageError
from salticid.inputs import guides
from salticid.model import grants
from salticid.model.access import PROXY, Access
from salticid.model.grants import Coverage, Origins
from salticid.model.guide import Guide
from salticid.model.policy import Policy
from salticid.model.settings import DEFAULTS, Settings, flag_of
from salticid.store.folder import MANIFEST, Manifest

_OF_EXPLORING = ("strategy", "max_events", "equivalence", "tabs")
_OF_A_BROWSER = ("guide", "max_scrolls")
_SUBJECTS = ("topic", "example", "ontology", "match")
# Each of these options is of use only with one of some others.
_NEEDS = {
    "concept": ("ontology",),
    "mmdb": ("country",),
    "counter_example": ("topic", "example", "ontology"),
    "model": _SUBJECTS,
    "stop_below": (*_SUBJECTS, "country"),
    "seed_search": ("topic", "concept"),
}


def check_policies(policies: Iterable[object]) -> None:
    if wrong := [policy for policy in policies if not isinstance(policy, Policy)]:
        raise UsageError(f"{wrong[0]!r} is not an instance of salticid.Policy.")


def check_start(manifest: Manifest, access: Access, has_work: bool) -> None:
    from salticid.fetch.proxies import Proxies

    Proxies(access.proxy)
    if not has_work and not manifest.origins:
        raise UsageError("There is nothing to crawl. Give a URL, or a list of them.")


def check_credentials(root: Path, manifest: Manifest, access: Access, coverage: Coverage, seeds: Origins) -> None:
    """A run needs those of its own seeds. With no seeds, it needs each that the folder names."""
    missing = set(manifest.needs) - set(access.names())
    if seeds:
        lacking = grants.lacking(coverage, manifest.needs, access)
        missing = (missing & {PROXY}).union(*(lacking.get(origin, ()) for origin in seeds))
    if missing:
        raise UsageError(
            f"{root} was crawled with {' and '.join(sorted(missing))}, which is never saved. "
            f"Give it again, or take it out of `needs` in {root / MANIFEST}."
        )


def check_heeded(given: Iterable[str], settings: Settings) -> None:
    """Refuse an option of this command that would do nothing. One that was saved may wait for a later run."""
    for name in (name for name in given if getattr(settings, name) != getattr(DEFAULTS, name)):
        if name in _OF_EXPLORING and not settings.explore:
            raise UsageError(f"{flag_of(name)} is for exploring. Add --explore, or use `salticid explore`.")
        if name in _OF_A_BROWSER and settings.render == "never":
            raise UsageError(f"{flag_of(name)} is for pages in a browser, which --render never forbids.")
        if name == "order" and settings.order == "depth" and (settings.is_focused or settings.forum or settings.like):
            raise UsageError("A topic, a forum and --like have an order of their own. Leave out --order depth.")


def check_focus(settings: Settings) -> None:
    if settings.order == "colony" and not settings.is_focused:
        raise UsageError(
            "--order colony needs --topic, --example, --ontology, --match or --country, since its spiders live on"
            " relevant pages. If it was saved, --order breadth drops it."
        )
    for name, others in _NEEDS.items():
        if (value := getattr(settings, name)) and not any(getattr(settings, other) for other in others):
            *some, last = map(flag_of, others)
            needed, nothing = f"{', '.join(some)} or {last}" if some else last, "''" if type(value) is tuple else "none"
            raise UsageError(f"{flag_of(name)} needs {needed}. If it was saved, {flag_of(name)} {nothing} drops it.")


def check_browsing(settings: Settings) -> Guide:
    """Gives the guide, since reading it is the check."""
    if settings.explore and settings.render == "never":
        raise UsageError("Exploring needs a browser, which --render never forbids.")
    guide = guides.read(settings.guide)
    if settings.explore or settings.render == "always" or (settings.browser and settings.render != "never"):
        discovery.executable(settings.browser)
    return guide
