from hypothesis import given
from hypothesis import strategies as st

from alveary.tools.fitting import fit, size

texts = st.builds(lambda text, times: text * times, st.text(max_size=8), st.integers(0, 60))


@given(st.fixed_dictionaries({"a": texts, "b": texts, "c": st.lists(texts, max_size=30)}), st.integers(120, 2_000))
def test_an_entry_fits_keeps_its_beginnings_and_names_what_was_cut(entry, budget):
    fitted = fit(entry, "abc", budget)
    assert size(fitted) <= budget
    assert fitted.get("cut", []) == [name for name in "abc" if fitted[name] != entry[name]]
    assert ("cut" in fitted) == (size(entry) > budget)
    for name in fitted.get("cut", []):
        kept = "".join(fitted[name])
        assert kept.endswith("…") and "".join(entry[name]).startswith(kept[:-1])
