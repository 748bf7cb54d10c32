"""What can be found wrong with a crawl's use of a browser, before its folder is touched."""

from salticid.browser import finding
from salticid.errors import UsageError
from salticid.inputs import guides
from salticid.model.guide import Guide
from salticid.model.settings import Settings


def check_browsing(settings: Settings) -> Guide:
    """Gives the guide, since reading it is the check."""
    if settings.explore and settings.render == "never":
        raise UsageError("Exploring needs a browser, which --render never forbids.")
    guide = guides.read(settings.guide)
    if settings.explore or settings.render == "always" or (settings.browser and settings.render != "never"):
        finding.executable(settings.browser)
    return guide
