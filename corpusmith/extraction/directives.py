"""Robots directives in meta tags and X-Robots-Tag headers."""

import re
from collections.abc import Iterable

from corpusmith.extraction.parsed import ParsedPage

_OPT_OUTS = ("noindex", "none", "noai")
_VALUED_DIRECTIVES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")


def directives(headers: Iterable[str], parsed: ParsedPage | None, agent: str) -> set[str]:
    """The robots directives for us, from X-Robots-Tag headers and meta tags."""
    found = set()
    for header in headers:
        applies = True
        for part in header.lower().split(","):
            name, colon, rest = (word.strip() for word in part.partition(":"))
            if colon and name not in _VALUED_DIRECTIVES and " " not in name:
                applies, name = name in (agent, "*"), rest
            if applies:
                found.update(name.split())
    for content in parsed.meta("robots", agent) if parsed else ():
        found.update(re.split(r"[\s,;]+", re.sub(r"\s*:\s*", ":", content.lower())))
    return found


def opt_out(found: set[str]) -> str | None:
    return next((word for word in _OPT_OUTS if word in found), None)
