"""Fleets and their members."""

from starlette.responses import Response

from alveary.services.together import board, fleets
from alveary.web.routing import Endpoints
from alveary.web.visit import Visit

endpoints = Endpoints()


@endpoints.get("/fleets")
def listing(visit: Visit) -> Response:
    names = sorted(agent.name for agent in board.roster(visit.app, visit.caller))
    return visit.page("fleets.html", rolls=fleets.listing(visit.app, visit.caller), agents=names)


@endpoints.post("/fleets")
def create(visit: Visit) -> Response:
    fleet = fleets.create(visit.app, visit.caller, visit.text("name"))
    return visit.done(f"Created the fleet “{fleet.name}”.", "/fleets")


@endpoints.post("/fleets/{id}/delete")
def delete(visit: Visit) -> Response:
    fleet = fleets.delete(visit.app, visit.caller, visit.text("id"))
    return visit.done(f"Deleted the fleet “{fleet.name}”.", "/fleets")


@endpoints.post("/fleets/{id}/add")
def add_member(visit: Visit) -> Response:
    name, default = visit.text("agent"), visit.flag("default")
    fleet = fleets.add_members(visit.app, visit.caller, visit.text("id"), [name], default=default)
    return visit.done(f"{name} {'shares all its capsules with' if default else 'is in'} “{fleet.name}”.", "/fleets")


@endpoints.post("/fleets/{id}/remove")
def remove_member(visit: Visit) -> Response:
    member = fleets.remove_member(visit.app, visit.caller, visit.text("id"), visit.text("agent"))
    return visit.done(f"Removed {member.name}.", "/fleets")


@endpoints.post("/fleets/clear-default")
def clear_default(visit: Visit) -> Response:
    fleets.clear_default(visit.app, visit.caller, visit.text("agent"))
    return visit.done(f"{visit.text('agent')} now shares only the capsules that it addresses to a fleet.", "/fleets")
