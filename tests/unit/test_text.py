import pytest
from hypothesis import given
from hypothesis import strategies as st

from alveary import clock
from alveary.diff import changes
from alveary.errors import InvalidInput
from alveary.text import excerpt, one_line, printable
from alveary.tools.rendering import read_cursor, write_cursor

prose = st.lists(st.sampled_from(["a", "bb", " ", "\n", ".", "é"])).map("".join)


@given(prose, prose)
def test_a_diff_spells_both_texts(old, new):
    found = changes(old, new)
    assert "".join(text for verb, text in found if verb != "added") == old
    assert "".join(text for verb, text in found if verb != "removed") == new


def test_a_diff_picks_out_the_word_even_in_a_huge_text():
    filler = "".join(f"line {number}\n" for number in range(200_000))
    found = changes(f"{filler}Port 80 it is\n{filler}", f"{filler}Port 443 it is\n{filler}")
    assert [change for change in found if change[0] != "same"] == [("removed", "80"), ("added", "443")]


def test_a_rewritten_phrase_stays_in_one_piece():
    assert changes("It runs on the old box.", "It runs on hosted build runners.") == [
        ("same", "It runs on "),
        ("removed", "the old box"),
        ("added", "hosted build runners"),
        ("same", "."),
    ]


@pytest.mark.parametrize(
    "hidden", ["\u200b", "\ufeff", "\u200d", "\U000e0041", "\U000e0100", "\ufe01", "\u200c\u200d", "\u200e\u200f"]
)
def test_what_only_a_model_would_see_is_spelled_out(hidden):
    assert printable(f"a{hidden}b") == ascii(f"a{hidden}b")[1:-1]
    for carrier in "🐝🏴葛ก":
        assert printable(carrier + hidden * 2) == carrier + ascii(hidden * 2)[1:-1]


def test_emoji_and_scripts_keep_the_invisible_characters_that_they_are_written_with():
    scotland = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
    emoji = ["👩\u200d💻", "🏳\ufe0f\u200d🌈", "❤\ufe0f", "1\ufe0f\u20e3", scotland]
    words = ["می\u200cشود", "API\u200cها", "क्\u200dष", "ภาษา\u200bไทย", "葛\U000e0100城", "C++\u200e שלום"]
    assert [printable(each) for each in emoji + words] == emoji + words


@given(st.text())
def test_shown_text_has_one_line_and_no_terminal_codes(text):
    shown = one_line(f"\x1b[2J{text}\u2028.")
    assert len(shown.splitlines()) == 1
    assert "\x1b" not in shown


@given(st.text(max_size=200), st.integers(2, 40))
def test_an_excerpt_is_whole_or_marked(text, most):
    cut = excerpt(text, most)
    assert len(cut) <= most
    assert cut == " ".join(text.split()) or cut.endswith("…")


@given(st.integers(0, 2**59), st.text())
def test_a_cursor_is_read_back_or_refused(position, noise):
    assert read_cursor(write_cursor(position)) == position
    try:
        assert 0 <= read_cursor("c" + noise) < 2**63
    except InvalidInput as error:
        assert "cursor" in str(error)


def test_a_bare_date_covers_its_whole_day():
    assert clock.iso(clock.parse("2026-03-14", "until", end_of_day=True), exact=True) == "2026-03-14T23:59:59.999999Z"
    assert clock.iso(clock.parse("2026-03-14T10:00:00+02:00", "since")) == "2026-03-14T08:00:00Z"
    with pytest.raises(InvalidInput, match="'since'"):
        clock.parse("03/04/2026", "since")
