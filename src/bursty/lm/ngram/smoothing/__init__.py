"""The smoothing methods, a module each. Nothing heavy is imported here."""

from numbers import Integral

from bursty.runtime.errors import BurstyError

DEFAULT_ORDER = 5
MAX_ORDER = 32
DEFAULT_SMOOTHING = "modified-kneser-ney"

_BOTH_FORMS = ("witten-bell", "absolute", "kneser-ney", "modified-kneser-ney")
SMOOTHING_METHODS = (
    "mle",
    "additive",
    "jelinek-mercer",
    "katz",
    *_BOTH_FORMS,
    *(f"{name}-backoff" for name in _BOTH_FORMS),
)
"""The keys of `methods.SMOOTHERS`, for a command line that must start without NumPy."""


def check_order(order: object) -> None:
    if not isinstance(order, Integral) or not 1 <= int(order) <= MAX_ORDER:
        raise BurstyError(f"the order must be a whole number from 1 to {MAX_ORDER}, not {order!r}")
