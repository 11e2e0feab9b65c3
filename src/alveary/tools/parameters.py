"""From a function's signature to a schema that every client accepts, and from loose arguments to typed ones."""

import inspect
import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import TypeAdapter, ValidationError

from alveary.errors import InvalidInput
from alveary.text import check_text, quoted

_JSON_TYPES: dict[Any, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    list: "array",
    dict: "object",
}
_WANTED = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list of strings",
    dict: "an object",
}
_ADDED_BY_CLIENTS = {"wait_for_previous"}
_BLANKS = (None, "")
_SPELLED_BLANKS = ("null", ["null"])
"""How some clients send no value."""
_INT_MOST = 2**53

NULL_IS_TEXT = object()
"""In `Annotated`, marks an optional parameter whose tool decides whether the word null is a value."""


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: type
    choices: tuple[str, ...]
    required: bool
    schema: dict[str, Any]
    null_is_text: bool

    def read(self, value: Any) -> Any:
        try:
            typed = _READERS[self.kind](value)
        except (ValidationError, ValueError, RecursionError):
            raise InvalidInput(f"'{self.name}' must be {_WANTED[self.kind]}.") from None
        for text in typed if self.kind is list else [typed] if self.kind is str else []:
            check_text(f"'{self.name}'", text)
        if not self.choices:
            return typed
        if (choice := typed.strip().lower()) not in self.choices:
            raise InvalidInput(f"'{self.name}' must be one of: {', '.join(self.choices)}.")
        return choice


def parameters_of(function: Callable[..., object]) -> dict[str, Parameter]:
    """All but the first. In `Annotated`, a string is the description, and a dict adds to the schema."""
    declared = list(inspect.signature(function).parameters.values())[1:]
    return {each.name: _parameter(each) for each in declared}


def read_arguments(tool_name: str, parameters: Mapping[str, Parameter], arguments: Mapping[str, Any]) -> dict[str, Any]:
    if unknown := [name for name in arguments if name not in parameters and name not in _ADDED_BY_CLIENTS]:
        names = ", ".join(quoted(name, 64) for name in unknown[:10])
        raise InvalidInput(f"Unknown argument {names}. {tool_name} takes: {', '.join(parameters) or 'no arguments'}.")
    typed = {}
    for name, parameter in parameters.items():
        value = arguments.get(name)
        if parameter.required and value in _BLANKS:
            raise InvalidInput(f"{tool_name} needs '{name}', which is missing or empty.")
        if value not in _BLANKS and (parameter.null_is_text or value not in _SPELLED_BLANKS):
            typed[name] = parameter.read(value)
    return typed


def _parameter(declared: inspect.Parameter) -> Parameter:
    hint, *extras = (
        get_args(declared.annotation) if get_origin(declared.annotation) is Annotated else [declared.annotation]
    )
    if get_origin(hint) in (UnionType, Union):
        (hint,) = (member for member in get_args(hint) if member is not NoneType)
    choices = get_args(hint) if get_origin(hint) is Literal else ()
    kind = str if choices else get_origin(hint) or hint
    schema: dict[str, Any] = {"type": _JSON_TYPES[kind]}
    if kind is list:
        schema["items"] = {"type": "string"}
    if choices:
        schema["enum"] = list(choices)
    for extra in extras:
        if extra is not NULL_IS_TEXT:
            schema |= {"description": extra} if isinstance(extra, str) else extra
    required = declared.default is inspect.Parameter.empty
    return Parameter(declared.name, kind, choices, required, schema, required or NULL_IS_TEXT in extras)


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _text(value: Any) -> str:
    """Some clients parse text that looks like JSON before they send it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _whole(value: Any) -> int:
    return max(-_INT_MOST, min(int(_adapter(int).validate_python(value)), _INT_MOST))


def _number(value: Any) -> float:
    number = float(_adapter(float).validate_python(value))
    if not math.isfinite(number):
        raise ValueError(number)
    return number


def _strings(value: Any) -> list[str]:
    if isinstance(value, str):
        is_json = value.lstrip().startswith("[") and value.rstrip().endswith("]")
        value = json.loads(value) if is_json else [part.strip() for part in value.split(",") if part.strip()]
    if not isinstance(value, list) or any(isinstance(item, (list, dict)) for item in value):
        raise ValueError("not a flat list")
    return [_text(item) for item in value if item is not None]


def _object(value: Any) -> dict[str, Any]:
    parsed = json.loads(value) if isinstance(value, str) else value
    if not isinstance(parsed, dict):
        raise ValueError("not an object")
    return parsed


_READERS: dict[type, Callable[[Any], Any]] = {
    str: _text,
    int: _whole,
    float: _number,
    bool: lambda value: _adapter(bool).validate_python(value),
    list: _strings,
    dict: _object,
}
