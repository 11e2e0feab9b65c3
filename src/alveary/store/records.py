"""What the store hands to the layers above it."""

from typing import Any, Literal, NamedTuple

from alveary.caller import Policy
from alveary.text import excerpt

State = Literal[
    "pending", "noted", "confirmed", "withdrawn", "forgotten", "hidden", "rejected", "merged", "dropped", "redacted"
]
"""Beside the states that agents know:

- `withdrawn`: an agent forgot a confirmed memory, and the human has not agreed yet.
- `hidden`: an agent asked for an erasure that needs the human's consent.
- `merged`: an approved edit, whose text now stands in its target.
- `dropped`: an entry without its text, which was discarded, replaced, or erased along with another.
"""

LIVE: tuple[State, ...] = ("noted", "confirmed")
OPEN_SPACE = ""
OPENING_CHARS = 1_000
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
"""The blobs that are safe to show as they are."""

QUEUED_SHORT = 0
QUEUED_LONG = 1
"""What a passage's `model` holds until there is a vector. The tag of a real model is larger."""


class Content(NamedTuple):
    """One version of a memory. A blob has `data` and a `content_type`, and an empty `value`."""

    vault: str
    space: str
    """Where the key must be unique: a private vault's name, or OPEN_SPACE for all the open vaults."""
    project: str | None = None
    title: str | None = None
    tags: list[str] = []  # noqa: RUF012
    expires_at: int | None = None
    expiry_by_agent: bool = False
    content_type: str | None = None
    value: str = ""
    data: bytes | None = None


class Version(NamedTuple):
    number: int
    author: str
    recorded_at: int
    content: Content


class Memory(NamedTuple):
    """A memory's standing and the light part of its current version. `memories.content` loads the rest."""

    pk: int
    id: str
    account_id: int
    key: str | None
    state: State
    prior_state: State | None
    """What a forgotten memory returns to."""
    hidden_from: State | None
    closed_by: str | None
    """Who forgot, rejected or erased it."""
    closed_at: int | None
    confirmed_at: int | None
    target_pk: int | None
    """The memory that a pending edit would change."""
    supersedes_pk: int | None
    basis: str | None
    """A fingerprint of the target and the superseded memory, as they were when the entry was queued."""
    number: int
    author: str
    created_at: int
    updated_at: int
    expires_at: int | None
    expiry_by_agent: bool
    vault: str
    space: str
    project: str | None
    title: str | None
    tags: list[str]
    content_type: str | None
    digest: str
    length: int
    """Characters of text, or bytes of a blob."""
    opening: str

    @property
    def name(self) -> str:
        """What addresses it: the key, or the id of a keyless memory."""
        return self.key or self.id

    @property
    def heading(self) -> str:
        return self.title or self.key or excerpt(self.opening, 60)

    @property
    def version(self) -> str:
        # The id's tail keeps a token from matching a later memory under the same key.
        return f"v{self.number}-{self.id[-4:]}"

    @property
    def is_live(self) -> bool:
        return self.state in LIVE

    @property
    def is_blob(self) -> bool:
        return self.content_type is not None

    @property
    def is_cut(self) -> bool:
        """Whether the text goes on past `opening`."""
        return not self.is_blob and self.length > len(self.opening)

    @property
    def preview(self) -> str:
        return f"[{self.content_type}, {self.length:,} bytes]" if self.is_blob else self.opening

    @property
    def holds_key(self) -> bool:
        return self.state in (*LIVE, "withdrawn") or self.hidden_from in ("confirmed", "withdrawn")

    @property
    def public_state(self) -> str:
        return "forgotten" if self.state == "withdrawn" else self.state

    def has_expired(self, now: int) -> bool:
        """A pending entry's expiry is only part of what it proposes."""
        return self.expires_at is not None and self.expires_at <= now and self.state != "pending"


class Account(NamedTuple):
    id: int
    name: str
    default_policy: Policy
    created_at: int


class Agent(NamedTuple):
    id: int
    account_id: int
    name: str
    policy: Policy
    grants: list[str]
    default_fleet_id: str | None
    created_at: int
    revoked_at: int | None
    last_active: int | None
    last_project: str | None


class Vault(NamedTuple):
    name: str
    private: bool

    @property
    def space(self) -> str:
        return self.name if self.private else OPEN_SPACE


class Event(NamedTuple):
    """One row of the activity log. It holds no text of a memory."""

    pk: int
    at: int
    actor: str
    action: str
    batch: str | None
    memory_pk: int | None
    before: dict[str, Any] | None
    """The memory's standing and version number before the change; None if the change made it."""
    detail: str | None
