"""Read a spreadsheet's 03/04/2023 in the order that the other dates of its column show."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice

_SLASHED = re.compile(r"\s*(\d\d?)/(\d\d?)/(\d{4})")
_MONTHS = 12
_MOST_CELLS_SEARCHED = 100_000


class DayOrder:
    """A column is searched from its top, so that a resumed replay and a rebuild read it alike."""

    def __init__(self, cells_of: Callable[[str], Iterator[str]]) -> None:
        """`cells_of` reads a column anew. It is only called once a date has two readings."""
        self._is_day_first = cache(lambda column: _is_day_first(cells_of(column)))

    def made_clear(self, cell: str, column: str) -> str:
        """As day.month.year, if the cell has two readings and the column decides between them."""
        date = _SLASHED.match(cell)
        if not date or _is_day_first(iter([cell])) is not None:
            return cell
        day_first = self._is_day_first(column)
        if day_first is None:
            return cell
        day, month = date.group(1, 2) if day_first else date.group(2, 1)
        return f"{day}.{month}.{date[3]}{cell[date.end() :]}"


def _is_day_first(cells: Iterator[str]) -> bool | None:
    for date in filter(None, map(_SLASHED.match, islice(cells, _MOST_CELLS_SEARCHED))):
        if max(int(date[1]), int(date[2])) > _MONTHS:
            return int(date[1]) > _MONTHS
    return None
