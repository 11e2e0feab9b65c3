import pytest
from hypothesis import given
from hypothesis import strategies as st

from alveary import clock
from alveary.formats.fields import read_tags
from alveary.formats.times import Times, UnreadableTime, looks_like_date


@pytest.mark.parametrize(
    ("spelled", "expected"),
    [
        ("2025-03-14T09:30:00Z", "2025-03-14T09:30:00Z"),
        ("2025-03-14 09:30:00", "2025-03-14T09:30:00Z"),
        ("2025-03-14T01:30:00-08:00", "2025-03-14T09:30:00Z"),
        ("2025-03-14 09:30:00 UTC", "2025-03-14T09:30:00Z"),
        (1741944600, "2025-03-14T09:30:00Z"),
        ("1741944600.5", "2025-03-14T09:30:00Z"),
        (1741944600000, "2025-03-14T09:30:00Z"),
        ("3/14/2025 9:30 PM", "2025-03-14T21:30:00Z"),
        ("14/03/2025", "2025-03-14T00:00:00Z"),
        ("04.03.2025", "2025-03-04T00:00:00Z"),
        ("2025/03/04", "2025-03-04T00:00:00Z"),
        ("March 14th, 2025", "2025-03-14T00:00:00Z"),
        ("2025-03", "2025-03-01T00:00:00Z"),
        ("2025", "2025-01-01T00:00:00Z"),
    ],
)
def test_a_time_is_read_as_it_was_meant(spelled, expected):
    assert clock.iso(Times().read(spelled)) == expected


@pytest.mark.parametrize(
    "spelled",
    ["03/04/2025", "3-4-25", "45730", "March 14", "2025-03-14 09:30 CST", "soon", True, 1e30, "0001-01-01T00:00+09:00"],
)
def test_a_doubtful_time_is_not_guessed(spelled):
    with pytest.raises(UnreadableTime):
        Times().read(spelled)


def test_another_date_of_the_file_settles_the_order():
    assert clock.iso(Times.settled_by(["25/12/2024"]).read("03/04/2025")).startswith("2025-04-03")
    assert clock.iso(Times.settled_by(["12/25/2024"]).read("03/04/2025")).startswith("2025-03-04")
    assert Times.settled_by(["12/25/2024", "25/12/2024"]).day_first is None


@given(st.text("0123456789-/.:+ TZMarchpm", max_size=30) | st.floats() | st.integers() | st.text())
def test_any_time_that_is_read_can_be_shown(spelled):
    try:
        moment = Times().read(spelled)
    except UnreadableTime:
        return
    assert moment is None or clock.iso(moment).endswith("Z")


def test_only_a_date_in_a_bracket_looks_like_one():
    assert all(map(looks_like_date, ["2025", "Aug 2025", "3rd of May 2024", "2025-13-45", "2025-03-14T09:30:00Z"]))
    assert not any(map(looks_like_date, ["WIP", "12", "1.2.3", "RFC 2025", "x"]))


@pytest.mark.parametrize("spelled", [["a", "#b", "", "a", None], '["a", "b"]', "a, b", "a;b;", "a|#b", "#a #b"])
def test_tags_are_read_in_every_spelling(spelled):
    assert read_tags(spelled, []) == ["a", "b"]


def test_tags_past_the_limits_are_left_out_and_named():
    warnings = []
    assert read_tags(["x" * 129, *map(str, range(51))], warnings) == list(map(str, range(50)))
    assert "2 tags" in warnings[0] and "'50'" in warnings[0]


@pytest.mark.parametrize("spelled", ["2025-03-14 09:00 UTC+2", "Fri Mar 14 2025 09:00:00 GMT+0200 (Eastern Europe)"])
def test_an_offset_after_gmt_is_ahead_of_it(spelled):
    assert clock.iso(Times().read(spelled)) == "2025-03-14T07:00:00Z"
