"""What the store hands up about the board, capsules and fleets. An empty `project` is none."""

from typing import Any, Literal, NamedTuple

from alveary import clock

Kind = Literal["data", "handoff", "result"]
Stage = Literal["start", "handoff", "done", "blocked"]

LONG_FIELDS = ("goal", "done", "next", "blockers", "refuted", "do_not", "receipts")
"""The fields of a capsule that hold its story, in reading order."""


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

    def as_json(self) -> dict[str, Any]:
        entry: dict[str, Any] = {"id": self.id, "from": self.author, "to": self.recipient, "summary": self.summary}
        entry |= {"kind": self.kind, "stage": self.stage, "task_id": self.task_id, "refs": self.refs}
        return entry | {"created": clock.iso(self.created_at)} | _present(project=self.project, waiting=self.waits)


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

    def as_json(self) -> dict[str, Any]:
        entry = {"note_id": self.id, **self.body, "written_by": self.author, "sealed": self.sealed}
        entry |= {"written_at": clock.iso(self.created_at), "age": clock.age(self.created_at)}
        return entry | _present(project=self.project, branch=self.branch)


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


def _present(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value}
