"""How forums and `--like` join the core: their options, the planner, and the table of posts."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from salticid.feature import Feature, Launch
from salticid.forum.options import ForumOptions
from salticid.model.plugin import Plugin
from salticid.model.policy import Policy
from salticid.reports.rows import Row, Selection, Table
from salticid.spelling import Phrase

if TYPE_CHECKING:
    from collections.abc import Iterator

    from salticid.model.job import Job
    from salticid.policies.learner import StoredPages
    from salticid.reports.rows import Document
    from salticid.store.reader import Reader

_POST_FIELDS: dict[str, Any] = {
    "id": str,
    "parent": str | None,
    "thread_url": str,
    **dict.fromkeys(("thread_title", "board"), str | None),
    "url": str,
    "permalink": str | None,
    "position": int,
    **dict.fromkeys(("author", "posted_at"), str | None),
    **dict.fromkeys(("text", "markdown"), str),
}


class PlannerPlugin(Plugin):
    """A plan leaves traps alone, and knows when it needs a browser. The learners' probes would only cost requests."""

    replaces_learners = saves_requests = True

    def __init__(self, is_forum: bool) -> None:
        self.compares_all_text = is_forum  # A new post need not be part of the main text.

    def policies(self, job: "Job") -> Sequence[Policy]:
        from salticid.forum.planner.policy import Planner

        return [Planner(job.settings, any(plugin.scores_pages for plugin in job.plugins))]


class PermalinksPlugin(Plugin):
    """For a plain crawl, which may meet a forum."""

    def learners(self, stored: "StoredPages") -> Sequence[Policy]:
        from salticid.forum.permalink_policy import Permalinks

        return [Permalinks(stored)]


class Forum(Feature):
    options = ForumOptions

    def check(self, launch: Launch) -> None:
        from salticid.forum import setup

        setup.check(launch)
        options = ForumOptions.of(launch.settings)
        launch.plugins.append(PlannerPlugin(options.forum) if options.goal else PermalinksPlugin())

    def publish(self, reader: "Reader") -> None:
        from salticid.forum import plan_files

        plan_files.write(reader)

    def outcome(self, reader: "Reader") -> Iterable[str]:
        from salticid.forum import setup

        return setup.outcome(reader)

    def tables(self) -> Sequence[Table]:
        return [Table("posts", _POST_FIELDS, _posts, _threads, if_empty=_why_no_posts, has_text=True)]


def _why_no_posts(reader: "Reader", as_of: float | None) -> str:
    if ForumOptions.of(reader.manifest.settings).forum:
        return "No stored page was found to be a thread."
    return f"They come from {Phrase('`salticid forum`', 'crawling as “A forum”')}."


def _posts(reader: "Reader", selection: Selection) -> "Iterator[Row]":
    from salticid.forum import tables  # It is slow to import.

    return tables.rows(reader, selection.as_of, selection.use)


def _threads(posts: Iterable[Row]) -> "Iterator[Document]":
    from salticid.forum import tables

    return tables.documents(posts)
