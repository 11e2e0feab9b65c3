"""What a tool is: its function, the call that it gets and the reply that it gives."""

import inspect
import re
import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import orjson

from alveary.caller import READ, Caller
from alveary.tools.parameters import Parameter, parameters_of

if TYPE_CHECKING:
    from alveary.services.app import App

Json = dict[str, Any]
Progress = Callable[[int, int, str], None]

_TOOL_NAME = re.compile(r"`([a-z_]+)`")


def _unreported(done: int, total: int, stage: str) -> None:
    """Progress for a caller that did not ask for it."""


@dataclass
class Call:
    app: "App"
    caller: Caller
    offered: Collection[str]
    """The names of the tools that this caller has. A reply names no other."""
    progress: Progress = _unreported
    cancelled: threading.Event = field(default_factory=threading.Event)
    """Set when the client has gone, so that a waiting tool can stop."""
    blob_part_bytes: int = 6 * 1024 * 1024
    """What fits in one message of the transport, after base64."""


@dataclass(frozen=True)
class Blob:
    name: str
    content_type: str
    data: bytes
    whole: bool


@dataclass(frozen=True)
class Reply:
    text: str
    data: Json | None = None
    """Where there is data, it and the text are each complete."""
    blob: Blob | None = None
    remark: str | None = None
    """Ours, and sent apart from a bare value."""
    meta: Json | None = None

    @classmethod
    def of(cls, data: Json) -> "Reply":
        return cls(compact(data), data)

    @classmethod
    def saying(cls, sentence: str, details: Json | None = None) -> "Reply":
        details = details or {}
        return cls(f"{sentence}\n{compact(details)}" if details else sentence, {"result": sentence, **details})


@dataclass(frozen=True)
class Tool:
    """The function's docstring is what the model reads. In it, backticks mark the names of tools and nothing else."""

    function: Callable[..., Reply]
    scopes: frozenset[str]
    """Any one of them lets a caller in. With none, a valid credential does."""
    read_only: bool
    destructive: bool
    core: bool
    waits: bool

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return parameters_of(self.function)

    @cached_property
    def input_schema(self) -> Json:
        schema: Json = {"type": "object", "properties": {name: each.schema for name, each in self.parameters.items()}}
        required = [name for name, each in self.parameters.items() if each.required]
        return schema | {"required": required} if required else schema

    def description(self, offered: Collection[str]) -> str:
        return naming_only(offered, " ".join(inspect.cleandoc(self.function.__doc__ or "").split()))


def tool(
    *scopes: str, read_only: bool | None = None, destructive: bool = False, core: bool = False, waits: bool = False
) -> Callable[[Callable[..., Reply]], Tool]:
    """`waits` marks a tool that may block for long, so that doors keep it from holding up other calls."""
    reads = set(scopes) <= {READ} if read_only is None else read_only
    return lambda function: Tool(function, frozenset(scopes), reads, destructive, core, waits)


def naming_only(offered: Collection[str], text: str) -> str:
    """Drop each sentence that points to a tool that the caller does not have."""
    sentences = re.split(r"(?<=[.?]) (?=[A-Z`])", text)
    return " ".join(each for each in sentences if all(name in offered for name in _TOOL_NAME.findall(each)))


def compact(data: object) -> str:
    return orjson.dumps(data).decode()
