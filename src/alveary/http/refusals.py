"""An expected failure as an HTTP response."""

from starlette.requests import Request
from starlette.responses import JSONResponse

from alveary import errors
from alveary.caller import ALL_SCOPES
from alveary.http.site import MCP_PATH, Site

RESOURCE_METADATA_PATH = "/.well-known/oauth-protected-resource"

# The first class that matches counts.
_KINDS: dict[type[errors.AlvearyError], tuple[int, str]] = {
    errors.Unauthenticated: (401, "invalid_token"),
    errors.InsufficientScope: (403, "insufficient_scope"),
    errors.Forbidden: (403, "forbidden"),
    errors.NotFound: (404, "not_found"),
    errors.Conflict: (409, "conflict"),
    errors.TooManyRequests: (429, "too_many_requests"),
    errors.StoreError: (503, "unavailable"),
    errors.AlvearyError: (400, "invalid_request"),
}


def problem(status: int, code: str, description: str, headers: dict[str, str] | None = None) -> JSONResponse:
    """In OAuth's shape on every route, so that a client reads one kind of error."""
    return JSONResponse({"error": code, "error_description": description}, status, headers)


def refusal(site: Site, request: Request, error: errors.AlvearyError) -> JSONResponse:
    status, code = _kind(error)
    headers = {}
    if isinstance(error, errors.TooManyRequests):
        headers["Retry-After"] = str(error.retry_after)
    if isinstance(error, errors.Unauthenticated | errors.InsufficientScope):
        why = f'error="{code}", ' if "authorization" in request.headers else ""
        metadata = site.base(request) + RESOURCE_METADATA_PATH + MCP_PATH
        scopes = " ".join(sorted(ALL_SCOPES))
        headers["WWW-Authenticate"] = f'Bearer {why}resource_metadata="{metadata}", scope="{scopes}"'
    return problem(status, code, str(error), headers)


def wants_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


def status_of(error: errors.AlvearyError) -> int:
    return _kind(error)[0]


def _kind(error: errors.AlvearyError) -> tuple[int, str]:
    return next(answer for kind, answer in _KINDS.items() if isinstance(error, kind))
