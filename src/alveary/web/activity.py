"""Who did what, and taking back an agent's work."""

from starlette.responses import Response

from alveary import clock
from alveary.caller import HUMAN
from alveary.services import access, audit, undo
from alveary.web.routing import Endpoints
from alveary.web.visit import Visit

PAGE = 50
_CHART_DAYS = 28
_SPANS = {"10 minutes": 10 * clock.MINUTE, "hour": clock.HOUR, "24 hours": clock.DAY, "7 days": 7 * clock.DAY}

endpoints = Endpoints()


@endpoints.get("/activity")
def activity(visit: Visit) -> Response:
    app, caller = visit.app, visit.caller
    actor = visit.text("actor") or None
    events = audit.recent(app, caller, actor=actor, before=visit.number("before"), limit=PAGE + 1)
    return visit.page(
        "activity.html",
        events=events[:PAGE],
        before=events[PAGE - 1][0].pk if len(events) > PAGE else None,
        days=audit.daily_counts(app, caller, _CHART_DAYS, actor=actor),
        actor=actor,
        actors=[HUMAN, *(agent.name for agent in access.list_agents(app, caller))],
    )


@endpoints.get("/agents/{name}/undo")
def preview_undo(visit: Visit) -> Response:
    name, now = visit.text("name"), clock.now()
    since = _since(visit) if visit.flag("since") else None
    plan = None if since is None else undo.undo_agent(visit.app, visit.caller, name, since, dry_run=True)
    spans = {label: now - span for label, span in _SPANS.items()}
    return visit.page("undo.html", name=name, since=since, plan=plan, spans=spans, listed=PAGE)


@endpoints.post("/agents/{name}/undo")
def undo_agent(visit: Visit) -> Response:
    name = visit.text("name")
    undone = undo.undo_agent(visit.app, visit.caller, name, _since(visit))
    left = f" {len(undone.left):,} could not be taken back." if undone.left else ""
    return visit.done(f"Took back {undone.summary}.{left}", "/activity")


def _since(visit: Visit) -> int:
    return clock.parse(visit.text("since"), "since")
