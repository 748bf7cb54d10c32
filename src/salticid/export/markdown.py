"""Pages, threads or states, as a folder of Markdown files or as one `llms-full.txt`."""

import itertools
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from salticid.errors import Error
from salticid.export.paths import relative_path, tag
from salticid.extract.inline import escape, paragraph
from salticid.reports.rows import Row


class Document(NamedTuple):
    key: str  # No other has it.
    url: str
    title: str | None
    markdown: str
    facts: dict[str, object]  # For its front matter.


def is_original(page: Row) -> bool:
    return bool(page.markdown) and not page.duplicate_of


def of_pages(pages: Iterable[Row]) -> Iterator[Document]:
    for page in pages:
        facts = {name: page[name] for name in ("author", "date", "language", "fetched_at")}
        yield Document(page.url, page.url, page.title, page.markdown, facts)


def of_posts(posts: Iterable[Row]) -> Iterator[Document]:
    """One for each thread."""
    for url, thread in itertools.groupby(posts, key=lambda post: post.thread_url):
        own = list(thread)
        first, positions = own[0], {post.id: post.position for post in own}
        parts = [_heading(first.thread_title or url)]
        for post in own:
            reply = f"in reply to {positions[post.parent]}" if post.parent in positions else None
            about = ", ".join(filter(None, [post.author or "Unknown", post.posted_at, reply]))
            parts += [_heading(f"{post.position}. {about}", level=2), post.markdown]
        facts = {"board": first.board, "author": first.author, "date": first.posted_at}
        yield Document(first.id, url, first.thread_title, "\n\n".join(parts), facts)


def of_states(states: Iterable[Row]) -> Iterator[Document]:
    """Each with all its visible text, under the clicks that reach it."""
    for state in states:
        title = " › ".join([state.title or state.url, *state.clicks])
        lines = (paragraph([escape(line)]) for line in state.text.splitlines() if line.strip())
        url = state.url if state.url.startswith(("http://", "https://")) else state.app  # Not `about:blank`.
        yield Document(state.id, url, title, "\n\n".join([_heading(title), *lines]), {"state": state.id})


OF_TABLE = {"pages": of_pages, "posts": of_posts, "states": of_states}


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
        heading, _, body = document.markdown.partition("\n")
        if not heading.startswith("# "):
            heading, body = _heading(document.title or document.url), document.markdown
        out.write(f"{heading}\n\nSource: {document.url}\n\n{body.strip(chr(10))}\n\n---\n\n".encode())


def _heading(text: str, level: int = 1) -> str:
    return "#" * level + " " + escape(" ".join(text.split())).replace("#", "\\#")
