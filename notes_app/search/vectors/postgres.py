"""PostgreSQL with pgvector: a table for each store."""

from collections.abc import Sequence
from typing import Any

import psycopg
from pgvector.psycopg import register_vector
from psycopg import sql

from notes_app.search.embedding.encoder import Vectors
from notes_app.search.vectors.address import Address

# Below this a scan is quick and exact. Above it, building the index at once beats growing it row by row.
INDEX_FROM_ROWS = 20_000
# pgvector indexes nothing wider.
MAX_INDEXED_DIMENSIONS = 2000


class PostgresStore:
    def __init__(self, connection: psycopg.Connection[Any], name: str) -> None:
        self._connection, self._name = connection, name
        self._indexed = False

    def _run(self, statement: str, *parameters: Any, **parts: sql.Composable) -> psycopg.Cursor[Any]:
        composed = sql.SQL(statement).format(table=sql.Identifier(self._name), **parts)
        return self._connection.execute(composed, parameters, prepare=False)

    def _exists(self, suffix: str = "") -> bool:
        return bool(self._run("SELECT to_regclass(%s)", self._name + suffix).fetchall()[0][0])

    def upsert(self, ids: Sequence[int], vectors: Vectors) -> None:
        if not len(ids):
            return
        size = sql.Literal(vectors.shape[1])
        with self._connection.transaction(), self._connection.cursor() as cursor:
            self._run("CREATE TABLE IF NOT EXISTS {table} (id bigint PRIMARY KEY, vector vector({size}))", size=size)
            self.delete(ids)
            with cursor.copy(sql.SQL("COPY {} FROM STDIN (FORMAT BINARY)").format(sql.Identifier(self._name))) as copy:
                copy.set_types(["int8", "vector"])
                for row in zip(ids, vectors, strict=True):
                    copy.write_row(row)

    def delete(self, ids: Sequence[int]) -> None:
        if self._exists():
            self._run("DELETE FROM {table} WHERE id = ANY(%s::bigint[])", list(ids))

    def search(self, vector: Vectors, limit: int, among: Sequence[int] | None = None) -> list[int]:
        if not self._exists():
            return []
        if among is not None:
            # Adding zero keeps the planner off the approximate index, which would filter after its limit.
            statement = "SELECT id FROM {table} WHERE id = ANY(%s::bigint[]) ORDER BY (vector <#> %s) + 0 LIMIT %s"
            return [row[0] for row in self._run(statement, list(among), vector, limit)]
        self._indexed = self._indexed or self._exists("_near")
        if not self._indexed and len(vector) <= MAX_INDEXED_DIMENSIONS and self.count() >= INDEX_FROM_ROWS:
            index = sql.Identifier(self._name + "_near")
            self._run("CREATE INDEX IF NOT EXISTS {index} ON {table} USING hnsw (vector vector_ip_ops)", index=index)
        self._run("SELECT set_config('hnsw.ef_search', %s, false)", str(min(max(limit, 150), 1000)))
        return [row[0] for row in self._run("SELECT id FROM {table} ORDER BY vector <#> %s LIMIT %s", vector, limit)]

    def count(self) -> int:
        return int(self._run("SELECT count(*) FROM {table}").fetchall()[0][0]) if self._exists() else 0


class PostgresServer:
    def __init__(self, address: Address) -> None:
        seconds = address.TIMEOUT_SECONDS
        self._connection = psycopg.connect(
            address.url, autocommit=True, connect_timeout=5, tcp_user_timeout=seconds * 1000
        )
        with self._connection.transaction():
            # Two machines may arrive at an empty database together.
            self._connection.execute("SELECT pg_advisory_xact_lock(hashtext('notes_app'))")
            self._connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
            self._connection.execute(
                "CREATE TABLE IF NOT EXISTS notes_app_records (grp text, id text, record text, PRIMARY KEY (grp, id))"
            )
        self._connection.execute("SET maintenance_work_mem = '512MB'")
        register_vector(self._connection)

    def store(self, name: str) -> PostgresStore:
        return PostgresStore(self._connection, name)

    def store_names(self) -> list[str]:
        return [
            row[0]
            for row in self._connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = current_schema")
        ]

    def drop(self, name: str) -> None:
        self._connection.execute(sql.SQL("DROP TABLE IF EXISTS {}").format(sql.Identifier(name)))

    def records(self, group: str) -> dict[str, str]:
        return dict(
            self._connection.execute("SELECT id, record FROM notes_app_records WHERE grp = %s", (group,)).fetchall()
        )

    def put_records(self, group: str, records: dict[str, str]) -> None:
        with self._connection.cursor() as cursor:
            cursor.executemany(
                (
                    "INSERT INTO notes_app_records VALUES (%s, %s, %s) ON CONFLICT (grp, id) DO UPDATE SET "
                    "record = excluded.record"
                ),
                [(group, id_, records[id_]) for id_ in sorted(records)],
            )

    def close(self) -> None:
        self._connection.close()
