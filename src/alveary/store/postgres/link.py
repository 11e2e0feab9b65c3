"""One connection to PostgreSQL, set up the way that the dialect and its retrieval count on."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, cast

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import ExecStatus

from alveary.store.database import Tx

LOCK_KEY = "'alembic_version'::regclass::int, %s::int"
"""The two halves of an advisory lock. The first keeps apart the stores and programs that share a database."""

_DEFAULTS = {
    "application_name": "alveary",
    "connect_timeout": 10,
    # Notice within a minute that the server has vanished without a word.
    "keepalives_idle": 20,
    "keepalives_interval": 10,
    "keepalives_count": 3,
    "tcp_user_timeout": 50_000,
}
_SESSION = """
    SET client_encoding = 'UTF8';
    SET lock_timeout = '120s';
    -- The server, likewise, must not hold an account's lock for hours for a replica that has vanished.
    SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3;
    -- Every query walks indexes. A plan that was cached while a table was small must not scan it once it is large.
    SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
    SET jit = off; SET max_parallel_workers_per_gather = 0; SET random_page_cost = 1.1;
    -- Most of them take longer to plan than to run.
    SET plan_cache_mode = force_generic_plan;
    SET hnsw.iterative_scan = relaxed_order; SET hnsw.max_scan_tuples = 3000; SET hnsw.ef_search = 100;
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'
"""


class Link(psycopg.Connection[tuple[Any, ...]]):
    @cached_property
    def stale(self) -> set[int]:
        """The passages that the open transaction has touched, whose index entries are due before it commits."""
        return set()


class _Cursor(psycopg.Cursor[tuple[Any, ...]]):
    @property
    def description(self) -> list[Any] | None:
        """Only what SQLAlchemy reads, which it does after every statement."""
        result = self.pgresult
        if result is None or result.status != ExecStatus.TUPLES_OK:
            return None
        return [((result.fname(at) or b"").decode(), result.ftype(at)) for at in range(result.nfields)]


def connect(url: str) -> Link:
    """In autocommit, so that the dialect begins each transaction itself."""
    given = conninfo_to_dict(url)
    defaults: dict[str, Any] = {name: value for name, value in _DEFAULTS.items() if name not in given}
    link = Link.connect(url, autocommit=True, prepare_threshold=1, cursor_factory=_Cursor, **defaults)
    link.prepared_max = 512
    link.execute(_SESSION)
    return link


def driver(tx: Tx) -> Link:
    return cast(Link, tx.connection.driver_connection)


def send(link: Link, command: str) -> None:
    """A command that waits for no lock and returns nothing, at a fraction of the cost of a cursor."""
    result = link.pgconn.exec_(command.encode())
    if result.status != ExecStatus.COMMAND_OK:
        raise psycopg.OperationalError(result.get_error_message())


def array(items: Iterable[object]) -> str:
    """As a literal, which is many times quicker to send than a list."""
    return f"{{{','.join(map(str, items))}}}"
