import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.stdio import ALVEARY, PATIENCE
from tests.support.together import add_worktree, capsule, files_holding, goals, summaries

PROCESSES = 8
POSTS = 500


@pytest.fixture
def door():
    return "stdio"


def test_eight_processes_race_for_an_invite_and_a_task_and_then_flood_the_board(world):
    agents = [world.agent(f"agent{number}") for number in range(PROCESSES)]
    reader = world.agent("reader", door="direct")
    invite = reader.create_fleet(name="One seat")["invite_token"]
    with ThreadPoolExecutor(PROCESSES) as pool:
        list(pool.map(lambda agent: agent.ping(), agents))
        for tool, arguments, refusal in [
            ("join_fleet", {"invite_token": invite}, "used up"),
            ("say", {"summary": "mine", "stage": "start", "task_id": "t"}, "is held by"),
        ]:
            results = [each.result() for each in [pool.submit(agent.call, tool, **arguments) for agent in agents]]
            assert sum(refusal in each.text for each in results) == PROCESSES - 1
            assert sum(not each.is_error for each in results) == 1

        def flood(agent):
            return [agent.say(summary=str(number))["id"] for number in range(POSTS)]

        page, seen = reader.board(), []
        floods = [pool.submit(flood, agent) for agent in agents]
        while (writing := not all(each.done() for each in floods)) or page["count"]:
            page = reader.board(since=page["cursor"], limit=100, wait_seconds=0.2 * writing)
            seen += page["items"]
        seen += reader.board(since=page["cursor"], limit=100)["items"]
    assert len(seen) == PROCESSES * POSTS
    for number, posted in enumerate(floods):
        assert [item["id"] for item in seen if item["from"] == f"agent{number}"] == posted.result()
    assert files_holding(world.home, invite[-48:]) == []


def test_checkpoints_survive_kill_9_and_come_back_in_the_right_place(world):
    main = world.repository("web")
    feature = add_worktree(main, "feature")
    windows = {"main": world.agent("ada", main), "feature": world.agent("ada", feature)}
    for goal, window in windows.items():
        window.leave_hive_note(capsule=capsule(goal, next="go on"))
        window.process.kill()
    (deep := main / "src" / "deep").mkdir(parents=True)

    def resumed(folder, door="direct"):
        return world.agent("ada", folder, door=door).resume_session()

    again = resumed(deep, "stdio")
    assert (again["capsule"]["goal"], goals(again["hive_notes"])) == ("main", ["feature"])
    assert resumed(feature)["capsule"]["goal"] == "feature"
    assert resumed(add_worktree(main, "fresh"))["capsule"]["goal"] == "feature"
    for folder in (world.repository("api"), world.scratch):
        assert (resumed(folder)["capsule"], resumed(folder)["hive_notes"]) == (None, [])


def test_a_waiting_board_holds_up_neither_other_calls_nor_the_exit(world):
    ada, bob = world.agent("ada"), world.agent("bob", door="direct")

    def wait():
        arguments = {"since": ada.board()["cursor"], "wait_seconds": 25}
        waiter = ada.begin("tools/call", {"name": "board", "arguments": arguments})
        ada.leave_hive_note(capsule=capsule("Meanwhile"))
        assert not waiter.done()
        return waiter

    waiter = wait()
    bob.say(summary="wake up")
    assert summaries(waiter.result(PATIENCE)["result"]["structuredContent"]) == ["wake up"]
    wait()
    ada.process.stdin.close()
    assert ada.process.wait(20) == 0


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot interrupt one process")
def test_the_human_follows_the_board(world):
    ada = world.agent("ada", door="direct")
    ada.say(summary="before")
    with subprocess.Popen(
        [*ALVEARY, "board", "--follow", "--json"],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as follower:
        try:
            assert json.loads(follower.stdout.readline())["summary"] == "before"
            ada.say(summary="after")
            assert json.loads(follower.stdout.readline())["summary"] == "after"
            follower.send_signal(signal.SIGINT)
            assert follower.wait(PATIENCE) == 0
        finally:
            follower.kill()
