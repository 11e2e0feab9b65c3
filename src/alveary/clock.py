"""Times are whole microseconds since 1970 inside the program, and ISO 8601 in UTC outside it."""

import re
import time
from datetime import UTC, date, datetime, timedelta

from alveary.errors import InvalidInput

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)
_UNITS = {"s": SECOND, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}


def now() -> int:
    return time.time_ns() // 1000


def from_datetime(moment: datetime) -> int:
    """A time with no offset is taken as UTC."""
    return ((moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH) // _TICK


def to_datetime(moment: int) -> datetime:
    return _EPOCH + moment * _TICK


def iso(moment: int, *, exact: bool = False) -> str:
    return to_datetime(moment).isoformat(timespec="microseconds" if exact else "seconds")[:-6] + "Z"


def parse(text: str, name: str, *, end_of_day: bool = False) -> int:
    """Read ISO 8601. With `end_of_day`, the result is the last instant of the day or second that the text names."""
    text = text.strip()
    try:
        moment = from_datetime(datetime.fromisoformat(text))
    except (ValueError, OverflowError):
        raise InvalidInput(
            f"'{name}' must be an ISO 8601 date or time, such as 2026-03-14 or 2026-03-14T09:30:00Z."
        ) from None
    if not end_of_day or moment % SECOND:
        return moment
    return moment + (DAY if _is_bare_date(text) else SECOND) - 1


def _is_bare_date(text: str) -> bool:
    try:
        date.fromisoformat(text)
    except ValueError:
        return False
    return True


def parse_span(text: str) -> int | None:
    """`90s`, `30m`, `12h`, `7d` or `2w`."""
    found = re.fullmatch(r"([0-9]{1,7}) ?([smhdw])", text.strip().lower())
    return int(found[1]) * _UNITS[found[2]] if found else None


def age(moment: int) -> str:
    """How long ago, in the largest whole unit."""
    elapsed = now() - moment
    for unit, name in ((DAY, "day"), (HOUR, "hour"), (MINUTE, "minute")):
        if elapsed >= unit:
            return f"{elapsed // unit} {name}{'s' if elapsed >= 2 * unit else ''} ago"
    return "just now"
