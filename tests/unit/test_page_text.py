from hypothesis import given
from hypothesis import strategies as st

from alveary.services import validation
from alveary.web.rendering import parse_tag_line, tag_line


@given(
    st.lists(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\n"), max_size=20), max_size=9)
)
def test_tags_come_back_from_their_line(tags):
    tags = validation.clean_tags(tags)
    assert validation.clean_tags(parse_tag_line(tag_line(tags))) == tags
