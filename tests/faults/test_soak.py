"""Mixed calls for an hour (with --long), through two stdio agents and a server, while another agent waits."""

import itertools
import time
from statistics import median

import psutil

from alveary.store.sqlite.files import WAL_BYTES
from tests.faults.journal import Workload
from tests.support.http import ProcessServer

MIB = 2**20
CALLS_A_SECOND = 5
SAMPLES = 40


def test_memory_files_and_the_log_stay_flat(world, journal, long, database):
    server = world.keep(ProcessServer(world))
    near = [world.agent(name, door="stdio") for name in (("ada", "bob") if long else ("ada",))]
    far = [world.agent(name, door=door, server=server) for name, door in (("cy", "http"), ("di", "rest"))]
    workloads = [Workload(client, journal, f"w{number}") for number, client in enumerate(near + far)]
    processes = [psutil.Process(each.process.pid) for each in (*near, server)]
    log, samples, waiting = world.home / "alveary.db-wal", [], None
    calls, started = 3600 * CALLS_A_SECOND if long else 400, time.monotonic()
    near[0].handshake()

    for number, workload in zip(range(1, calls + 1), itertools.cycle(workloads)):
        if waiting is None or waiting.done():
            waiting = near[0].begin("tools/call", {"name": "board", "arguments": {"to_me": True, "wait_seconds": 25}})
        workload.write() if number % 5 == 0 else workload.read()
        if number % 397 == 0:
            workload.client.remember(key="secret", value=f"Erase {number}")
            workload.client.redact_memory(key="secret")
        if number % (calls // SAMPLES) == 0:
            samples.append([_usage(process) for process in processes])
            assert database or log.stat().st_size <= WAL_BYTES
        if long:
            time.sleep(max(0, started + number / CALLS_A_SECOND - time.monotonic()))

    journal.check(world.app)
    print(f"\n{calls:,} calls in {time.monotonic() - started:.0f} s")
    for history in zip(*samples, strict=True):
        # The first quarter loads the model and fills the caches.
        early, late = (_typical(history[start : start + SAMPLES // 4]) for start in (SAMPLES // 4, 3 * SAMPLES // 4))
        print(f"MiB, open files and threads: {early} in the second quarter, {late} in the last")
        assert late[0] <= early[0] * 1.1
        assert late[1] <= early[1] + 4
        assert late[2] <= early[2] + 4


def _usage(process):
    return round(process.memory_info().rss / MIB), process.num_fds(), process.num_threads()


def _typical(history):
    return tuple(median(column) for column in zip(*history, strict=True))
