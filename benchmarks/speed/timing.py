"""Taking times, and setting them against targets."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from benchmarks.report import Table, duration, verdict

Item = TypeVar("Item")
_ROUNDS = 5


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def in_turns(contenders: Mapping[str, Callable[[Item], float]], items: Sequence[Item]) -> dict[str, list[float]]:
    """Each contender's seconds for every item. They take turns in blocks, so a slow spell falls on them all."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for turn in range(_ROUNDS):
        for name, contender in contenders.items():
            # The last contender's worker threads may still be spinning.
            time.sleep(0.05)
            times[name] += [contender(item) for item in items[turn::_ROUNDS]]
    return times


class Targets(Table):
    def __init__(self, name: str) -> None:
        super().__init__(name, ["Measure", "Figure", "Against", "Target", "Result"])

    def note(self, measure: str, figure: str) -> None:
        self.add(measure, figure, "", "", "")

    def at_most(self, measure: str, seconds: float, times: float, other: str, other_seconds: float) -> None:
        ratio = seconds / other_seconds
        self.add(measure, duration(seconds), f"{ratio:.2f} × {other}", f"at most {times:g} ×", verdict(ratio <= times))

    def as_fast(self, measure: str, seconds: float, times: float, peers: Mapping[str, float]) -> None:
        """Against the fastest of the peers, if any is installed."""
        if not peers:
            self.note(measure, duration(seconds))
            return
        peer = min(peers, key=peers.__getitem__)
        ratio = peers[peer] / seconds
        against = f"{ratio:.1f} × as fast as {peer}"
        self.add(measure, duration(seconds), against, f"at least {times:g} ×", verdict(ratio >= times))

    def within(self, measure: str, seconds: float, limit: float) -> None:
        self.add(measure, duration(seconds), "", f"at most {duration(limit)}", verdict(seconds <= limit))
