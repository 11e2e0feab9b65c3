"""Our services in the shapes that the SDK's OAuth handlers ask for. One Provider serves one request."""

import base64
from urllib.parse import unquote

from anyio.to_thread import run_sync
from mcp.server.auth import provider as sdk
from mcp.server.auth.middleware.client_auth import AuthenticationError, ClientAuthenticator
from mcp.shared.auth import InvalidRedirectUriError, OAuthClientInformationFull, OAuthToken
from pydantic import AnyUrl
from starlette.requests import Request

from alveary import clock
from alveary.errors import InvalidInput, StoreError, TooManyRequests, Unauthenticated
from alveary.http.site import Site, client_address
from alveary.services.app import App
from alveary.services.auth import consent, oauth_clients, oauth_tokens
from alveary.store.auth.credentials import Credential, Token, TokenKind
from alveary.store.auth.oauth import Client

CONSENT_PATH = "/consent"

# A client that asked for this at consent, where it is passed over, asks for it again at each refresh.
_OFFLINE = "offline_access"


class _Client(OAuthClientInformationFull):
    @classmethod
    def of(cls, client: Client) -> "_Client":
        return cls.model_validate(
            {"client_id": client.id, "client_name": client.name, "redirect_uris": client.redirect_uris}
        )

    def validate_scope(self, requested_scope: str | None) -> list[str] | None:
        """Clients add scopes of other servers, such as `offline_access`. Consent passes over those."""
        return (requested_scope or "").split()

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        if redirect_uri is None:
            return super().validate_redirect_uri(None)
        if not oauth_clients.is_registered(str(redirect_uri), [str(uri) for uri in self.redirect_uris or ()]):
            raise InvalidRedirectUriError("The client has not registered this redirect URI.")
        return redirect_uri


class Provider(sdk.OAuthAuthorizationServerProvider[sdk.AuthorizationCode, sdk.RefreshToken, sdk.AccessToken]):
    def __init__(self, app: App, site: Site, request: Request) -> None:
        self.app = app
        self._site = site
        self._request = request

    async def get_client(self, client_id: str) -> OAuthClientInformationFull | None:
        client = await run_sync(oauth_clients.find, self.app, client_id)
        return _Client.of(client) if client else None

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        uris = [str(uri) for uri in client_info.redirect_uris or ()]
        details = (client_info.client_id, client_info.client_name, uris, client_info.client_secret)
        try:
            await run_sync(oauth_clients.register, self.app, *details, client_address(self._request))
        except InvalidInput as error:
            raise sdk.RegistrationError("invalid_redirect_uri", str(error)) from None

    async def authorize(self, client: OAuthClientInformationFull, params: sdk.AuthorizationParams) -> str:
        if params.resource and not self._site.is_resource(params.resource, self._request):
            raise sdk.AuthorizeError("invalid_target", "This server issues tokens only for itself.")
        terms = consent.Terms(
            client_id=client.client_id,
            client_name=client.client_name or "",
            redirect_uri=str(params.redirect_uri),
            redirect_uri_given=params.redirect_uri_provided_explicitly,
            scopes=params.scopes or [],
            state=params.state,
            challenge=params.code_challenge,
            issuer=self._site.base(self._request),
            audience=self._site.url,
        )
        try:
            request_id = await run_sync(consent.ask, self.app, terms, client_address(self._request))
        except InvalidInput as error:
            raise sdk.AuthorizeError("invalid_request", str(error)) from None
        except (TooManyRequests, StoreError) as error:
            raise sdk.AuthorizeError("temporarily_unavailable", str(error)) from None
        return f"{terms.issuer}{CONSENT_PATH}?request={request_id}"

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> sdk.AuthorizationCode | None:
        if not (found := await self._find(authorization_code, "code")):
            return None
        grant, token = found
        terms = consent.Terms(**token.terms or {})
        return sdk.AuthorizationCode(
            code=authorization_code,
            scopes=token.scopes,
            expires_at=(token.expires_at or 0) / clock.SECOND,
            client_id=terms.client_id,
            code_challenge=terms.challenge,
            redirect_uri=AnyUrl(terms.redirect_uri),
            redirect_uri_provided_explicitly=terms.redirect_uri_given,
            subject=str(grant.account_id),
        )

    async def load_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: str
    ) -> sdk.RefreshToken | None:
        if not (found := await self._find(refresh_token, "refresh")):
            return None
        fields = _token_fields(refresh_token, *found) | {"scopes": [*found[1].scopes, _OFFLINE]}
        return sdk.RefreshToken.model_validate(fields)

    async def load_access_token(self, token: str) -> sdk.AccessToken | None:
        found = await self._find(token, "access")
        return sdk.AccessToken.model_validate(_token_fields(token, *found)) if found else None

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: sdk.AuthorizationCode
    ) -> OAuthToken:
        return await self._exchange(authorization_code.subject, authorization_code.code, authorization_code.scopes)

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: sdk.RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        asked, held = (sorted(set(each) - {_OFFLINE}) for each in (scopes, refresh_token.scopes))
        return await self._exchange(refresh_token.subject, refresh_token.token, asked or held)

    async def revoke_token(self, token: sdk.AccessToken | sdk.RefreshToken) -> None:
        await run_sync(oauth_tokens.give_up, self.app, int(token.subject or 0), token.token)

    async def _find(self, secret: str, kind: TokenKind) -> tuple[Credential, Token] | None:
        return await run_sync(oauth_tokens.find, self.app, secret, kind, self._site.url)

    async def _exchange(self, subject: str | None, secret: str, scopes: list[str]) -> OAuthToken:
        resource = (await self._request.form()).get("resource")
        if resource and not self._site.is_resource(str(resource), self._request):
            raise sdk.TokenError("invalid_target", "This server issues tokens only for itself.")
        try:
            pair = await run_sync(oauth_tokens.exchange, self.app, int(subject or 0), secret, scopes)
        except Unauthenticated as error:
            raise sdk.TokenError("invalid_grant", str(error)) from None
        life = oauth_tokens.ACCESS_LIFE // clock.SECOND
        return OAuthToken(access_token=pair.access, refresh_token=pair.refresh, expires_in=life, scope=" ".join(scopes))


class HashedSecrets(ClientAuthenticator):
    """The SDK's own check needs each client's secret in the clear, and we keep only a hash."""

    provider: Provider

    async def authenticate_request(self, request: Request) -> OAuthClientInformationFull:
        form = await request.form()
        client_id, secret = str(form.get("client_id", "")), str(form.get("client_secret", ""))
        scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
        try:
            if scheme.lower() == "basic":
                client_id, secret = map(unquote, base64.b64decode(encoded).decode().split(":", 1))
            return _Client.of(await run_sync(oauth_clients.authenticate, self.provider.app, client_id, secret))
        except ValueError:
            raise AuthenticationError("The Basic header is malformed.") from None
        except Unauthenticated as error:
            raise AuthenticationError(str(error)) from None


def _token_fields(secret: str, grant: Credential, token: Token) -> dict[str, object]:
    return {"token": secret, "client_id": grant.client_id, "scopes": token.scopes, "subject": str(grant.account_id)}
