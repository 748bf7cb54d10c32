"""The options that make a crawl learn a site's structure."""

from dataclasses import dataclass

from salticid.model import values
from salticid.model.options import option
from salticid.model.settings import REACH, FeatureOptions
from salticid.spelling import Opt


@dataclass(frozen=True)
class ForumOptions(FeatureOptions):
    # fmt: off
    like: tuple[str, ...] = option((), REACH, values.texts, "URL",
        "Collect the pages that are built like this one, and follow only the links that lead to such pages.",
        label="Pages like these")
    forum: bool = option(False, REACH, values.switch, "",
        "Learn the site as a forum, and follow only what leads to posts.", label="A forum")
    # fmt: on

    @property
    def goal(self) -> str:
        """In words. It is empty for a plain crawl."""
        return "as a forum" if self.forum else f"with {Opt('like')}" if self.like else ""
