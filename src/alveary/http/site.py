"""The addresses that the server answers to."""

import re
from dataclasses import dataclass

from pydantic import AnyHttpUrl, ValidationError
from starlette.requests import HTTPConnection

from alveary.errors import InvalidInput
from alveary.text import quoted

MCP_PATH = "/mcp"

_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?", re.ASCII)


@dataclass(frozen=True)
class Site:
    url: str
    """The public origin, with no slash at its end. OAuth grants are bound to it."""

    @classmethod
    def at(cls, public_url: str) -> "Site":
        try:
            parsed = AnyHttpUrl(public_url)
        except ValidationError:
            parsed = None
        if not parsed or parsed.path != "/" or parsed.query or parsed.fragment or parsed.username or parsed.password:
            raise InvalidInput(
                f"{quoted(public_url, 100)} cannot be the public URL. "
                "Give a scheme and a host with no path, such as https://memory.example.com."
            )
        return cls(str(parsed).rstrip("/"))

    @property
    def is_local(self) -> bool:
        return _is_local(self.url)

    def answers_to(self, host: str) -> bool:
        """A proxy may pass on the public name, or put the loopback address that it forwards to."""
        scheme, _, public_host = self.url.partition("://")
        usual_port = ":443" if scheme == "https" else ":80"
        return host.lower().removesuffix(usual_port) == public_host or bool(_LOOPBACK.fullmatch(host.lower()))

    def origin_for(self, host: str) -> str:
        """On loopback a client may call us by any of its names, and insists that we use the same one."""
        return f"http://{host.lower()}" if self.is_local else self.url

    def base(self, request: HTTPConnection) -> str:
        return self.origin_for(request.headers["host"])

    def is_resource(self, resource: str, request: HTTPConnection) -> bool:
        """Whether an RFC 8707 resource indicator means this server. Another port of loopback is another server."""
        named = resource.partition("?")[0].lower().rstrip("/").removesuffix(MCP_PATH)
        own = (self.url, self.base(request))
        return named in own or (self.is_local and _is_local(named) and _port(named) in map(_port, own))


def client_address(request: HTTPConnection) -> str:
    return request.client.host if request.client else "unknown"


def _port(origin: str) -> str:
    return origin.removeprefix("http://").rpartition("]")[2].partition(":")[2] or "80"


def _is_local(origin: str) -> bool:
    return origin.startswith("http://") and bool(_LOOPBACK.fullmatch(origin.removeprefix("http://")))
