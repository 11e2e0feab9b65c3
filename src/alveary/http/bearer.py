"""From a request's key or access token to the call that it may make."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import anyio.to_thread
from starlette.requests import Request

from alveary.errors import InvalidInput, Unauthenticated
from alveary.http.pace import Pace
from alveary.http.site import Site
from alveary.project import Workspace, normalise_remote
from alveary.services.app import App
from alveary.services.auth import keys
from alveary.store.auth.credentials import Credential
from alveary.text import check_text
from alveary.tools import catalogue
from alveary.tools.definition import Call, Tool

BODY_BYTES = 64 * 1024 * 1024
"""A value of 10 MiB can take six times that as JSON."""
WORKSPACE_FIELDS = ("project", "worktree", "branch")

_FIELD_CHARS = 512


@dataclass(frozen=True)
class Admission:
    credential: Credential
    core: bool
    tools: dict[str, Tool]
    call: Call


class Bearer:
    def __init__(self, app: App, site: Site, pace: Pace) -> None:
        self._app = app
        self._site = site
        self._pace = pace
        self._running: dict[int, Call] = {}

    async def admit(self, request: Request) -> Admission:
        """Call this before reading the body, so that a stranger cannot make us hold one."""
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise Unauthenticated("Send an API key or an OAuth access token as 'Authorization: Bearer ...'.")
        credential, caller = await anyio.to_thread.run_sync(
            keys.authenticate, self._app, secret.strip(), self._site.url, _workspace(request)
        )
        request.state.credential = credential
        self._pace.count(credential.id)
        core = request.query_params.get("tools") == "core"
        tools = catalogue.offered(caller.scopes, core=core)
        return Admission(credential, core, tools, Call(self._app, caller, tools))

    @contextmanager
    def running(self, call: Call) -> Iterator[None]:
        self._running[id(call)] = call
        try:
            yield
        finally:
            del self._running[id(call)]

    def end_waits(self) -> None:
        """Make each waiting tool answer with what it has, so that a shutdown need not sit out its wait."""
        for call in self._running.values():
            call.cancelled.set()


def _workspace(request: Request) -> Workspace | None:
    project, worktree, branch = (_field(request, name) for name in WORKSPACE_FIELDS)
    if project is None:
        return None
    is_path = project.startswith("/") or "\\" in project
    try:
        # A remote may come with a password in it, or already as `host/team/name`.
        name = project if is_path else normalise_remote(project).lower()
    except ValueError:
        raise InvalidInput("The project must be a git remote, such as github.com/team/web, or a plain name.") from None
    return Workspace(name, worktree, branch) if name else None


def _field(request: Request, name: str) -> str | None:
    header = request.headers.get(f"x-alveary-{name}", "").encode("latin-1").decode(errors="replace")
    value = (header or request.query_params.get(name, "")).strip()
    check_text(f"The {name}", value, _FIELD_CHARS)
    # A client that does not know a variable such as ${workspaceFolder} passes it on as it is.
    return value if value and not value.startswith("${") else None
