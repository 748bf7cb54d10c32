"""Documents, as a folder of Markdown files or as one `llms-full.txt`."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from salticid.errors import Error
from salticid.export.paths import relative_path, tag
from salticid.extract.inline import escape
from salticid.reports.rows import Document


def write_folder(documents: Iterable[Document], root: Path) -> None:
    root.mkdir(parents=True, exist_ok=True)
    root = root.resolve()
    taken: set[int] = set()
    for document in documents:
        name = relative_path(document.url)
        if hash(name.casefold()) in taken:  # Some file systems ignore case.
            name = f"{name.removesuffix('.md')}-{tag(document.key)}.md"
        taken.add(hash(name.casefold()))
        path = root / name
        if not path.resolve().is_relative_to(root):
            raise Error(f"{path} leads out of {root} through a symbolic link. Export into an empty folder.")
        path.parent.mkdir(parents=True, exist_ok=True)
        facts = {"url": document.url, "title": document.title, **document.facts}
        # A JSON string is also a YAML string.
        head = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in facts.items() if value)
        path.write_bytes(f"---\n{head}---\n\n{document.markdown}\n".encode())


def write_llms(documents: Iterable[Document], out: IO[bytes]) -> None:
    for document in documents:
        first, _, body = document.markdown.partition("\n")
        if not first.startswith("# "):
            first, body = heading(document.title or document.url), document.markdown
        out.write(f"{first}\n\nSource: {document.url}\n\n{body.strip(chr(10))}\n\n---\n\n".encode())


def heading(text: str, level: int = 1) -> str:
    return "#" * level + " " + escape(" ".join(text.split())).replace("#", "\\#")
