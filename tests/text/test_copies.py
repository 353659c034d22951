import numpy as np
from scipy import sparse

from bursty.text.copies import first_equal_rows


def test_rows_are_copies_exactly_when_they_are_equal():
    rows = np.random.default_rng(0).integers(3, size=(60, 3)).tolist()
    # The second count is lost in any sum with the first.
    rows += [[1e30, 1, 0], [1e30, 2, 0], [1e30, 1, 0]]
    assert first_equal_rows(sparse.csr_array(rows)).tolist() == [rows.index(row) for row in rows]


def test_the_order_of_stored_counts_does_not_matter():
    unsorted = sparse.csr_array(([1, 2, 2, 1], [0, 1, 1, 0], [0, 2, 4]))
    assert first_equal_rows(unsorted).tolist() == [0, 0]
