"""The numbered links to a thread's other pages."""

import re
from itertools import takewhile

from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.urls.parsing import site_of, target_of, without_noise

_LABEL = re.compile(r"\W{0,3}?(?<!#)(\d{1,5})\W{0,3}")
_TOKEN = re.compile(r"[0-9]+|[^\W\d]+")
_LONGEST_ADDITION = 3
"""In tokens, as in "page_no=2"."""


def pager_of(parsed: ParsedPage) -> list[str]:
    """Such a link is labelled with a number, and its URL is the page's own but for that number."""
    site, own = site_of(parsed.url), _tokens(parsed.url)
    added: dict[str, None] = {}
    changed: dict[str, None] = {}
    for node in parsed.tree.tags("a"):
        if not (label := _LABEL.fullmatch(node.text(strip=True))):
            continue
        url, number = parsed.resolve(node.attrs.sget("href")), int(label[1])
        if not url or site_of(url) != site:
            continue
        ours, theirs = _difference(own, _tokens(url))
        if not theirs:
            if number == 1 and _page_token(ours) is not None:
                added[url] = None
        elif (there := _page_token(theirs)) is not None:
            if not ours and _fits(number, there):
                added[url] = None
            elif len(ours) == len(theirs) == 1 and _fits(number, there, _page_token(ours) or 0):
                changed[url] = None
    # A lone link from /ticket/12 to /ticket/13 changes the only number there is, which is an id.
    is_a_pager = len(added) + len(changed) > 1 or sum(map(str.isdigit, own)) > 1
    return [*added, *(changed if is_a_pager else ())]


def _tokens(url: str) -> list[str]:
    return _TOKEN.findall(target_of(without_noise(url)))


def _difference(one: list[str], other: list[str]) -> tuple[list[str], list[str]]:
    """What is left of each without their common beginning and end."""
    for _ in ("beginning", "end"):
        pairs = zip(one, other, strict=False)
        common = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        one, other = one[common:][::-1], other[common:][::-1]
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
