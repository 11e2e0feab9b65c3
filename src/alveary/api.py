"""The tools in your own process, for people who write their own agents."""

import json
import os
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from alveary import limits, services
from alveary.api_tools import Tools
from alveary.caller import ALL_SCOPES, Caller
from alveary.errors import InvalidInput, StoreError
from alveary.project import find_workspace
from alveary.settings import Settings
from alveary.text import quoted
from alveary.tokens import new_id
from alveary.tools import catalogue
from alveary.tools.definition import Call

__all__ = ["Agent", "Result"]


@dataclass(frozen=True)
class Result:
    """A tool's answer. `result["items"]` is short for `result.data["items"]`."""

    text: str
    """What a model would read."""
    data: dict[str, Any] = field(default_factory=dict)
    blob: bytes | None = None
    content_type: str | None = None
    remark: str | None = None
    """Said apart from a recalled value: that it is only a part, or that its key is also in another vault."""

    def __getitem__(self, name: str) -> Any:
        return self.data[name]

    def __contains__(self, name: str) -> bool:
        return name in self.data

    def __str__(self) -> str:
        return self.text


class Agent(Tools):
    """The store, open as one named agent, under the same rules as over MCP. Threads may share it.

    `project` is the folder that the agent works in; by default, the working folder. `home` and `database_url`
    default to ALVEARY_HOME and ALVEARY_DATABASE_URL, and with `home` given, the environment's URL is not used.
    """

    def __init__(
        self,
        name: str,
        *,
        project: str | os.PathLike[str] | None = None,
        home: str | os.PathLike[str] | None = None,
        database_url: str | None = None,
        account: str | None = None,
    ) -> None:
        self.name = services.access.clean_agent_name(name)
        self._folder = Path(project or ".").expanduser().resolve()
        if not self._folder.is_dir():
            # Else what it writes would belong to no project, and reach them all.
            raise InvalidInput(f"The project {quoted(str(self._folder))} is not a folder.")
        self._window = new_id("w")
        self._closed = False
        settings = Settings.from_environment()
        if home is not None:
            settings = replace(settings, home=Path(home).expanduser().resolve(), database_url=None)
        self._app = services.app.App(replace(settings, database_url=database_url or settings.database_url))
        try:
            self._account_id = services.access.find_account(self._app, account or os.environ.get("ALVEARY_ACCOUNT")).id
            self._caller()
        except BaseException:
            self.close()
            raise

    def call(self, tool: str, /, **arguments: Any) -> Result:
        """Call a tool by name, as when a model chose it. A failure raises an `alveary.errors.AlvearyError`."""
        if self._closed:
            raise StoreError("This Agent is closed. Open another.")
        call = Call(self._app, self._caller(), catalogue.offered(ALL_SCOPES), blob_part_bytes=limits.VALUE_BYTES)
        reply = catalogue.run(call, tool, {name: _as_json(name, value) for name, value in arguments.items()})
        result = Result(reply.text, reply.data or reply.meta or {}, remark=reply.remark)
        return replace(result, blob=reply.blob.data, content_type=reply.blob.content_type) if reply.blob else result

    def tools(self, *, core: bool = False) -> list[dict[str, Any]]:
        """Each tool's `name`, `description` and `input_schema`, to hand to a model."""
        offered = catalogue.offered(ALL_SCOPES, core=core)
        return [
            {"name": name, "description": each.description(offered), "input_schema": deepcopy(each.input_schema)}
            for name, each in offered.items()
        ]

    def close(self) -> None:
        self._closed = True
        self._app.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _caller(self) -> Caller:
        workspace = find_workspace(self._folder)
        return services.access.agent(self._app, self._account_id, self.name, workspace=workspace, window=self._window)


def _as_json(name: str, value: object) -> Any:
    """The tools take what a client could send, so a tuple becomes a list."""
    try:
        return json.loads(json.dumps(value))
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"{quoted(name)}: {error}. Pass bytes in base64, and times in ISO 8601.") from None
