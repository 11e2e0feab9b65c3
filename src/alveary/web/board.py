"""The board, who holds which task, and the capsules that agents leave."""

from starlette.responses import Response

from alveary.services.together import board, capsules, claims
from alveary.web.memory import erasure_notice
from alveary.web.routing import Endpoints
from alveary.web.visit import Visit

PAGE = 50
_CAPSULES = 20

endpoints = Endpoints()


@endpoints.get("/board")
def messages(visit: Visit) -> Response:
    app, caller, after = visit.app, visit.caller, visit.number("after")
    page = board.read(app, caller, after=after, limit=PAGE)
    return visit.page(
        "board.html",
        messages=page.messages[::-1] if after is None else page.messages,
        has_older=after is None and len(page.messages) == PAGE,
        after=page.cursor if page.unread else None,
        claims=claims.held(app, caller),
        roster=board.roster(app, caller),
    )


@endpoints.post("/board")
def post(visit: Visit) -> Response:
    message = board.Post(visit.text("summary"), visit.text("to") or None, "handoff" if visit.flag("handoff") else None)
    board.say(visit.app, visit.caller, message)
    return visit.done("Posted.", "/board")


@endpoints.post("/board/{id}/delete")
def delete_message(visit: Visit) -> Response:
    remains = board.delete(visit.app, visit.caller, visit.text("id"))
    return visit.done(erasure_notice(*remains), "/board")


@endpoints.post("/tasks/release")
def release(visit: Visit) -> Response:
    """The task comes in the query, since a form would change the line breaks in its id."""
    query = visit.request.query_params
    claim = claims.release(visit.app, visit.caller, query.get("task", ""), query.get("project", ""))
    return visit.done(f"Released. {claim.holder} no longer holds that task.", "/board")


@endpoints.get("/capsules")
def latest_capsules(visit: Visit) -> Response:
    found = capsules.latest(visit.app, visit.caller, fleet=visit.text("fleet") or None, limit=_CAPSULES)
    return visit.page("capsules.html", capsules=found)


@endpoints.post("/capsules/{id}/delete")
def delete_capsule(visit: Visit) -> Response:
    remains = capsules.delete(visit.app, visit.caller, visit.text("id"))
    return visit.done(erasure_notice(*remains), "/capsules")
