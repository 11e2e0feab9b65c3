"""Imports: in small transactions that other writers can slip between, and safe to stop and run again."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain, pairwise
from pathlib import Path
from typing import IO

from alveary.caller import Caller
from alveary.errors import InvalidInput
from alveary.formats import files
from alveary.formats.reading import Reading
from alveary.formats.records import Exported, Notice, Progress, Record, Skip, SkipKind, Vaults
from alveary.formats.source import Source
from alveary.search.index import Prepared, Text
from alveary.services import access
from alveary.services.app import App
from alveary.services.credentials import find_credential
from alveary.services.ledger import changing
from alveary.services.transfer import arrivals
from alveary.services.transfer.arrivals import Arrival, Known, Step
from alveary.services.transfer.landing import Landing
from alveary.store.records import LIVE, Vault
from alveary.text import excerpt

LISTED = 10_000
"""How many skips, and how many warnings, a report spells out. It counts them all."""

_BATCH_RECORDS = 128
_BATCH_BYTES = 128 * 1024


@dataclass(frozen=True)
class Options:
    dry_run: bool = False
    inbox: bool = False
    """Queue everything for review. A record that differs from the stored memory becomes a pending edit."""
    replace: bool = False
    """Let a record that differs become the memory's new version, and bring back what was forgotten or erased."""
    vault: str | None = None


@dataclass
class Report:
    files: int = 0
    done: Counter[str] = field(default_factory=Counter)
    """By Step.action."""
    skipped: Counter[SkipKind] = field(default_factory=Counter)
    skips: list[Skip] = field(default_factory=list)
    warned: int = 0
    warnings: list[Notice] = field(default_factory=list)
    model_problem: str | None = None
    """Why only keywords find the new memories for now."""

    @property
    def failed(self) -> bool:
        """Whether a file could not be read, or every record was bad."""
        return bool(self.skipped["unreadable"] or (self.skipped["invalid"] and not self.done))

    def skip(self, skip: Skip) -> None:
        self.skipped[skip.kind] += 1
        if len(self.skips) < LISTED:
            key = None if not skip.key or find_credential(skip.key) else excerpt(skip.key, 200)
            self.skips.append(skip._replace(key=key))

    def warn(self, notice: Notice) -> None:
        self.warned += 1
        if len(self.warnings) < LISTED:
            self.warnings.append(notice)


def import_paths(
    app: App, caller: Caller, paths: Sequence[Path], options: Options, progress: Progress | None = None
) -> Report:
    """Returns once all that was imported is searchable."""
    caller.require_human()
    return _Import(app, caller, options).run(Reading.of(paths), progress)


def import_upload(
    app: App, caller: Caller, name: str, stream: IO[bytes], options: Options, progress: Progress | None = None
) -> Report:
    """A file that has no path, such as an upload or standard input. `name` may decide its format and its keys."""
    caller.require_human()
    name = files.safe_name(name)
    with tempfile.TemporaryDirectory() as scratch:
        # Keys are made from the folder's name, so it is the same every time.
        path = Path(scratch, "upload", name)
        path.parent.mkdir()
        with path.open("wb") as file:
            shutil.copyfileobj(stream, file)
        return _Import(app, caller, options).run(Reading([Source(path, path.parent, name)]), progress)


