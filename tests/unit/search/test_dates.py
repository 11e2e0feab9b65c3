"""Times named in a query. Today is Wednesday 18 March 2026."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alveary.search.dates import named_days

TODAY = date(2026, 3, 18)
PIECES = (
    "in on last past the of ago days week month years few 0 1 29 31 39 999 1900 2099 feb may dec - . / , 2024-19-39 ſ"
)


@pytest.mark.parametrize(
    ("phrase", "first", "last"),
    [
        ("today", "2026-03-18", "2026-03-18"),
        ("yesterday", "2026-03-17", "2026-03-17"),
        ("the day before yesterday", "2026-03-16", "2026-03-16"),
        ("last Wednesday", "2026-03-11", "2026-03-11"),
        ("on Monday", "2026-03-16", "2026-03-16"),
        ("this week", "2026-03-16", "2026-03-22"),
        ("last week", "2026-03-09", "2026-03-15"),
        ("last weekend", "2026-03-14", "2026-03-15"),
        ("last month", "2026-02-01", "2026-02-28"),
        ("last year", "2025-01-01", "2025-12-31"),
        ("in the last 3 days", "2026-03-15", "2026-03-18"),
        ("over the past week", "2026-03-11", "2026-03-18"),
        ("two days ago", "2026-03-16", "2026-03-16"),
        ("3 weeks ago", "2026-02-22", "2026-02-28"),
        ("in March", "2026-03-01", "2026-03-31"),
        ("in December", "2025-12-01", "2025-12-31"),
        ("in May 2023", "2023-05-01", "2023-05-31"),
        ("on 8 May, 2023", "2023-05-08", "2023-05-08"),
        ("on May 8th, 2023", "2023-05-08", "2023-05-08"),
        ("on 29 Feb", "2024-02-29", "2024-02-29"),
        ("2025-09-03", "2025-09-03", "2025-09-03"),
        ("am 3.9.2025", "2025-09-03", "2025-09-03"),
        ("in winter 2023", "2023-12-01", "2024-02-29"),
        ("in 2022", "2022-01-01", "2022-12-31"),
    ],
)
def test_a_phrase_names_its_days(phrase, first, last):
    days, rest = named_days(f"what broke {phrase}?", TODAY)
    assert days[0] == (date.fromisoformat(first), date.fromisoformat(last))
    assert rest.startswith("what broke")
    assert phrase.split()[-1] not in rest


def test_a_month_without_a_year_is_that_of_earlier_years_too():
    assert (date(2023, 3, 1), date(2023, 3, 31)) in named_days("in March", TODAY)[0]


@pytest.mark.parametrize(
    "query",
    ["may I deploy", "the march of progress", "backup-2024-03-01.sql", "port 2022", "2025-02-30", "in marketing"],
)
def test_what_only_looks_like_a_time_is_left_alone(query):
    assert named_days(query, TODAY) == ([], query)


@given(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=3), max_size=8), st.sampled_from(["", " "]))
def test_any_text_gives_ordered_days(pieces, joint):
    assert all(first <= last for first, last in named_days(joint.join(pieces), TODAY)[0])
