"""CSV, as programs and spreadsheets save it."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from alveary.formats.records import Items, Notice, Record, Skip
from alveary.formats.source import Source
from alveary.formats.times import Times

SUFFIXES = (".csv", ".tsv")

_NAMES = {
    "value": ("value", "content", "memory", "text", "note"),
    "key": ("key", "title", "name"),
    "tags": ("tags", "categories"),
    "created": ("created_at", "created", "date"),
}
_DELIMITERS = "\t;,"
_FENCE = re.compile(r"```\w*")
_ROWS_SAMPLED = 30


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class _Header(NamedTuple):
    row: _Row
    delimiter: str
    columns: dict[str, int]
    """Which column holds each of _NAMES."""


def recognises(source: Source) -> bool:
    """Under any name, by a header on top that nobody would write in a list. Spreadsheets save tables as .txt too."""
    header = _header(_samples(source, 1))
    return header is not None and len(header.columns) > 1


def read(source: Source) -> Items:
    samples = _samples(source, _ROWS_SAMPLED)
    if header := _header(samples):
        return _read_under(source, header)
    if not any(samples.values()):
        return (row for row in _rows(source, ",") if isinstance(row, Skip))
    return _read_bare(source, max(samples, key=lambda delimiter: _regularity(samples[delimiter])))


def _samples(source: Source, count: int) -> dict[str, list[_Row]]:
    """The first rows, as each delimiter cuts them."""
    # The limit is the whole process's. An oversized cell is refused later, as its own record.
    csv.field_size_limit(2**31 - 1)
    return {delimiter: list(islice(_sound_rows(source, delimiter), count)) for delimiter in _DELIMITERS}


def _header(samples: dict[str, list[_Row]]) -> _Header | None:
    headers = (header for delimiter, rows in samples.items() for header in _possible_headers(delimiter, rows))
    return max(headers, key=_likelihood, default=None)


def _read_under(source: Source, header: _Header) -> Items:
    dates = (_cell(row, header, "created") for row in _sound_rows(source, header.delimiter))
    times = Times.settled_by(dates) if "created" in header.columns else Times()
    for row in _rows(source, header.delimiter):
        if isinstance(row, Skip):
            yield row
        elif row.line < header.row.line:
            yield Notice(source.at(row.line), "It stands above the header, and was taken for a title.")
        elif row.cells != header.row.cells:
            yield _record(source, header, row, times)


def _read_bare(source: Source, delimiter: str) -> Items:
    yield Notice(source.at(), f"No column is headed {', '.join(_NAMES['value'])}, so each row became one memory.")
    for row in _rows(source, delimiter):
        yield row if isinstance(row, Skip) else source.record(source.at(row.line), ", ".join(row.filled))


def _record(source: Source, header: _Header, row: _Row, times: Times) -> Record:
    value = _cell(row, header, "value")
    others = [
        f"{name}: {cell}" if name else cell
        for column, (name, cell) in enumerate(zip_longest(header.row.cells, row.cells))
        if cell and column not in header.columns.values()
    ]
    record = source.record(
        source.at(row.line),
        value and "\n".join([value, *others]),
        key=_cell(row, header, "key"),
        tags=_cell(row, header, "tags"),
        created=_cell(row, header, "created"),
        times=times,
    )
    if any(row.cells[len(header.row.cells) :]):
        record.warnings.append(f"It has more cells than the header. Quote a cell that holds {header.delimiter!r}.")
    return record


def _cell(row: _Row, header: _Header, role: str) -> str:
    column = header.columns.get(role)
    return row.cells[column] if column is not None and column < len(row.cells) else ""


def _rows(source: Source, delimiter: str) -> Iterator[_Row | Skip]:
    """Without the empty ones, or the code fence that a table copied from a chat comes in."""
    reader = csv.reader(source.lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error:
            lost = f", which took the lines up to {reader.line_num} with it" * (reader.line_num > line)
            yield Skip(source.at(line), "invalid", f'A quote (") is unclosed or out of place{lost}.')
        else:
            if any(cells) and not _FENCE.fullmatch("".join(cells)):
                yield _Row(line, cells)


def _sound_rows(source: Source, delimiter: str) -> Iterator[_Row]:
    return (row for row in _rows(source, delimiter) if isinstance(row, _Row))


def _possible_headers(delimiter: str, rows: list[_Row]) -> Iterator[_Header]:
    """Rows that name a value column. A cell may say "note" in any row, so under a full row one name is too little."""
    widest_above = 0
    for row in rows:
        names = [cell.lower().replace(" ", "_").replace("-", "_") for cell in row.cells]
        columns = {}
        for role, accepted in _NAMES.items():
            if present := [name for name in accepted if name in names]:
                columns[role] = names.index(present[0])
        if "value" in columns and (widest_above <= 1 or len(columns) > 1):
            yield _Header(row, delimiter, columns)
        widest_above = max(widest_above, len(row.filled))


def _likelihood(header: _Header) -> tuple[int, int, int]:
    """Among equals the tab wins, being first, so that the commas of a single column stay in its text."""
    return len(header.columns), len(header.row.filled), -header.row.line


def _regularity(rows: list[_Row]) -> int:
    """How many rows the delimiter cuts into the same number of cells."""
    return max(Counter(len(row.cells) for row in rows if len(row.cells) > 1).values(), default=0)
