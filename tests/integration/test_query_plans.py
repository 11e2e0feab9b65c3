import pytest
from sqlalchemy import event

from alveary.services import review


@pytest.mark.sqlite_only
def test_everyday_calls_never_scan_or_sort_all_memories(world):
    ada = world.agent("ada", world.repository("web"))
    statements = {}

    @event.listens_for(world.app.store.dialect.engine, "before_cursor_execute")
    def record(connection, cursor, statement, parameters, context, many):
        if not many and "memories" in statement and statement.startswith(("SELECT", "WITH")):
            statements[statement] = parameters

    for value in ("one", "two"):
        ada.remember(key="k", value=value, tags=["t"])
    ada.propose(content="fact", client_id="c")
    ada.recall(key="k")
    ada.memory_history(key="k")
    ada.list_memories()
    ada.list_memories(tag="t")
    ada.list_tags()
    ada.get_context()
    ada.manage(action="list_pending")
    review.inbox(world.app, world.human, review.WAITING, limit=5)
    ada.forget(key="k")
    assert len(statements) > 10
    with world.app.store.read() as tx:
        for statement, parameters in list(statements.items()):
            plan = [row[3] for row in tx.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", parameters)]
            steps = [step for step in plan if " memories" in step]
            unbounded = [step for step in steps if step.startswith("SCAN") or step.endswith("(account_id=?)")]
            assert not unbounded, (statement, plan)
            if "'noted', 'confirmed'" in statement and "LIMIT" in statement:
                assert not any("TEMP B-TREE" in step for step in plan), (statement, plan)
