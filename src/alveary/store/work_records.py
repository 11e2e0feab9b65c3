"""What the store hands up about the board, capsules and fleets. An empty `project` is none."""

from typing import Any, Literal, NamedTuple

Kind = Literal["data", "handoff", "result"]
Stage = Literal["start", "handoff", "done", "blocked"]


class Message(NamedTuple):
    number: int
    """Its place on the account's board, which a cursor names."""
    id: str
    author: str
    recipient: str | None
    project: str
    kind: Kind
    stage: Stage | None
    task_id: str | None
    waits: bool
    """A hand-off that nobody has answered."""
    created_at: int
    expires_at: int
    refs: list[str]
    summary: str


class Claim(NamedTuple):
    project: str
    task_id: str
    holder: str
    window_id: str
    created_at: int
    expires_at: int


class Actor(NamedTuple):
    """An agent, or one of its personas: what has sessions, capsules and memberships."""

    account_id: int
    agent_id: int
    persona: str
    name: str


class Session(NamedTuple):
    id: str
    persona: str
    closed: bool
    sealed_digest: str | None


class Capsule(NamedTuple):
    pk: int
    id: str
    account_id: int
    agent_id: int
    persona: str
    author: str
    """As the reader should see it: `name@account` if it comes from another account."""
    project: str
    worktree: str | None
    branch: str | None
    sealed: bool
    digest: str
    created_at: int
    expires_at: int
    body: dict[str, Any]

    @property
    def goal(self) -> str:
        return str(self.body.get("goal", ""))

    def is_by(self, actor: Actor) -> bool:
        return (self.agent_id, self.persona) == (actor.agent_id, actor.persona)


class DeadEnd(NamedTuple):
    text: str
    authors: list[str]


class Fleet(NamedTuple):
    id: str
    account_id: int
    name: str
    owner: str | None
    """None once the owner has left. The account's human governs the fleet either way."""
    created_at: int


class Member(NamedTuple):
    fleet_id: str
    account_id: int
    agent_id: int
    persona: str
    name: str
    """As the reader should see it: `name@account` if it belongs to another account."""
    joined_at: int
    is_default: bool
    """Whether all of this agent's capsules reach the fleet."""
