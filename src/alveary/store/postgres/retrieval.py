"""Candidate retrieval on PostgreSQL: keeping its tables true to the passages. A replica holds none of it in memory.

`passage_index` has a row for each passage, with what filters ask about, its terms (under GIN) and its vector.
Each term carries its account in its high bits, so an account's postings hold no other's rows.
`term_counts` and `passage_totals` make the statistics a look-up, however large the account.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from alveary.caller import Caller
from alveary.store.database import Tx
from alveary.store.postgres.graphs import Graphs
from alveary.store.postgres.link import array, driver
from alveary.store.retrieval import TERM_BITS, View

_TERM = " | ".join(f"(get_byte(p.terms, at + {byte + 1})::bigint << {8 * byte})" for byte in range(TERM_BITS // 8))
_REFRESH = f"""
WITH old AS (
    SELECT account_id, space, model, size, terms FROM passage_index WHERE id = ANY(%(ids)s::bigint[])
), new AS MATERIALIZED (
    SELECT p.id, p.account_id, p.memory_pk, min(p.id) OVER (PARTITION BY p.memory_pk) AS head, p.number, p.size,
        p.traits, p.model, m.updated_at, m.expires_at, m.space, m.vault, m.state, m.author, m.project,
        ARRAY(SELECT DISTINCT (p.account_id << {TERM_BITS}) | {_TERM}
            FROM generate_series(0, length(p.terms) - 8, 8) at) AS terms,
        CASE WHEN p.vector IS NOT NULL THEN
            ARRAY(SELECT (get_byte(p.vector, at) # 128) - 128 FROM generate_series(0, length(p.vector) - 1) at)::halfvec
        END AS embedding
    FROM passages p, LATERAL (SELECT * FROM memories WHERE pk = p.memory_pk LIMIT 1) m
    WHERE p.id = ANY(%(ids)s::bigint[])
), removed AS (
    DELETE FROM passage_index WHERE id = ANY(ARRAY(SELECT unnest(%(ids)s::bigint[]) EXCEPT SELECT id FROM new))
), saved AS (
    INSERT INTO passage_index SELECT * FROM new
    ON CONFLICT (id) DO UPDATE SET (model, updated_at, expires_at, space, vault, state, author, project, embedding) = (
        excluded.model, excluded.updated_at, excluded.expires_at, excluded.space, excluded.vault, excluded.state,
        excluded.author, excluded.project, excluded.embedding)
), change AS (
    SELECT account_id, space, model, size, terms, 1 AS sign FROM new UNION ALL SELECT *, -1 FROM old
), totalled AS (
    INSERT INTO passage_totals AS t
    SELECT account_id, space, model, sum(sign), sum(sign * size) FROM change GROUP BY 1, 2, 3
    ON CONFLICT (account_id, space, model)
    DO UPDATE SET passages = t.passages + excluded.passages, words = t.words + excluded.words
), counted AS (
    INSERT INTO term_counts AS c
    SELECT term, space, account_id, sum(sign) FROM change, unnest(terms) term GROUP BY 1, 2, 3 HAVING sum(sign) <> 0
    ON CONFLICT (term, space) DO UPDATE SET passages = c.passages + excluded.passages
    RETURNING term, passages
)
SELECT array_agg(term)::text FROM counted WHERE passages = 0
"""
# A term that no passage holds would be a trace of erased text.
_DROP_UNUSED = "DELETE FROM term_counts WHERE term = ANY(%s::bigint[]) AND passages = 0"


class IndexedRetrieval:
    def __init__(self, url: str) -> None:
        self.graphs = Graphs(url)

    @contextmanager
    def view(self, tx: Tx, caller: Caller, model: int) -> Iterator[View]:
        from alveary.store.postgres.view import IndexedView

        yield IndexedView(driver(tx), self.graphs, caller, model)

    def added(self, tx: Tx, account_id: int, ids: Sequence[int]) -> None:
        driver(tx).stale.update(ids)

    changed = added

    def flush(self, tx: Tx) -> None:
        """Bring in all that the transaction touched, in one statement."""
        link = driver(tx)
        if link.stale:
            ((unused,),) = link.execute(_REFRESH, {"ids": array(link.stale)})
            if unused:
                link.execute(_DROP_UNUSED, [unused])
            link.stale.clear()
