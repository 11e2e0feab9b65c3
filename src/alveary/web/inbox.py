"""The inbox: what agents proposed, and what they noted."""

from dataclasses import dataclass

from starlette.responses import Response

from alveary.errors import InvalidInput
from alveary.services import access, reading, review, search, undo
from alveary.services.reading import Selection
from alveary.text import excerpt, plural
from alveary.web.memory import erasure_notice
from alveary.web.routing import TEXT_FORM, Endpoints
from alveary.web.visit import Visit

PAGE = 25
LISTED_CHARS = 3_000
"""A longer text is approved only on its own page, where it is shown whole."""
_NOTES_COUNTED = 1_000

endpoints = Endpoints()


@dataclass(frozen=True)
class Card:
    item: review.Item
    text: str
    old_text: str | None
    whole: bool


@endpoints.get("/")
def waiting(visit: Visit) -> Response:
    return _listing(visit, review.WAITING)


@endpoints.get("/notes")
def notes(visit: Visit) -> Response:
    return _listing(visit, review.NOTES)


@endpoints.get("/inbox/{id}")
def entry(visit: Visit) -> Response:
    item = review.item(visit.app, visit.caller, visit.text("id"))
    return visit.page("entry.html", card=_whole(visit, item), hits=_similar(visit, item))


@endpoints.get("/inbox/{id}/similar")
def similar(visit: Visit) -> Response:
    """Fetched for each card as it nears the screen, so that the list never waits for the model."""
    return visit.page("similar.html", hits=_similar(visit, review.item(visit.app, visit.caller, visit.text("id"))))


@endpoints.post("/inbox/approve", body_bytes=TEXT_FORM)
def approve(visit: Visit) -> Response:
    refs, apart = _chosen(visit, "ref"), _chosen(visit, "apart")
    left = f" Left {plural(len(apart), 'entry', 'entries')} that you must approve one by one." if apart else ""
    if not refs:
        raise InvalidInput(left.strip() or "Select an entry first.")
    text = None
    if visit.flag("reworded"):
        if len(refs) > 1:
            raise InvalidInput("Reword one entry at a time.")
        text = visit.edited("text", _whole(visit, review.item(visit.app, visit.caller, refs[0])).text, multiline=True)
    decided = review.approve(visit.app, visit.caller, refs, text=text, keep_expiry=visit.flag("keep_expiry"))
    if decided.erasures:
        last = decided.erasures[-1]
        return visit.done(erasure_notice(last.files_clean, last.copies), "/")
    return _decided(visit, "Approved", decided, left)


@endpoints.post("/inbox/reject")
def reject(visit: Visit) -> Response:
    if refs := _chosen(visit, "ref") + _chosen(visit, "apart"):
        return _decided(visit, "Rejected", review.reject(visit.app, visit.caller, refs))
    raise InvalidInput("Select an entry first.")


@endpoints.post("/inbox/undo/{batch}")
def take_back(visit: Visit) -> Response:
    undone = undo.undo_batch(visit.app, visit.caller, visit.text("batch"))
    left = [f"“{memory.heading}” stays as it is, because {why}." for memory, why in undone.left]
    return visit.done(" ".join(["Undone." if undone.reverted else "Nothing was undone.", *left]), "/")


def _listing(visit: Visit, selection: Selection) -> Response:
    app, caller = visit.app, visit.caller
    items = review.inbox(app, caller, selection, limit=PAGE + 1, after=visit.number("after"))
    is_new = not items and not access.list_agents(app, caller)
    return visit.page(
        "inbox.html",
        cards=[_listed(visit, item) for item in items[:PAGE]],
        after=items[PAGE - 1].entry.pk if len(items) > PAGE else None,
        of_notes=selection == review.NOTES,
        notes=reading.count(app, caller, review.NOTES, _NOTES_COUNTED),
        counted=_NOTES_COUNTED,
        is_new=is_new,
    )


def _listed(visit: Visit, item: review.Item) -> Card:
    if any(memory and memory.is_cut and memory.length > LISTED_CHARS for memory in (item.entry, item.target)):
        return Card(item, item.entry.preview, None, whole=False)
    return _whole(visit, item)


def _whole(visit: Visit, item: review.Item) -> Card:
    return Card(item, *review.texts(visit.app, visit.caller, item), whole=True)


def _similar(visit: Visit, item: review.Item) -> list[search.Hit]:
    hits = review.similar(visit.app, visit.caller, [item]).get(item.entry.id, [])
    return [hit for hit in hits if hit.memory != item.superseded]


def _chosen(visit: Visit, field: str) -> list[str]:
    refs = visit.texts(field)
    if not all("@" in ref for ref in refs):
        raise InvalidInput("A decision must name the version that you saw. Reload the page.")
    return refs


def _decided(visit: Visit, verb: str, decided: review.Decided, rest: str = "") -> Response:
    first, *others = decided.memories
    what = plural(len(decided.memories), "entry", "entries") if others else f"“{excerpt(first.heading, 60)}”"
    if not others and first.state == "forgotten":
        verb, what = "Moved", f"{what} to the trash"
    elif not others and verb == "Rejected" and first.state != "rejected":
        verb = "Brought back"
    then = "/notes" if visit.flag("notes") else "/"
    return visit.done(f"{verb} {what}.{rest}", then, undo=f"/inbox/undo/{decided.batch}")
