"""Puts messages that an earlier import passed over in their places.

Steps are in the order of their ids, so the steps after such a message are stored again under new ids.
"""

import sqlite3
from collections import defaultdict

from notes_app.importers.references import References
from notes_app.storage.database import Database

# Stands for the message before the first. No message has this id.
START = 0


def put_in_order(database: Database, references: References, conversation: str, latecomers: dict[int, int]) -> None:
    """`latecomers` has the message that each should follow. If ids must stay as they are, so does the order."""
    sql = "SELECT id, turn, role, source_id FROM messages WHERE conversation = ? ORDER BY turn, id"
    rows = database.rows(sql, conversation)
    wanted = _wanted_order(rows, latecomers)
    start = next((place for place, row in enumerate(wanted) if row["id"] != rows[place]["id"]), None)
    if start is None:
        return
    moving = wanted[start:]
    was_carried_on = any(row["source_id"] is None for row in moving)
    # A job that is running holds the ids that it read.
    has_a_job = database.value("SELECT 1 FROM jobs WHERE conversation = ? LIMIT 1", conversation)
    if was_carried_on or has_a_job or references.was_any_sent([row["id"] for row in moving]):
        return
    turn = wanted[start - 1]["turn"] if start else None
    follows_late_question = False
    for row in moving:
        is_question = row["role"] == "user"
        opens_turn = is_question or (row["id"] == row["turn"] and not follows_late_question)
        follows_late_question = is_question and row["id"] in latecomers
        turn = _store_again(database, references, row["id"], None if opens_turn else turn)


def _wanted_order(rows: list[sqlite3.Row], latecomers: dict[int, int]) -> list[sqlite3.Row]:
    stored = {START, *(row["id"] for row in rows)}
    settled = []
    followers = defaultdict(list)
    for row in rows:
        previous = latecomers.get(row["id"])
        if previous in stored:
            followers[previous].append(row)
        else:
            settled.append(row)
    wanted = []
    waiting = list(reversed(followers[START] + settled))
    while waiting:
        row = waiting.pop()
        wanted.append(row)
        waiting += reversed(followers[row["id"]])
    return wanted


def _store_again(database: Database, references: References, message: int, turn: int | None) -> int:
    """With no turn, it opens one. Returns the turn that it is in."""
    row = database.row("SELECT * FROM messages WHERE id = ?", message)
    assert row
    columns = dict(row) | {"id": None, "turn": turn or 0}
    new = database.insert("messages", **columns)
    if turn is None:
        database.run("UPDATE messages SET turn = id WHERE id = ?", new)
    references.pass_memories_on(message, new)
    database.run("DELETE FROM messages WHERE id = ?", message)
    return turn or new
