"""MCP over HTTP with as little work as it takes, since the clients share their cores with the servers."""

import asyncio
import json
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from benchmarks.client import PROTOCOL_VERSION, CallFailed
from benchmarks.systems.product import ALVEARY, PROGRAM, new_store

_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


class Replica(NamedTuple):
    pid: int
    port: int


@contextmanager
def replica(database_url: str) -> Iterator[Replica]:
    """`alveary serve` with default settings. Its log goes to a file."""
    with new_store() as home, (home / "log").open("wb") as log:
        env = ALVEARY.environment(home) | {"ALVEARY_DATABASE_URL": database_url}
        command = [str(PROGRAM), "serve", "--port", "0"]
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=log, text=True) as process:
            try:
                if not process.stdout or not (greeting := process.stdout.readline()):
                    raise CallFailed((home / "log").read_text())
                yield Replica(process.pid, int(greeting.rpartition(":")[2]))
            finally:
                process.terminate()


class Connection:
    def __init__(self, port: int, key: str) -> None:
        self._port = port
        self._head = (
            f"POST /mcp HTTP/1.1\r\nhost: 127.0.0.1:{port}\r\nauthorization: Bearer {key}\r\n"
            "content-type: application/json\r\naccept: application/json, text/event-stream\r\n"
            f"mcp-protocol-version: {PROTOCOL_VERSION}\r\ncontent-length: "
        ).encode()
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def call(self, tool: str, /, **arguments: Any) -> bytes:
        """The body of the reply. A failed call raises."""
        reader, writer = self._streams = self._streams or await asyncio.open_connection("127.0.0.1", self._port)
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        body = json.dumps(message).encode()
        writer.write(b"%b%d\r\n\r\n%b" % (self._head, len(body), body))
        head = await reader.readuntil(b"\r\n\r\n")
        length = _LENGTH.search(head)
        reply = await reader.readexactly(int(length[1])) if length else b""
        if not head.startswith(b"HTTP/1.1 200") or b'"isError":false' not in reply:
            raise CallFailed((head + reply)[:1000].decode(errors="replace"))
        return reply

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
