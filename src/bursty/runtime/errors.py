"""The exceptions that users are meant to see, and the pieces of their messages."""

import logging
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import NamedTuple

log = logging.getLogger("bursty")


class BurstyError(ValueError):
    """Bad input or an impossible request. The message names the place, cause and remedy."""


class NotFittedError(BurstyError, AttributeError):
    """An AttributeError too, so that `hasattr` answers False."""


class Remedy(NamedTuple):
    setting: str
    value: str | bool
    when: str = ""


class NeedsSetting(BurstyError):
    """Input that needs one more setting. Each interface spells the remedies in its own way."""

    def __init__(self, problem: str, *remedies: Remedy) -> None:
        super().__init__(problem, *remedies)
        self.problem, self.remedies = problem, remedies

    def message(self, spell: Callable[[Remedy], str]) -> str:
        options = (f"{spell(remedy)} {remedy.when}".rstrip() for remedy in self.remedies)
        return f"{self.problem}. Give {', or '.join(options)}"

    def __str__(self) -> str:
        return self.message(lambda remedy: f"{remedy.setting}={remedy.value!r}")


def check_whole(name: str, value: object) -> None:
    if not isinstance(value, Integral) or int(value) < 1:
        raise BurstyError(f"{name} must be a whole number from 1 up, not {value!r}")


def listing(items: Sequence[object], most: int = 8) -> str:
    """A few of `items`, quoted and shortened, for a message."""
    shown = [
        repr(item if len(str(item)) <= 60 else f"{str(item)[:57]}...") for item in items[:most]
    ]
    return ", ".join(shown) + (f" and {len(items) - most} more" if len(items) > most else "")
