"""What a site's pages with many posts show about its other pages."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from corpusmith.hashing import digest, short_hash

_MOST_FORMS, _MOST_CANDIDATES = 6, 40
_CLEAR_MAJORITY = 0.9


class Form(NamedTuple):
    """Where a template puts the parts of a post. Each place is a `Layout.slot`."""

    kind: str
    body: str
    author: str
    date: str
    around_the_name: str = ""
    """If no markup sets the name apart, its line with "{}" in its place."""
    is_called_an_article: bool = False
    """Some forums have the meta tags of an article on every thread."""

    def may_be_in(self, html: bytes) -> bool:
        """A quick test, without a parse."""
        places = f"{self.body}>{self.author}>{self.date}".split(">")
        names = (place.partition(".")[2] for place in places)
        return all(part.encode() in html for n in names if n.isascii() for part in n.split("#"))


class Template(NamedTuple):
    forms: tuple[Form, ...] = ()
    day_first: bool | None = None
    """In dates such as 03/04/2020."""

    @property
    def fingerprint(self) -> int:
        return short_hash(digest(repr(sorted(self.forms))))


@dataclass(slots=True)
class Findings:
    """What one page adds to the knowledge of its site, and what it lacks."""

    form: Form | None = None
    orders: Sequence[bool] = ()
    """Whether the day came first, in its dates that have only one reading."""
    read_with: int | None = None
    """The fingerprint of the template that it had, if another one might cut it otherwise."""
    has_open_dates: bool = False
    """They wait for the site to show whether days come first."""
    thread_pages: Sequence[str] = ()
    """The other mails of its thread that it links to."""
    beside_posts: Sequence[str] = ()
    """The links that only its bylines and buttons have."""


@dataclass
class Votes:
    """Each page has one, for as long as the site is crawled. So an early mistake is outvoted."""

    forms: Counter[Form]
    orders: Counter[bool]

    @classmethod
    def load(cls, stored: str) -> Self:
        forms, day_first, month_first = json.loads(stored) if stored else ([], 0, 0)
        counted = Counter({Form(*form): count for count, *form in forms})
        return cls(counted, Counter({True: day_first, False: month_first}))

    def dump(self) -> str:
        forms = [[self.forms[form], *form] for form in self._ranked()[:_MOST_CANDIDATES]]
        return json.dumps([forms, self.orders[True], self.orders[False]])

    def add(self, findings: Findings) -> None:
        self.forms.update([findings.form] if findings.form else [])
        self.orders.update(findings.orders)

    def _ranked(self) -> list[Form]:
        return sorted(self.forms, key=lambda form: (-self.forms[form], form))

    @property
    def template(self) -> Template:
        least = _CLEAR_MAJORITY * max(self.orders.total(), 1)
        day_first = next((order for order, count in self.orders.items() if count >= least), None)
        return Template(tuple(sorted(self._ranked()[:_MOST_FORMS])), day_first)
