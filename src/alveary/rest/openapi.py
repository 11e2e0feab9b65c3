"""The OpenAPI document, made from the catalogue."""

from alveary import __version__
from alveary.caller import READ, WRITE
from alveary.http.bearer import WORKSPACE_FIELDS
from alveary.tools import catalogue
from alveary.tools.definition import Json, Tool

TOOLS_PATH = "/api/v1/tools"
DOCUMENT_PATH = "/api/v1/openapi.json"

_REFUSALS = {
    "400": "The arguments are malformed or past a limit.",
    "401": "The credential is missing, unknown, expired or revoked.",
    "403": "A scope is missing, or the agent may not do this.",
    "404": "There is no such tool, or no such thing for this caller.",
    "409": "Someone else changed or holds the thing.",
    "429": "Past the rate limit. Wait for as many seconds as Retry-After says.",
    "503": "The store cannot be reached.",
}
_TEXT = {"type": "string"}
_SCHEMAS = {
    "Reply": {
        "type": "object",
        "description": "The tool's own fields. A sentence, Markdown or a bare value is in `result`; a blob is there "
        "in base64, with `type` set to `blob`.",
    },
    "Tool": {
        "type": "object",
        "required": ["name", "description", "scopes", "input_schema"],
        "properties": {
            "name": _TEXT,
            "description": _TEXT,
            "scopes": {"type": "array", "items": _TEXT},
            "read_only": {"type": "boolean"},
            "destructive": {"type": "boolean"},
            "input_schema": {"type": "object"},
        },
    },
    "Tools": {
        "type": "object",
        "required": ["tools", "count"],
        "properties": {
            "tools": {"type": "array", "items": {"$ref": "#/components/schemas/Tool"}},
            "count": {"type": "integer"},
        },
    },
    "Refusal": {
        "type": "object",
        "required": ["error", "error_description"],
        "properties": {"error": _TEXT, "error_description": _TEXT},
    },
}


def document(base: str) -> Json:
    flow = {
        "authorizationUrl": f"{base}/authorize",
        "tokenUrl": f"{base}/token",
        "scopes": {READ: "Read and search", WRITE: "Write, post and hand off"},
    }
    name = {"name": "name", "in": "path", "required": True, "schema": _TEXT | {"enum": list(catalogue.TOOLS)}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Alveary", "version": __version__},
        "servers": [{"url": base}],
        "security": [{"key": []}, {"oauth": []}],
        "paths": {
            TOOLS_PATH: {"get": _operation("list_tools", "The tools that this credential may call.", "Tools")},
            TOOLS_PATH + "/schema/{name}": {
                "get": _operation("show_tool", "One tool and its arguments.", "Tool") | {"parameters": [name]}
            },
            **{f"{TOOLS_PATH}/{each.name}": {"post": _tool_call(each)} for each in catalogue.TOOLS.values()},
        },
        "components": {
            "schemas": _SCHEMAS,
            "responses": {status: _response(meaning, "Refusal") for status, meaning in _REFUSALS.items()},
            "parameters": {
                field: {"name": field, "in": "query", "schema": _TEXT, "description": f"The caller's {field}."}
                for field in WORKSPACE_FIELDS
            },
            "securitySchemes": {
                "key": {"type": "http", "scheme": "bearer"},
                "oauth": {"type": "oauth2", "flows": {"authorizationCode": flow}},
            },
        },
    }


def _tool_call(tool: Tool) -> Json:
    schema = tool.input_schema | {"additionalProperties": False}
    return _operation(tool.name, tool.description(catalogue.TOOLS), "Reply") | {
        "parameters": [{"$ref": f"#/components/parameters/{field}"} for field in WORKSPACE_FIELDS],
        "requestBody": {"required": "required" in schema, "content": {"application/json": {"schema": schema}}},
        "security": [{"key": []}, *([{"oauth": [scope]} for scope in sorted(tool.scopes)] or [{"oauth": []}])],
    }


def _operation(name: str, description: str, reply: str) -> Json:
    refusals = {status: {"$ref": f"#/components/responses/{status}"} for status in _REFUSALS}
    return {"operationId": name, "description": description, "responses": {"200": _response("Done.", reply)} | refusals}


def _response(description: str, schema: str) -> Json:
    content = {"application/json": {"schema": {"$ref": f"#/components/schemas/{schema}"}}}
    return {"description": description, "content": content}
