"""What must hold of a store whatever happened to it: no change is ever half made."""

_LIVE = "state IN ('noted', 'confirmed')"
_EVERYWHERE = {
    "a memory without its current version": """SELECT pk FROM memories WHERE digest <> ''
        EXCEPT SELECT pk FROM memories m JOIN versions v ON v.memory_pk = m.pk AND v.number = m.number""",
    "a version ahead of its memory": """SELECT pk FROM memories m JOIN versions v ON v.memory_pk = m.pk
        WHERE v.number > m.number""",
    "a memory that the log lacks": "SELECT pk FROM memories EXCEPT SELECT memory_pk FROM activity",
    "a memory that search lacks": f"SELECT pk FROM memories WHERE {_LIVE} EXCEPT SELECT memory_pk FROM passages",
    "a passage of no live memory": f"SELECT memory_pk FROM passages EXCEPT SELECT pk FROM memories WHERE {_LIVE}",
    "a passage twice": "SELECT memory_pk FROM passages GROUP BY memory_pk, number HAVING count(*) > 1",
}


def _differ(one, other):
    return f"(({one}) EXCEPT ({other})) UNION ALL (({other}) EXCEPT ({one}))"


_FACETS = "updated_at, expires_at, space, vault, state, author, project"
_BY_DIALECT = {
    "sqlite": {
        "a damaged page": "SELECT * FROM pragma_integrity_check WHERE integrity_check <> 'ok'",
        "a row without its owner": "PRAGMA foreign_key_check",
    },
    "postgresql": {
        "an index entry out of date": _differ(
            f"SELECT id, model, embedding IS NULL, {_FACETS} FROM passage_index",
            f"SELECT p.id, model, vector IS NULL, {_FACETS} FROM passages p JOIN memories m ON m.pk = p.memory_pk",
        ),
        "a wrong count of a term": _differ(
            "SELECT term, space, passages FROM term_counts",
            "SELECT term, space, count(*) FROM passage_index, unnest(terms) term GROUP BY 1, 2",
        ),
        "a wrong total": _differ(
            "SELECT account_id, space, model, passages, words FROM passage_totals WHERE passages <> 0 OR words <> 0",
            "SELECT account_id, space, model, count(*), sum(size) FROM passage_index GROUP BY 1, 2, 3",
        ),
    },
}


def assert_sound(tx):
    for fault, query in (_EVERYWHERE | _BY_DIALECT[tx.dialect.name]).items():
        assert not tx.exec_driver_sql(query).all(), fault
