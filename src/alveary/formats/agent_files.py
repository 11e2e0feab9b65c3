"""The files of coding agents: instructions, rules, and Claude Code's auto-memory."""

import os
import re
import textwrap
from collections.abc import Generator
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from alveary import limits
from alveary.formats.fields import list_of, paragraphs
from alveary.formats.markdown import Page, Section, list_items, read_page, sections
from alveary.formats.pasted import without_marker
from alveary.formats.records import Items, Record
from alveary.formats.source import Source

FOLDERS = (".claude", ".cursor", ".gemini")

_INSTRUCTION_FILES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", ".cursorrules")
_INDEX = "MEMORY.md"
_GEMINI_HEADING = "Gemini Added Memories"
_TAGS = ["instructions"]
_INCLUDE = re.compile(r"\s*(?:[-*]\s+)?@\S+\s*")
_INDEX_LINE = re.compile(r"\s*[-*]\s+\[[^\]]*\]\(<?([^)#>]+)[^)]{0,200}\)")
_NOTE_FIELDS = ("title", "permalink", "tags")
_DROPPED_LINE = "- \0"
"""Stands in for an index line, so that the lines below keep their numbers. No memory can hold a NUL."""
_HEADING_IN_KEY = limits.KEY_CHARS // 4


def in_agents_folder(source: Source) -> bool:
    return any(part in FOLDERS for part in source.key_path.parts) or "/.claude/projects/" in source.path.as_posix()


def claims(source: Source) -> bool:
    return source.path.name in _INSTRUCTION_FILES or _is_rule(source) or _memory_folder(source) is not None


def read(source: Source) -> Items | None:
    """None for a file that is none of these."""
    if source.path.name in _INSTRUCTION_FILES:
        return _sections(source, read_page(source.text()), source.key_path, _TAGS)
    if _is_rule(source):
        return iter([_rule(source)])
    folder = _memory_folder(source)
    if folder is None:
        return None
    page, path = read_page(source.text()), _memory_path(source, folder)
    if source.path.name == _INDEX:
        return _sections(source, _without_index_lines(source, page), path, [])
    # A collection of notes may have a MEMORY.md too.
    return None if any(name in page.fields for name in _NOTE_FIELDS) else iter([_topic(source, page, path)])


def _is_rule(source: Source) -> bool:
    return source.suffix == ".mdc" or (source.suffix == ".md" and "/.claude/rules/" in source.path.as_posix())


def _memory_folder(source: Source) -> Path | None:
    if source.suffix != ".md":
        return None
    folders = (
        folder for folder in source.path.parents if folder.name == "memory" or folder.is_relative_to(source.root)
    )
    return next((folder for folder in folders if (folder / _INDEX).is_file()), None)


def _memory_path(source: Source, folder: Path) -> PurePosixPath:
    """Every project's folder is named `memory`, so the key starts one folder higher."""
    if folder.name != "memory":
        return source.key_path
    return PurePosixPath(folder.parent.name, *source.path.relative_to(folder.parent).parts)


def _topic(source: Source, page: Page, path: PurePosixPath) -> Record:
    nested = page.fields.get("metadata")
    details = Page({**nested, **page.fields} if isinstance(nested, dict) else page.fields, "")
    return source.record(
        source.at(1),
        paragraphs(page.text("description"), page.body),
        key=str(path.with_suffix("")),
        tags=[details.text("type")],
        created=details.text("modified"),
    )


def _without_index_lines(source: Source, page: Page) -> Page:
    def is_index_line(line: str) -> bool:
        link = _INDEX_LINE.match(line)
        # os.path gives False for a name that is too long, where pathlib raises.
        return link is not None and os.path.isfile(source.path.parent / unquote(link[1]))  # noqa: PTH113

    return page._replace(
        body="\n".join(_DROPPED_LINE if is_index_line(line) else line for line in page.body.split("\n"))
    )


def _sections(source: Source, page: Page, path: PurePosixPath, tags: list[str]) -> Items:
    for section in sections(page.body, page.body_line):
        if section.heading == _GEMINI_HEADING:
            section = yield from _gemini_facts(source, section)
        lines = [line for line in section.body.split("\n") if line != _DROPPED_LINE]
        if any(line.strip() and not _INCLUDE.fullmatch(line) for line in lines):
            key = f"{path}#{section.heading[:_HEADING_IN_KEY]}" if section.heading else str(path)
            value = paragraphs(section.heading, "\n".join(lines))
            yield source.record(source.at(section.line), value, key=key, tags=tags)


def _gemini_facts(source: Source, section: Section) -> Generator[Record, None, Section]:
    """Yield each bullet, and return what is left of the section."""
    lines = section.body.split("\n")
    for item in list_items(section.body, nested=False):
        first, *rest = lines[item.start : item.stop]
        fact = "\n".join([without_marker(first), textwrap.dedent("\n".join(rest))])
        yield source.record(source.at(section.line + 1 + item.start), fact.strip())
        lines[item.start : item.stop] = [""] * len(item)
    return section._replace(body="\n".join(lines))


def _rule(source: Source) -> Record:
    page = read_page(source.text(), as_yaml=source.suffix != ".mdc")
    patterns = [*list_of(page.fields.get("globs")), *list_of(page.fields.get("paths"))]
    globs = ", ".join(pattern for pattern in patterns if pattern and isinstance(pattern, str))
    value = paragraphs(page.text("description"), globs and f"Applies to: {globs}", page.body)
    return source.record(source.at(1), value, key=str(source.key_path.with_suffix("")), tags=_TAGS)
