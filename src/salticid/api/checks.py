"""Checks of a crawl's options, seeds and credentials, made before its folder is touched."""

from collections.abc import Iterable
from pathlib import Path

from salticid import features
from salticid.browser import discovery
from salticid.errors import UsageError
from salticid.feature import Launch
from salticid.inputs import guides
from salticid.model import grants
from salticid.model.access import PROXY, Access
from salticid.model.grants import Coverage, Origins
from salticid.model.guide import Guide
from salticid.model.policy import Policy
from salticid.model.settings import DEFAULTS, Settings
from salticid.spelling import Opt, Phrase
from salticid.store.folder import MANIFEST, Manifest

_OF_A_BROWSER = ("guide", "max_scrolls")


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
        usual = (
            f"{root} was crawled with {' and '.join(sorted(missing))}, which is never saved. "
            f"Give it again, or take it out of `needs` in {root / MANIFEST}."
        )
        on_page = "This crawl signs in or uses a proxy, and those secrets can be given only on the command line."
        raise UsageError(str(Phrase(usual, on_page)))


def check_options(launch: Launch) -> None:
    """Refuse an option of this command that would do nothing. One that was saved may wait for a later run."""
    for feature in features.FEATURES:
        feature.check(launch)
    given, settings = launch.options, launch.settings
    for name in _OF_A_BROWSER:
        if name in given and getattr(settings, name) != getattr(DEFAULTS, name) and settings.render == "never":
            raise UsageError(f"{Opt(name)} is for pages in a browser, which {Opt('render', 'never')} forbids.")


def check_browsing(settings: Settings, needs_browser: bool) -> Guide:
    """Check that there is a browser if one is needed, and return the guide."""
    guide = guides.read(settings.guide)
    if needs_browser or settings.render == "always" or (settings.browser and settings.render != "never"):
        discovery.executable(settings.browser)
    return guide
