"""What can be found wrong with a crawl's use of a browser or with its focus, before its folder is touched."""

from salticid.browser import finding
from salticid.errors import UsageError
from salticid.inputs import guides
from salticid.model.guide import Guide
from salticid.model.settings import Settings, flag_of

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


def check_focus(settings: Settings) -> None:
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
        finding.executable(settings.browser)
    return guide
