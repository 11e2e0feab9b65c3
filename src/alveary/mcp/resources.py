"""Memories as MCP resources: `memory://_index` and `memory://{key}`."""

import base64
from urllib.parse import quote, unquote

import mcp_types as types

from alveary import services
from alveary.caller import READ
from alveary.errors import NotFound
from alveary.store.records import Memory
from alveary.text import check_text, quoted
from alveary.tools.definition import Blob, Call
from alveary.tools.reading import recalled_reply
from alveary.tools.rendering import within_budget

_SCHEME = "memory://"
_INDEX = f"{_SCHEME}_index"
_INDEX_MOST = 500
_COMPLETIONS = 50


async def list_resources(context: object, params: object) -> types.ListResourcesResult:
    index = types.Resource(uri=_INDEX, name="index", description="The newest memories' URIs.", mime_type="text/plain")
    return types.ListResourcesResult(resources=[index])


async def list_templates(context: object, params: object) -> types.ListResourceTemplatesResult:
    template = types.ResourceTemplate(
        uri_template=_SCHEME + "{key}", name="memory", description="One memory's value, by its percent-encoded key."
    )
    return types.ListResourceTemplatesResult(resource_templates=[template])


def read(call: Call, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
    call.caller.require_scope(READ)
    uri = str(params.uri)
    if not uri.startswith(_SCHEME):
        raise NotFound(f"There is no resource {quoted(uri)}. Ours start with {_SCHEME}.")
    if uri == _INDEX:
        return types.ReadResourceResult(contents=[_text_contents(uri, _index(call))])
    reply = recalled_reply(call, unquote(uri.removeprefix(_SCHEME)), 0)
    first = blob_contents(reply.blob) if reply.blob else _text_contents(uri, reply.text)
    remarks = [_text_contents(uri, reply.remark)] if reply.remark else []
    return types.ReadResourceResult(contents=[first, *remarks], _meta=reply.meta)


def complete(call: Call, params: types.CompleteRequestParams) -> types.CompleteResult:
    keys = []
    if params.argument.name == "key" and READ in call.caller.scopes:
        check_text("The key", params.argument.value)
        keys = services.reading.complete_key(call.app, call.caller, params.argument.value, _COMPLETIONS + 1)
    return types.CompleteResult(
        completion=types.Completion(values=keys[:_COMPLETIONS], has_more=len(keys) > _COMPLETIONS)
    )


def blob_contents(blob: Blob) -> types.BlobResourceContents:
    encoded = base64.b64encode(blob.data).decode()
    return types.BlobResourceContents(uri=_uri(blob.name), mime_type=blob.content_type, blob=encoded)


def _uri(key: str) -> str:
    return _SCHEME + ("%5Findex" if key == "_index" else quote(key, safe=""))


def _text_contents(uri: str, text: str) -> types.TextResourceContents:
    return types.TextResourceContents(uri=uri, mime_type="text/plain", text=text)


def _index(call: Call) -> str:
    found = services.reading.page(call.app, call.caller, services.reading.Selection(), limit=_INDEX_MOST + 1)
    lines = within_budget(map(_index_line, found[:_INDEX_MOST]))
    if len(lines) < len(found):
        lines.append(f"[Only the newest {len(lines)} are listed.]")
    return "\n".join(lines) or "[No memories yet.]"


def _index_line(memory: Memory) -> str:
    return _uri(memory.name) + ("" if memory.state == "confirmed" else f" (unconfirmed, by {memory.author})")
