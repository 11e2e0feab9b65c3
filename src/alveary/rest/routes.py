"""Three routes that serve whatever the catalogue holds, and the OpenAPI document."""

import base64
from typing import Any

import anyio.to_thread
import pydantic_core
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from alveary import limits
from alveary.errors import InvalidInput
from alveary.http.bearer import BODY_BYTES, Admission, Bearer
from alveary.http.site import Site
from alveary.rest import openapi
from alveary.rest.openapi import DOCUMENT_PATH, TOOLS_PATH
from alveary.tools import catalogue
from alveary.tools.definition import Json, Reply, Tool


def routes(site: Site, bearer: Bearer) -> list[Route]:
    waiters = anyio.CapacityLimiter(limits.WAITING_CALLS)

    async def list_tools(request: Request) -> Response:
        admission = await bearer.admit(request)
        tools = [_described(each, admission) for each in admission.tools.values()]
        return JSONResponse({"tools": tools, "count": len(tools)})

    async def show_tool(request: Request) -> Response:
        admission = await bearer.admit(request)
        return JSONResponse(_described(catalogue.find(request.path_params["name"]), admission))

    async def call_tool(request: Request) -> Response:
        call = (await bearer.admit(request)).call
        tool = catalogue.find(request.path_params["name"])
        request.state.tool = tool.name
        arguments = _arguments(await request.body())
        with bearer.running(call):
            reply = await anyio.to_thread.run_sync(
                catalogue.run, call, tool.name, arguments, limiter=waiters if tool.waits else None
            )
        return JSONResponse(_body(reply))

    async def document(request: Request) -> Response:
        return JSONResponse(openapi.document(site.base(request)))

    return [
        Route(TOOLS_PATH, list_tools),
        Route(TOOLS_PATH + "/schema/{name}", show_tool),
        Route(TOOLS_PATH + "/{name}", call_tool, methods=["POST"], max_body_size=BODY_BYTES),
        Route(DOCUMENT_PATH, document),
        Route("/openapi.json", document),
    ]


def _described(tool: Tool, admission: Admission) -> Json:
    return {
        "name": tool.name,
        "description": tool.description(admission.tools),
        "scopes": sorted(tool.scopes),
        "read_only": tool.read_only,
        "destructive": tool.destructive,
        "input_schema": tool.input_schema,
    }


def _arguments(body: bytes) -> dict[str, Any]:
    try:
        arguments = pydantic_core.from_json(body or b"{}", allow_inf_nan=False)
    except ValueError as error:
        raise InvalidInput(f"The body is not valid JSON: {error}.") from None
    if not isinstance(arguments, dict):
        raise InvalidInput("The body must be a JSON object that holds the tool's arguments.")
    return arguments


def _body(reply: Reply) -> Json:
    if reply.data is not None:
        return reply.data
    body: Json = {"type": "text", "result": reply.text}
    if blob := reply.blob:
        encoded = base64.b64encode(blob.data).decode()
        body = {"type": "blob", "result": encoded, "key": blob.name, "content_type": blob.content_type}
        body["whole"] = blob.whole
    return body | ({"note": reply.remark} if reply.remark else {}) | (reply.meta or {})
