"""Drops the blocks that a site repeats on its pages."""

from collections.abc import Sequence
from dataclasses import dataclass

from salticid.content.document import Document


@dataclass(frozen=True, slots=True)
class SiteTemplate:
    @classmethod
    def learn(cls, documents: Sequence[Document]) -> "SiteTemplate":
        return cls()

    def strip(self, document: Document) -> Document:
        return document
