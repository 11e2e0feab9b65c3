"""One of a client's files: read, changed in memory, and written whole or not at all."""

import copy
import json
import stat
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from alveary.clients.files import replace_file
from alveary.clients.jsonc import Address, Jsonc
from alveary.clients.toml import Toml
from alveary.errors import Conflict, InvalidInput

Vacancies = dict[str, str | None]
"""What was missing (None) or empty (its source) before we wrote into it, by address in JSON. `[]` is the file."""

_BOM = "\ufeff"
_WHOLE_FILE = "[]"


class ConfigFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.vacancies: Vacancies = {}
        self.edits: list[str] = []
        """The changes so far, for people. Unlike a diff, it cannot show a neighbouring server's secret."""
        self._deleted = False
        try:
            self._bytes = self._read()
            text = (self._bytes or b"").decode()
            self._bom = _BOM if text.startswith(_BOM) else ""
            self._newline = "\r\n" if 0 < text.count("\n") == text.count("\r\n") else "\n"
            self._original = text.removeprefix(_BOM).replace(self._newline, "\n")
            self._document = self._parse(self._original)
        except OSError as error:
            raise InvalidInput(f"Cannot read {path}: {error.strerror}.") from None
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"cannot be parsed ({error})") from None
        if not self.get((), dict):
            self.vacancies[_WHOLE_FILE] = None if self._bytes is None else self._original

    def get(self, address: Address, kind: type) -> Any:
        """None if it is missing. The address goes through objects only."""
        value: Any = self._document.data
        for depth in range(len(address) + 1):
            wanted: Any = dict if depth < len(address) else kind
            if not isinstance(value, wanted):
                place = f"'{_dotted(address[:depth])}'" if depth else "its top"
                raise self._refusal(
                    f"has something other than {'a list' if wanted is list else 'an object'} at {place}"
                )
            if depth < len(address) and (value := value.get(address[depth])) is None:
                return None
        return value

    def set(self, address: Address, value: Any) -> None:
        """Missing parents are made. An index one past the end of a list appends."""
        parent, depth = self._document.data, 0
        while depth < len(address) - 1 and _holds(parent, address[depth]):
            parent, depth = parent[address[depth]], depth + 1
        if _holds(parent, address[depth]) and parent[address[depth]] == value:
            return
        self.edits.append(f"set {_dotted(address)} = {json.dumps(value, ensure_ascii=False)}")
        if depth and not parent and isinstance(self._document, Jsonc):
            self.vacancies.setdefault(json.dumps(address[:depth]), self._document.source(address[:depth]))
        for end in range(len(address) - 1, depth, -1):
            value = [value] if isinstance(address[end], int) else {address[end]: value}
            self.vacancies.setdefault(json.dumps(address[:end]), None)
        self._edit(address[: depth + 1], value)

    def remove(self, address: Address) -> None:
        self.edits.append(f"remove {_dotted(address)}")
        self._edit(address, None)

    def vacate(self, vacancies: Vacancies) -> None:
        """Put back as it was each place that is empty again. One that now holds a comment stays."""
        document = self._document
        for name, source in sorted(vacancies.items(), key=lambda item: -len(json.loads(item[0]))):
            address = tuple(json.loads(name))
            if address and isinstance(document, Jsonc) and self.get(address, object) in ({}, []):
                if _squeezed(document.source(address)) != _squeezed(source or json.dumps(self.get(address, object))):
                    continue
                if source is None:
                    self._edit(address, None)
                else:
                    document.set_source(address, source)
        if _WHOLE_FILE in vacancies:
            before = vacancies[_WHOLE_FILE]
            if _squeezed(document.text) in (_squeezed(before or ""), _squeezed(before or "") + "{}"):
                self._document, self._deleted = self._parse(before or ""), before is None

    def check_writable(self) -> None:
        if self.edits and self._bytes is not None and not self.path.stat().st_mode & stat.S_IWUSR:
            raise InvalidInput(f"{self.path} is read-only, so it was left as it is. Make it writable and try again.")

    def save(self) -> None:
        if not self.edits:
            return
        try:
            # A running client may rewrite its own file at any moment.
            if self._read() != self._bytes:
                raise Conflict(f"{self.path} changed while it was being edited, and was left as it is. Try again.")
            if self._deleted:
                self.path.resolve().unlink()
            else:
                replace_file(self.path, (self._bom + self._document.text.replace("\n", self._newline)).encode())
        except OSError as error:
            raise InvalidInput(f"Cannot write {self.path}: {error.strerror}.") from None

    def _edit(self, address: Address, value: Any) -> None:
        """None removes. The edited text must parse to the same data as before, but for this one change."""
        expected = copy.deepcopy(self._document.data)
        parent: Any = reduce(getitem, address[:-1], expected)
        if value is None:
            del parent[address[-1]]
        elif isinstance(parent, list) and address[-1] == len(parent):
            parent.append(value)
        else:
            parent[address[-1]] = value
        with suppress(ValueError):
            if value is None:
                self._document.remove(address)
            else:
                self._document.set(address, value)
        # In TOML, a table that only its children declared goes with the last of them.
        if not parent and address[0] not in self._document.data:
            expected.pop(address[0], None)
        if _canonical(self._document.data) != _canonical(expected):
            raise self._refusal(f"is laid out in a way that keeps '{_dotted(address)}' from being changed safely")

    def _read(self) -> bytes | None:
        return self.path.read_bytes() if self.path.exists() else None

    def _parse(self, text: str) -> Jsonc | Toml:
        return Toml(text) if self.path.suffix == ".toml" else Jsonc(text)

    def _refusal(self, fault: str) -> InvalidInput:
        return InvalidInput(f"{self.path} {fault}, so it was left as it is. Mend it and try again.")


def _holds(parent: Any, name: str | int) -> bool:
    return name < len(parent) if isinstance(name, int) else parent.get(name) is not None


def _dotted(address: Address) -> str:
    return ".".join(map(str, address))


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _canonical(data: Any) -> str:
    return json.dumps(data, sort_keys=True, default=str)
