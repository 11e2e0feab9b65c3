"""The page: server-rendered, for the human only. It keeps nothing in the process, so any replica serves any request."""

import threading

from starlette.routing import BaseRoute

from alveary.services.app import App
from alveary.web import activity, agents, assets, board, consent, fleets, inbox, memories, memory, sign_in, transfer
from alveary.web.rendering import compile_templates
from alveary.web.routing import error_page
from alveary.web.session_path import SessionPaths
from alveary.web.sign_in import sign_in_link

__all__ = ["ENDPOINTS", "SessionPaths", "error_page", "routes", "sign_in_link"]

_MODULES = (assets, sign_in, consent, inbox, memories, memory, transfer, board, fleets, agents, activity)
ENDPOINTS = [endpoint for module in _MODULES for endpoint in module.endpoints.all]


def routes(app: App, public_url: str) -> list[BaseRoute]:
    # While the browser is still on its way, so that no page waits for its template.
    threading.Thread(target=compile_templates, daemon=True).start()
    return [endpoint.route(app, public_url) for endpoint in ENDPOINTS]
