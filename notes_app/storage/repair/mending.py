"""Makes salvaged rows fit together again, where a row that they depend on was lost."""

import sqlite3

STAND_IN_TITLE = "Recovered conversation"


def conversations_with_messages(connection: sqlite3.Connection) -> list[str]:
    return [id_ for (id_,) in connection.execute("SELECT DISTINCT conversation FROM messages")]


def stand_in_for_lost_conversations(connection: sqlite3.Connection, ids: list[str], profile: str) -> None:
    """Their messages would otherwise go with them. Nothing else says whose they were, so they join `profile`."""
    connection.executemany(
        """INSERT OR IGNORE INTO conversations (id, profile, title, titled, created, updated)
        SELECT conversation, ?, ?, 1, min(time), max(time) FROM messages WHERE conversation = ?""",
        ((profile, STAND_IN_TITLE, id_) for id_ in ids),
    )


def drop_results_of_lost_calls(connection: sqlite3.Connection) -> None:
    """The API refuses a tool's result without its call, so the conversation could never go on."""
    connection.execute(
        """DELETE FROM messages AS results WHERE kind = 'tool_results' AND NOT EXISTS (
            SELECT 1 FROM messages calls WHERE calls.conversation = results.conversation AND calls.turn = results.turn
            AND calls.kind = 'tool_calls'
            AND instr(calls.content, json_quote(json_extract(results.content, '$[0].tool_use_id'))))"""
    )


def drop_incomplete_requests(connection: sqlite3.Connection) -> None:
    connection.execute(
        """DELETE FROM requests WHERE EXISTS (
            SELECT 1 FROM messages, json_each(requests.envelope) wanted WHERE messages.id = requests.turn
            AND NOT EXISTS (SELECT 1 FROM request_parts stored
                WHERE stored.conversation = messages.conversation AND stored.digest = wanted.value))"""
    )


def fill_derived_tables(connection: sqlite3.Connection) -> None:
    """Some tables are written only by triggers. An update that changes nothing has them write what was lost."""
    watched = connection.execute("SELECT DISTINCT tbl_name FROM sqlite_master WHERE type = 'trigger'").fetchall()
    for (table,) in watched:
        columns = connection.execute("SELECT name FROM pragma_table_info(?) WHERE NOT pk", (table,))
        if assignments := ", ".join(f'"{name}" = "{name}"' for (name,) in columns):
            connection.execute(f'UPDATE "{table}" SET {assignments}')


def withhold_what_drew_on_lost_messages(connection: sqlite3.Connection) -> None:
    """Such a reply carries sources that can no longer be traced, so no later exclusion or forget would reach it."""
    # A database in an older format gets its chains of sources only when it is migrated.
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'drawn_on'").fetchone():
        return
    connection.execute(
        """WITH RECURSIVE reached (id) AS (
            SELECT message FROM drawn_on WHERE kind = 'turn' AND CAST(key AS INTEGER) NOT IN (SELECT id FROM messages)
            UNION SELECT message FROM reached
                CROSS JOIN drawn_on ON kind = 'turn' AND folder = '' AND key = CAST(id AS TEXT))
        UPDATE messages SET forgotten = 1, hidden = 1 WHERE id IN reached AND NOT forgotten"""
    )
