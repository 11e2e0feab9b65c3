"""What one caller can find in PostgreSQL's index of passages."""

from collections.abc import Sequence
from itertools import combinations
from math import inf
from typing import Any

import numpy as np

from alveary import clock
from alveary.caller import Caller
from alveary.store.postgres import graphs
from alveary.store.postgres.graphs import Graph, Graphs
from alveary.store.postgres.link import Link, array
from alveary.store.records import OPEN_SPACE
from alveary.store.retrieval import TERM_BITS, Array, Filters, Pool, Probe, Statistics

_POSTINGS_BUDGET = 4_000
"""Terms choose seeds from the rarest on, until this many postings have been read. The others are only sampled."""
_SAMPLE = 200
_WINDOW = 12
"""How many memories to pass over in looking for a neighbour that meets the filters."""

# This only keeps hidden rows from taking a place or swaying a score. The SQL predicate has the last word.
_VISIBLE = "space = ANY(%(spaces)s::text[]) AND (expires_at IS NULL OR expires_at > %(now)s)"
_CONDITIONS = {
    "terms": "terms @> %(terms)s::bigint[]",
    "vaults": "vault = ANY(%(vaults)s::text[])",
    "since": "updated_at >= %(since)s",
    "until": "updated_at <= %(until)s",
    "author": "author = %(author)s",
    "projects": "array_position(%(projects)s::text[], project) IS NOT NULL",
    "state": "state = %(state)s",
    "exclude_pk": "memory_pk <> %(exclude_pk)s",
    "periods": "updated_at <@ %(periods)s::int8multirange "
    "AND updated_at BETWEEN lower(%(periods)s::int8multirange) AND upper(%(periods)s::int8multirange)",
}
_STATISTICS = """
SELECT coalesce(sum(passages), 0)::bigint, coalesce(sum(words), 0)::bigint,
    coalesce(sum(passages) FILTER (WHERE model = %(model)s), 0)::bigint,
    EXISTS (SELECT FROM pg_index WHERE indexrelid = to_regclass(%(graph)s) AND indisvalid),
    ARRAY(SELECT ARRAY[term, passages] FROM term_counts
        WHERE term = ANY(%(sought)s::bigint[]) AND space = ANY(%(spaces)s::text[]))
FROM passage_totals WHERE account_id = %(account)s AND space = ANY(%(spaces)s::text[])
"""
_NEAREST = """
SELECT id, head, {distance} AS distance FROM passage_index
WHERE {rows} AND {where} AND head <> ALL(%(passed)s::bigint[]) ORDER BY distance LIMIT {size}
"""
# Of two passages that hold the same terms, the shorter is more about them.
_HOLDING = """
SELECT id, head, -sum(weight / (size + 200)) AS distance
FROM unnest(%(firsts)s::bigint[], %(seconds)s::bigint[], %(weights)s::real[], %(caps)s::int[])
    AS sought (first, second, weight, cap),
LATERAL (SELECT id, head, size FROM passage_index
    WHERE terms @> ARRAY[first, second] AND account_id + 0 = %(account)s AND {where}
    AND head <> ALL(%(passed)s::bigint[]) LIMIT cap) held
GROUP BY id, head ORDER BY distance, id DESC LIMIT {size}
"""
_LATEST = """
SELECT id, head, -1 FROM passage_index WHERE account_id = %(account)s AND number = 0 AND {where}
AND head <> ALL(%(passed)s::bigint[]) ORDER BY updated_at DESC, id DESC LIMIT {size}
"""
_SIDE = """
SELECT id FROM (SELECT * FROM passage_index WHERE account_id = %(account)s AND number = 0 AND head {side} seed.head
    ORDER BY head {order} LIMIT {window}) beside WHERE {where} LIMIT {reach}
"""
# One row of packed columns, since hundreds of rows cost more to read in Python than to find.
_POOL = """
SELECT array_send(array_agg(ARRAY[c.id, c.head, low, high, c.number, c.size, c.traits, c.updated_at,
        (c.state = 'confirmed')::int, coalesce(2 * (c.project = %(project)s)::int - 1, 0),
        (c.model = %(model)s AND p.vector IS NOT NULL)::int, length(p.terms) / 8])),
    string_agg(p.vector, '') FILTER (WHERE c.model = %(model)s), string_agg(p.terms, '')
FROM (
    SELECT near.id, min(seed.head) AS low, max(seed.head) AS high
    FROM unnest(%(ids)s::bigint[], %(heads)s::bigint[]) AS seed (id, head),
    LATERAL (SELECT seed.id UNION ALL SELECT seed.head {sides}) AS near (id) GROUP BY near.id
) chosen,
LATERAL (SELECT * FROM passage_index WHERE id = chosen.id LIMIT 1) c,
LATERAL (SELECT vector, terms FROM passages WHERE id = chosen.id LIMIT 1) p
"""
_ARRAY_HEADER = 28
_ARRAY_ITEM = np.dtype([("length", ">i4"), ("value", ">i8")])
"""How the wire protocol lays out an array of two dimensions."""

