"""What every route of the page goes through: the session, the CSRF check, errors and security headers."""

import hmac
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from alveary import limits
from alveary.errors import AlvearyError, Forbidden, InvalidInput
from alveary.http.refusals import status_of
from alveary.services.app import App
from alveary.services.auth import sign_in
from alveary.web import session_path
from alveary.web.rendering import link, render
from alveary.web.visit import SignedOut, Visit

SOURCES = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": f"{SOURCES}; form-action 'self'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}

SMALL_FORM = 256 * 1024
TEXT_FORM = 2 * limits.VALUE_BYTES + SMALL_FORM
"""Forms with a text are multipart, since percent-decoding 10 MiB takes seconds. A line break is two bytes there."""

Handler = Callable[[Visit], Response]


@dataclass(frozen=True)
class Endpoint:
    method: str
    path: str
    handler: Handler
    public: bool
    body_bytes: int

    def route(self, app: App, public_url: str) -> Route:
        async def respond(request: Request) -> Response:
            response = await self._respond(Visit(app, public_url, request))
            session_path.keep_within(session_path.of_request(request), response)
            for name, value in HEADERS.items():
                response.headers.setdefault(name, value)
            return response

        name = self.handler.__name__
        return Route(self.path, respond, methods=[self.method], name=name, max_body_size=self.body_bytes)

    async def _respond(self, visit: Visit) -> Response:
        try:
            visit = replace(visit, secret=visit.cookie("login" if self.public else "session"))
            if not self.public:
                visit = await run_in_threadpool(_signed_in, visit)
            if self.method == "POST":
                visit = await self._with_form(visit)
            return await run_in_threadpool(self.handler, visit)
        except AlvearyError as error:
            if isinstance(error, SignedOut) and self.method == "GET":
                url = visit.request.url
                return RedirectResponse(link("/login", next=f"{url.path}?{url.query}".rstrip("?")), 303)
            return error_page(status_of(error), str(error))
        finally:
            await visit.request.close()

    async def _with_form(self, visit: Visit) -> Visit:
        try:
            form = await visit.request.form(max_files=1, max_part_size=self.body_bytes)
        except HTTPException as error:
            if error.status_code == 413:
                raise
            raise InvalidInput(f"The form could not be read. {error.detail}") from None
        visit = replace(visit, form=form)
        if not visit.secret or not hmac.compare_digest(visit.text("csrf").encode(), visit.csrf_token.encode()):
            raise Forbidden("This form is out of date, or came from another site. Reload the page and try again.")
        return visit


@dataclass
class Endpoints:
    """A module's routes. Each is for the signed-in human, unless it says that it is public."""

    all: list[Endpoint] = field(default_factory=list)

    def get(self, path: str, *, public: bool = False) -> Callable[[Handler], Handler]:
        return self._adding("GET", path, public, SMALL_FORM)

    def post(self, path: str, *, public: bool = False, body_bytes: int = SMALL_FORM) -> Callable[[Handler], Handler]:
        return self._adding("POST", path, public, body_bytes)

    def _adding(self, method: str, path: str, public: bool, body_bytes: int) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            self.all.append(Endpoint(method, path, handler, public, body_bytes))
            return handler

        return add


def error_page(status: int, problem: str) -> Response:
    return HTMLResponse(render("outcome.html", notice=problem, then="/", undo=None, failed=True), status, HEADERS)


def _signed_in(visit: Visit) -> Visit:
    if human := sign_in.signed_in(visit.app, visit.secret):
        return replace(visit, human=human)
    raise SignedOut
