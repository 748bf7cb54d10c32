"""Removes unmarked signatures: paragraphs that end post after post by one author."""

from collections.abc import Callable

MAX_PARAGRAPHS = 4
MIN_POSTS = 3
MIN_SHARE = 0.5  # Of the author's posts. Signatures change, and can be turned off.


def endings(text: str) -> list[str]:
    """The paragraphs that could be a signature, from the last. The first paragraph never is."""
    return text.split("\n\n")[1:][::-1][:MAX_PARAGRAPHS]


def unsigned(text: str, markdown: str, posts: int, uses: Callable[[str], int]) -> tuple[str, str]:
    """Text and Markdown without the signature. Of the author's `posts`, `uses` counts those that end in a paragraph."""
    for ending in endings(text):
        rest, _, last = markdown.rpartition("\n\n")
        if uses(ending) < max(MIN_POSTS, MIN_SHARE * posts) or not rest or last.startswith(">") or last.endswith("```"):
            break
        text, markdown = text.removesuffix(f"\n\n{ending}"), rest
    return text, markdown
