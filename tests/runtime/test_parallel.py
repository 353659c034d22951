import threading

import pytest

from bursty.runtime.parallel import ordered_map


def test_an_interruption_does_not_wait_for_the_threads():
    released, finished = threading.Event(), []

    def items():
        yield from range(2)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(ordered_map(lambda _: finished.append(released.wait(20)), items(), threads=2))
    assert not finished
    released.set()
