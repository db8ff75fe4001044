"""A space holds documents that are searched together. This also spells text as the keyword index and its queries do."""

import hashlib
import re
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import filterfalse
from typing import Any

from notes_app.core.text import fold, without_terminal_codes
from notes_app.core.words import UNSPACED_RUN, pairs
from notes_app.formats.passages import Passage
from notes_app.indexing.database import IndexDatabase
from notes_app.indexing.schema import keyword_table, space_slug
from notes_app.storage.database import IN_LIST, as_list

NOTES = "notes"
# A store is rebuilt once it has seen this many deletions and as many as it has vectors.
DELETIONS_BEFORE_REBUILD = 2000

# A word that changes case inside, as in "maxRetries" or "JWTScope". The bounds keep base64 from making it slow.
_CAMEL_NAME = re.compile(r"\b(?=\w{0,60}?(?:[a-z][A-Z]|[A-Z]{2}[a-z]{2}))\w{3,80}", re.ASCII)
# One part of such a name: an acronym, a word or a number.
_CAMEL_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
# A short name that ends in a sign, as in "c++" or "f#".
_SIGNED_NAME = re.compile(r"\b(?P<letters>[a-z]{1,8})(?P<sign>\+\+|#)(?!\w)")
# A whole number with its thousands marked off, as in "1,200", "1.200" or "1'200".
_GROUPED_NUMBER = re.compile(r"[1-9](?<![\d.,].)\d{0,2}(?:[,.'’ ]\d{3}(?!\d))+")
_SIGN_WORDS = {"++": "plusplus", "#": "sharp"}


@dataclass(frozen=True, slots=True)
class Indexable:
    """A passage, with what the index keeps beside its text."""

    passage: Passage
    # The text that the encoder is given in front of the passage.
    label: str
    # Keywords that name its document: title, file name and aliases.
    names: str
    # Keywords that say where it stands: headings, folders and tags.
    context: str = ""
    # The part of the label that goes into the digest, if not all of it does.
    identity: str | None = None
    # Keywords that its text spells otherwise: the plain values of formatted numbers.
    values: str = ""

    def digest(self) -> bytes:
        """Passages with one digest share a vector."""
        label = self.label if self.identity is None else self.identity
        body = without_preamble(self.passage.text, self.passage.preamble)
        return hashlib.blake2b(f"{label}\0{body}".encode(), digest_size=16).digest()


def without_preamble(text: str, preamble: int) -> str:
    """A passage that is all preamble stays whole, so that there is something to embed."""
    return text[preamble:] or text


