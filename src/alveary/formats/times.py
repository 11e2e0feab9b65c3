"""Times as programs, people and spreadsheets write them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser

from alveary import clock
from alveary.text import quoted

_LONGEST = 80
_UNIX = re.compile(r"\d{9,13}(\.\d+)?")
_MILLISECONDS_FROM = 10**11  # As seconds, the year 5138.
_YEAR_LAST = re.compile(r"(?<![\d/.:-])(\d{1,2})([/.-])(\d{1,2})\2(?:\d{4}|\d{2})(?!\d)")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_ZONE_NAME = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|(?<=[+-]\d{4}) \([^()]*\)$")
_WORDS = parser.parserinfo()
_NO_YEAR = datetime(4, 1, 1, tzinfo=UTC).replace(tzinfo=None)


class UnreadableTime(Exception):
    """The message quotes the time."""


@dataclass(frozen=True)
class Times:
    local: bool = False
    """Whether a time with no offset is local time, and not UTC."""
    day_first: bool | None = None
    """How to read 03/04/2025, if the file has settled that."""

    @classmethod
    def settled_by(cls, dates: Iterable[str]) -> "Times":
        """Learn the order of day and month from the dates that allow only one."""
        matches = filter(None, map(_YEAR_LAST.search, dates))
        orders = {int(found[1]) > 12 for found in matches if (int(found[1]) > 12) != (int(found[3]) > 12)}
        return cls(day_first=orders.pop() if len(orders) == 1 else None)

    def read(self, spelled: object, *, end_of_day: bool = False) -> int | None:
        """None for no time at all. With `end_of_day`, a bare date means its last instant."""
        text = "" if spelled is None else str(spelled).strip()
        if not text:
            return None
        try:
            if type(spelled) in (int, float) or _UNIX.fullmatch(text):
                number = float(text)
                return clock.from_datetime(
                    datetime.fromtimestamp(number / 1000 if number >= _MILLISECONDS_FROM else number, UTC)
                )
            moment = self._parse(text)
            if end_of_day and ":" not in text:
                moment = moment.replace(hour=23, minute=59, second=59, microsecond=999_999)
            return clock.from_datetime(moment.astimezone(UTC) if moment.tzinfo or self.local else moment)
        except (ValueError, ArithmeticError, OSError):
            raise UnreadableTime(f"Cannot read the time {quoted(text, 32)}.") from None

    def _parse(self, text: str) -> datetime:
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            if len(text) > _LONGEST or (text.replace(".", "").isdigit() and text.count(".") < 2 and len(text) != 4):
                raise  # A bare number, such as a spreadsheet's day count, would pass for some date.
        # dateutil reads GMT+1 as POSIX does, an hour behind. People and JavaScript mean an hour ahead.
        text = _ZONE_NAME.sub("", text)
        moment = parser.parse(text, default=_NO_YEAR, dayfirst=self._day_comes_first(text), tzinfos=_stated_offset)
        if moment.year == _NO_YEAR.year:
            raise ValueError(text)
        return moment

    def _day_comes_first(self, text: str) -> bool:
        found = _YEAR_LAST.search(text)
        if not found:
            return False
        first, second = int(found[1]), int(found[3])
        if max(first, second) > 12 or first == second:
            return first > 12
        if self.day_first is not None:
            return self.day_first
        if found[2] == ".":
            return True  # Nobody writes the month first with dots.
        raise UnreadableTime(f"The date {quoted(text, 32)} could be day or month first; write it as YYYY-MM-DD.")


def looks_like_date(text: str) -> bool:
    """Whether it names a year or a month and holds no other word. It may still be unreadable."""
    words = [word for word in re.findall(r"[^\W\d]+", text) if not _WORDS.jump(word)]
    months = [word for word in words if _WORDS.month(word)]
    known = (_WORDS.month, _WORDS.weekday, _WORDS.ampm)
    only_date_words = all(_WORDS.utczone(word) or any(means(word) is not None for means in known) for word in words)
    return only_date_words and bool(months or _YEAR.search(text) or re.fullmatch(r"\d\d?/\d\d?/\d\d", text))


def _stated_offset(name: str | None, offset: int | None) -> tzinfo | None:
    """A name such as CST stands for several offsets, so it is unreadable without one."""
    if name and offset is None:
        raise ValueError(name)
    return None if offset is None else timezone(timedelta(seconds=offset))
