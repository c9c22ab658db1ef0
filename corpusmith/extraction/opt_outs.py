"""What a page's own headers and meta tags say against its use."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.extraction.policies import PREFERENCES, forbids_training
from corpusmith.http.headers import HeaderList, values_of
from corpusmith.values.page import OptOut

_KINDS = {"noindex": "noindex", "none": "noindex", "noai": "noai"}
_TDM = "tdm-reservation"
_VALUED_DIRECTIVES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")


def directives(headers: HeaderList, parsed: ParsedPage | None, agent: str) -> set[str]:
    """The robots directives for us, from X-Robots-Tag headers and meta tags."""
    words = set()
    for header in values_of(headers, "x-robots-tag"):
        applies = True
        for part in header.lower().split(","):
            name, colon, rest = (word.strip() for word in part.partition(":"))
            if colon and name not in _VALUED_DIRECTIVES and " " not in name:
                applies = name in (agent, "*")
                name = rest
            if applies:
                words.update(name.split())
    if parsed:
        for content in parsed.meta("robots", agent):
            words.update(re.split(r"[\s,;]+", re.sub(r"\s*:\s*", ":", content.lower())))
    return words


def _against_training(headers: HeaderList) -> Iterator[OptOut]:
    for name in PREFERENCES:
        if forbids_training(name, ",".join(values_of(headers, name))):
            yield OptOut("noai", f"a {name.title()} header")


@dataclass(frozen=True)
class OptOuts:
    """All that a page and its site say."""

    found: list[OptOut]
    tdm_allowed: bool
    nofollow: bool

    @classmethod
    def of(
        cls,
        headers: HeaderList,
        parsed: ParsedPage | None,
        agent: str,
        of_site: Iterable[OptOut],
        in_file: Iterable[str] = (),
    ) -> Self:
        """`in_file` has the TDM reservations in the metadata of a file that is not HTML."""
        robots = directives(headers, parsed, agent)
        opt_outs = [OptOut(kind, word) for word, kind in _KINDS.items() if word in robots]
        opt_outs += _against_training(headers)
        # What the page says overrides the header, and both override the site's file.
        stated = values_of(headers, _TDM) + (parsed.meta(_TDM) if parsed else list(in_file))
        stated = [value.strip() for value in stated if value.strip() in ("0", "1")]
        if stated[-1:] == ["1"]:
            opt_outs.append(OptOut("tdm", _TDM))
        opt_outs += [opt_out for opt_out in of_site if opt_out.kind != "tdm" or not stated]
        return cls(opt_outs, stated[-1:] == ["0"], bool(robots & {"nofollow", "none"}))

    def first_of(self, kinds: Collection[str]) -> OptOut | None:
        """`noindex` comes last, since it alone may have to be confirmed."""
        honoured = (opt_out for opt_out in self.found if opt_out.kind in kinds)
        return min(honoured, key=lambda opt_out: opt_out.kind == "noindex", default=None)
