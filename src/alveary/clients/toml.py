"""Edit TOML in place, with the same few operations as `Jsonc`."""

import re
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from alveary.clients.jsonc import Address


class Toml:
    def __init__(self, text: str) -> None:
        self._load(text)

    def set(self, address: Address, value: Any) -> None:
        document = tomlkit.parse(self.text)
        parent = reduce(getitem, address[:-1], document)  # type: ignore[arg-type]
        if len(address) <= 2 and address[-1] not in parent and not isinstance(parent, InlineTable):
            # At the end of the file, where a new table cannot come between a comment and the table below it.
            nested = reduce(lambda inner, name: {name: inner}, reversed(address), value)
            self._load(self.text + ("\n" if self.text else "") + tomlkit.dumps(nested))
        else:
            parent[address[-1]] = _inline(value)  # type: ignore[index]
            self._load(document.as_string())

    def remove(self, address: Address) -> None:
        document = tomlkit.parse(self.text)
        _take_values(reduce(getitem, address[:-1], document), address[-1])  # type: ignore[arg-type]
        names = r"\s*\.\s*".join(f"[\"']?{re.escape(str(name))}[\"']?" for name in address)
        header = re.compile(rf"(?:\A|\n)[ \t]*\[\s*{names}\s*(?:\.[^\]\n]*)?\][ \t]*(?:(?=#)|\r?\n|\Z)")
        text = document.as_string()
        while found := list(header.finditer(text)):
            before, after = text[: found[-1].start()], text[found[-1].end() :]
            text = before + ("\n" if before[-1:] not in ("", "\n") and after else "") + after
        self._load(text)

    def _load(self, text: str) -> None:
        self.text = text
        try:
            self.data: Any = tomlkit.parse(text).unwrap()
        except TOMLKitError as error:
            raise ValueError(error) from None


def _take_values(parent: Any, name: str | int) -> None:
    """Leave the headers: to tomlkit, the comments above the next table belong to this one, and would go with it."""
    if isinstance(parent[name], dict) and not isinstance(parent[name], InlineTable):
        for inner in list(parent[name]):
            _take_values(parent[name], inner)
    else:
        del parent[name]


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({name: _inline(inner) for name, inner in value.items()})
    return table
