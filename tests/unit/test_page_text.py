from hypothesis import given
from hypothesis import strategies as st

from alveary.services import validation
from alveary.web.rendering import parse_tag_line, phrase_changes, tag_line


@given(
    st.lists(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\n"), max_size=20), max_size=9)
)
def test_tags_come_back_from_their_line(tags):
    tags = validation.clean_tags(tags)
    assert validation.clean_tags(parse_tag_line(tag_line(tags))) == tags


@given(st.text("ab .\n", max_size=30), st.text("ab .\n", max_size=30))
def test_a_diff_spells_both_texts(old, new):
    changes = list(phrase_changes(old, new))
    assert "".join(text for kind, text in changes if kind != "added") == old
    assert "".join(text for kind, text in changes if kind != "removed") == new


def test_a_rewritten_phrase_stays_in_one_piece():
    assert list(phrase_changes("It runs on the old box.", "It runs on hosted build runners.")) == [
        ("same", "It runs on "),
        ("removed", "the old box"),
        ("added", "hosted build runners"),
        ("same", "."),
    ]
