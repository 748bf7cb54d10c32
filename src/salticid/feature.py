"""What a feature adds to the core. `features.py` lists the features."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from salticid.model.options import Option
from salticid.model.settings import FeatureOptions, Settings

if TYPE_CHECKING:  # `salticid --help` imports the features for their options alone.
    from salticid.engine.shards import Shards
    from salticid.export.formats import Format
    from salticid.inputs.seeds import Seed
    from salticid.model.access import Access
    from salticid.model.job import Job
    from salticid.model.plugin import Plugin
    from salticid.model.visit import Visit
    from salticid.reports.rows import Row, Table
    from salticid.store.folder import Manifest
    from salticid.store.queue import QueueEntry
    from salticid.store.reader import Reader
    from salticid.store.restore import Section


@dataclass
class Launch:
    """A run that is about to start. Its folder is not locked yet, so nothing may be written there."""

    root: Path
    manifest: "Manifest"  # As the last run left it.
    options: dict[str, Any]  # Those that were given. A feature may add what they imply.
    declared: Mapping[str, Option]
    seeds: list["Seed"]  # The first of them.
    access: "Access"
    say: Callable[[str], None]
    # Features add to these.
    plugins: list["Plugin"] = field(default_factory=list)
    more_seeds: list["Seed"] = field(default_factory=list)
    finds_seeds: bool = False  # So none need be given.
    visits: list["Visit"] = field(default_factory=list)  # To queue, though their origins are no seeds'.
    when_locked: list[Callable[["Job", "Shards"], None]] = field(default_factory=list)

    @property
    def settings(self) -> Settings:
        """The folder's, with the options put in and every default filled in."""
        saved = self.manifest.settings
        return saved.updated(dict.fromkeys(self.declared) | saved.by_name() | self.options, self.declared)


class Feature:
    """The methods for a run are in the order in which it calls them. Each imports what it needs when it is called."""

    options: ClassVar[type[FeatureOptions]] = FeatureOptions

    def check(self, launch: Launch) -> None:
        """Refuse options that do not go together, and add those that are implied."""

    def prepare(self, launch: Launch, job: "Job") -> None:
        """Read or fetch what the run needs, and add a plugin. `job` has the seeds' origins and credentials."""

    def publish(self, reader: "Reader") -> None:
        """Write files for people, after a run."""

    def outcome(self, reader: "Reader") -> Iterable[str]:
        """Lines to tell the user after a crawl. Raises `Error` if the crawl has failed at its purpose."""
        return ()

    def tables(self) -> Sequence["Table"]:
        return ()

    def formats(self) -> Sequence["Format"]:
        return ()

    def sections(self) -> Sequence["Section"]:
        """What a WACZ must carry of its stored state, for an import to give the same tables."""
        return ()

    def add_to_status(self, reader: "Reader", status: "Row") -> None:
        """Add fields to what `status` says."""

    def add_to_why(self, reader: "Reader", entry: "QueueEntry | None", why: "Row") -> None:
        """Add fields to what `why` says of a URL."""