class _Import:
    def __init__(self, app: App, caller: Caller, options: Options) -> None:
        self.app = app
        self.caller = access.human(app, caller.account_id)
        self.options = options
        self.report = Report()
        self.rehearsed = Known()
        """What a dry run would have stored so far."""
        self.export_vaults: dict[str, Vault] = {}
        """Where the vaults that our own exports name lead to."""
        with app.store.read() as tx:
            self.vaults = {vault.name: vault for vault in access.visible_vaults(tx, self.caller)}
            self.chosen_vault = access.find_vault(tx, self.caller, options.vault) if options.vault else None

    def run(self, reading: Reading, progress: Progress | None) -> Report:
        self.report.files = reading.files
        batches = self._batches(reading, progress)
        if self.options.dry_run:
            for batch in batches:
                self._rehearse(batch)
        else:
            for batch, prepared in self._embedded(filter(None, map(self._still_to_do, batches))):
                self._store(batch, prepared)
            # Very long values, and whatever was stored while the model was missing.
            self.report.model_problem = self.app.index.drain(progress)
        self.report.skips.sort(key=lambda skip: (skip.place.file, skip.place.line or skip.place.item or 0))
        return self.report

    def _batches(self, reading: Reading, progress: Progress | None) -> Iterator[list[Arrival]]:
        batch: list[Arrival] = []
        size = seen = 0
        for item in reading:
            if isinstance(item, Vaults):
                self._open_vaults(item)
            elif isinstance(item, Notice):
                self.report.warn(item)
            elif isinstance(item, Skip):
                self.report.skip(item)
            elif arrival := self._admit(item):
                batch.append(arrival)
                size += arrival.size
            seen += not isinstance(item, Vaults | Notice)
            if len(batch) == _BATCH_RECORDS or size >= _BATCH_BYTES:
                yield batch
                batch, size = [], 0
                if progress:
                    progress(min(seen, reading.total), reading.total)
        yield batch

    def _admit(self, item: Record | Exported) -> Arrival | None:
        try:
            if isinstance(item, Record):
                vault = self.chosen_vault or self.vaults[item.vault or access.DEFAULT_VAULT.name]
                arrival = arrivals.from_record(item, vault, inbox=self.options.inbox)
                for warning in item.warnings:
                    self.report.warn(Notice(item.place, warning))
                return arrival
            if not self.options.inbox or item.entry.state in (*LIVE, "pending"):
                return arrivals.from_export(item, self.export_vaults, inbox=self.options.inbox)
            self.report.skip(Skip(item.place, "deleted", f"It is {item.entry.state}.", item.entry.key))
        except InvalidInput as error:
            key = item.key if isinstance(item, Record) else item.entry.key
            self.report.skip(Skip(item.place, "invalid", str(error), key))
        return None

    def _open_vaults(self, wanted: Vaults) -> None:
        for name, private in wanted.private.items():
            try:
                self.export_vaults[name] = self._vault_for(name, private)
            except InvalidInput as error:
                self.export_vaults.pop(name, None)
                self.report.warn(Notice(wanted.place, str(error)))

    def _vault_for(self, name: str, private: bool) -> Vault:
        """What was private never lands in an open vault."""
        if self.chosen_vault and not private:
            return self.chosen_vault
        name = access.clean_name(name, "a vault")
        if name not in self.vaults:
            self.vaults[name] = Vault(name, private)
            if not self.options.dry_run:
                access.add_vault(self.app, self.caller, name, private=private)
                self.caller = access.human(self.app, self.caller.account_id)
        if private and not self.vaults[name].private:
            if self.chosen_vault and self.chosen_vault.private:
                return self.chosen_vault
            raise InvalidInput(f"The vault '{name}' is private there and open here. Choose a private one to import to.")
        return self.vaults[name]

    def _decide(self, arrival: Arrival, known: Known) -> Step | None:
        """None if there is nothing to store, which is then in the report."""
        step = arrivals.decide(arrival, known, replace=self.options.replace)
        if isinstance(step, Skip):
            self.report.skip(step)
        elif step.action == "unchanged":
            self.report.done[step.action] += 1
        else:
            return step
        return None

    def _rehearse(self, batch: list[Arrival]) -> None:
        with self.app.store.read() as tx:
            known = self.rehearsed.load(tx, self.caller, batch)
        for arrival in batch:
            if step := self._decide(arrival, known):
                self.report.done[step.action] += 1
                same = step.existing.id if step.existing and step.action != "queued" else None
                known.add(arrival.memory._replace(id=same or arrival.memory.id or known.id_for(arrival), opening=""))

    def _still_to_do(self, batch: list[Arrival]) -> list[Arrival]:
        """A look without the lock, so that a second run embeds nothing and writes nothing."""
        with self.app.store.read() as tx:
            known = Known().load(tx, self.caller, batch)
        return [arrival for arrival in batch if self._decide(arrival, known)]

    def _embedded(self, batches: Iterator[list[Arrival]]) -> Iterator[tuple[list[Arrival], list[Prepared | None]]]:
        """The model works on the next batch while the caller stores this one."""
        with ThreadPoolExecutor(2) as model:
            started = ((batch, model.submit(self._prepare, batch)) for batch in batches)
            for current, _ in pairwise(chain(started, [None])):
                if current:
                    yield current[0], current[1].result()

    def _prepare(self, batch: list[Arrival]) -> list[Prepared | None]:
        live = [arrival for arrival in batch if arrival.memory.is_live]
        texts = [Text(arrival.memory.key, arrival.content.title, arrival.content.value) for arrival in live]
        # A huge value is left to the durable queue, which shows progress and survives an interruption.
        embed_long = sum(len(text.value) for text in texts) <= 2 * _BATCH_BYTES
        prepared = iter(self.app.index.prepare(texts, embed_long=embed_long))
        return [next(prepared) if arrival.memory.is_live else None for arrival in batch]

    def _store(self, batch: list[Arrival], prepared: list[Prepared | None]) -> None:
        with changing(self.app, self.caller) as ledger:
            # Others have been writing while the batch was embedded.
            known = Known().load(ledger.tx, self.caller, batch)
            landing = Landing(ledger, known)
            for arrival, ready in zip(batch, prepared, strict=True):
                if step := self._decide(arrival, known):
                    landing.take(arrival, step, ready)
                    self.report.done[step.action] += 1
            landing.flush()
