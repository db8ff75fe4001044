"""What a reading has found so far, so that no part of a note is paid for twice. It holds no word of any note."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from notes_app.storage.database import IN_LIST, Database, as_list


class InPart(NamedTuple):
    # The first and last line of each quote, counted from 0 within the part.
    lines: tuple[tuple[int, int], ...]
    dropped: int


@dataclass(frozen=True)
class Findings:
    """A part goes by a digest of its text, the question and the model. So any turn's findings serve any other."""

    database: Database

    def of(self, digests: Iterable[str]) -> dict[str, InPart]:
        with self.database.connection():
            rows = self.database.rows(f"SELECT * FROM findings WHERE digest {IN_LIST}", as_list(digests))
            return {row["digest"]: InPart(tuple(map(tuple, json.loads(row["lines"]))), row["dropped"]) for row in rows}

    def add(self, turn: int, found: Mapping[str, InPart]) -> None:
        with self.database.write():
            for digest, each in found.items():
                columns = {"digest": digest, "lines": json.dumps(each.lines), "dropped": each.dropped}
                self.database.insert("findings", "REPLACE", turn=turn, **columns)
