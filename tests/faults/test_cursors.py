from hypothesis import given, settings
from hypothesis import strategies as st

cursors = st.text() | st.from_regex(r"c[0-9a-f]{1,17}", fullmatch=True) | st.integers().map(str)


def test_any_cursor_gives_a_page_or_a_refusal_that_names_it(world):
    ada = world.agent()
    ada.remember(key="k", value="One.")
    ada.remember(key="k", value="Two.")
    ada.say(summary="Hello.")
    calls = {
        "list_memories": lambda cursor: {"cursor": cursor},
        "memory_history": lambda cursor: {"key": "k", "cursor": cursor},
        "manage": lambda cursor: {"action": "list_pending", "cursor": cursor},
        "board": lambda cursor: {"since": cursor},
    }

    @settings(max_examples=60)
    @given(cursors)
    def check(cursor):
        for tool, arguments in calls.items():
            reply = ada.call(tool, **arguments(cursor))
            assert not reply.is_error or "cursor" in reply.text or "'since'" in reply.text, reply.text

    check()
