"""Writing a large text file whose parts are made in threads."""

import gzip
import os
from collections.abc import Callable, Iterable
from typing import TypeVar

from bursty.runtime.outputs import PathLike, atomic_write
from bursty.runtime.parallel import ordered_map

Part = TypeVar("Part")


def write_parts(
    path: PathLike,
    render: Callable[[Part], bytes | memoryview],
    parts: Iterable[Part],
    threads: int | None = None,
) -> None:
    """Write what `render` makes of each part, in threads. A name that ends in .gz is compressed."""
    compresses = os.fspath(path).lower().endswith(".gz")

    def packed(part: Part) -> bytes | memoryview:
        # A gzip file may be several members, so each thread compresses its own.
        text = render(part)
        return gzip.compress(text, compresslevel=4, mtime=0) if compresses else text

    with atomic_write(path) as stream:
        stream.writelines(ordered_map(packed, parts, threads))
