from concurrent.futures import ThreadPoolExecutor

from alveary import clock
from alveary.services.together import board, claims
from tests.support.together import summaries, waiting

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def life(posted):
    return clock.parse(posted["expires"], "expires") - clock.parse(posted["created"], "created")


def test_posting_and_reading(world):
    ada, bob = world.agent("ada"), world.agent("bob")
    start = bob.board()
    assert (start["items"], start["unread"], start["count"]) == ([], 0, 0)
    first = ada.say(summary="one", to="Bob", kind="result", refs="a.py,b.py")
    assert life(first) == clock.DAY
    assert life(ada.say(summary="two", ttl=60)) == clock.MINUTE
    assert "No agent is named 'cy'" in ada.say(summary="three", to="cy")["note"]
    board.say(world.app, world.human, board.Post("four", to="bob"))

    page = bob.board(since=start["cursor"], limit=3)
    assert (summaries(page), page["unread"]) == (["one", "two", "three"], 1)
    assert page["items"][0] == {
        "id": first["id"],
        "from": "ada",
        "to": "bob",
        "summary": "one",
        "kind": "result",
        "stage": None,
        "task_id": None,
        "refs": ["a.py", "b.py"],
        "created": first["created"],
    }
    assert bob.board(since=start["cursor"], limit=3).data == page.data
    rest = bob.board(since=page["cursor"])
    assert ([item["from"] for item in rest["items"]], rest["unread"]) == (["human"], 0)
    assert summaries(bob.board(limit=2)) == ["three", "four"]
    assert summaries(bob.board(to_me=True)) == ["one", "four"]
    assert bob.board(since="0", to_me=True, limit=-5)["unread"] == 1
    assert {each["name"] for each in bob.board(roster=True)["roster"] if each["last_active"]} == {"ada", "bob"}

    assert bob.board(since=rest["cursor"], wait_seconds=0.1)["cursor"] == rest["cursor"]
    with ThreadPoolExecutor() as pool:
        waiter = pool.submit(bob.board, since=rest["cursor"], to_me=True, wait_seconds=999)
        ada.say(summary="for all")
        ada.say(summary="for bob", to="bob")
        assert summaries(waiter.result()) == ["for bob"]
    ada.say(summary="for a persona", to="bob/reviewer")
    assert summaries(bob.board(to_me=True, limit=1)) == ["for a persona"]

    for refused, cause in [
        ({"summary": "x" * 8_001}, "8,000"),
        ({"summary": " "}, "blank"),
        ({"summary": "x", "ttl": 59}, "60"),
        ({"summary": "x", "refs": ["r"] * 21}, "20"),
        ({"summary": "x", "refs": [TOKEN]}, "GitHub token"),
        ({"summary": f"use {TOKEN}"}, "GitHub token"),
        ({"summary": "x", "from": "human"}, "Unknown argument 'from'"),
    ]:
        error = ada.fails("say", **refused)
        assert cause in error and TOKEN not in error
    assert bob.board()["count"] == 7
    assert "cursor" in bob.fails("board", since="yesterday")
    assert "not from this board" in bob.fails("board", since="cfff")

    cursor, long = bob.board()["cursor"], [f"{number}" + "é" * 7_000 for number in range(3)] + ["🐝" * 8_000]
    for summary in long:
        ada.say(summary=summary)
    page = bob.board(since=cursor)
    assert (summaries(page), page["unread"]) == (long[:2], 2)
    page = bob.board(since=page["cursor"])
    assert (summaries(page), page["unread"]) == (long[2:3], 1)
    for last in (bob.board(since=page["cursor"]), bob.board()):
        assert len(last.text.encode()) < 32_000
        assert last["items"][-1]["excerpt"] and summaries(last)[-1].endswith("🐝…")


def test_claims_and_handoffs(world):
    web = world.repository("web")
    ada, window, bob = world.agent("ada", web), world.agent("ada", web), world.agent("bob", web)
    elsewhere = world.agent("bob", world.repository("api"))
    claim = {"summary": "mine", "stage": "start", "task_id": "login"}
    ada.say(**claim)
    ada.say(**claim)
    assert "held by 'ada' until" in bob.fails("say", **claim)
    assert "held by 'ada' in another window" in window.fails("say", **claim)
    assert "does not release" in bob.say(summary="done?", stage="done", task_id="login")["note"]
    ada.say(summary="going well", task_id="login")
    assert bob.fails("say", **claim).startswith("Conflict:")

    assert life(ada.say(summary="yours now", stage="handoff", task_id="login", to="bob")) == 7 * clock.DAY
    loose = ada.say(summary="anyone", kind="handoff")
    elsewhere.say(**claim)
    assert (waiting(bob), waiting(window), waiting(elsewhere)) == (["anyone", "yours now"], ["anyone"], [])
    pointer = bob.get_context()["waiting"][1]["since"]
    assert summaries(bob.board(since=pointer, limit=1)) == ["yours now"]
    bob.say(**claim)
    assert waiting(bob) == ["anyone"]
    bob.say(summary="on it", refs=[loose["id"]])
    assert waiting(bob) == []

    assert "held by 'bob'" in ada.fails("say", **claim)
    claims.release(world.app, world.human, "login", "example.com/team/web")
    ada.say(**claim)
