"""The type that the values of a column have in common, which JSON does not state."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial, reduce
from typing import Any


class Json:
    """For values that have no type in common. They are written as JSON text."""


class Published:
    """A date that is as exact as its page was: a year, a month, a day or a moment."""


@dataclass(frozen=True)
class ListOf:
    """The shape of a list, by that of its items."""

    item: "Shape"


Shape = type | ListOf | Mapping[str, "Shape"] | None
"""A mapping is a struct, and None is for a column that has only nulls."""

_MOST_FIELDS = 300
_DEEPEST = 8
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_ZONED_MOMENT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?(?:Z|[+-]\d\d:\d\d)")


def shape_of_records(records: Iterable[tuple[str, Mapping[str, Any]]]) -> tuple[Shape, bool]:
    """Take extractors and their data. Return all fields, and whether the records share them."""
    fields: dict[str, dict[str, None]] = {}
    shape: Shape = None
    for extractor, data in records:
        shape = _joined(shape, _shape_of(data, 0))
        if shape is Json:
            return Json, False
        fields.setdefault(extractor, {}).update(dict.fromkeys(data))
    return shape or Json, len(set(map(frozenset, fields.values()))) == 1


def _shape_of(value: Any, depth: int) -> Shape:
    if isinstance(value, str):
        return _shape_of_text(value)
    if isinstance(value, dict | list) and depth >= _DEEPEST:
        return Json
    if isinstance(value, dict):
        return _joined({}, {name: _shape_of(item, depth + 1) for name, item in value.items()})
    if isinstance(value, list):
        shapes = map(partial(_shape_of, depth=depth + 1), value)
        return ListOf(reduce(_joined, shapes, None))
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        return Json
    return None if value is None else type(value)


def _shape_of_text(text: str) -> type:
    """A moment without a zone stays text, because a guess at its zone would be wrong."""
    try:
        if _DATE.fullmatch(text) and date.fromisoformat(text):
            return date
        return datetime if _ZONED_MOMENT.fullmatch(text) and datetime.fromisoformat(text) else str
    except ValueError:
        return str


def _joined(one: Shape, other: Shape) -> Shape:
    if one is None or other is None:
        return other if one is None else one
    if isinstance(one, Mapping) and isinstance(other, Mapping):
        fields = {name: _joined(one.get(name), other.get(name)) for name in {**one, **other}}
        return fields if len(fields) <= _MOST_FIELDS else Json
    if isinstance(one, ListOf) and isinstance(other, ListOf):
        return ListOf(_joined(one.item, other.item))
    return one if one == other else _wider(one, other)


def _wider(one: Shape, other: Shape) -> Shape:
    for family in ((float, int), (str, date, datetime)):
        if one in family and other in family:
            return family[0]
    return Json
