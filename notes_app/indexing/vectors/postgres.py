"""PostgreSQL with pgvector: a table for each store."""

from collections.abc import Sequence
from typing import Any

import psycopg
from pgvector.psycopg import register_vector
from psycopg import sql

from notes_app.indexing.embedding.encoder import Vectors
from notes_app.indexing.vectors.address import Address

# Below this many rows a scan is quick and exact. Above it, building the index at once beats growing it row by row.
INDEX_FROM_ROWS = 20_000
# pgvector cannot index wider vectors.
MAX_INDEXED_DIMENSIONS = 2000
# How many candidates a search of the index weighs: at least as many as in Chroma, and at most what pgvector allows.
FEWEST_CANDIDATES = 150
MOST_CANDIDATES = 1000
CONNECT_SECONDS = 5


class PostgresStore:
    def __init__(self, connection: psycopg.Connection[Any], name: str) -> None:
        self._connection = connection
        self._name = name
        self._index_name = f"{name}_near"
        self._has_index = False

    def _run(self, statement: str, *parameters: Any, **parts: sql.Composable) -> psycopg.Cursor[Any]:
        composed = sql.SQL(statement).format(table=sql.Identifier(self._name), **parts)
        return self._connection.execute(composed, parameters, prepare=False)

    def _column(self, statement: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self._run(statement, *parameters)]

    def _exists(self, table_or_index: str) -> bool:
        (found,) = self._column("SELECT to_regclass(%s)", table_or_index)
        return found is not None

    def upsert(self, ids: Sequence[int], vectors: Vectors) -> None:
        if len(ids) == 0:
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
        if self._exists(self._name):
            self._run("DELETE FROM {table} WHERE id = ANY(%s::bigint[])", list(ids))

    def search(self, vector: Vectors, limit: int, among: Sequence[int] | None = None) -> list[int]:
        if not self._exists(self._name):
            return []
        if among is not None:
            # Adding zero keeps the planner off the approximate index, which would filter after its limit.
            statement = "SELECT id FROM {table} WHERE id = ANY(%s::bigint[]) ORDER BY (vector <#> %s) + 0 LIMIT %s"
            return self._column(statement, list(among), vector, limit)
        self._index_if_worth_it(dimensions=len(vector))
        candidates = min(max(limit, FEWEST_CANDIDATES), MOST_CANDIDATES)
        self._run("SELECT set_config('hnsw.ef_search', %s, false)", str(candidates))
        return self._column("SELECT id FROM {table} ORDER BY vector <#> %s LIMIT %s", vector, limit)

    def _index_if_worth_it(self, dimensions: int) -> None:
        if not self._has_index:
            self._has_index = self._exists(self._index_name)
        if self._has_index or dimensions > MAX_INDEXED_DIMENSIONS or self.count() < INDEX_FROM_ROWS:
            return
        index = sql.Identifier(self._index_name)
        self._run("CREATE INDEX IF NOT EXISTS {index} ON {table} USING hnsw (vector vector_ip_ops)", index=index)

    def count(self) -> int:
        if not self._exists(self._name):
            return 0
        (count,) = self._column("SELECT count(*) FROM {table}")
        return int(count)


class PostgresServer:
    def __init__(self, address: Address) -> None:
        timeout_ms = address.TIMEOUT_SECONDS * 1000
        self._connection = psycopg.connect(
            address.url, autocommit=True, connect_timeout=CONNECT_SECONDS, tcp_user_timeout=timeout_ms
        )
        with self._connection.transaction():
            # Two machines may arrive at an empty database together.
            self._connection.execute("SELECT pg_advisory_xact_lock(hashtext('notes_app'))")
            self._connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
            self._connection.execute(
                "CREATE TABLE IF NOT EXISTS notes_app_records (grp text, id text, record text, PRIMARY KEY (grp, id))"
            )
        # An index is built many times faster if its graph fits in memory.
        self._connection.execute("SET maintenance_work_mem = '512MB'")
        # A parallel build would take all of that as shared memory, of which Docker gives a container 64 MB.
        self._connection.execute("SET max_parallel_maintenance_workers = 0")
        register_vector(self._connection)

    def store(self, name: str) -> PostgresStore:
        return PostgresStore(self._connection, name)

    def store_names(self) -> list[str]:
        rows = self._connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = current_schema")
        return [name for (name,) in rows]

    def drop(self, name: str) -> None:
        self._connection.execute(sql.SQL("DROP TABLE IF EXISTS {}").format(sql.Identifier(name)))

    def records(self, group: str) -> dict[str, str]:
        rows = self._connection.execute("SELECT id, record FROM notes_app_records WHERE grp = %s", (group,))
        return dict(rows.fetchall())

    def put_records(self, group: str, records: dict[str, str]) -> None:
        # Every machine writes the rows in the same order, so that two machines cannot deadlock.
        rows = [(group, id_, records[id_]) for id_ in sorted(records)]
        with self._connection.cursor() as cursor:
            cursor.executemany(
                """INSERT INTO notes_app_records VALUES (%s, %s, %s)
                ON CONFLICT (grp, id) DO UPDATE SET record = excluded.record""",
                rows,
            )

    def close(self) -> None:
        self._connection.close()
