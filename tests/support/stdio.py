"""A real `alveary mcp` process, spoken to in raw JSON-RPC so that tests see every byte."""

import itertools
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import Future

from tests.support.results import Client, Result

ALVEARY = [sys.executable, "-m", "alveary"]
PATIENCE = 120


class StdioClient(Client):
    def __init__(self, world, name, folder=None, *, options=(), env=None, capabilities=None):
        self.process = subprocess.Popen(
            [*ALVEARY, "mcp", "--agent", name, *options],
            cwd=folder or world.scratch,
            env=os.environ | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.lines, self.notifications, self.roots = [], [], []
        self._ids, self._waiting, self._writing = itertools.count(1), {}, threading.Lock()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        hello = {"protocolVersion": "2025-11-25", "capabilities": capabilities or {}}
        self._greeting = self.begin("initialize", hello | {"clientInfo": {"name": "tests", "version": "1"}})
        self._greeted = False

    def handshake(self):
        """Done on first use, so that several processes can start side by side."""
        greeting = self._greeting.result(PATIENCE)["result"]
        if not self._greeted:
            self._greeted = True
            self._send({"jsonrpc": "2.0", "method": "notifications/initialized"})
        return greeting

    def begin(self, method, params=None):
        """Send a request, and return a future of the whole response."""
        number = next(self._ids)
        future = self._waiting[number] = Future()
        self._send({"jsonrpc": "2.0", "id": number, "method": method, "params": params or {}})
        return future

    def request(self, method, params=None):
        self.handshake()
        return self.begin(method, params).result(PATIENCE)

    def call(self, tool, /, **arguments):
        response = self.request("tools/call", {"name": tool, "arguments": arguments})
        if "error" in response:
            return Result([{"type": "text", "text": response["error"]["message"]}], is_error=True)
        return Result.from_wire(response["result"])

    def close(self):
        self.process.kill()
        self.process.wait()
        self._reader.join()
        self.process.stdout.close()
        try:  # noqa: SIM105
            self.process.stdin.close()
        except BrokenPipeError:
            pass

    def _send(self, message):
        with self._writing:
            self.process.stdin.write(
                json.dumps(message, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n"
            )
            self.process.stdin.flush()

    def _read(self):
        for line in self.process.stdout:
            self.lines.append(line)
            try:
                message = json.loads(line)
            except ValueError:
                continue
            if message.get("method") == "roots/list":
                self._send({"jsonrpc": "2.0", "id": message["id"], "result": {"roots": self.roots}})
            elif "method" in message:
                self.notifications.append(message)
            elif message.get("id") in self._waiting:
                self._waiting.pop(message["id"]).set_result(message)
        for future in list(self._waiting.values()):
            future.set_exception(ConnectionError("The server has gone."))
