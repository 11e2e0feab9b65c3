"""Tables of results: printed, and on request written between their markers in the benchmarks page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from benchmarks.folders import CHECKOUT

PAGE = CHECKOUT / "docs" / "benchmarks.md"


@dataclass
class Table:
    name: str
    """The page holds it between `<!-- NAME -->` and `<!-- /NAME -->`."""
    header: Sequence[str]
    rows: list[Sequence[str]] = field(default_factory=list)

    def add(self, *cells: str) -> None:
        self.rows.append(cells)

    def markdown(self) -> str:
        rows = [self.header, ["---"] * len(self.header), *self.rows]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def publish(self, *, write: bool) -> None:
        print(f"\n{self.markdown()}", flush=True)
        if write:
            replace_section(self.name, self.markdown())


def replace_section(name: str, text: str) -> None:
    section = re.compile(rf"(<!-- {name} -->\n).*?(<!-- /{name} -->)", re.DOTALL)
    page, count = section.subn(lambda found: f"{found[1]}{text}\n{found[2]}", PAGE.read_text("utf-8"))
    if count != 1:
        raise SystemExit(f"{PAGE} needs one '<!-- {name} -->' line and one '<!-- /{name} -->' line.")
    PAGE.write_text(page, "utf-8")


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1000:.{0 if seconds >= 0.1 else 1 if seconds >= 0.01 else 2}f} ms"