class Space:
    """The notes, or one profile's turns or memories. It keeps no state outside the database."""

    def __init__(self, index: IndexDatabase, name: str) -> None:
        self.index = index
        self.name = name
        self.slug = space_slug(name)
        self.table = keyword_table(name)
        index.add_space(name)

    @property
    def epoch(self) -> str:
        """Changes whenever the stores must start again from nothing."""
        return str(self.index.value("SELECT epoch FROM spaces WHERE name = ?", self.name) or "")

    @property
    def head(self) -> int:
        """The number of the latest change to its vectors, or 0 if there is none."""
        return int(self.index.value("SELECT max(seq) FROM vector_log WHERE space = ?", self.name) or 0)

    @property
    def newest_document(self) -> int:
        return int(self.index.value("SELECT max(id) FROM documents WHERE space = ?", self.name) or 0)

    def count(self) -> int:
        """Counts the passages. FTS5 keeps a small row for each in this table, which is the quickest to count."""
        return int(self.index.value(f"SELECT count(*) FROM {self.table}_docsize"))

    def vector_count(self) -> int:
        return int(self.index.value("SELECT count(digest) FROM vector_log WHERE space = ?", self.name))

    def put(self, key: str, parts: Iterable[Indexable], *, time: float, urgency: float = 0, **columns: Any) -> int:
        """Replaces a document and returns its id. The higher `time` plus `urgency`, the sooner it is embedded."""
        with self.index.write() as connection:
            self.remove([key])
            document = self.index.insert("documents", space=self.name, key=key, time=time, **columns)
            ids = [self._add_passage(connection, document, part) for part in parts]
            connection.executemany("INSERT INTO waiting VALUES (?, ?)", ((id_, time + urgency) for id_ in ids))
            self.index.attach_vectors(ids)
        return document

    def _add_passage(self, connection: sqlite3.Connection, document: int, part: Indexable) -> int:
        passage = part.passage
        inserted = connection.execute(
            """INSERT INTO passages
            (document, space, digest, first_line, last_line, page, preamble, heading, label, text, day)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            (
                document,
                self.name,
                part.digest(),
                passage.first_line,
                passage.last_line,
                passage.page,
                passage.preamble,
                passage.heading,
                part.label,
                passage.text,
                passage.day or None,
            ),
        )
        id_ = inserted.lastrowid or 0
        connection.execute(
            f"INSERT INTO {self.table} (rowid, names, context, body) VALUES (?, ?, ?, ?)",
            (id_, indexable(part.names), indexable(part.context), f"{indexable(passage.text)} {part.values}"),
        )
        return id_

    def remove(self, keys: Iterable[str]) -> None:
        documents = self.index.column(
            f"SELECT id FROM documents WHERE space = ? AND key {IN_LIST}", self.name, as_list(keys)
        )
        if not documents:
            return
        ids = as_list(documents)
        with self.index.write():
            self.index.run(
                f"DELETE FROM {self.table} WHERE rowid IN (SELECT id FROM passages WHERE document {IN_LIST})", ids
            )
            self.index.run(f"DELETE FROM documents WHERE id {IN_LIST}", ids)

    def clear(self) -> None:
        """Drops the documents and keeps their vectors, so that coming back embeds nothing."""
        self.index.clear_space(self.name)

    def restart_stores(self) -> None:
        self.index.restart_stores(self.name)

    def tidy(self) -> None:
        """Chroma never reuses the room of a deleted vector, so after many edits it starts again."""
        # The plus has SQLite go through the few deletions, and not through the whole space.
        deleted = self.index.value("SELECT count(*) FROM vector_log WHERE passage < 0 AND +space = ?", self.name)
        if deleted > DELETIONS_BEFORE_REBUILD and deleted > self.vector_count():
            self.restart_stores()
        self.index.drop_spare_vectors()

    def erase_removed(self) -> None:
        """Leaves no word or vector of removed documents in any index file."""
        with self.index.write():
            self.index.run(f"INSERT INTO {self.table} ({self.table}) VALUES ('optimize')")
            self.index.drop_spare_vectors(keep=0)
            self.restart_stores()
        self.index.erase_traces()


def name_parts(text: str) -> list[str]:
    """The parts of each camelCase name: "verifyJWT" gives "verify" and "jwt"."""
    parts = []
    # The pattern is slow, and most words have no capital. A table's figures and bars have no small letter.
    mixed_case = " ".join([word for word in filterfalse(str.islower, text.split()) if word != word.upper()])
    for name in _CAMEL_NAME.findall(mixed_case):
        parts += [part.lower() for part in _CAMEL_PART.findall(name)]
    return parts


def spell_signs(folded: str) -> str:
    """C++ and C# would otherwise both be the letter c."""
    if "++" not in folded and "#" not in folded:
        return folded
    return _SIGNED_NAME.sub(lambda name: name["letters"] + _SIGN_WORDS[name["sign"]], folded)


def indexable(text: str) -> str:
    """What the keyword index is given for a text."""
    text = without_terminal_codes(text)
    folded = spell_signs(fold(text))
    if not folded.isascii():
        folded = UNSPACED_RUN.sub(_as_pairs, folded)
    return " ".join((folded, *name_parts(text)))


def ungrouped_numbers(text: str) -> str:
    """Returns the numbers without their separators, so that a search for 1200 finds £1,200.00."""
    return " ".join("".join(filter(str.isdigit, number)) for number in _GROUPED_NUMBER.findall(text))


def _as_pairs(match: re.Match[str]) -> str:
    run = match[0]
    spaced = " ".join(pairs(run))
    # The last character stands alone too, so that a prefix query finds any single one.
    last = run[-1] if len(run) > 1 else ""
    return f" {spaced} {last} "
