"""The ways to read a date out of a text, which may have several, or day and month in any order."""

import re
from collections.abc import Iterator
from dataclasses import replace

from scrapy.http import TextResponse

from corpusmith import pick
from corpusmith.learning.patterns import escaped
from corpusmith.learning.rules import FieldRule, Scope, ValueShape
from corpusmith.learning.values import is_same

_LABELS = (re.compile(r"[^\W\d]+\W{0,3}$"), re.compile(r"[^\W\d]+ [^\W\d]+\W{0,3}$"))
"""The one or two words before a date, such as "Published on"."""
_COST_OF_A_LABEL = 0.02


def has_the_date(text: str, date: str, response: TextResponse) -> bool:
    """Whether some date in the text can be read as this one."""
    parts = [text, *(text[start:] for start in pick.starts_of_dates(text, response))]
    return any(_fitting_orders(part, date, response) for part in parts)


def readings_of(rule: FieldRule, scope: Scope, date: str) -> Iterator[FieldRule]:
    """The rule with each label, and the order of day and month, by which it gives this date."""
    matches = scope.find(rule.query)
    for pattern in dict.fromkeys(["", *_labelled(pick.text(matches) or "", scope.response)]):
        orders = _fitting_orders(pick.text(matches, pattern) or "", date, scope.response)
        cost = rule.cost + (_COST_OF_A_LABEL if pattern else 0)
        if orders:
            day_first = orders[0] if len(orders) == 1 else None
            yield replace(rule, pattern=pattern, day_first=day_first, cost=cost)


def _labelled(text: str, response: TextResponse) -> Iterator[str]:
    for start in pick.starts_of_dates(text, response):
        for label in filter(None, (words.search(text[:start]) for words in _LABELS)):
            yield f"{escaped(label[0])}(.+)"


def _fitting_orders(text: str, date: str, response: TextResponse) -> list[bool | None]:
    orders = (True, False) if pick.DAY_AND_MONTH.search(text) else (None,)
    readings = {order: pick.date(text, response, order) for order in orders}
    return [order for order in orders if is_same(date, readings[order], ValueShape.DATE)]
