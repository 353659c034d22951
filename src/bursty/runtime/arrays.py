"""The array type of annotations; docstrings give shapes and dtypes where they matter."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
