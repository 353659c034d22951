"""The smoothing methods, a module each. Nothing heavy is imported here."""

from numbers import Integral

from bursty.runtime.errors import BurstyError

DEFAULT_ORDER = 5
MAX_ORDER = 32
DEFAULT_SMOOTHING = "modified-kneser-ney"
BACKOFF = "-backoff"

_BOTH_FORMS = ("witten-bell", "absolute", "kneser-ney", "modified-kneser-ney")
SMOOTHING_METHODS = (
    "mle",
    "additive",
    "jelinek-mercer",
    "katz",
    *_BOTH_FORMS,
    *(name + BACKOFF for name in _BOTH_FORMS),
)


def smoother_module(method: str) -> str:
    """The module whose SMOOTHER is `method`."""
    if method not in SMOOTHING_METHODS:
        raise BurstyError(
            f"no smoothing method is called {method!r}; choose from {', '.join(SMOOTHING_METHODS)}"
        )
    return f"{__name__}.{method.removesuffix(BACKOFF).replace('-', '_')}"


def check_order(order: object) -> None:
    if not isinstance(order, Integral) or not 1 <= int(order) <= MAX_ORDER:
        raise BurstyError(f"the order must be a whole number from 1 to {MAX_ORDER}, not {order!r}")
