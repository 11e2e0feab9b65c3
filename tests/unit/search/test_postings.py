"""The in-memory inverted index, against a plain list."""

import struct
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from alveary.store.sqlite import postings

TERMS = [0, 1, 2, 2**39, 2**40 - 1]
ROWS = st.dictionaries(st.sampled_from(TERMS), st.integers(1, 255))


@given(st.lists(st.tuples(st.lists(ROWS, min_size=1, max_size=3), st.integers(1, 12)), max_size=8))
def test_it_finds_what_a_scan_finds_however_its_segments_merge(batches):
    index, rows = postings.Postings(), []
    with patch.object(postings, "_SEGMENT_ROWS", 64):
        for batch, times in batches:
            rows += batch * times
            index.extend([b"".join(struct.pack("<q", term << 8 | row[term]) for term in row) for row in batch * times])
            found = {term: list(zip(*pair, strict=True)) for term, pair in index.find([*TERMS, 7]).items()}
            scanned = {term: [(at, row[term]) for at, row in enumerate(rows) if term in row] for term in TERMS}
            assert found == {term: holders for term, holders in scanned.items() if holders}
