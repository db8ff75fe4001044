"""The last request of each turn, kept so that the user can see exactly what was sent."""

import hashlib
import json
from typing import Any

from notes_app.storage.database import IN_LIST, Database, as_list


def save_request(database: Database, conversation: str, turn: int, request: dict[str, Any]) -> None:
    """Each part is stored once, however many requests repeat it."""
    envelope = {name: value for name, value in request.items() if name != "messages"}
    parts = [json.dumps(part) for part in (envelope, *request["messages"])]
    digests = [hashlib.blake2b(part.encode(), digest_size=8).hexdigest() for part in parts]
    with database.write() as connection:
        rows = ((conversation, digest, part) for digest, part in zip(digests, parts, strict=True))
        connection.executemany("INSERT OR IGNORE INTO request_parts VALUES (?, ?, ?)", rows)
        database.insert("requests", "REPLACE", turn=turn, envelope=as_list(digests))


def load_request(database: Database, conversation: str, turn: int) -> dict[str, Any] | None:
    digests = database.value("SELECT envelope FROM requests WHERE turn = ?", turn)
    if digests is None:
        return None
    sql = f"SELECT digest, part FROM request_parts WHERE conversation = ? AND digest {IN_LIST}"
    parts = {digest: json.loads(part) for digest, part in database.rows(sql, conversation, digests)}
    envelope, *messages = (parts[digest] for digest in json.loads(digests))
    return {**envelope, "messages": messages}


def drop_requests(database: Database, conversation: str) -> None:
    database.run("DELETE FROM requests WHERE turn IN (SELECT id FROM messages WHERE conversation = ?)", conversation)
    database.run("DELETE FROM request_parts WHERE conversation = ?", conversation)
