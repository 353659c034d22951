"""From a row to a new scikit-learn estimator, ours or a user's."""

import inspect
import random
import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from bursty.documents.classifiers.registry import make_classifier
from bursty.runtime.errors import BurstyError, listing
from bursty.studies.rows import Row


def make_estimator(row: Row) -> Any:
    """The factory gets the parameters that it takes, and the estimator's `set_params` the rest."""
    if row.is_ours:
        return _with_parameters(make_classifier(row.model), row.parameters, row.model, [])
    factory = _factory(row)
    # What `random_state=None` draws from, so that a rerun gives the same table.
    np.random.seed(row.seed)  # noqa: NPY002
    random.seed(row.seed)
    arguments = inspect.signature(factory).parameters
    takes_any = any(each.kind is each.VAR_KEYWORD for each in arguments.values())
    taken = {
        name: _like(arguments[name].default, value) if name in arguments else value
        for name, value in row.parameters.items()
        if name in arguments or takes_any
    }
    estimator = factory(**taken)
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise BurstyError(
            f"{row.model} returned {estimator!r:.60}; it must return a classifier of strings, "
            "with `fit` and `predict`"
        )
    others = {name: value for name, value in row.parameters.items() if name not in taken}
    return _with_parameters(estimator, others, row.model, list(arguments))


def _factory(row: Row) -> Callable[..., Any]:
    name, _, function = row.model.partition(":")
    if row.folder not in sys.path:
        sys.path.insert(0, str(row.folder))
    # Python would take its cached copy for a file edited within a second to the same length.
    sys.dont_write_bytecode = True
    module = import_module(name)
    if not Path(getattr(module, "__file__", None) or "").is_relative_to(str(row.folder)):
        raise BurstyError(f"{row.model}: Python has another module called {name}; rename yours")
    factory: Callable[..., Any] | None = getattr(module, function, None)
    if not callable(factory):
        raise BurstyError(f"{module.__file__}: has no function {function!r}")
    return factory


def _with_parameters(
    estimator: Any, parameters: Mapping[str, Any], model: str, arguments: list[str]
) -> Any:
    defaults = estimator.get_params() if parameters and hasattr(estimator, "get_params") else {}
    for name, value in parameters.items():
        if name not in defaults:
            nested = [known for known in defaults if known.endswith(f"__{name}")]
            raise BurstyError(
                f"{model} has no parameter {name!r}; "
                f"it has {listing(nested or [*arguments, *defaults], 12) or 'none'}"
            )
        estimator.set_params(**{name: _like(defaults[name], value)})
    return estimator


def _like(default: Any, value: Any) -> Any:
    """YAML has no tuples, and scikit-learn takes no list for one."""
    if not isinstance(default, tuple) or not isinstance(value, list | int | float):
        return value
    return tuple(value) if isinstance(value, list) else (value,)
