"""What holds whenever a user calls into the package."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

import numpy as np

from .progress import clock

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


def entry_point(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Run under NumPy's default error handling, whatever the caller's, and show long waits."""

    @wraps(function)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Value:
        with np.errstate(all="warn", under="ignore"), clock(function.__name__.strip("_")):
            return function(*arguments, **options)

    return call
