"""One memory: reading it, writing it, its history, and taking it away."""

import mimetypes
from dataclasses import replace
from pathlib import Path

from starlette.responses import Response

from alveary import clock
from alveary.errors import Conflict, NotFound
from alveary.services import access, erasure, forgetting, reading, writing
from alveary.store.records import PICTURES
from alveary.web.rendering import parse_tag_line, tag_line
from alveary.web.routing import TEXT_FORM, Endpoints
from alveary.web.visit import Visit

HISTORY_PAGE = 5
_COMPARED_CHARS = 4_000

endpoints = Endpoints()


@endpoints.get("/memories/new")
def blank_form(visit: Visit) -> Response:
    return _form(visit, None, writing.Write(None, vault=access.DEFAULT_VAULT.name))


@endpoints.post("/memories/new", body_bytes=TEXT_FORM)
def add(visit: Visit) -> Response:
    write = replace(_sent(visit), key=visit.text("key").strip() or None, if_absent=True)
    written = writing.remember(visit.app, visit.caller, write)
    if written.outcome == "exists":
        raise Conflict(f"The key “{written.name}” is taken. Choose another, or edit that memory.")
    return visit.done("Saved.", f"/memories/{written.memory.id}")


@endpoints.get("/memories/{id}")
def show(visit: Visit) -> Response:
    shown, before = _shown(visit), visit.number("before")
    # One more than a page, since each version is compared with the one before it.
    memory, earlier = reading.history(
        visit.app, visit.caller, shown.memory.id, before=before, limit=HISTORY_PAGE + 1, chars=_COMPARED_CHARS
    )
    return visit.page(
        "memory.html", memory=memory, text=shown.value, earlier=earlier, listed=HISTORY_PAGE, compared=_COMPARED_CHARS
    )


@endpoints.get("/memories/{id}/versions/{number}")
def version(visit: Visit) -> Response:
    shown, number = _shown(visit), visit.number("number") or 0
    earlier = reading.version(visit.app, visit.caller, shown.memory, number)
    return visit.page("version.html", memory=shown.memory, text=shown.value, version=earlier)


@endpoints.get("/memories/{id}/file")
def download(visit: Visit) -> Response:
    """Always as a download, and under its own type only if that is a plain picture."""
    shown = _shown(visit)
    memory = shown.memory
    if shown.data is None or memory.content_type is None:
        raise NotFound("This memory holds no file.")
    is_picture = memory.content_type in PICTURES
    name = memory.id + (mimetypes.guess_extension(memory.content_type) or ".bin")
    headers = {
        "Content-Disposition": f'attachment; filename="{name}"',
        "Content-Security-Policy": "default-src 'none'; sandbox",
    }
    return Response(shown.data, 200, headers, memory.content_type if is_picture else "application/octet-stream")


@endpoints.get("/memories/{id}/edit")
def filled_form(visit: Visit) -> Response:
    shown = reading.to_edit(visit.app, visit.caller, visit.text("id"))
    memory = shown.memory
    return _form(
        visit, shown, writing.Write(None, shown.value, title=memory.title, tags=memory.tags, vault=memory.vault)
    )


@endpoints.post("/memories/{id}/edit", body_bytes=TEXT_FORM)
def save(visit: Visit) -> Response:
    shown, sent = reading.to_edit(visit.app, visit.caller, visit.text("id")), _sent(visit)
    memory = shown.memory
    if visit.text("version") != memory.version:
        return _form(visit, shown, sent, overtaken=True)
    text = visit.edited("text", shown.value, multiline=True)
    write = replace(
        sent,
        key=memory.id,
        version=memory.version,
        value=shown.value if text is None else text,
        data=shown.data,
        content_type=memory.content_type,
        title=visit.edited("title", memory.title or ""),
        tags=None if visit.edited("tags", tag_line(memory.tags)) is None else sent.tags,
    )
    outcome = writing.remember(visit.app, visit.caller, write).outcome
    return visit.done("Nothing had changed." if outcome == "unchanged" else "Saved.", f"/memories/{memory.id}")


@endpoints.post("/memories/{id}/versions/{number}/restore")
def restore_version(visit: Visit) -> Response:
    memory = _shown(visit).memory
    earlier = reading.version(visit.app, visit.caller, memory, visit.number("number") or 0)
    writing.restore_version(visit.app, visit.caller, memory.id, clock.iso(earlier.recorded_at, exact=True))
    return visit.done(f"Restored version {earlier.number}, as a new version.", f"/memories/{memory.id}")


@endpoints.post("/memories/{id}/forget")
def forget(visit: Visit) -> Response:
    memory = forgetting.forget(visit.app, visit.caller, visit.text("id"))
    return visit.done(f"Moved “{memory.heading}” to the trash.", "/memories", undo=f"/memories/{memory.id}/restore")


@endpoints.post("/memories/{id}/restore")
def restore(visit: Visit) -> Response:
    memory = forgetting.restore(visit.app, visit.caller, visit.text("id"))
    where = " to the inbox" if memory.state == "pending" else ""
    return visit.done(f"Restored “{memory.heading}”{where}.", f"/memories/{memory.id}")


@endpoints.post("/memories/{id}/redact")
def redact(visit: Visit) -> Response:
    erased = erasure.redact(visit.app, visit.caller, visit.text("id"))
    return visit.done(erasure_notice(erased.files_clean, erased.copies), f"/memories/{erased.memory.id}")


def erasure_notice(files_clean: bool, copies: list[Path]) -> str:
    sentences = ["Erased for good."]
    if not files_clean:
        sentences.append("A reader is keeping old pages of the file alive, and the next write clears them.")
    if copies:
        sentences.append(f"These copies may still hold it: {', '.join(path.name for path in copies)}.")
    return " ".join(sentences)


def _shown(visit: Visit) -> reading.Recalled:
    return reading.show(visit.app, visit.caller, visit.text("id"))


def _sent(visit: Visit) -> writing.Write:
    return writing.Write(
        None,
        visit.text("text"),
        title=visit.text("title").strip(),
        tags=parse_tag_line(visit.text("tags")),
        vault=visit.text("vault") or None,
        everywhere=visit.flag("everywhere"),
        ttl_seconds=0 if visit.flag("lasting") else None,
    )


def _form(visit: Visit, shown: reading.Recalled | None, draft: writing.Write, *, overtaken: bool = False) -> Response:
    vaults = access.vaults(visit.app, visit.caller)
    status = 409 if overtaken else 200
    return visit.page("edit.html", status, shown=shown, draft=draft, vaults=vaults, overtaken=overtaken)
