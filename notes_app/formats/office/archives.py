"""The zip files of XML in which Office, OpenDocument and EPUB keep a document, within the limits on unpacking."""

import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias
from urllib.parse import unquote

from lxml import etree

from notes_app.formats.note import Unreadable

MAX_UNPACKED_BYTES = 500_000_000
MAX_XML_BYTES = 100_000_000
_TEXT_ENDINGS = (".xml", ".rels", ".xhtml", ".html", ".htm", ".opf", ".ncx")

# lxml has no types.
Element: TypeAlias = Any


class Relationship(NamedTuple):
    # The last word of the relationship's type, such as "footnotes". Strict OOXML differs only before that word.
    kind: str
    part: str


class Archive:
    def __init__(self, file: zipfile.ZipFile) -> None:
        self._file = file
        # Office ignores letter case in the names of parts.
        self._members = {member.filename.lower(): member for member in file.infolist()}

    def has(self, part: str) -> bool:
        return part.lower() in self._members

    def read(self, part: str) -> bytes:
        if not self.has(part):
            raise Unreadable(f"damaged: its part {part} is missing")
        member = self._members[part.lower()]
        # The size is checked again here, since a part that is XML may have any ending.
        _check_xml_size(member.file_size)
        return self._file.read(member)

    def xml(self, part: str) -> Element:
        parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
        try:
            return etree.fromstring(self.read(part), parser)
        except etree.XMLSyntaxError:
            raise Unreadable(f"damaged: its part {part} is not well-formed XML") from None

    def relationships(self, part: str) -> dict[str, Relationship]:
        """Returns the parts that `part` refers to, by id. For "", returns those of the whole file."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        if not self.has(listing):
            return {}
        found = {}
        for element in self.xml(listing):
            target = part_at(part, element.get("Target", ""))
            if element.get("TargetMode") != "External" and self.has(target):
                found[element.get("Id")] = Relationship(element.get("Type", "").rpartition("/")[2], target)
        return found

    def main_part(self) -> str:
        for kind, part in self.relationships("").values():
            if kind == "officeDocument":
                return part
        raise Unreadable("damaged: a zip file with no Office document in it")


@contextmanager
def open_archive(location: str, kind: str) -> Iterator[Archive]:
    """`kind` is what a message calls the file, such as "Word"."""
    try:
        file = zipfile.ZipFile(location)
    except zipfile.BadZipFile:
        raise Unreadable(f"a damaged or encrypted {kind} file") from None
    with file:
        _check_sizes(file.infolist())
        archive = Archive(file)
        if _is_encrypted_open_document(archive):
            raise Unreadable(f"an encrypted {kind} file")
        yield archive


def check_if_archive(location: str, kind: str) -> None:
    """Applies the limits for a library that detects formats by content, and so unpacks a zip file of any name."""
    with open(location, "rb") as file:
        is_zip = file.read(2) == b"PK"
    if is_zip:
        with open_archive(location, kind):
            pass


def part_at(origin: str, address: str) -> str:
    """Resolves a relative address that stands in the part `origin`."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(origin), unquote(address))).lstrip("/")


def name_of(element: Element) -> str:
    """Returns the tag without its namespace, which differs between versions of a format. An entity has no name."""
    tag = element.tag
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def attribute(element: Element | None, name: str) -> str:
    """Looks in every namespace. Returns "" if the attribute or the element is missing."""
    if element is not None:
        for key, value in element.items():
            if key.rpartition("}")[2] == name:
                return str(value)
    return ""


def relationship_id(element: Element) -> str:
    """Returns r:id. `attribute` would confuse it with a plain id on the same element."""
    return next((str(value) for key, value in element.items() if key.endswith("}id")), "")


def _is_encrypted_open_document(archive: Archive) -> bool:
    manifest = "META-INF/manifest.xml"
    return archive.has(manifest) and archive.xml(manifest).find(".//{*}encryption-data") is not None


def _check_sizes(members: list[zipfile.ZipInfo]) -> None:
    # zipfile never reads past a member's stated size, so these sums are true bounds.
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise Unreadable(f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // 1_000_000} MB")
    _check_xml_size(sum(member.file_size for member in members if member.filename.lower().endswith(_TEXT_ENDINGS)))


def _check_xml_size(size: int) -> None:
    if size > MAX_XML_BYTES:
        raise Unreadable(f"its text unpacks to more than the limit of {MAX_XML_BYTES // 1_000_000} MB")
