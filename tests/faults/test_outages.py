"""Replicas on a PostgreSQL server of the test's own, which it can crash."""

import itertools
import shutil
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest

from alveary.settings import Settings
from tests.faults.journal import Workload
from tests.support.http import ProcessServer
from tests.support.stdio import PATIENCE

pytestmark = [pytest.mark.postgres_only, pytest.mark.sqlite_only]

SCRIPT = Path(__file__).parents[2] / ".ci" / "postgres"


@pytest.fixture
def control():
    # Not under tmp_path, which the server's own user may not enter.
    folder = tempfile.mkdtemp(prefix="alveary-outage-", dir="/tmp")

    def control(action):
        return subprocess.run([SCRIPT, action, folder], stdout=subprocess.PIPE, text=True, check=True).stdout.strip()

    try:
        control("start")
    except subprocess.CalledProcessError:
        pytest.skip(".ci/postgres cannot start a server here")
    yield control
    control("crash")
    shutil.rmtree(folder)


class Crowd:
    """Agents that call without pause. One that cannot reach its replica turns to the other, as a balancer would."""

    def __init__(self, world, journal, replicas):
        self.over, self.refusals = threading.Event(), []
        self.successes = dict.fromkeys(("ada", "bob", "cy", "di"), 0)
        self._pool = ThreadPoolExecutor(len(self.successes))
        self._runs = []
        for number, name in enumerate(self.successes):
            clients = [world.agent(name, door="http", server=replica) for replica in replicas]
            self._runs.append(self._pool.submit(self._run, Workload(clients[number % 2], journal, name), clients))

    def _run(self, workload, clients):
        for turn in itertools.takewhile(lambda _: not self.over.is_set(), itertools.count()):
            try:
                workload.read() if turn % 3 == 0 else workload.write()
                self.successes[workload.name] += 1
            except httpx2.TransportError:
                workload.client = clients[workload.client is clients[0]]
            except AssertionError as refusal:
                self.refusals.append(str(refusal))

    def wait_until_all_work(self):
        before, deadline = dict(self.successes), time.monotonic() + PATIENCE
        while any(count < before[name] + 5 for name, count in self.successes.items()):
            assert time.monotonic() < deadline, self.refusals[-3:]
            assert not [run.result() for run in self._runs if run.done()]
            time.sleep(0.05)

    def close(self):
        self.over.set()
        self._pool.shutdown()


def test_clients_ride_out_a_killed_replica_and_a_crashed_database(control, settle, tmp_path, journal, long, model):
    world = settle(Settings(tmp_path / "home", control("start")))
    with ThreadPoolExecutor() as pool:
        one, other = map(world.keep, pool.map(lambda _: ProcessServer(world), range(2)))
    waiter, poster = world.agent("waiter", door="http", server=other), world.agent("poster", door="http", server=one)
    crowd = world.keep(Crowd(world, journal, [one, other]))
    _assert_wakes(waiter, poster, journal, "first")

    for _ in range(20 if long else 2):
        crowd.wait_until_all_work()
        control("crash")
        control("start")
    crowd.wait_until_all_work()
    _assert_wakes(waiter, poster, journal, "second")
    one.process.kill()
    crowd.wait_until_all_work()
    crowd.close()

    journal.check(world.app)
    assert all("PostgreSQL" in refusal for refusal in crowd.refusals), crowd.refusals
    print(f"\n{len(journal.marks('done')):,} writes were acknowledged, and {len(crowd.refusals)} calls refused")


def _assert_wakes(waiter, poster, journal, mark):
    """Had the wake-up gone missing, the wait would run out and come back empty."""
    cursor = waiter.board()["cursor"]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(waiter.board, since=cursor, to_me=True, wait_seconds=25)
        time.sleep(0.5)
        journal.note("begun", "say", mark)
        poster.say(summary=mark, to="waiter")
        assert [item["summary"] for item in waiting.result()["items"]] == [mark]
