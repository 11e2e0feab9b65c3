"""Edit JSON with comments in place, leaving every other character as it is.

The standard parser reads a copy in which comments and trailing commas are blanked. The copy has the same length, so
the positions that it gives hold for the original. An insertion and its removal undo each other exactly.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

Address = tuple[str | int, ...]

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")
_INK = re.compile(r"\S|\Z")
_FIRST_INDENT = re.compile(r'^([ \t]+)"', re.MULTILINE)
_DECODER = json.JSONDecoder()


class _Span(NamedTuple):
    name: str | int
    start: int
    """Of the key, if there is one."""
    value: int
    end: int


class Jsonc:
    def __init__(self, text: str) -> None:
        self._load(text)

    def set(self, address: Address, value: Any) -> None:
        """Replace a value, or add it as the last of its parent."""
        if not self._strict.strip():
            self._load(f"{self.text}\n{{}}\n".lstrip())
        parent = self._find(address[:-1])
        children = list(self._children(parent))
        if old := _named(children, address[-1]):
            self._splice(old.value, old.end, self._dump(value, self._margin(old.start)))
        else:
            self._insert(parent, children, address[-1], value)

    def remove(self, address: Address) -> None:
        children = list(self._children(self._find(address[:-1])))
        gone = self._find(address)
        before, after = self.text[: gone.start], self.text[gone.end :]
        if (comma := self._comma_after(gone)) is not None:
            after = self.text[gone.end : comma] + self.text[comma + 1 :]
        elif gone != children[0]:
            comma = self._ink(children[-2].end)
            before = before[:comma] + before[comma + 1 :]
        # The line break in front must stay if more follows on this line: a comment may end there.
        shares_line = after.partition("\n")[0].strip() and "\n" in before[len(before.rstrip()) :]
        self._load((before if shares_line else before.rstrip()) + after)

    def source(self, address: Address) -> str:
        span = self._find(address)
        return self.text[span.value : span.end]

    def set_source(self, address: Address, source: str) -> None:
        span = self._find(address)
        self._splice(span.value, span.end, source)

    def _load(self, text: str) -> None:
        self.text = text
        self._bare = _COMMENT.sub(_blank, text)
        self._strict = _TRAILING_COMMA.sub(_blank, self._bare)
        self.data: Any = json.loads(self._strict) if self._strict.strip() else {}

    def _splice(self, start: int, end: int, new: str) -> None:
        self._load(self.text[:start] + new + self.text[end:])

    def _insert(self, parent: _Span, children: list[_Span], name: str | int, value: Any) -> None:
        closer = parent.end - 1
        at = len(self.text[:closer].rstrip())
        label = f"{json.dumps(name)}: " if isinstance(name, str) else ""
        if "\n" in self.text[at:closer] or not children:
            outer = self._margin(parent.value)
            own_line = children and "\n" in self.text[parent.value : children[-1].start]
            margin = self._margin(children[-1].start) if own_line else outer + self._indent()
            new = f"\n{margin}{label}{self._dump(value, margin)}" + (
                "" if "\n" in self.text[at:closer] else f"\n{outer}"
            )
        else:
            new = f" {label}{json.dumps(value, ensure_ascii=False)}"
        if not children:
            self._splice(at, at, new)
        elif self._comma_after(children[-1]) is not None:
            self._splice(at, at, f"{new},")
        else:
            self._splice(children[-1].end, at, f",{self.text[children[-1].end : at]}{new}")

    def _find(self, address: Address) -> _Span:
        start = self._ink(0)
        span = _Span("", start, start, len(self._strict.rstrip()))
        for name in address:
            found = _named(list(self._children(span)), name)
            if found is None:
                raise KeyError(name)
            span = found
        return span

    def _children(self, parent: _Span) -> Iterator[_Span]:
        start, index = self._ink(parent.value + 1), 0
        while start < parent.end - 1:
            name, value = index, start
            if self._strict[parent.value] == "{":
                name, after_key = _DECODER.raw_decode(self._strict, start)
                value = self._ink(self._ink(after_key) + 1)
            _, end = _DECODER.raw_decode(self._strict, value)
            yield _Span(name, start, value, end)
            start, index = self._ink(self._ink(end) + 1), index + 1

    def _ink(self, position: int, text: str | None = None) -> int:
        found = _INK.search(text or self._strict, position)
        return found.start() if found else position

    def _comma_after(self, span: _Span) -> int | None:
        position = self._ink(span.end, self._bare)
        return position if self._bare[position] == "," else None

    def _margin(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _indent(self) -> str:
        found = _FIRST_INDENT.search(self._bare)
        return found[1] if found else "  "

    def _dump(self, value: Any, margin: str) -> str:
        return json.dumps(value, ensure_ascii=False, indent=self._indent()).replace("\n", f"\n{margin}")


def _named(children: list[_Span], name: str | int) -> _Span | None:
    """Of two equal keys the last one counts, as in every client."""
    return next((child for child in reversed(children) if child.name == name), None)


def _blank(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0]
