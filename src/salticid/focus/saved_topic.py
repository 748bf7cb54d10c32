"""`learned/focus/`: the examples and the concepts as they were read, so that a folder needs their sources no more."""

from pathlib import Path
from typing import Any

import orjson

from salticid.focus.topic import Concept, Label, Sample
from salticid.store import learned

_EXAMPLES, _CONCEPTS = "examples.json", "concepts.json"


def read_samples(root: Path) -> dict[str, list[Sample]]:
    """By their source."""
    return {source: list(map(Sample._make, found)) for source, found in _read(root, _EXAMPLES).items()}


def write_samples(root: Path, samples: dict[str, list[Sample]]) -> None:
    _write(root, _EXAMPLES, samples)


def read_concepts(root: Path) -> tuple[str | None, list[Concept]]:
    """The digest of the file that they came from, and the concepts."""
    saved = _read(root, _CONCEPTS)
    concepts = [Concept(iri, list(map(Label._make, labels)), up) for iri, labels, up in saved.get("concepts", ())]
    return saved.get("digest"), concepts


def write_concepts(root: Path, digest: str, concepts: list[Concept]) -> None:
    _write(root, _CONCEPTS, {"digest": digest, "concepts": concepts})


def _read(root: Path, name: str) -> dict[str, Any]:
    try:
        return dict(orjson.loads((root / learned.FOLDER / "focus" / name).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}  # They are then read from their sources again.


def _write(root: Path, name: str, value: object) -> None:
    (root / learned.FOLDER).mkdir(exist_ok=True)
    learned.write_if_changed(root / learned.FOLDER / "focus" / name, orjson.dumps(value, default=list).decode())
