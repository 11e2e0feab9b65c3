"""Exports: one file that loses nothing, or a folder of Markdown to read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

from alveary.caller import Caller
from alveary.errors import InvalidInput
from alveary.formats import native_file, native_folder, private_files
from alveary.formats.native import STANDING, Entry, Revision
from alveary.formats.records import Progress
from alveary.services import access, proposals, review
from alveary.services.app import App
from alveary.store import accounts, listings, memories
from alveary.store.database import Tx
from alveary.store.listings import Selection
from alveary.store.records import OPEN_SPACE, Content, Memory, State, Version
from alveary.text import quoted

_PAGE = 500
# An approved edit can point at a memory younger than itself. Last in the file, it finds every target imported.
_EVERYTHING = (
    Selection(tuple(state for state in get_args(State) if state != "merged"), with_expired=True),
    Selection(("merged",), with_expired=True),
)


def export_lines(app: App, caller: Caller, progress: Progress | None = None) -> Iterator[bytes]:
    """The lossless export, from one snapshot. Private vaults, the inbox and the trash are in it."""
    caller.require_human()
    return _lines(app, access.human(app, caller.account_id), progress)


def export_file(app: App, caller: Caller, path: Path, progress: Progress | None = None) -> int:
    """How many memories it holds. It replaces an earlier export, and no other file."""
    lines = export_lines(app, caller, progress)
    count = -1  # The header is no memory.

    def counted() -> Iterator[bytes]:
        nonlocal count
        for line in lines:
            count += 1
            yield line

    with _explained(path):
        if path.exists() and not _is_replaceable(path):
            raise InvalidInput(f"{quoted(str(path))} exists and is not an earlier export. Choose another name.")
        private_files.write_file(path.resolve(), counted())
    return count


def export_markdown(app: App, caller: Caller, folder: Path, progress: Progress | None = None) -> int:
    """The memories in force, without their history. Returns how many."""
    caller.require_human()
    caller = access.human(app, caller.account_id)
    with _explained(folder), app.store.read() as tx:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InvalidInput(f"{quoted(str(folder))} exists and is not an empty folder. Choose another name.")
        count, found = _walk(tx, caller, (Selection(),), progress)
        files = (
            file
            for memory in found
            for file in native_folder.files_of(
                _entry(memory, memories.version(tx, memory, memory.number)), private=memory.space != OPEN_SPACE
            )
        )
        private_files.write_folder(folder.resolve(), files)
    return count


def _lines(app: App, caller: Caller, progress: Progress | None) -> Iterator[bytes]:
    with app.store.read() as tx:
        vaults = {vault.name: vault.private for vault in accounts.all_vaults(tx, caller.account_id)}
        count, found = _walk(tx, caller, _EVERYTHING, progress)
        yield from native_file.lines(vaults, count, (_whole_entry(tx, caller, memory) for memory in found))


def _walk(
    tx: Tx, caller: Caller, selections: tuple[Selection, ...], progress: Progress | None
) -> tuple[int, Iterator[Memory]]:
    total = sum(listings.count(tx, caller, selection) for selection in selections)

    def pages() -> Iterator[Memory]:
        done = 0
        for selection in selections:
            after = None
            while page := listings.page(tx, caller, selection, limit=_PAGE, after=after, oldest_first=True):
                yield from page
                done, after = done + len(page), page[-1].pk
                if progress:
                    progress(done, total)

    return total, pages()


def _whole_entry(tx: Tx, caller: Caller, memory: Memory) -> Entry:
    # An erased memory has no versions left.
    blank = Version(
        memory.number, memory.author, memory.updated_at, Content(memory.vault, memory.space, memory.project)
    )
    *earlier, current = memories.all_versions(tx, memory) or [blank]
    entry = _entry(memory, current)
    entry.history = [Revision.model_construct(**_revision(version)) for version in earlier]
    target, older = (memories.by_pk(tx, caller, pk) for pk in (memory.target_pk, memory.supersedes_pk))
    entry.edits, entry.supersedes = (linked.id if linked else None for linked in (target, older))
    if memory.basis and memory.basis == proposals.basis_of(target, older):
        entry.basis = [linked.number if linked else None for linked in (target, older)]
    if memory.state == "hidden":
        request = review.describe(tx, caller, memory)
        entry.erasure_asked_by, entry.erasure_reason = request.by, request.reason
    return entry


def _entry(memory: Memory, current: Version) -> Entry:
    return Entry.model_construct(**_revision(current), **{name: getattr(memory, name) for name in STANDING})


def _revision(version: Version) -> dict[str, Any]:
    content = {name: value for name, value in version.content._asdict().items() if name != "space"}
    return {"version": version.number, "author": version.author, "updated_at": version.recorded_at, **content}


def _is_replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        opening = file.read(64)
    return not opening or native_file.is_export(opening)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"Cannot write {quoted(str(path))}: {error.strerror}. Nothing was exported.") from None
