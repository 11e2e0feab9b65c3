"""Finding memories: the list, its filters, search and the trash."""

from dataclasses import replace

from starlette.responses import Response

from alveary.caller import HUMAN
from alveary.services import access, forgetting, reading, typeahead
from alveary.services.reading import Selection
from alveary.text import plural
from alveary.web.routing import Endpoints
from alveary.web.visit import Visit

PAGE = 40
_CHOICES = 300
_STATES = {"": Selection(), "confirmed": Selection(("confirmed",)), "noted": Selection(("noted",))}

endpoints = Endpoints()


@endpoints.get("/memories")
def memories(visit: Visit) -> Response:
    app, caller = visit.app, visit.caller
    selection = replace(
        _STATES[visit.choice("state", tuple(_STATES))],
        tag=visit.text("tag").strip() or None,
        vault=visit.text("vault") or None,
        author=visit.text("author") or None,
        project=visit.text("project") or None,
    )
    query = visit.text("q").strip()
    return visit.page(
        "memories.html",
        **(_found(visit, query, selection) if query else _listed(visit, selection)),
        query=query,
        filtered=selection != Selection(),
        vaults=[vault.name for vault in access.vaults(app, caller)],
        authors=[HUMAN, *(agent.name for agent in access.list_agents(app, caller))],
        projects=reading.projects(app, caller, _CHOICES),
        tags=reading.tags(app, caller, _CHOICES),
    )


@endpoints.get("/trash")
def trash(visit: Visit) -> Response:
    return visit.page("trash.html", **_listed(visit, forgetting.TRASH))


@endpoints.post("/trash/empty")
def empty_trash(visit: Visit) -> Response:
    deleted = forgetting.empty_trash(visit.app, visit.caller)
    return visit.done(f"Deleted {plural(deleted, 'memory', 'memories')} for good.", "/trash")


def _listed(visit: Visit, selection: Selection) -> dict[str, object]:
    found = reading.page(visit.app, visit.caller, selection, limit=PAGE + 1, after=visit.number("after"))
    after = found[PAGE - 1].pk if len(found) > PAGE else None
    return {"rows": [(memory, memory.preview) for memory in found[:PAGE]], "after": after, "caveat": None}


def _found(visit: Visit, query: str, selection: Selection) -> dict[str, object]:
    found = typeahead.find(visit.app, visit.caller, query, selection, limit=PAGE)
    return {"rows": [(hit.memory, hit.text) for hit in found.hits], "after": None, "caveat": found.notice}
