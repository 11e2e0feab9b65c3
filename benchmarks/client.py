"""The one MCP client that every server is timed with.

It writes a line and reads a line. The SDK's client would add its own validation to every figure,
the floor included, and so make every ratio look closer to 1 than it is.
"""

import itertools
import json
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

PROTOCOL_VERSION = "2025-06-18"


class CallFailed(Exception):
    """A server answered with an error, or went away."""


@dataclass(frozen=True)
class Reply:
    result: dict[str, Any]
    seconds: float

    @property
    def text(self) -> str:
        return "".join(block.get("text", "") for block in self.result["content"])

    @property
    def data(self) -> dict[str, Any]:
        structured: dict[str, Any] = self.result["structuredContent"]
        return structured

    @property
    def compact_bytes(self) -> int:
        return len(json.dumps(self.result, separators=(",", ":"), ensure_ascii=False).encode())


class Client:
    """A server process on stdio, past its handshake."""

    def __init__(self, command: Sequence[str | Path], env: Mapping[str, str], folder: Path) -> None:
        self._ids = itertools.count(1)
        self._log = folder / "stderr.log"
        self.started = time.perf_counter()
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, env=env, cwd=folder
            )
        assert self.process.stdin and self.process.stdout
        self._input, self._output = self.process.stdin, self.process.stdout
        about = {"name": "benchmark", "version": "1"}
        self.request("initialize", {"protocolVersion": PROTOCOL_VERSION, "capabilities": {}, "clientInfo": about})
        self._write(_line({"method": "notifications/initialized"}))

    def call(self, tool: str, /, **arguments: Any) -> Reply:
        """Call a tool. A failed call raises, so that no error is ever timed as an answer."""
        return self.receive(*self.send(tool, **arguments))

    def request(self, method: str, params: Mapping[str, Any]) -> Reply:
        return self.receive(*self._send(method, params))

    def send(self, tool: str, /, **arguments: Any) -> tuple[int, float]:
        """Start a call without waiting for it; give the result to `receive`."""
        return self._send("tools/call", {"name": tool, "arguments": arguments})

    def receive(self, request_id: int, sent: float) -> Reply:
        for line in self._output:
            seconds = time.perf_counter() - sent
            message = json.loads(line)
            if message.get("id") != request_id or "method" in message:
                continue
            if "error" in message or message["result"].get("isError"):
                raise self._failure(line[:500].decode(errors="replace"))
            return Reply(message["result"], seconds)
        raise self._failure("The server exited.")

    def close(self) -> None:
        self._input.close()
        try:
            self.process.wait(30)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self._output.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, method: str, params: Mapping[str, Any]) -> tuple[int, float]:
        request_id = next(self._ids)
        line = _line({"id": request_id, "method": method, "params": params})
        sent = time.perf_counter()
        self._write(line)
        return request_id, sent

    def _failure(self, message: str) -> CallFailed:
        error = CallFailed(message)
        error.add_note(self._log.read_text(errors="replace")[-2000:])
        return error

    def _write(self, line: bytes) -> None:
        self._input.write(line)
        self._input.flush()


def _line(message: Mapping[str, Any]) -> bytes:
    return json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"
