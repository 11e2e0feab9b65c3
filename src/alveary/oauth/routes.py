"""Discovery, registration, authorization, tokens and revocation. The consent page is in `web`."""

import json
from urllib.parse import parse_qsl, urlencode, urlsplit

from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.settings import ClientRegistrationOptions
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from alveary.caller import ALL_SCOPES
from alveary.http.refusals import RESOURCE_METADATA_PATH, problem, wants_page
from alveary.http.site import MCP_PATH, Site
from alveary.oauth.provider import CONSENT_PATH, HashedSecrets, Provider
from alveary.services.app import App
from alveary.services.auth import oauth_clients

_BODY_BYTES = 32 * 1024
_SCOPES = sorted(ALL_SCOPES)
_CLIENT_AUTHENTICATION = ["none", "client_secret_post", "client_secret_basic"]


def routes(app: App, site: Site) -> list[Route]:
    async def resource_metadata(request: Request) -> Response:
        base = site.base(request)
        return JSONResponse(
            {
                "resource": base + MCP_PATH,
                "resource_name": "Alveary",
                "authorization_servers": [base],
                "scopes_supported": _SCOPES,
                "bearer_methods_supported": ["header"],
            }
        )

    async def server_metadata(request: Request) -> Response:
        return JSONResponse(_server_metadata(site.base(request)))

    async def register(request: Request) -> Response:
        options = ClientRegistrationOptions(enabled=True, default_scopes=_SCOPES)
        return await RegistrationHandler(Provider(app, site, request), options).handle(request)

    async def authorize(request: Request) -> Response:
        response = await AuthorizationHandler(Provider(app, site, request)).handle(request)
        location, issuer = response.headers.get("location"), site.base(request)
        if location is None:
            return _shown(request, json.loads(bytes(response.body)))
        if location.startswith(f"{issuer}{CONSENT_PATH}?request="):
            return response
        # Anyone can register a redirect, so a link to us must not lead off this machine before the human has seen it.
        if oauth_clients.is_loopback(location):
            return RedirectResponse(f"{location}&{urlencode({'iss': issuer})}", 302)
        return _shown(request, dict(parse_qsl(urlsplit(location).query)))

    async def token(request: Request) -> Response:
        provider = Provider(app, site, request)
        response: Response = await TokenHandler(provider, HashedSecrets(provider)).handle(request)
        return response

    async def revoke(request: Request) -> Response:
        provider = Provider(app, site, request)
        return await RevocationHandler(provider, HashedSecrets(provider)).handle(request)

    return [
        Route(RESOURCE_METADATA_PATH + MCP_PATH, resource_metadata),
        Route(RESOURCE_METADATA_PATH, resource_metadata),
        Route("/.well-known/oauth-authorization-server", server_metadata),
        Route("/authorize", authorize),
        Route("/register", register, methods=["POST"], max_body_size=_BODY_BYTES),
        Route("/token", token, methods=["POST"], max_body_size=_BODY_BYTES),
        Route("/revoke", revoke, methods=["POST"], max_body_size=_BODY_BYTES),
    ]


def _shown(request: Request, refusal: dict[str, str]) -> Response:
    """A refusal that is not sent back to the client, so the human must be able to read it."""
    description = refusal.get("error_description", "")
    if wants_page(request):
        raise HTTPException(400, f"{description.rstrip('.')}. Remove Alveary from the client, and connect it again.")
    return problem(400, refusal["error"], description)


def _server_metadata(issuer: str) -> dict[str, object]:
    return {
        "issuer": issuer,
        "authorization_endpoint": f"{issuer}/authorize",
        "token_endpoint": f"{issuer}/token",
        "registration_endpoint": f"{issuer}/register",
        "revocation_endpoint": f"{issuer}/revoke",
        "scopes_supported": _SCOPES,
        "response_types_supported": ["code"],
        "grant_types_supported": ["authorization_code", "refresh_token"],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": _CLIENT_AUTHENTICATION,
        "revocation_endpoint_auth_methods_supported": _CLIENT_AUTHENTICATION,
        "authorization_response_iss_parameter_supported": True,
    }
