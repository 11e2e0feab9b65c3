"""MCP on Streamable HTTP. No state outlives a request, so any replica serves any call."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

import pydantic_core
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from sse_starlette.sse import AppStatus
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from alveary.errors import InsufficientScope
from alveary.http.bearer import BODY_BYTES, Admission, Bearer
from alveary.mcp.server import Context, build_server
from alveary.tools import catalogue
from alveary.tools.definition import Call, Tool

# Clients refuse a server-sent event over 1 MiB, which only these replies can pass. Neither reports progress.
_NEVER_STREAMED = {"recall", "pack_context"}


class McpEndpoint:
    """Replies are plain JSON, which is quicker and has no size limit. Only a call that asks for progress streams."""

    def __init__(self, bearer: Bearer) -> None:
        self._bearer = bearer
        servers = {core: build_server(_RequestGate(), core=core) for core in (False, True)}
        self._transports = {
            (core, streams): StreamableHTTPSessionManager(
                server, stateless=True, json_response=not streams, max_request_body_size=BODY_BYTES
            )
            for core, server in servers.items()
            for streams in (False, True)
        }

    @asynccontextmanager
    async def lifespan(self) -> AsyncIterator[None]:
        # Otherwise a shutdown cuts each stream before its result.
        AppStatus.disable_automatic_graceful_drain()  # type: ignore[no-untyped-call]
        async with AsyncExitStack() as stack:
            for transport in self._transports.values():
                await stack.enter_async_context(transport.run())
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        admission = request.state.admission = await self._bearer.admit(request)
        body = await request.body()
        tool, wants_progress = _peek(body)
        if tool:
            request.state.tool = tool.name
            _invite_step_up(admission, tool)
        can_stream = request.headers.get("accept") != "application/json"
        streams = wants_progress and can_stream and tool is not None and tool.name not in _NEVER_STREAMED
        with self._bearer.running(admission.call):
            await self._transports[admission.core, streams].handle_request(scope, _replaying(body, receive), send)


class _RequestGate:
    def offered(self, context: Context) -> dict[str, Tool]:
        return _admission(context).tools

    async def admit(self, context: Context) -> Callable[[], Call]:
        return lambda: _admission(context).call


def _admission(context: Context) -> Admission:
    assert context.request is not None
    admission: Admission = context.request.state.admission
    return admission


def _peek(body: bytes) -> tuple[Tool | None, bool]:
    """The tool that a message calls, and whether it asks for progress. Judging the message is left to the SDK."""
    try:
        message = pydantic_core.from_json(body)
    except ValueError:
        return None, False
    match message:
        case {"method": "tools/call", "params": {"name": str(name), "_meta": {"progressToken": _}}}:
            return catalogue.TOOLS.get(name), True
        case {"method": "tools/call", "params": {"name": str(name)}}:
            return catalogue.TOOLS.get(name), False
    return None, False


def _invite_step_up(admission: Admission, tool: Tool) -> None:
    """A 403 makes an OAuth client ask its human for more. A key cannot, so its model gets the tool's own error."""
    scopes = admission.call.caller.scopes
    if admission.credential.kind == "oauth" and tool.name not in catalogue.offered(scopes):
        raise InsufficientScope(min(tool.scopes))


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
