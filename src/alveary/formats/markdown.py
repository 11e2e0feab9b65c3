"""The parts of a Markdown file: front matter, sections, list items and fences."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\r?\n(.*?)^---[ \t]*(?:\r?\n|\Z)", re.DOTALL | re.MULTILINE)
_PAIR = re.compile(r"\s*([\w-]+)[ \t]*:(?:[ \t](.*))?")
_LIST_ITEM = re.compile(r"\s*-[ \t](.*)")
_INLINE_ITEM = re.compile(r'"[^"]*"|[^,\s][^,]*')
_NULLS = ("null", "Null", "NULL", "~")
_BLOCKS = MarkdownIt("commonmark").disable("inline")


class Page(NamedTuple):
    fields: dict[str, Any]
    body: str
    body_line: int = 1

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        return value.strip() if isinstance(value, str) else ""


class Section(NamedTuple):
    line: int
    heading: str
    """Empty for the text before the first heading."""
    body: str


def split_front_matter(text: str) -> tuple[str, str] | None:
    """The block between the two `---` lines at the top, and what follows them."""
    found = _FRONT_MATTER.match(text)
    return (found[1], text[found.end() :]) if found else None


def read_page(text: str, *, as_yaml: bool = True) -> Page:
    """Every scalar of the front matter stays text, so that a title such as 1.10 is not turned into a number."""
    block, body = split_front_matter(text) or ("", text)
    fields = _pairs(block)
    if not fields:
        return Page({}, text)
    if as_yaml and (parsed := _yaml(block)):
        # YAML takes `tags: #one #two` for a comment, so what it finds empty keeps its plain reading.
        fields = {name: fields.get(name, "") if value == "" else value for name, value in parsed.items()}
    fields = {name.lower(): value for name, value in fields.items() if value not in _NULLS}
    return Page(fields, body, text.count("\n", 0, len(text) - len(body)) + 1)


def sections(text: str, first_line: int = 1) -> Iterator[Section]:
    lines = text.split("\n")
    start, body_start, heading = 0, 0, ""
    tokens = _BLOCKS.parse(text)
    for place, token in enumerate(tokens):
        if (
            token.type == "heading_open"
            and token.level == 0
            and not _is_ruled_off_text(token, tokens[place + 3 : place + 4])
        ):
            yield Section(first_line + start, heading, "\n".join(lines[body_start : _span(token).start]))
            start, body_start = _span(token).start, _span(token).stop
            heading = " ".join(tokens[place + 1].content.split())
    yield Section(first_line + start, heading, "\n".join(lines[body_start:]))


def list_items(text: str, *, nested: bool) -> Iterator[range]:
    """The lines of each item, counted from 0."""
    items = (token for token in _BLOCKS.parse(text) if token.type == "list_item_open")
    return (_span(item) for item in items if nested or item.level == 1)


def fences(text: str) -> list[range]:
    """The lines of each code fence, its markers included, counted from 0."""
    return [_span(token) for token in _BLOCKS.parse(text) if token.type == "fence"]


def _is_ruled_off_text(heading: Token, following: list[Token]) -> bool:
    """Markdown makes a heading of a paragraph with `---` right below it. One that heads nothing was meant as text."""
    return heading.markup == "-" and all(token.type == "heading_open" for token in following)


def _span(token: Token) -> range:
    return range(*token.map or (0, 0))


def _yaml(block: str) -> dict[str, Any]:
    try:
        fields = yaml.load(block, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError):
        return {}
    return fields if isinstance(fields, dict) else {}


def _pairs(block: str) -> dict[str, Any]:
    """Read `name: rest of line`, and the `- items` under a bare name. Nested names count as top ones."""
    fields: dict[str, Any] = {}
    items: list[str] = []
    name = ""
    for line in block.split("\n"):
        if pair := _PAIR.fullmatch(line):
            name, items = pair[1], []
            fields.setdefault(name, _plain((pair[2] or "").strip()))
        elif (item := _LIST_ITEM.fullmatch(line)) and (items or fields.get(name) == ""):
            items.append(_unquoted(item[1]))
            fields[name] = items
    return fields


def _plain(value: str) -> str | list[str]:
    if value.startswith("[") and value.endswith("]") and "]" not in value[:-1]:
        return [_unquoted(part) for part in _INLINE_ITEM.findall(value[1:-1])]
    return _unquoted(value)


def _unquoted(value: str) -> str:
    value = value.strip()
    is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\"" and value[0] not in value[1:-1]
    return value[1:-1] if is_quoted else value
