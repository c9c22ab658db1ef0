"""The numbered links to a thread's other pages."""

import re
from collections.abc import Iterator
from itertools import takewhile

from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.urls.parsing import target_of, without_noise

_LABEL = re.compile(r"\W{0,3}?(?<!#)(\d{1,5})\W{0,3}")
_TOKEN = re.compile(r"[0-9]+|[^\W\d]+")
_LONGEST_ADDITION = 3
"""In tokens, as in "page_no=2"."""


def pager_of(parsed: ParsedPage) -> list[str]:
    """The links that are labelled with a number, and have the page's own URL but for that."""
    tokens = _tokens(parsed.url)
    added: dict[str, None] = {}
    changed: dict[str, None] = {}
    for url, number in _numbered_links(parsed):
        ours, theirs = _difference(tokens, _tokens(url))
        if _adds_or_drops_the_number(number, ours, theirs):
            added[url] = None
        elif _changes_the_number(number, ours, theirs):
            changed[url] = None
    # A lone link from /ticket/12 to /ticket/13 changes the only number there is, which is an id.
    is_a_pager = len(added) + len(changed) > 1 or sum(map(str.isdigit, tokens)) > 1
    return [*added, *(changed if is_a_pager else ())]


def _numbered_links(parsed: ParsedPage) -> Iterator[tuple[str, int]]:
    for node in parsed.tree.tags("a"):
        label = _LABEL.fullmatch(node.text(strip=True))
        if (
            label
            and (url := parsed.resolve(node.attrs.sget("href")))
            and parsed.is_on_its_site(url)
        ):
            yield url, int(label[1])


def _adds_or_drops_the_number(label: int, ours: list[str], theirs: list[str]) -> bool:
    """The first page of a thread mostly has no number in its URL."""
    if not theirs:
        return label == 1 and _page_token(ours) is not None
    there = _page_token(theirs)
    return not ours and there is not None and _fits(label, there)


def _changes_the_number(label: int, ours: list[str], theirs: list[str]) -> bool:
    there = _page_token(theirs)
    is_one_token = len(ours) == len(theirs) == 1
    return is_one_token and there is not None and _fits(label, there, _page_token(ours) or 0)


def _tokens(url: str) -> list[str]:
    return _TOKEN.findall(target_of(without_noise(url)))


def _difference(one: list[str], other: list[str]) -> tuple[list[str], list[str]]:
    """What is left of each without their common beginning and end."""
    for _ in ("beginning", "end"):
        pairs = zip(one, other, strict=False)
        common = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        one = one[common:][::-1]
        other = other[common:][::-1]
    return one, other


def _page_token(tokens: list[str]) -> int | None:
    numbers = [token for token in tokens if token.isdecimal() and len(token) < 10]
    return int(numbers[0]) if len(numbers) == 1 and len(tokens) <= _LONGEST_ADDITION else None


def _fits(label: int, there: int, here: int = 0) -> bool:
    """Whether a URL's number means the page `label`: counted from 1, from 0, or in posts."""
    if there in (label, label - 1):
        return True
    posts_a_page, rest = divmod(there, label - 1) if label > 1 else (0, 1)
    return not rest and posts_a_page > 1 and here % posts_a_page == 0