Narrowing = dict[str, Any]
"""The filters that are set: names of conditions, with their values."""
Seeds = dict[int, int]
"""The id of each seed, and that of the first passage of its memory."""


class IndexedView:
    def __init__(self, link: Link, graphs: Graphs, caller: Caller, model: int) -> None:
        self._link = link
        self._graphs = graphs
        self._graph = Graph(caller.account_id, model, 0)
        self._salt = caller.account_id << TERM_BITS
        self._viewer = {
            "account": caller.account_id,
            "spaces": [OPEN_SPACE, *caller.grants],
            "now": clock.now(),
            "project": caller.project,
            "model": model,
        }
        self._frequencies: dict[int, int] = {}
        self._tagged = inf
        """At most this many passages have the tags of the pool being gathered."""
        self._totals: tuple[int, int, int, bool] | None = None

    def statistics(self, terms: Sequence[int]) -> Statistics:
        passages, words, embedded, _ = self._count(terms)
        frequencies = [self._frequencies[term] for term in terms]
        return Statistics(passages, words / max(passages, 1), frequencies, passages - embedded)

    def pool(self, filters: Filters, probe: Probe) -> Pool:
        self._count([*probe.terms, *filters.terms])
        self._tagged = min((self._frequencies[term] for term in filters.terms), default=inf)
        narrowing = self._narrowing(filters)
        seeds = self._seeds(narrowing, probe, probe.size)
        if probe.periods:
            within = narrowing | {"periods": array(f"[{start},{end}]" for start, end in probe.periods)}
            seeds |= self._seeds(within, probe, probe.size // 2) | self._best(_LATEST, within, probe.size)
        sides = (
            f"UNION ALL ({_SIDE.format(side=side, order=order, window=_WINDOW, where='{where}', reach=probe.reach)})"
            for side, order in (("<", "DESC"), (">", "ASC"))
            if probe.reach
        )
        statement = _POOL.format(sides=" ".join(sides))
        (packed,) = self._run(statement, narrowing, ids=array(seeds), heads=array(seeds.values()))
        return _pool(probe, *(column or b"" for column in packed))

    def _count(self, terms: Sequence[int]) -> tuple[int, int, int, bool]:
        """All passages, their words, those with a vector, and whether they have a graph."""
        new = [term for term in terms if term not in self._frequencies]
        if new or self._totals is None:
            extra = {"sought": self._salted(new), "graph": self._graph.name}
            ((*totals, counts),) = self._link.execute(_STATISTICS, self._viewer | extra, binary=True)
            self._totals = tuple(totals)
            self._frequencies |= dict.fromkeys(new, 0)
            for term, count in counts:
                self._frequencies[term - self._salt] += count
        return self._totals

    def _seeds(self, narrowing: Narrowing, probe: Probe, size: int) -> Seeds:
        return self._nearest(narrowing, probe.vector, size) | self._holding(narrowing, probe, size)

    def _nearest(self, narrowing: Narrowing, vector: bytes | None, size: int) -> Seeds:
        _, _, embedded, has_graph = self._count(())
        if vector is None or not embedded or not any(vector):
            return {}
        query = str(memoryview(vector).cast("b").tolist())
        graph = self._graph._replace(width=len(vector))
        if has_graph and self._tagged > graphs.LARGE // 4:
            distance = f"{graph.indexed('embedding')} <#> {graph.indexed('%(query)s::halfvec')}"
            # IS TRUE keeps the planner from taking a filter's index instead.
            walk = _filled(_NEAREST, distance=distance, rows=graph.rows, where="({where}) IS TRUE")
            seeds = self._best(walk, narrowing, size, query=query)
            # Under a narrow filter the walk gives up before it has enough, and then there are few rows to scan.
            if len(seeds) >= size:
                return seeds
        elif embedded >= graphs.LARGE and not has_graph:
            self._graphs.request(graph)
        rows = "account_id = %(account)s AND model = %(model)s"
        exact = _filled(_NEAREST, distance="embedding <#> %(query)s::halfvec", rows=rows)
        return self._best(exact, narrowing, size, query=query)

    def _holding(self, narrowing: Narrowing, probe: Probe, size: int) -> Seeds:
        weights = {term: weight for term, weight in zip(probe.terms, probe.weights, strict=True) if weight}
        held = sorted((term for term in weights if self._frequencies[term]), key=self._frequencies.__getitem__)
        sought, common, budget = [], [], _POSTINGS_BUDGET
        for term in held:
            if (budget := budget - self._frequencies[term]) >= 0:
                sought.append((term, term, weights[term], self._frequencies[term]))
            else:
                common.append(term)
        # Common terms tell passages apart by coming together.
        sought += [(one, other, weights[one] + weights[other], _SAMPLE) for one, other in combinations(common[:3], 2)]
        seeds = self._holding_any(sought, narrowing, size)
        if common and len(seeds) < size:
            seeds |= self._holding_any([(term, term, weights[term], _SAMPLE) for term in common], narrowing, size)
        return seeds

    def _holding_any(self, sought: list[tuple[int, int, float, int]], narrowing: Narrowing, size: int) -> Seeds:
        """Each entry is two terms that must come together, their weight, and how many postings to read."""
        if not sought:
            return {}
        firsts, seconds, weights, caps = zip(*sought, strict=True)
        columns = {"firsts": self._salted(firsts), "seconds": self._salted(seconds), "weights": array(weights)}
        return self._best(_HOLDING, narrowing, size, caps=array(caps), **columns)

    def _best(self, statement: str, narrowing: Narrowing, size: int, **values: Any) -> Seeds:
        """The best rows of the statement, from `size` memories if there are as many."""
        seeds: Seeds = {}
        while True:
            rows = self._run(_filled(statement, size=size), narrowing, passed=array({*seeds.values()}), **values)
            seeds |= {id_: head for id_, head, distance in rows if distance < 0}
            # Otherwise long memories took most of the places, so look again without them.
            if len(rows) < size or rows[-1][2] >= 0 or len({*seeds.values()}) >= size - size // 4:
                return seeds

    def _run(self, statement: str, narrowing: Narrowing, **values: Any) -> list[tuple[Any, ...]]:
        where = " AND ".join([_VISIBLE, *(_CONDITIONS[name] for name in narrowing)])
        parameters = self._viewer | narrowing | values
        return self._link.execute(_filled(statement, where=where), parameters, binary=True).fetchall()

    def _narrowing(self, filters: Filters) -> Narrowing:
        given = {name: value for name, value in filters._asdict().items() if value or type(value) is int}
        lists = {"terms": self._salted(filters.terms), "vaults": [*filters.vaults], "projects": [*filters.projects]}
        return {name: lists.get(name, value) for name, value in given.items()}

    def _salted(self, terms: Sequence[int]) -> str:
        return array(self._salt | term for term in terms)


def _filled(statement: str, **parts: object) -> str:
    """Fill some of a statement's gaps, always with our own SQL and numbers. Values travel as parameters."""
    for name, part in parts.items():
        statement = statement.replace(f"{{{name}}}", str(part))
    return statement


def _pool(probe: Probe, numbers: bytes, vectors: bytes, terms: bytes) -> Pool:
    table = np.frombuffer(numbers[_ARRAY_HEADER:], _ARRAY_ITEM)["value"].astype(np.int64).reshape(-1, 12)
    order = table[:, 0].argsort()
    ids, heads, low, high, ordinals, sizes, traits, times, confirmed, affinity, _, _ = table[order].T
    # Two memories follow each other if they are in reach of the same seed. Otherwise their ids bound the distance.
    steps = np.where(low[1:] <= high[:-1], np.sign(np.diff(heads)), np.diff(heads))
    matrix = np.zeros((len(ids), len(probe.vector or b"")), np.int8)
    if matrix.size:
        matrix[table[:, -2] == 1] = np.frombuffer(vectors, np.int8).reshape(-1, matrix.shape[1])
    return Pool(
        ids=ids,
        places=np.cumsum(np.append(1, steps))[: len(ids)],
        numbers=ordinals,
        sizes=sizes,
        traits=traits,
        times=times,
        confirmed=confirmed.astype(bool),
        affinity=affinity.astype(np.int8),
        vectors=matrix[order],
        counts=_counts(terms, table[:, -1], probe.terms)[order],
    )


def _counts(packed: bytes, lengths: Array, terms: Sequence[int]) -> Array:
    wanted, columns = np.unique(np.array(terms, np.int64), return_inverse=True)
    counts = np.zeros((len(lengths), len(wanted)), np.uint8)
    if len(wanted):
        entries = np.frombuffer(packed, "<i8")
        at = wanted.searchsorted(entries >> 8)
        found = wanted.take(at, mode="clip") == entries >> 8
        counts[np.repeat(np.arange(len(lengths)), lengths)[found], at[found]] = entries[found] & 255
    return counts[:, columns]
