"""The stylesheet, the scripts and the icon."""

from starlette.responses import Response

from alveary.errors import NotFound
from alveary.web.rendering import static_files
from alveary.web.routing import Endpoints
from alveary.web.visit import Visit

# Not from `mimetypes`: on Windows that follows the registry, and a wrong type stops a script under nosniff.
_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}

endpoints = Endpoints()


@endpoints.get("/static/{name}", public=True)
def static(visit: Visit) -> Response:
    """Pages ask for these by checksum, so a browser may keep them."""
    name = visit.text("name")
    if name not in static_files():
        raise NotFound("There is no such file.")
    return Response(static_files()[name], 200, {"Cache-Control": "max-age=86400"}, _TYPES.get(name.rpartition(".")[2]))
