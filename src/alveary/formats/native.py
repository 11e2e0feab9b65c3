"""A memory as our own exports hold it, with nothing left out."""

import base64
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, PlainSerializer, ValidationError

from alveary import clock, limits
from alveary.formats.faults import BadRecord, Unreadable
from alveary.formats.times import Times, UnreadableTime
from alveary.store.records import State
from alveary.text import quoted

VERSION = 1

STANDING = ("id", "key", "state", "created_at", "confirmed_at", "prior_state", "hidden_from", "closed_by", "closed_at")
"""The fields that a memory and its exported entry have in common, beside those of its versions."""


def _read_time(spelled: object) -> int | None:
    try:
        return Times().read(spelled)
    except UnreadableTime:
        raise ValueError("it is not a time") from None


def _read_data(spelled: object) -> object:
    return base64.b64decode(spelled, validate=True) if isinstance(spelled, str) else spelled


Time = Annotated[int, BeforeValidator(_read_time), PlainSerializer(lambda moment: clock.iso(moment, exact=True))]
Data = Annotated[bytes, BeforeValidator(_read_data), PlainSerializer(lambda data: base64.b64encode(data).decode())]
Id = Annotated[str, Field(pattern=r"^m_[a-z0-9]{4,32}$")]
Name = Annotated[str, Field(pattern=r"^[^\x00-\x1f]+$", max_length=limits.KEY_CHARS)]
Number = Annotated[int, Field(ge=1, lt=2**30)]


class Revision(BaseModel):
    version: Number
    author: Name
    updated_at: Time
    vault: str
    project: str | None = None
    title: str | None = None
    tags: list[str] = []
    expires_at: Time | None = None
    expiry_by_agent: bool = False
    content_type: str | None = None
    value: str = ""
    data: Data | None = None


class Entry(Revision):
    """The current version, with the memory's standing."""

    id: Id
    key: str | None = None
    state: State
    created_at: Time
    confirmed_at: Time | None = None
    prior_state: State | None = None
    hidden_from: State | None = None
    closed_by: Name | None = None
    closed_at: Time | None = None
    edits: Id | None = None
    supersedes: Id | None = None
    basis: list[int | None] | None = None
    """The versions of those two that a queued entry was written against. None if either has changed since."""
    erasure_asked_by: Name | None = None
    erasure_reason: str | None = None
    history: list[Revision] = []
    """Earlier versions, oldest first."""

    def dump(self) -> dict[str, Any]:
        """For JSON or YAML, with what identifies it first."""
        fields = self.model_dump(exclude_defaults=True)
        return {name: fields.pop(name) for name in ("id", "key", "state") if name in fields} | fields


Model = TypeVar("Model", bound=BaseModel)


def load(model: type[Model], fields: object) -> Model:
    """The error names the first bad field and not its value."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        name = ".".join(map(str, fault["loc"]))
        raise BadRecord(f"The field {quoted(name, 64)} is wrong: {fault['msg']}.") from None


def check_version(version: object) -> None:
    if version != VERSION:
        raise Unreadable(
            f"It is an export of format {quoted(str(version), 20)}, and this Alveary reads format {VERSION}. "
            "Upgrade Alveary."
        )
