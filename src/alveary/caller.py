"""Who is calling. Every service takes one, and doors build it from a credential, never from an argument."""

from dataclasses import dataclass
from typing import Literal

from alveary.errors import Forbidden, InsufficientScope
from alveary.project import Workspace

READ = "memories:read"
WRITE = "memories:write"
ALL_SCOPES = frozenset({READ, WRITE})

HUMAN = "human"
"""The author of all that the person writes. No agent can take this name."""
SYSTEM = "alveary"
"""The actor in the activity log when nobody acted, as when a memory expires."""

Policy = Literal["direct", "review"]


@dataclass(frozen=True, slots=True)
class Caller:
    account_id: int
    name: str
    agent_id: int | None = None
    scopes: frozenset[str] = ALL_SCOPES
    policy: Policy = "direct"
    grants: frozenset[str] = frozenset()
    """The private vaults that the caller can see."""
    workspace: Workspace | None = None
    window: str = ""
    """Tells two connections of one agent apart: the process on stdio, the credential over HTTP."""
    default_fleet_id: str | None = None

    @property
    def is_human(self) -> bool:
        return self.agent_id is None

    @property
    def under_review(self) -> bool:
        return self.policy == "review"

    @property
    def project(self) -> str | None:
        return self.workspace.project if self.workspace else None

    def require_human(self) -> None:
        if not self.is_human:
            raise Forbidden(f"Only the human can do this, and you are acting as the agent '{self.name}'.")

    def require_direct(self) -> None:
        if self.under_review:
            raise Forbidden("Your changes are under the human's review, so you can only propose. Nothing was changed.")

    def require_scope(self, scope: str) -> None:
        if scope not in self.scopes:
            raise InsufficientScope(scope)
