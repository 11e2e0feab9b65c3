"""One MCP server for every transport. The transport says, through a Gate, who is calling."""

import asyncio
import base64
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Protocol, TypeVar

import anyio.to_thread
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError

from alveary import __version__, limits
from alveary.caller import ALL_SCOPES
from alveary.errors import AlvearyError
from alveary.mcp import prompts, resources
from alveary.store.records import PICTURES
from alveary.tools import catalogue
from alveary.tools.definition import Call, Reply, Tool

Context = ServerRequestContext[Any, Any]
Result = TypeVar("Result")

_ALWAYS_LOADED = {"get_context", "search_memories", "remember"}

log = logging.getLogger(__name__)


class Gate(Protocol):
    def offered(self, context: Context) -> dict[str, Tool]:
        """The tools of this request's credential. It must not block."""

    async def admit(self, context: Context) -> Callable[[], Call]:
        """A function that builds the Call. It runs on a worker thread, so it may read the store."""


def build_server(gate: Gate, *, core: bool = False) -> Server[Any]:
    handlers = _Handlers(gate)
    return Server(
        "alveary",
        version=__version__,
        instructions=catalogue.instructions(catalogue.offered(ALL_SCOPES, core=core)),
        get_tool_input_schema=lambda name: catalogue.TOOLS[name].input_schema if name in catalogue.TOOLS else None,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=resources.list_resources,
        on_list_resource_templates=resources.list_templates,
        on_read_resource=partial(handlers.answer, resources.read),
        on_completion=partial(handlers.answer, resources.complete),
        on_list_prompts=handlers.list_prompts,
        on_get_prompt=partial(handlers.answer, prompts.get),
    )


def describe(tools: dict[str, Tool]) -> list[types.Tool]:
    return [
        types.Tool(
            name=name,
            description=each.description(tools),
            input_schema=each.input_schema,
            annotations=_annotations(each),
            _meta={"anthropic/alwaysLoad": True} if name in _ALWAYS_LOADED else None,
        )
        for name, each in tools.items()
    ]


class _Handlers:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._waiters = anyio.CapacityLimiter(limits.WAITING_CALLS)

    async def list_tools(self, context: Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=describe(self._gate.offered(context)))

    async def list_prompts(self, context: Context, params: object) -> types.ListPromptsResult:
        return prompts.listing(self._gate.offered(context))

    async def call_tool(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        report = _Reporter(context) if context.meta and context.meta.get("progress_token") is not None else None

        def work(call: Call) -> types.CallToolResult:
            call.progress = report or call.progress
            return tool_result(catalogue.run(call, params.name, params.arguments or {}))

        try:
            return await self._on_thread(context, work, waits=catalogue.find(params.name).waits)
        except AlvearyError as error:
            message = str(error)
        except Exception as error:
            # The exception's own text may quote a memory, so only its kind and place are logged.
            log.error(
                "%s failed with %s",
                params.name,
                type(error).__name__,
                exc_info=(Exception, Exception(), error.__traceback__),
            )
            message = (
                f"Alveary failed inside ({type(error).__name__}). Check whether the call took effect before you retry."
            )
        return types.CallToolResult(content=[types.TextContent(text=message)], is_error=True)

    async def answer(self, handler: Callable[[Call, Any], Result], context: Context, params: Any) -> Result:
        try:
            return await self._on_thread(context, lambda call: handler(call, params))
        except AlvearyError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from None

    async def _on_thread(self, context: Context, work: Callable[[Call], Result], *, waits: bool = False) -> Result:
        make_call = await self._gate.admit(context)
        cancelled = threading.Event()

        def run() -> Result:
            call = make_call()
            call.cancelled = cancelled
            return work(call)

        try:
            return await anyio.to_thread.run_sync(
                run, abandon_on_cancel=waits, limiter=self._waiters if waits else None
            )
        finally:
            cancelled.set()


class _Reporter:
    def __init__(self, context: Context) -> None:
        self._session = context.session
        self._loop = asyncio.get_running_loop()

    def __call__(self, done: int, total: int, stage: str) -> None:
        # A notification that fails never fails the call.
        with suppress(Exception):
            asyncio.run_coroutine_threadsafe(self._session.report_progress(done, total, stage), self._loop).result(1)


def _annotations(tool: Tool) -> types.ToolAnnotations:
    if tool.read_only:
        return types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
    return types.ToolAnnotations(destructive_hint=tool.destructive, open_world_hint=False)


def tool_result(reply: Reply) -> types.CallToolResult:
    first: types.ContentBlock
    if reply.blob is None:
        first = types.TextContent(text=reply.text)
    elif reply.blob.whole and reply.blob.content_type in PICTURES:
        first = types.ImageContent(data=base64.b64encode(reply.blob.data).decode(), mime_type=reply.blob.content_type)
    else:
        first = types.EmbeddedResource(resource=resources.blob_contents(reply.blob))
    remarks = [types.TextContent(text=reply.remark)] if reply.remark else []
    return types.CallToolResult(content=[first, *remarks], structured_content=reply.data, _meta=reply.meta)
