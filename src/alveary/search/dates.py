"""The times that a query names: "yesterday", "last week", "in March", "8 May 2023"."""

import re
from collections.abc import Callable
from datetime import date, timedelta

Days = tuple[date, date]
"""The first day and the last."""

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_VAGUE_NUMBERS = {"a": 1, "an": 1, "couple of": 2, "few": 3}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_SEASONS = {"spring": 3, "summer": 6, "fall": 9, "autumn": 9, "winter": 12}
_YEARS_BACK = 8
"""A day or month without a year may be that of any recent year."""

_MONTH = (
    "(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_UNIT = "(?P<unit>day|week|month|year)s?"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join([*_NUMBERS, *_VAGUE_NUMBERS])})"
_HINT = re.compile(rf"\d|day|week|month|year|night|morning|\b(?:{'|'.join(_MONTHS)})", re.IGNORECASE)

Fields = dict[str, str]


def named_days(query: str, today: date) -> tuple[list[Days], str]:
    """The days that the query names, and the query without the words that name them."""
    found: list[Days] = []
    for pattern, reader in _RULES if _HINT.search(query) else ():
        for match in list(pattern.finditer(query))[:4]:
            fields = {name: text.lower() for name, text in match.groupdict().items() if text}
            if days := reader(fields, today):
                found += days
                query = query.replace(match[0], " ", 1)
    return found, query


def _calendar(fields: Fields, today: date) -> list[Days]:
    month = fields["month"]
    number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
    years = [int(fields["year"])] if "year" in fields else range(today.year, today.year - _YEARS_BACK, -1)
    found = []
    for year in years:
        try:
            first = date(year, number, int(fields.get("day", 1)))
        except ValueError:
            continue
        if first <= today or "year" in fields:
            found.append((first, first) if "day" in fields else _months(year, number, 1))
    return found


def _months(year: int, month: int, count: int) -> Days:
    """`month` may run past either end of the year."""
    first, after = (date(year + index // 12, index % 12 + 1, 1) for index in (month - 1, month - 1 + count))
    return first, after - timedelta(1)


def _season(fields: Fields, today: date) -> list[Days]:
    return [_months(int(fields["year"]), _SEASONS[fields["season"]], 3)]


def _year(fields: Fields, today: date) -> list[Days]:
    return [_months(int(fields["year"]), 1, 12)]


def _near_day(fields: Fields, today: date) -> list[Days]:
    back = 2 if "before" in fields else 1 if fields["name"] in ("yesterday", "last night") else 0
    return [(today - timedelta(back),) * 2]


def _weekday(fields: Fields, today: date) -> list[Days]:
    back = (today.weekday() - _WEEKDAYS.index(fields["weekday"]) - 1) % 7 + 1
    return [(today - timedelta(back),) * 2]


def _this_or_last(fields: Fields, today: date) -> list[Days]:
    back = int(fields["which"] != "this")
    if fields["unit"] == "year":
        return [_months(today.year - back, 1, 12)]
    if fields["unit"] == "month":
        return [_months(today.year, today.month - back, 1)]
    monday = today - timedelta(today.weekday() + 7 * back)
    return [(monday + timedelta(5 if fields["unit"] == "weekend" else 0), monday + timedelta(6))]


def _past(fields: Fields, today: date) -> list[Days]:
    return [(today - timedelta(_span(fields)), today)]


def _ago(fields: Fields, today: date) -> list[Days]:
    middle, slack = today - timedelta(_span(fields)), timedelta(_UNIT_DAYS[fields["unit"]] // 2)
    return [(middle - slack, middle + slack)]


def _span(fields: Fields) -> int:
    count = fields.get("count", "1")
    number = int(count) if count.isdigit() else _VAGUE_NUMBERS.get(count) or _NUMBERS.index(count) + 1
    return number * _UNIT_DAYS[fields["unit"]]


_PATTERNS: list[tuple[str, Callable[[Fields, date], list[Days]]]] = [
    (rf"{_YEAR}[-/](?P<month>[01]?\d)[-/]{_DAY}(?:T[\d:]+Z?)?", _calendar),
    (rf"{_DAY}\.(?P<month>[01]?\d)\.{_YEAR}", _calendar),
    (rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", _calendar),
    (rf"{_MONTH}\.? (?:the )?{_DAY}(?:,? ?{_YEAR})?", _calendar),
    (rf"{_MONTH},? (?:of )?{_YEAR}", _calendar),
    (rf"{_YEAR}-(?P<month>[01]\d)", _calendar),
    (rf"(?:in|during|of|from|last|this|early|late|mid)[ -]{_MONTH}", _calendar),
    (rf"(?P<season>{'|'.join(_SEASONS)}) (?:of )?{_YEAR}", _season),
    (rf"(?:in|during|of|from) {_YEAR}", _year),
    ("(?P<before>day before )?(?P<name>yesterday|last night|today|this morning)", _near_day),
    (f"(?:last|on) (?P<weekday>{'|'.join(_WEEKDAYS)})", _weekday),
    (f"(?:past|last(?= {_COUNT.replace('?P<count>', '?:')} )|in the last) (?:{_COUNT} )?{_UNIT}", _past),
    ("(?P<which>this|last|previous) (?P<unit>weekend|week|month|year)", _this_or_last),
    (f"{_COUNT} {_UNIT} ago", _ago),
]
# A date inside an identifier, such as backup-2024-03-01.sql, is part of a name.
_RULES = [(re.compile(rf"(?<![\w./-]){rule}(?![\w/]|[.-]\w)", re.I | re.A), reader) for rule, reader in _PATTERNS]
