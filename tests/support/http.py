"""The server on a real socket, and agents that reach it through MCP or REST."""

import base64
import json
import os
import subprocess
import threading

import httpx2

from alveary.caller import ALL_SCOPES
from alveary.http.bearer import WORKSPACE_FIELDS
from alveary.mcp.server import tool_result
from alveary.project import find_workspace
from alveary.server import running
from alveary.server.application import WholeApplication
from alveary.services import access
from alveary.services.auth import keys
from alveary.tools.definition import Blob, Reply
from tests.support.results import Client, Result
from tests.support.stdio import ALVEARY, PATIENCE

MCP_HEADERS = {"accept": "application/json, text/event-stream", "mcp-protocol-version": "2025-11-25"}


def bearer(secret):
    return {"authorization": f"Bearer {secret}"}


def rpc(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def http_client(url, **options):
    return httpx2.Client(base_url=url, verify=False, trust_env=False, timeout=PATIENCE, **options)


class ThreadServer:
    """The whole application in a thread of the test, which takes milliseconds to start."""

    def __init__(self, app, public_url=None, *, wrap=None, **options):
        listener, ready = running.listen("127.0.0.1", 0), threading.Event()
        self.url = running.site_of(listener).url
        self.application = WholeApplication(app, running.site_of(listener, public_url), **options)
        self._server = running.Server(self.application, ready.set)
        if wrap:
            self._server.config.app = wrap(self.application)
        threading.Thread(target=self._server.run, args=([listener],), daemon=True).start()
        assert ready.wait(PATIENCE)
        self.http = http_client(self.url)

    def close(self):
        """It stops by itself within a moment, which is not worth waiting for."""
        self.http.close()
        self._server.should_exit = True


class ProcessServer:
    """A real `alveary serve`."""

    def __init__(self, world, *options):
        self.log_file = world.scratch / f"serve-{id(self)}.log"
        with self.log_file.open("w") as log:
            command = [*ALVEARY, "serve", "--port", "0", *options]
            self.process = subprocess.Popen(command, env=os.environ, stdout=subprocess.PIPE, stderr=log, text=True)
        greeting = self.process.stdout.readline()
        assert "serving at" in greeting, self.log_file.read_text()
        self.url = greeting.split()[-1]
        self.http = http_client(self.url)

    def close(self):
        self.http.close()
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()


class _KeyedClient(Client):
    def __init__(self, world, name, folder=None, *, scopes=ALL_SCOPES, core=False, account_id=None, server=None):
        self._http = (server or world.server).http
        owner = access.human(world.app, account_id or world.account_id)
        self.credential, self.key = keys.create(world.app, owner, name, scopes)
        workspace = find_workspace(folder) if folder else None
        self._query = {field: value for field in WORKSPACE_FIELDS if (value := getattr(workspace, field, None))}
        self._query |= {"tools": "core"} if core else {}

    def post(self, path, body, headers=None):
        content = json.dumps(body, ensure_ascii=False).encode("utf-8", "backslashreplace")
        headers = bearer(self.key) | {"content-type": "application/json"} | (headers or {})
        return self._http.post(path, content=content, params=self._query, headers=headers)


class HttpClient(_KeyedClient):
    def call(self, tool, /, **arguments):
        answer = self.post("/mcp", rpc("tools/call", name=tool, arguments=arguments), MCP_HEADERS).json()
        if "result" in answer:
            return Result.from_wire(answer["result"])
        return _failure(answer.get("error_description") or answer["error"]["message"])


class RestClient(_KeyedClient):
    def call(self, tool, /, **arguments):
        response = self.post(f"/api/v1/tools/{tool}", arguments)
        if response.status_code != 200:
            assert response.status_code < 500 or response.status_code == 503, response.text
            return _failure(response.json()["error_description"])
        wire = tool_result(_reply(response.json())).model_dump(by_alias=True, exclude_none=True, mode="json")
        return Result.from_wire(wire)


def _reply(body):
    """REST sends each reply once. This makes of its body alone what the other doors send."""
    if body.get("type") not in ("text", "blob"):
        return Reply.saying(body.pop("result"), body) if "result" in body else Reply.of(body)
    kind, result, note = body.pop("type"), body.pop("result"), body.pop("note", None)
    if kind == "text":
        return Reply(result, remark=note, meta=body or None)
    blob = Blob(body.pop("key"), body.pop("content_type"), base64.b64decode(result), body.pop("whole"))
    return Reply("", blob=blob, remark=note, meta=body)


def _failure(message):
    return Result([{"type": "text", "text": message}], is_error=True)
