"""A page, a post and a state, each as the index takes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from salticid.derived import duplicates
from salticid.derived.caches import digest
from salticid.derived.derive import Derived
from salticid.extract.language import language_of
from salticid.forum.posts import Post


@dataclass
class Document:
    title: str
    text: str
    language: str | None
    digest: str  # By this,
    sketch: bytes = b""  # and this, its duplicates are known.
    headings: str = ""
    links: Mapping[str, str] = field(default_factory=dict)
    details: Mapping[str, Any] = field(default_factory=dict)  # What else a hit may show.


def of_page(derived: Derived, payload_digest: str, links: Mapping[str, str]) -> Document:
    fields = derived.fields()
    return Document(
        fields["title"] or "",
        fields["text"],
        fields["language"],
        payload_digest,
        derived.sketch,
        fields["_headings"],
        links,
        {"images": fields["_images"]},
    )


def of_post(post: Post, host: str, title: str, language: str | None) -> Document:
    # One post may be on several pages. A time such as "yesterday" reads differently on each.
    same = digest(host, title, post.author, post.text, post.is_time_exact and post.posted_at)
    details = {"author": post.author, "posted_at": post.posted_at, "permalink": post.permalink}
    return Document(title, post.text, language, str(same), details=details)


def of_state(name: str, title: str, text: str, clicks: list[str]) -> Document:
    details = {"state": name, "clicks": clicks}
    return Document(title, text, language_of(text), str(digest(title, text)), duplicates.sketch(text), details=details)
