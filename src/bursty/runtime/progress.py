"""A progress bar for long computations."""

import logging
from collections.abc import Iterable
from typing import TypeVar, cast

from tqdm import tqdm

from bursty.runtime.errors import log

T = TypeVar("T")


def progress(items: Iterable[T], work: str, total: int | None = None) -> Iterable[T]:
    """`items`, counted on standard error after two seconds, if the log shows notes."""
    bar = tqdm(
        items,
        f"bursty: {work}",
        total,
        leave=False,
        delay=2,
        mininterval=1,
        bar_format="{l_bar}{bar}| {remaining} left",
        disable=not log.isEnabledFor(logging.INFO),
    )
    return cast(Iterable[T], bar)
