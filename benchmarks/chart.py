"""The one chart of the benchmarks page: small panels of bars, from the latest quality and speed runs."""

import json
from collections.abc import Iterator, Mapping
from html import escape

from benchmarks.folders import Folders
from benchmarks.report import PAGE

Panels = Mapping[str, Mapping[str, float]]
"""Title, then system, then figure."""

_ROWS = {"quality": "Longer is better", "speed": "At 10,000 memories. Shorter is better"}
_PANEL_WIDTH, _ROW_HEIGHT, _LABEL_WIDTH, _BAR_WIDTH, _MARGIN = 310, 160, 138, 120, 20


def update(folders: Folders, row: str, panels: Panels) -> None:
    """Replace one row of panels, and draw the chart again."""
    saved = folders.cache / "chart.json"
    rows = (json.loads(saved.read_text()) if saved.exists() else {}) | {row: panels}
    saved.write_text(json.dumps(rows))
    PAGE.with_suffix(".svg").write_text("\n".join(_drawing(rows)) + "\n", "utf-8")


def _drawing(rows: Mapping[str, Panels]) -> Iterator[str]:
    width, height = 3 * _PANEL_WIDTH + _MARGIN, len(rows) * _ROW_HEIGHT + _MARGIN
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img" '
        'font-family="system-ui, sans-serif" font-size="12" fill="#24292f">'
    )
    yield "<title>Alveary and its peers: recall and speed</title>"
    yield f'<rect width="{width}" height="{height}" rx="8" fill="#fff"/>'
    for line, row in enumerate(row for row in _ROWS if row in rows):
        top = _MARGIN + line * _ROW_HEIGHT
        yield f'<text x="{_MARGIN}" y="{top + 8}" fill="#57606a">{_ROWS[row]}</text>'
        for column, (title, figures) in enumerate(rows[row].items()):
            yield f'<g transform="translate({_MARGIN + column * _PANEL_WIDTH} {top + 30})">'
            yield from _panel(title, figures, full=1 if row == "quality" else max(figures.values()))
            yield "</g>"
    yield "</svg>"


def _panel(title: str, figures: Mapping[str, float], *, full: float) -> Iterator[str]:
    yield f'<text font-size="14" font-weight="600">{escape(title)}</text>'
    for line, (system, figure) in enumerate(figures.items()):
        y, length = 12 + line * 21, _BAR_WIDTH * figure / full
        colour = "#d98e04" if system.startswith("Alveary") else "#8c959f"
        yield f'<text y="{y + 12}">{escape(system)}</text>'
        yield f'<rect x="{_LABEL_WIDTH}" y="{y}" width="{length:.1f}" height="15" rx="2" fill="{colour}"/>'
        yield f'<text x="{_LABEL_WIDTH + length + 5:.1f}" y="{y + 12}">{figure:.{2 if figure < 10 else 0}f}</text>'
