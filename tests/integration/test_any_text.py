from hypothesis import example, given, settings
from hypothesis import strategies as st

storable = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1)


def test_any_string_comes_back_exactly(world):
    ada = world.agent()

    @settings(max_examples=60)
    @given(key=storable.filter(str.strip), value=storable)
    @example(key="null", value="null")
    @example(key="a\nStored memory 'b'.", value=' ["x"] \r\n')
    @example(key="%_' OR 1=1 --", value="\ufeffe\u0301\u2028")
    def check(key, value):
        reply = ada.remember(key=key, value=value)
        assert reply.sentence == reply["result"]
        assert ada.recall(key=reply["id"]).text == value
        assert {"key": key, "value": value}.items() <= ada.list_memories(limit=1)["items"][0].items()
        ada.forget(key=key)

    check()


def test_any_arguments_get_a_reply_or_a_clear_error(world):
    from alveary.tools.catalogue import TOOLS

    ada = world.agent()
    ada.remember(key="k", value="v", tags=["k"])
    scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.just("k")
    values = scalars | st.lists(scalars, max_size=2) | st.dictionaries(st.text(max_size=3), scalars, max_size=2)
    calls = [
        st.tuples(
            st.just(name),
            st.fixed_dictionaries(
                {each.name: st.just("k") | values for each in tool.parameters.values() if each.required},
                optional={each.name: values for each in tool.parameters.values() if not each.required},
            ),
        )
        for name, tool in TOOLS.items()
    ]

    @settings(max_examples=600)
    @given(st.one_of(calls))
    def check(call):
        name, arguments = call
        arguments.pop("wait_seconds", None)
        assert ada.call(name, **arguments).text

    check()
