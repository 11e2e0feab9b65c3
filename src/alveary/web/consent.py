"""The page on which the human lets an OAuth client in, or does not."""

from starlette.responses import RedirectResponse, Response

from alveary.errors import Conflict, Forbidden, InvalidInput
from alveary.http.refusals import status_of
from alveary.services import access
from alveary.services.auth import consent
from alveary.web.agents import POLICIES
from alveary.web.routing import SOURCES, Endpoints
from alveary.web.visit import Visit

endpoints = Endpoints()


@endpoints.get("/consent")
def ask(visit: Visit) -> Response:
    return _form(visit)


@endpoints.post("/consent")
def answer(visit: Visit) -> Response:
    app, caller, request_id = visit.app, visit.caller, visit.text("request")
    if visit.choice("answer", ("allow", "deny")) == "deny":
        return RedirectResponse(consent.deny(app, caller, request_id), 303)
    terms = (visit.text("agent"), visit.texts("scope"), visit.choice("policy", POLICIES), visit.texts("vault"))
    try:
        return RedirectResponse(consent.allow(app, caller, request_id, *terms, existing=visit.flag("existing")), 303)
    except (Conflict, Forbidden, InvalidInput) as error:
        return _form(visit, str(error), status_of(error), name_taken=isinstance(error, Conflict))


def _form(visit: Visit, problem: str | None = None, status: int = 200, *, name_taken: bool = False) -> Response:
    app, caller = visit.app, visit.caller
    pending = consent.pending(app, caller, visit.text("request"))
    # Only a form that the human sent may fill in the choices. A link's query may not.
    response = visit.page(
        "consent.html",
        status,
        terms=pending.terms,
        problem=problem,
        name_taken=name_taken,
        agent=visit.text("agent") if problem else pending.suggested_name,
        scopes=visit.texts("scope") if problem else pending.terms.scopes,
        policy=visit.text("policy") if problem else access.default_policy(app, caller),
        granted=visit.texts("vault") if problem else [],
        vaults=sorted(caller.grants),
    )
    # Browsers hold the redirect after a form to `form-action` too, and this one leads to the client.
    response.headers["Content-Security-Policy"] = SOURCES
    return response
