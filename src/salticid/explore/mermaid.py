"""The graph of states as a Mermaid flowchart."""

import re
from typing import IO

from salticid.explore.tables import explored, states_of
from salticid.store.reader import Reader

_LONGEST_LABEL = 60


def write(reader: Reader, as_of: float | None, out: IO[bytes]) -> None:
    out.write(b"flowchart LR\n")
    for app in explored(reader, as_of):
        shown: set[str] = set()
        for state in states_of(app):
            lines = state.text.split("\n")
            caption = next((line for line in lines if line not in shown), "") or state.title or state.url
            shown.update(lines)
            out.write(f'  s{state.id}["{_label(caption)}"]\n'.encode())
        for source, targets in app.edges().items():
            for target, events in targets.items():
                out.write(f'  s{source} -->|"{_label(events[0])}"| s{target}\n'.encode())


def _label(text: str) -> str:
    """Whatever Mermaid could take for markup goes as an entity."""
    return re.sub(r"[^\w ,.?!/-]", lambda mark: f"#{ord(mark[0])};", text[:_LONGEST_LABEL])
