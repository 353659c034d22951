"""Held-out files must be other files than those trained on."""

import filecmp
from collections.abc import Sequence
from itertools import combinations, product
from pathlib import Path

from bursty.runtime.errors import BurstyError


def check_apart(train: Sequence[str], valid: Sequence[str], test: Sequence[str]) -> None:
    parts = {"training": train, "validation": valid, "test": test}
    for earlier, later in combinations(parts, 2):
        for first, second in product(parts[earlier], parts[later]):
            if _overlap(Path(first).resolve(), Path(second).resolve()):
                raise BurstyError(
                    f"{second}: the {later} data repeats the {earlier} data, {first}, which would "
                    "reward memorising; give other data, or leave it out to have some held out"
                )


def _overlap(first: Path, second: Path) -> bool:
    nested = first.is_relative_to(second) or second.is_relative_to(first)
    return nested or filecmp.cmp(first, second, shallow=False)
