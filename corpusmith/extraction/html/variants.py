"""Links that only ask for another view of a page that is linked too, such as another order."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

_NAMES_A_PAGE = re.compile(
    r"(?:c?page\w*|paged|pg|p|seite|pagina|start|st|offset|limitstart|from|after|before|cursor"
    r"|lang\w*|l|hl|locale|title|name|slug|\w*id)(?:=|$)"
    r"|\w+=(?:thread|topic)$",
    re.I,
)
_NAMES_A_POST = re.compile(r"(?:pid|post|post_?id|msg|message|comment|comment_?id)=\d+$", re.I)
_OPTION = re.compile(r"[^=]*(?:=(?:[-+]?[A-Za-z_]{0,15}|[01]))?$")
"""Its value is a word or a switch, and no id or slug."""
_SCRIPT_OR_FOLDER = re.compile(r"(?://[^/]*/|\.(?:php\d?|aspx?|jsp|cgi|pl|cfm)|/index\.html?)$")
_MOST_COMPARED = 200


def variants_among(urls: Iterable[str]) -> Iterator[str]:
    """The URLs that are another one with options added."""
    by_location = defaultdict[str, dict[frozenset[str], str]](dict)
    for url in urls:
        location, _, query = url.partition("?")
        by_location[location][frozenset(filter(None, re.split("[&;]", query)))] = url
    for location, queries in by_location.items():
        if len(queries) > 1:
            yield from _variants_at(location, queries)


def _variants_at(location: str, queries: dict[frozenset[str], str]) -> Iterator[str]:
    # What a script shows is named by its parameters alone.
    plain = [query for query in queries if query or not _SCRIPT_OR_FOLDER.search(location)]
    plain = sorted(plain, key=len)[:_MOST_COMPARED]
    for query, url in queries.items():
        options = frozenset(filter(_is_an_option, query))
        if options and any(base < query and _adds_only(query - base, options) for base in plain):
            yield url


def _adds_only(added: frozenset[str], options: frozenset[str]) -> bool:
    """An option, and no id beside it. A page number may come along."""
    others = (
        parameter for parameter in added - options if not re.match(r"(?:page|start|p)=", parameter)
    )
    return bool(added & options) and not any(
        re.search(r"id=\d|=\w+-\w", parameter) for parameter in others
    )


def _is_an_option(parameter: str) -> bool:
    is_an_option = _OPTION.match(parameter) and not _NAMES_A_PAGE.match(parameter)
    return bool(is_an_option or _NAMES_A_POST.match(parameter))
