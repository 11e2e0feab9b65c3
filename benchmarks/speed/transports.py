"""What a tool call costs over HTTP, beside the same call on stdio."""

import http.client
import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.bulk import key_of
from benchmarks.client import PROTOCOL_VERSION, CallFailed
from benchmarks.datasets import short_texts
from benchmarks.folders import Folders
from benchmarks.processes import wait_until_idle
from benchmarks.report import Table, duration, verdict
from benchmarks.speed.timing import in_turns
from benchmarks.speed.tools import LARGE
from benchmarks.stores import copy_of, sized_store
from benchmarks.systems.product import ALVEARY, PROGRAM

STATELESS_VERSION = "2026-07-28"
EXTRA_AT_MOST = 0.002
CALLS = 200
PENDING = 1_000

Arguments = dict[str, Any]
Door = Callable[[str, Arguments], float]


class HttpClient:
    """One kept-alive connection. As on stdio, the clock covers sending the request and reading the reply."""

    def __init__(self, address: str, key: str) -> None:
        self._connection = http.client.HTTPConnection(address)
        self._headers = {
            "authorization": f"Bearer {key}",
            "content-type": "application/json",
            "accept": "application/json, text/event-stream",
        }

    def mcp(self, version: str, tool: str, arguments: Arguments) -> float:
        params: Arguments = {"name": tool, "arguments": arguments}
        if version == STATELESS_VERSION:
            about = {"protocolVersion": version, "clientCapabilities": {}}
            params["_meta"] = {f"io.modelcontextprotocol/{name}": value for name, value in about.items()}
        headers = {"mcp-protocol-version": version, "mcp-method": "tools/call", "mcp-name": tool}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        seconds, reply = self._post("/mcp", message, headers)
        if "error" in reply or reply["result"].get("isError"):
            raise CallFailed(str(reply)[:500])
        return seconds

    def rest(self, tool: str, arguments: Arguments) -> float:
        return self._post(f"/api/v1/tools/{tool}", arguments, {})[0]

    def close(self) -> None:
        self._connection.close()

    def _post(self, path: str, message: Arguments, headers: dict[str, str]) -> tuple[float, Arguments]:
        body = json.dumps(message).encode()
        started = time.perf_counter()
        self._connection.request("POST", path, body, self._headers | headers)
        response = self._connection.getresponse()
        reply = response.read()
        seconds = time.perf_counter() - started
        if response.status != 200:
            raise CallFailed(reply[:500].decode())
        return seconds, json.loads(reply)


@contextmanager
def serving(home: Path) -> Iterator[tuple[str, int]]:
    """`alveary serve` with default settings: its host and port, and its process id."""
    command, env = [str(PROGRAM), "serve", "--port", "0"], ALVEARY.environment(home)
    with (
        (home / "serve.log").open("wb") as log,
        subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=log, text=True) as process,
    ):
        assert process.stdout
        try:
            yield process.stdout.readline().strip().rpartition("//")[2], process.pid
        finally:
            process.terminate()
            process.wait()


def measure(folders: Folders, *, write: bool) -> Iterator[Table]:
    texts = short_texts(folders.data)[:CALLS]
    calls: dict[str, Callable[[int], Arguments]] = {
        "ping": lambda number: {},
        "recall": lambda number: {"key": key_of(number)},
        "search_memories": lambda number: {"query": " ".join(texts[number].split()[:8])},
        "remember": lambda number: {"key": f"new-{time.monotonic_ns()}", "value": texts[number]},
    }
    with copy_of(sized_store(folders, LARGE)) as home, ALVEARY.start(home) as stdio, serving(home) as (address, pid):
        for number in range(PENDING):
            stdio.call("propose", content=f"Service {number} listens on port {9_000 + number}.")
        key = ALVEARY.command(home, "key", "create", "--agent", "remote").strip()
        with closing(HttpClient(address, key)) as remote:
            doors: dict[str, Door] = {
                "stdio": lambda tool, arguments: stdio.call(tool, **arguments).seconds,
                f"HTTP, {PROTOCOL_VERSION}": partial(remote.mcp, PROTOCOL_VERSION),
                f"HTTP, {STATELESS_VERSION}": partial(remote.mcp, STATELESS_VERSION),
                "REST": remote.rest,
            }
            for door in doors.values():
                door("search_memories", {"query": "warm up"})
            wait_until_idle(pid)
            table = Table("transports", ["Median call", *doors, f"At most {duration(EXTRA_AT_MOST)} over stdio"])
            for tool, arguments in calls.items():
                table.add(f"`{tool}`", *_compare(doors, tool, arguments))
    yield table


def _compare(doors: dict[str, Door], tool: str, arguments: Callable[[int], Arguments]) -> list[str]:
    def timing(door: Door) -> Callable[[int], float]:
        return lambda number: door(tool, arguments(number))

    times = in_turns({name: timing(door) for name, door in doors.items()}, range(CALLS))
    on_stdio, *others = map(statistics.median, times.values())
    extra = max(others) - on_stdio
    return [*map(duration, (on_stdio, *others)), f"{verdict(extra <= EXTRA_AT_MOST)} ({extra * 1000:+.2f} ms)"]
