"""A user's instructions for exploring an application: what to click, avoid, type and allow."""

from dataclasses import dataclass, field

# Ways to find one element, of which the first that finds anything counts: CSS, `xpath/…`, or the text that it shows.
Target = tuple[str, ...]


@dataclass
class Guide:
    click: list[Target] = field(default_factory=list)  # Also these, even if they look unsafe.
    only: bool = False  # Nothing but what is named.
    never: list[Target] = field(default_factory=list)  # Nor anything inside them.
    values: dict[Target, tuple[str, ...]] = field(default_factory=dict)  # Each is tried in its field or list.
    paths: list[list[Target]] = field(default_factory=list)  # Each is walked from the start, before anything else.
    allow: list[str] = field(default_factory=list)  # Globs of requests that may be sent, whatever they do.

    def targets(self) -> list[Target]:
        """All of them. The page says which of these each control is, by number."""
        steps = (step for path in self.paths for step in path)
        return list(dict.fromkeys([*self.click, *self.never, *self.values, *steps]))
