"""Find the files under a path, and hand each to the reader of its format."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from alveary.errors import InvalidInput
from alveary.formats import agent_files, json_files, mem0, native_folder, notes, pasted, table
from alveary.formats.faults import UnknownFormat, Unreadable
from alveary.formats.markdown import read_page
from alveary.formats.records import Items, Skip
from alveary.formats.source import Source
from alveary.text import quoted

_MARKDOWN = (".md", ".markdown")
_READ_IN_FOLDERS = (*_MARKDOWN, *json_files.SUFFIXES, *table.SUFFIXES, ".txt", ".zip")
_ZIP_SIGNATURE = b"PK\x03\x04"
_DOCUMENTS = {"%PDF-": "a PDF", "{\\rtf": "rich text (RTF)"}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def find(path: Path) -> Iterator[Source | Skip]:
    """The file itself, or those of a folder in the order of their names."""
    # Not resolved: a CLAUDE.md that links to another file is still read as one.
    absolute = Path(os.path.abspath(path))  # noqa: PTH100
    try:
        is_folder, is_file, exists = path.is_dir(), path.is_file(), path.exists()
    except OSError as error:
        raise InvalidInput(f"Cannot read {quoted(str(path))}: {error.strerror}.") from None
    if is_folder:
        return _walk(Source(absolute, absolute, str(path), named=False))
    if is_file:
        return iter([Source(absolute, absolute.parent, str(path))])
    if exists:
        raise InvalidInput(f"{quoted(str(path))} is a pipe or a device. Save it to a file, or pass - to read stdin.")
    raise InvalidInput(f"There is no file or folder {quoted(str(path))}.")


def safe_name(name: str) -> str:
    """The last part of a name that a browser sent, fit for any disk."""
    cleaned = re.sub(r'[\x00-\x1f<>:"|?*\ud800-\udfff]', "_", PureWindowsPath(name).name)[-60:].rstrip(". ")
    return cleaned or "upload"


def read(source: Source) -> Items:
    """Never raises for what a file holds: a file that cannot be read is one skip."""
    try:
        yield from _read(source)
    except Unreadable as error:
        ignored = isinstance(error, UnknownFormat) and not source.named
        yield Skip(source.at(error.line), "ignored" if ignored else "unreadable", str(error))
    except UnicodeError:
        yield Skip(source.at(), "unreadable", f"It stops being {source.encoding} text part of the way through.")
    except OSError as error:
        yield _cannot_open(source, error)


def _read(source: Source) -> Items:
    with source.path.open("rb") as file:
        if file.read(len(_ZIP_SIGNATURE)) == _ZIP_SIGNATURE:
            return mem0.read_archive(source)
    if native_folder.recognises(source):
        return native_folder.read(source)
    _require_plain_text(source.head())
    return json_files.read(source) or agent_files.read(source) or _read_text(source)


def _require_plain_text(head: str) -> None:
    for signature, kind in _DOCUMENTS.items():
        if head.startswith(signature):
            raise UnknownFormat(f"It is {kind}. Save it as plain text, and import that.")
    # One byte in nine of compressed data is a control. A stray NUL refuses only its own record.
    if len(_CONTROL.findall(head)) * 25 > len(head):
        raise UnknownFormat("It is a binary file, or UTF-16 without a byte-order mark.")


def _read_text(source: Source) -> Items:
    if source.suffix in table.SUFFIXES or (source.suffix not in _MARKDOWN and table.recognises(source)):
        return table.read(source)
    page = read_page(source.text()) if source.suffix in _MARKDOWN else None
    if not (page and page.fields) and pasted.recognises(source):
        return pasted.read(source)
    return iter([notes.read(source, page)]) if page else pasted.read_list(source)


def _walk(top: Source) -> Iterator[Source | Skip]:
    waiting = [top]
    while waiting:
        source = waiting.pop()
        try:
            if source is not top and source.path.is_symlink():
                yield from _link(source)
            elif source.path.is_dir():
                waiting.extend(reversed(_children(source)))
            else:
                yield from _file(source)
        except OSError as error:
            yield _cannot_open(source, error)


def _children(folder: Source) -> list[Source]:
    paths = (path for path in sorted(folder.path.iterdir()) if not _is_passed_over(path.name))
    return [Source(path, folder.root, str(Path(folder.shown, path.name)), named=False) for path in paths]


def _is_passed_over(name: str) -> bool:
    return name == "node_modules" or (name.startswith(".") and name not in (*agent_files.FOLDERS, ".cursorrules"))


def _link(source: Source) -> Iterator[Skip]:
    """What a link inside the folder leads to is read under its own name."""
    if not Path(os.path.realpath(source.path)).is_relative_to(source.root.resolve()):
        yield Skip(source.at(), "ignored", "It is a link that leads outside the folder.")


def _file(source: Source) -> Iterator[Source | Skip]:
    if not source.path.is_file() or native_folder.is_attachment(source.path):
        return
    if agent_files.in_agents_folder(source):
        # The rest of an agent's folder is settings, transcripts and credentials.
        if agent_files.claims(source):
            yield source
    elif source.suffix in _READ_IN_FOLDERS or agent_files.claims(source):
        yield source
    else:
        yield Skip(source.at(), "ignored", "Files of this type are not read from a folder.")


def _cannot_open(source: Source, error: OSError) -> Skip:
    return Skip(source.at(), "unreadable", f"Cannot read it: {error.strerror or error}.")
