"""Count, time and log each request."""

import logging
import time
from http import HTTPMethod

import prometheus_client as prometheus
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from alveary.server.guards import ANY_HOST

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30)

log = logging.getLogger("alveary.requests")


class Metrics:
    """Labels come only from our own routes and tools, so no caller can add a series."""

    def __init__(self) -> None:
        self.registry = registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)
        self.requests = prometheus.Counter(
            "alveary_http_requests", "Requests answered.", ["method", "route", "status"], registry=registry
        )
        self.running = prometheus.Gauge("alveary_http_requests_in_flight", "Requests being served.", registry=registry)
        self.request_seconds = prometheus.Histogram(
            "alveary_http_request_seconds", "Time to answer.", ["route"], buckets=_BUCKETS, registry=registry
        )
        self.tool_seconds = prometheus.Histogram(
            "alveary_tool_call_seconds", "Time of a tool call.", ["tool"], buckets=_BUCKETS, registry=registry
        )


class Observer:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        status, started = 500, time.perf_counter()

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
            await send(message)

        self._metrics.running.inc()
        try:
            return await self._app(scope, receive, send_noting_status)
        finally:
            self._metrics.running.dec()
            self._record(scope, status, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        # The route's pattern and never the URL, which can hold a query, a key or a sign-in link.
        route = getattr(scope.get("route"), "path", "unmatched")
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "OTHER"
        fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 2)}
        self._metrics.requests.labels(method, route, status).inc()
        self._metrics.request_seconds.labels(route).observe(seconds)
        state = scope.get("state", {})
        if tool := state.get("tool"):
            self._metrics.tool_seconds.labels(tool).observe(seconds)
            fields["tool"] = tool
        if credential := state.get("credential"):
            fields |= {"account": credential.account_id, "agent": credential.agent, "credential": credential.id}
        fields["client"] = (scope.get("client") or [None])[0]
        if route not in ANY_HOST or status >= 400:
            log.info("request", extra={"fields": fields})
