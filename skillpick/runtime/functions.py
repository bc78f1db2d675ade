"""A Python function as something to call."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import validate_call


def function_handler(function: Callable[..., Any]) -> Callable[[dict[str, Any]], Any]:
    """Its parameters get the types that they are hinted with: a date, an enum, a pydantic model."""
    is_routine = inspect.isroutine(function) or isinstance(function, partial)
    converting = validate_call(function if is_routine else function.__call__)  # type: ignore[operator]
    return lambda arguments: converting(**arguments)
