"""The route for a learnt extractor: all sections of a site that have the examples' layout."""

import re
from collections import defaultdict
from collections.abc import Sequence

from corpusmith.learning.layouts import RecordLayout
from corpusmith.learning.pages import StoredPages
from corpusmith.learning.rules import Scope
from corpusmith.stores.rows import PageRow

_SECTION = re.compile(r"https?://(?:www\.)?([^/]+)/(?:((?:[a-z]{2}/)?[a-z][a-z-]*)/(?=.))?")
_MOST_SECTIONS = 60
_PAGES_A_SECTION = 2


def regexes_for(pages: StoredPages, examples: Sequence[PageRow], layout: RecordLayout) -> list[str]:
    """A section is a first folder that is a plain word, or the next after a language's, as in /en/.

    Without one, the whole host is taken.
    """
    fitting = {_section_of(row.url) for row in examples}
    others = defaultdict[tuple[str, str], list[PageRow]](list)
    for row in pages.fetched_on({row.host for row in examples}):
        others[_section_of(row.url)].append(row)
    largest = sorted(others, key=lambda section: -len(others[section]))[:_MOST_SECTIONS]
    for section in set(largest) - fitting:
        # A section's own lists have its shortest addresses.
        rows = sorted(others[section], key=lambda row: -len(row.url))[:_PAGES_A_SECTION]
        if any(_has_a_whole_record(pages, row, layout) for row in rows):
            fitting.add(section)
    names = defaultdict[str, list[str]](list)
    for host, name in sorted(fitting):
        names[host].append(name)
    return [
        rf"https?://(www\.)?{re.escape(host)}/{_either(sections)}"
        for host, sections in names.items()
    ]


def _section_of(url: str) -> tuple[str, str]:
    match = _SECTION.match(url)
    return (match[1], match[2] or "") if match else ("", "")


def _has_a_whole_record(pages: StoredPages, row: PageRow, layout: RecordLayout) -> bool:
    page = pages.response(row)
    if page is None:
        return False
    items = [Scope(page, item) for item in page.css(layout.items)] if layout.items else []
    choices = [choice for choice in layout.fields.values() if choice]
    scopes = items if layout.items else [Scope.of_page(page)]
    return any(all(choice.value(scope) for choice in choices) for scope in scopes)


def _either(sections: Sequence[str]) -> str:
    if "" in sections:
        return ""
    return f"{sections[0]}/" if len(sections) == 1 else f"({'|'.join(sections)})/"
