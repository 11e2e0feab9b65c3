"""Importing a file, and downloading everything."""

from collections.abc import Iterator

from starlette.datastructures import UploadFile
from starlette.responses import Response, StreamingResponse

from alveary import clock, services
from alveary.errors import InvalidInput
from alveary.web.routing import Endpoints
from alveary.web.visit import Visit

UPLOAD_BYTES = 512 * 1024 * 1024
_CHUNK_BYTES = 256 * 1024

endpoints = Endpoints()


@endpoints.get("/import")
def choose_file(visit: Visit) -> Response:
    return _page(visit, report=None)


@endpoints.post("/import", body_bytes=UPLOAD_BYTES)
def import_file(visit: Visit) -> Response:
    upload = visit.form and visit.form.get("file")
    if not isinstance(upload, UploadFile) or not upload.filename:
        raise InvalidInput("Choose a file to import.")
    options = services.transfer.importing.Options(
        dry_run=visit.flag("dry_run"),
        inbox=visit.flag("inbox"),
        replace=visit.flag("replace"),
        vault=visit.text("vault") or None,
    )
    report = services.transfer.importing.import_upload(visit.app, visit.caller, upload.filename, upload.file, options)
    return _page(visit, report=report, dry_run=options.dry_run)


@endpoints.post("/export")
def export(visit: Visit) -> Response:
    """A POST, so that no other site can make the browser save a copy."""
    name = f"alveary-{clock.iso(clock.now())[:10]}.jsonl"
    lines = services.transfer.exporting.export_lines(visit.app, visit.caller)
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(_in_chunks(lines), 200, headers, "application/octet-stream")


def _in_chunks(lines: Iterator[bytes]) -> Iterator[bytes]:
    """Each chunk costs a trip to a worker thread."""
    chunk = bytearray()
    for line in lines:
        chunk += line
        if len(chunk) >= _CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


def _page(visit: Visit, **context: object) -> Response:
    vaults = services.access.vaults(visit.app, visit.caller)
    return visit.page("transfer.html", vaults=vaults, most_bytes=UPLOAD_BYTES, **context)
