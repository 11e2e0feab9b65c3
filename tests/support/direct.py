"""The catalogue called in this process, with no transport."""

from alveary.caller import ALL_SCOPES
from alveary.errors import AlvearyError
from alveary.mcp.server import tool_result
from alveary.project import find_workspace
from alveary.services import access
from alveary.tokens import new_id
from alveary.tools import catalogue
from alveary.tools.definition import Call
from tests.support.results import Client, Result


class DirectClient(Client):
    def __init__(self, world, name, folder=None, *, scopes=ALL_SCOPES, core=False, account_id=None):
        self._world, self._name, self._scopes = world, name, scopes
        self._account_id = account_id or world.account_id
        self._workspace = find_workspace(folder) if folder else None
        self._offered = catalogue.offered(scopes, core=core)
        self._window = new_id("w")

    def call(self, tool, /, **arguments):
        app = self._world.app
        try:
            caller = access.agent(
                app, self._account_id, self._name, scopes=self._scopes, workspace=self._workspace, window=self._window
            )
            reply = catalogue.run(Call(app, caller, self._offered), tool, arguments)
        except AlvearyError as error:
            return Result([{"type": "text", "text": str(error)}], is_error=True)
        return Result.from_wire(tool_result(reply).model_dump(by_alias=True, exclude_none=True, mode="json"))
