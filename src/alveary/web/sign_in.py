"""Getting in, by password or by one-time link, and out again."""

import re
import secrets
from dataclasses import replace

from starlette.responses import RedirectResponse, Response

from alveary import clock
from alveary.errors import Forbidden, TooManyRequests
from alveary.http.refusals import status_of
from alveary.http.site import Site, client_address
from alveary.services.auth import sign_in
from alveary.web import session_path
from alveary.web.rendering import link
from alveary.web.routing import Endpoints
from alveary.web.visit import Visit

# Browsers read `//host` and `/\host` as another site, and skip tabs and line breaks in between.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")

endpoints = Endpoints()


@endpoints.get("/login", public=True)
def login_form(visit: Visit) -> Response:
    if sign_in.signed_in(visit.app, visit.cookie("session")):
        return RedirectResponse(_next(visit), 303)
    return _form(visit)


@endpoints.post("/login", public=True)
def log_in(visit: Visit) -> Response:
    address = client_address(visit.request)
    try:
        return _admit(visit, sign_in.log_in(visit.app, visit.text("account"), visit.text("password"), address))
    except (Forbidden, TooManyRequests) as error:
        response = _form(visit, str(error), status_of(error))
        if isinstance(error, TooManyRequests):
            response.headers["Retry-After"] = str(error.retry_after)
        return response


def sign_in_link(public_url: str, token: str) -> str:
    return public_url + link("/enter", token=token)


@endpoints.get("/enter", public=True)
def enter(visit: Visit) -> Response:
    if visit.request.method == "HEAD":
        # A link checker must not use the link up.
        return Response()
    try:
        return _admit(visit, sign_in.redeem_link(visit.app, visit.text("token")))
    except Forbidden as error:
        if sign_in.signed_in(visit.app, visit.cookie("session")):
            return RedirectResponse(_next(visit), 303)
        return _form(visit, str(error), status_of(error))


@endpoints.post("/logout")
def log_out(visit: Visit) -> Response:
    # Each run of `alveary ui` leaves this browser another session, under a path that this request cannot name.
    everywhere = bool(visit.session_path) and Site(visit.public_url).is_local
    sign_in.log_out(visit.app, visit.secret, everywhere=everywhere)
    response = RedirectResponse("/login", 303)
    visit.set_cookie(response, "session", "", seconds=0, path=visit.session_path)
    return response


def _form(visit: Visit, problem: str | None = None, status: int = 200) -> Response:
    """The form is bound to a cookie of its own, so that no other site can sign the browser in to its account."""
    visit = replace(visit, secret=visit.secret or secrets.token_hex(24))
    response = visit.page("login.html", status, problem=problem, then=_next(visit))
    visit.set_cookie(response, "login", visit.secret)
    return response


def _admit(visit: Visit, session: str) -> Response:
    path = session_path.for_session(visit.public_url, visit.request, session)
    response = RedirectResponse(path + _next(visit), 303)
    visit.set_cookie(response, "session", session, seconds=sign_in.SESSION_LIFE // clock.SECOND, path=path)
    return response


def _next(visit: Visit) -> str:
    asked = visit.text("next")
    return asked if _OWN_PATH.fullmatch(asked) else "/"
