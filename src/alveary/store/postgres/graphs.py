"""An HNSW index for each large account.

One graph for all accounts would lead a small account's search through everybody else's vectors, and miss its own.
So a small account is scanned exactly, and a large one gets a partial index, built in the background when a search
first misses it. That also lets the width differ from model to model.
"""

import logging
import threading
import time
from typing import NamedTuple

import psycopg

from alveary.store.postgres.link import LOCK_KEY, connect

LARGE = 20_000
"""Passages. Every index costs each write of the whole database a little, so only a slow scan earns one."""

_WIDEST = 4_000
"""The most that pgvector indexes. A wider vector is found by its start, and ranked by all of it."""
_RETRY_SECONDS = 300
_OF_ACCOUNT = """SELECT c.relname, i.indisvalid FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
    WHERE i.indrelid = 'passage_index'::regclass AND starts_with(c.relname, %s)"""
_log = logging.getLogger(__name__)


class Graph(NamedTuple):
    account_id: int
    model: int
    width: int

    @property
    def prefix(self) -> str:
        return f"graph_{self.account_id}_"

    @property
    def name(self) -> str:
        return f"{self.prefix}{self.model}"

    @property
    def rows(self) -> str:
        """`+ 0` matches no other index, so the planner has to take the graph."""
        return f"account_id + 0 = {self.account_id} AND model = {self.model}"

    def indexed(self, vector: str) -> str:
        width = min(self.width, _WIDEST)
        return f"({vector if width == self.width else f'subvector({vector}, 1, {width})'}::halfvec({width}))"


class Graphs:
    def __init__(self, url: str) -> None:
        self._url = url
        self._starting = threading.Lock()
        self._tried: dict[Graph, float] = {}
        self._thread: threading.Thread | None = None

    def request(self, graph: Graph) -> None:
        """Start to build it, unless this process is building one or has only just tried."""
        with self._starting:
            idle = not (self._thread and self._thread.is_alive())
            if idle and time.monotonic() >= self._tried.get(graph, 0):
                self._tried[graph] = time.monotonic() + _RETRY_SECONDS
                self._thread = threading.Thread(target=self._work, args=(graph,), name="alveary-graph", daemon=True)
                self._thread.start()

    def build(self, graph: Graph) -> None:
        """One process builds at a time. Writes go on meanwhile, and the server finishes if this process ends."""
        with connect(self._url) as link:
            if not link.execute(f"SELECT pg_try_advisory_lock({LOCK_KEY})", [-1]).fetchall()[0][0]:
                return
            link.execute("SET lock_timeout = 0; SET maintenance_work_mem = '512MB'")
            # Parallel workers would need that much shared memory, which a container seldom has.
            link.execute("SET max_parallel_maintenance_workers = 0")
            for name, is_whole in link.execute(_OF_ACCOUNT, [graph.prefix]).fetchall():
                if name != graph.name or not is_whole:
                    link.execute(f'DROP INDEX CONCURRENTLY "{name}"')
            link.execute(
                f"CREATE INDEX CONCURRENTLY IF NOT EXISTS {graph.name} ON passage_index "
                f"USING hnsw ({graph.indexed('embedding')} halfvec_ip_ops) WHERE {graph.rows}"
            )

    def _work(self, graph: Graph) -> None:
        try:
            self.build(graph)
        except psycopg.Error as error:
            _log.warning("Searches of account %d go on without an index for now: %s", graph.account_id, error)
