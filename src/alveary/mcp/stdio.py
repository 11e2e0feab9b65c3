"""MCP on stdio: one process, one agent, one client."""

import os
import sys
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
from mcp.server.stdio import stdio_server

from alveary import services
from alveary.caller import ALL_SCOPES
from alveary.errors import AlvearyError
from alveary.mcp.server import Context, build_server
from alveary.project import Workspace, find_workspace
from alveary.search.models import Model, head_start
from alveary.settings import Settings
from alveary.tokens import new_id
from alveary.tools import catalogue
from alveary.tools.definition import Call, Tool

if TYPE_CHECKING:
    from alveary.services.app import App

_WARM_UP_DELAY = 0.02
_WORKSPACE_SECONDS = 2
_ROOTS_SECONDS = 2


def serve(agent: str, *, core: bool, project: Path | None, account: str | None) -> None:
    gate = _ProcessGate(agent, core, project or _folder_named_by_client(), account)
    server = build_server(gate, core=core)

    async def run() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    try:
        with suppress(KeyboardInterrupt):
            anyio.run(run)
    finally:
        gate.close()
    # Every acknowledged write is on disk, so a download or a model load in flight is not worth waiting for.
    sys.stderr.flush()
    os._exit(0)


class _ProcessGate:
    """Opens the store on first need, so that neither the handshake nor the tool list waits for it."""

    def __init__(self, agent: str, core: bool, folder: Path | None, account: str | None) -> None:
        self._agent = agent
        self._account = account
        self._tools = catalogue.offered(ALL_SCOPES, core=core)
        self._window = new_id("w")
        self._folder = folder or Path.cwd()
        self._may_ask_roots = folder is None
        self._roots_turn = anyio.Lock()
        self._workspace: tuple[float, Workspace | None] = (0, None)
        self._model: Model | None = None
        self._opening = threading.Lock()
        self._opened: tuple[App, int] | None = None

    def offered(self, context: Context) -> dict[str, Tool]:
        # A client that has listed the tools will soon call one.
        warm_up = threading.Timer(_WARM_UP_DELAY, self._warm_up)
        warm_up.daemon = True
        warm_up.start()
        return self._tools

    async def admit(self, context: Context) -> Callable[[], Call]:
        if self._may_ask_roots:
            async with self._roots_turn:
                if self._may_ask_roots:
                    self._folder = await _first_root(context) or self._folder
                    self._may_ask_roots = False
        return self._call

    def close(self) -> None:
        if self._opened:
            self._opened[0].close()

    def _call(self) -> Call:
        app, account_id = self._open()
        caller = services.access.agent(app, account_id, self._agent, workspace=self._where(), window=self._window)
        return Call(app, caller, self._tools)

    def _warm_up(self) -> None:
        # The first call meets the same error, and reports it.
        with suppress(AlvearyError):
            services.access.agent(*self._open(), self._agent)

    def _open(self) -> "tuple[App, int]":
        with self._opening:
            if self._opened is None:
                settings = Settings.from_environment()
                # The model loads in native code, on another core, while this thread imports SQLAlchemy.
                self._model = self._model or head_start(settings.model)
                app = services.app.App(settings, self._model)
                self._opened = app, services.access.find_account(app, self._account).id
                app.index.warm(self._opened[1])
            return self._opened

    def _where(self) -> Workspace | None:
        """Read again now and then, since the branch can change under a running agent."""
        fresh_until, workspace = self._workspace
        if time.monotonic() > fresh_until:
            workspace = find_workspace(self._folder)
            self._workspace = time.monotonic() + _WORKSPACE_SECONDS, workspace
        return workspace


def _folder_named_by_client() -> Path | None:
    named = os.environ.get("CLAUDE_PROJECT_DIR") or os.environ.get("WORKSPACE_FOLDER_PATHS", "").split(",")[0]
    return Path(named) if named else None


async def _first_root(context: Context) -> Path | None:
    capabilities = context.session.client_capabilities
    if not (capabilities and capabilities.roots is not None and context.session.can_send_request):
        return None
    # Roots are deprecated, but some clients say where they work in no other way. One that fails to answer has none.
    with anyio.move_on_after(_ROOTS_SECONDS), suppress(Exception), warnings.catch_warnings(action="ignore"):
        roots = (await context.session.list_roots()).roots
        return Path(url2pathname(urlsplit(str(roots[0].uri)).path))
    return None
