"""Values as JSON has them: strings and numbers within lists and dicts."""

from collections.abc import Callable
from typing import Any


def map_strings(change: Callable[[str], str], value: Any) -> Any:
    """A copy in which each string is changed, at any depth. Keys stay as they are."""
    if isinstance(value, dict):
        return {name: map_strings(change, item) for name, item in value.items()}
    if isinstance(value, list):
        return [map_strings(change, item) for item in value]
    return change(value) if isinstance(value, str) else value
