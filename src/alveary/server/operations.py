"""The routes for whoever runs the server: liveness, readiness and metrics."""

import anyio.to_thread
import prometheus_client as prometheus
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from alveary.errors import Forbidden, StoreError
from alveary.http.bearer import Bearer
from alveary.server.observer import Metrics
from alveary.services import access, readiness
from alveary.services.app import App


def routes(app: App, bearer: Bearer, metrics: Metrics) -> list[Route]:
    async def alive(request: Request) -> Response:
        return JSONResponse({"status": "ok"})

    def ready(request: Request) -> Response:
        try:
            readiness.check(app)
        except StoreError:
            # The reason names the store's place, which is not for strangers.
            return JSONResponse({"status": "unavailable"}, 503)
        return JSONResponse({"status": "ok"})

    async def scrape(request: Request) -> Response:
        admission = await bearer.admit(request)
        operator = await anyio.to_thread.run_sync(access.find_account, app)
        if admission.credential.account_id != operator.id:
            raise Forbidden(f"The metrics cover every account, so they need a key of the account '{operator.name}'.")
        return Response(prometheus.generate_latest(metrics.registry), media_type=prometheus.CONTENT_TYPE_PLAIN_0_0_4)

    return [Route("/healthz", alive), Route("/readyz", ready), Route("/metrics", scrape)]
