"""Kinds of argument that several commands take."""

from datetime import datetime

import click

from alveary import clock

_MOST_ROWS = 10**9
"""More than any store holds, and less than a database's integer."""


class _Duration(click.ParamType[int]):
    name = "span"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> int:
        span = 0 if value == "0" else clock.parse_span(value)
        if span is None:
            self.fail(f"{value!r} is not a span of time such as 90s, 30m, 12h, 7d or 2w.", param, ctx)
        return span // clock.SECOND


class _Moment(click.ParamType[int]):
    name = "time"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> int:

        if (span := clock.parse_span(value)) is not None:
            return clock.now() - span
        try:
            # The commands print local times, so one with no offset is read as local too.
            return clock.from_datetime(datetime.fromisoformat(value).astimezone())
        except (ValueError, OverflowError):
            self.fail(f"{value!r} is neither a span such as 2h or 7d, nor a time such as 2027-01-04 09:30.", param, ctx)


DURATION = _Duration()
MOMENT = _Moment()


class _Count(click.ParamType[int]):
    name = "n"

    def convert(self, value: int, param: click.Parameter | None, ctx: click.Context | None) -> int:
        return min(click.IntRange(1).convert(value, param, ctx), _MOST_ROWS)


COUNT = _Count()
