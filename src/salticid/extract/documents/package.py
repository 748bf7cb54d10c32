"""The zip file that holds an Office, OpenDocument or EPUB file, read within limits."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterable
from urllib.parse import unquote

from lxml import etree

from salticid.extract.documents.converted import Unreadable
from salticid.web import media

MAX_UNPACKED = 100_000_000  # Bytes of the parts that hold text. Images are never unpacked.
MAX_RATIO = 200  # Real files pack up to about 50 times.
ANY_RATIO_BELOW = 5_000_000
MAX_TAGS = 2_000_000
MAX_DEPTH = 256  # That of libxml2.

Element = etree._Element

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError)


class Package:
    def __init__(self, data: bytes) -> None:
        if media.has_too_many_members(data):
            raise Unreadable(f"the file has more than {media.MAX_ZIP_MEMBERS:,} parts")
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _DAMAGE:
            raise Unreadable("the file is damaged: it is not a whole zip file") from None
        self.sizes = {member.filename: member.file_size for member in self._zip.infolist()}
        self.problems: list[str] = []
        self.max_size = min(MAX_UNPACKED, max(ANY_RATIO_BELOW, MAX_RATIO * len(data)))
        self._unpacked = 0
        self._tags_left = MAX_TAGS

    def check_size(self, names: Iterable[str]) -> None:
        """Refuse the file if these parts would pass the limit, before any is unpacked."""
        size = self._unpacked + sum(self.sizes.get(name, 0) for name in names)
        if size > self.max_size:
            raise Unreadable(f"the file unpacks to {size:,} bytes, where the limit is {self.max_size:,}")

    def markup(self, name: str) -> bytes:
        """A part of XML or HTML, cut where the file passes `MAX_TAGS`. One that can't be read is empty."""
        data = self._unpack(name)
        tags = data.count(b"<")
        if tags > self._tags_left:
            self.problems.append(f"the file has more than {MAX_TAGS:,} tags, and the rest is left out")
            data = data[: max(0, data.rfind(b"<", 0, len(data) * self._tags_left // tags))]
        self._tags_left -= min(tags, self._tags_left)
        return data

    def xml(self, name: str) -> Element | None:
        """The root of a part. Of a damaged one, what can be recovered."""
        if not (data := self.markup(name).lstrip()):
            return None
        parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True, remove_pis=True)
        try:
            root: Element | None = etree.fromstring(data, parser)
        except etree.XMLSyntaxError:
            root = None
        faults = [entry.message for entry in parser.error_log.filter_from_fatals()]
        doctype = None if root is None else root.getroottree().docinfo.internalDTD
        if b"<!ENTITY" in data or (doctype is not None and doctype.entities()):
            raise Unreadable(f"the file declares XML entities, in {name}")
        if any("depth" in fault for fault in faults):
            raise Unreadable(f"the file nests more than {MAX_DEPTH} deep, in {name}")
        if faults and self._tags_left:  # Or else it was cut here.
            self.problems.append(f"the file is damaged in {name}")
        return root

    def _unpack(self, name: str) -> bytes:
        if name not in self.sizes:
            self.problems.append(f"the file is damaged: it lacks {name}")
            return b""
        self.check_size([name])
        member = self._zip.getinfo(name)
        self._unpacked += member.file_size
        if member.flag_bits & 1:
            raise Unreadable("the file is encrypted")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # Others unpack without a bound.
            raise Unreadable("the file is packed by a method other than Deflate")
        try:
            with self._zip.open(member) as part:
                return part.read(member.file_size)  # With no size, one that lies about its own is unpacked in full.
        except _DAMAGE:
            self.problems.append(f"the file is damaged in {name}")
            return b""


def first_text(root: Element | None, *names: str) -> str:
    """The text of the first of these elements that has some, in whatever namespace."""
    found = () if root is None else (element.text for name in names for element in root.iter(f"{{*}}{name}"))
    return next((text for text in found if text and text.strip()), "")


def part_at(base: str, reference: str) -> str:
    """The name of the part that a reference in the part `base` points to."""
    if not reference:
        return base
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(reference))).lstrip("/")


def attribute(element: Element | None, name: str) -> str:
    """An attribute in whatever namespace: the strict and the transitional OOXML differ only in those."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), "")
