"""Decide which layout, if any, shows the posts, comments or teasers of an unknown page."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from corpusmith.extraction.documents.bylines import names_an_author
from corpusmith.extraction.documents.date_marks import LONGEST_BYLINE
from corpusmith.extraction.documents.listings import ListingSearch
from corpusmith.extraction.documents.posts import PostSearch
from corpusmith.extraction.documents.survey import Survey
from corpusmith.extraction.files.wrapped import is_finished
from corpusmith.extraction.html.hints import mask
from corpusmith.extraction.layouts.fields import first_line
from corpusmith.extraction.layouts.post_text import CUT
from corpusmith.extraction.layouts.reader import PageEntry
from corpusmith.values.layouts import BoxLayout

FEW = 3
"""So few elements of one style can look like posts by chance."""
SHARE_OF_TEASERS = 0.7
"""Of a listing's main text."""
_SHARE_OF_POSTS = 0.4
"""Of a thread's main text, unless its posts have ids."""
_SHARE_OF_A_LONE_COMMENT = 0.9
"""A box with more of the main text holds the article, and only counts its comments."""
_SHORT_PAGE = 8
"""In paragraphs. It may be a single post, or a listing of a few."""
_COMMENT = mask("comment")


class LayoutGuess:
    """Reads the repeated parts of one page."""

    def __init__(self, page: Survey, has_its_article: bool) -> None:
        """`has_its_article` is whether a known layout has found that already."""
        self._page = page
        self._facts = page.facts
        self._has_its_article = has_its_article
        self._is_an_article = has_its_article or (page.facts.is_blog and not page.facts.is_forum)
        own_urls = [page.parsed.url, page.facts.canonical]
        self._listings = ListingSearch(page.parsed, page.reader.fields, own_urls)

    def entries(self) -> list[PageEntry]:
        """A page with many posts teaches the site their layout. One with few is read by that."""
        findings = self._page.parsed.findings
        site = self._page.parsed.site
        entries = self._teasers() or next(filter(None, map(self._accepted, self._proposals())), [])
        if sum(map(_is_telling, entries)) >= FEW:
            findings.taught = next(entry.box.layout for entry in entries if entry.box)
            return entries
        findings.read_with = site.fingerprint
        return max([*map(self._taught, site.layout.boxes), entries], key=_merit)

    def _teasers(self) -> list[PageEntry]:
        """Those under linked headings."""
        is_a_website = "website" in self._page.parsed.meta("og:type")
        if self._has_its_article or (self._facts.published and not is_a_website):
            return []
        readings = map(self._page.reader.read_guessed, self._listings.under_headings())
        return next(filter(self._are_teasers, readings), [])

    def _are_teasers(self, entries: Sequence[PageEntry]) -> bool:
        """They have dates or are cut short. Posts have linked headings too, with one subject."""
        if not entries or _answer_one_subject(entries, self._page.title):
            return False
        telling = sum(entry.is_dated or entry.shown.endswith(CUT) for entry in entries)
        if 2 * telling < len(entries) or self._page.share_in(entries) < SHARE_OF_TEASERS:
            return False
        boxes = [entry.box for entry in entries if entry.box]
        return self._listings.lead_elsewhere(boxes, boxes[0].layout.link)

    def _proposals(self) -> Iterator[BoxLayout]:
        """For the whole page, unless it says that it is an article. Then for its comments alone."""
        main = self._page.main
        dates = self._page.dates
        if self._may_be_a_thread():
            yield from PostSearch(main, dates, main.chosen).proposals()
        in_comments = main.chosen & (main.blocks.local_hints & _COMMENT > 0)
        if in_comments.any():
            yield from PostSearch(main, dates, in_comments, in_comments=True).proposals()

    def _may_be_a_thread(self) -> bool:
        """A quick test that most articles fail."""
        facts = self._facts
        main = self._page.main
        if facts.is_forum or self._has_its_article or facts.is_declared:
            return facts.is_forum
        prose = np.flatnonzero(main.chosen & (main.blocks.prose > 0))
        if len(prose) < _SHORT_PAGE:
            return True
        # Between two posts stands the date of one of them, or a name.
        between = range(prose[0] + 1, prose[-1])
        owners = (main.outline.names[main.outline.owners[block]] for block in between)
        has_a_date = any(self._page.dates.marks(main.outline, between))
        return has_a_date or any(map(names_an_author, owners))

    def _accepted(self, layout: BoxLayout) -> list[PageEntry]:
        """What a proposed layout reads, if that looks like comments, teasers or posts."""
        entries = list(filter(_is_real, self._page.reader.read_guessed(layout)))
        if self._are_comments(entries):
            return as_kind("comment", entries)
        is_signed = _are_signed(entries) or _are_a_conversation(entries)
        if not ((is_signed or _are_dated(entries)) and self._fill_it(entries)):
            return []
        if teasers := self._listings.as_teasers(entries, self._page.title):
            return self._page.reader.read([teasers]) if self._make_a_listing(entries) else []
        return entries if is_signed and self._are_posts(entries) else []

    def _make_a_listing(self, teasers: Sequence[PageEntry]) -> bool:
        """An article may have a few beside it."""
        return len(teasers) >= (FEW if self._is_an_article else 2)

    def _are_comments(self, entries: Sequence[PageEntry]) -> bool:
        """They lie in an element that is called so. A name is enough, since some have no date."""
        hints = self._page.main.blocks.local_hints[self._page.blocks_in(entries)]
        if 5 * np.count_nonzero(hints & _COMMENT) <= 4 * len(hints):
            return False
        if len(entries) == 1 and self._page.share_in(entries) > _SHARE_OF_A_LONE_COMMENT:
            return False
        return _are_signed(entries) or all(entry.document.author for entry in entries)

    def _fill_it(self, entries: Sequence[PageEntry]) -> bool:
        """Whether they are what the page is for."""
        is_numbered = len(entries) >= FEW and _are_numbered(entries)
        return is_numbered or self._page.share_in(entries) >= _SHARE_OF_POSTS

    def _are_posts(self, entries: Sequence[PageEntry]) -> bool:
        """An article has a name and a date too, and so has each title in a list of threads."""
        if not any(map(_has_prose, entries)):
            return False
        says_so = self._is_an_article or self._facts.published
        is_article = (says_so or self._page.holds_the_title(entries)) and not self._facts.is_forum
        if len(entries) == 1:
            return bool(entries[0].document.link) and not is_article
        return len(entries) > FEW or _are_numbered(entries) or not is_article

    def _taught(self, layout: BoxLayout) -> list[PageEntry]:
        """What one of the site's layouts reads."""
        read = self._page.reader.read
        entries = [entry for entry in read([layout]) if entry.shown and _is_telling(entry)]
        if not entries or layout.kind == "comment":
            return entries
        if layout.kind == "teaser":
            return entries if self._are_listed(entries) else []
        if self._listings.are_of_other_threads(entries):
            return read([replace(layout, kind="teaser")])
        return entries if self._may_be_posts(entries) else []

    def _may_be_posts(self, entries: Sequence[PageEntry]) -> bool:
        """A live blog or a guestbook may have the markup of the site's forum."""
        return not self._is_an_article and (_are_numbered(entries) or not self._facts.published)

    def _are_listed(self, entries: Sequence[PageEntry]) -> bool:
        """An article's own page may have the markup of its teaser."""
        if not all(self._listings.home(entry.document.link or "") for entry in entries):
            return False
        is_most = self._page.share_in(entries) >= _SHARE_OF_POSTS
        return is_most and not self._page.holds_the_title(entries)


def as_kind(kind: str, entries: list[PageEntry]) -> list[PageEntry]:
    for entry in entries:
        entry.document.kind = kind
        if entry.box:
            entry.box.layout = replace(entry.box.layout, kind=kind)
    return entries


def _is_telling(entry: PageEntry) -> bool:
    """It is a teaser, or has a date. If its layout knows of no dates, a name will do."""
    if entry.is_dated or entry.document.is_copy:
        return True
    return bool(entry.box and not entry.box.layout.date and entry.document.author)


def _is_real(entry: PageEntry) -> bool:
    """Notices and advertisements borrow the style of the posts, but have no byline and no id."""
    is_signed = entry.document.author and is_finished(entry.shown)
    return bool(_is_telling(entry) or entry.document.id is not None or is_signed)


def _link_labels(entry: PageEntry) -> set[str]:
    links = entry.box.find("a", in_text=True) if entry.box else ()
    return set(map(first_line, links)) - {""}


def _has_prose(entry: PageEntry) -> bool:
    """Whether it has a sentence or a long line that is not the label of a link."""
    lines = set(entry.shown.split("\n")) - _link_labels(entry)
    return any(is_finished(line) or len(line) > LONGEST_BYLINE / 2 for line in lines)


def _are_a_conversation(entries: Sequence[PageEntry]) -> bool:
    """Where a site shows no dates, each post has a name, and these differ.

    So do the rows in a list of threads, but they begin with a link.
    """
    names = {entry.document.author for entry in entries}
    rows = sum(entry.shown.startswith(tuple(_link_labels(entry))) for entry in entries)
    return None not in names and len(names) > 1 and 2 * rows <= len(entries)


def _most(entries: Sequence[PageEntry], count: int) -> bool:
    """Whether that is more than half of them, or all of a few."""
    return 2 * count > len(entries) and (len(entries) >= FEW or count == len(entries))


def _are_signed(entries: Sequence[PageEntry]) -> bool:
    """They have a date, and an author or else an id."""
    named = (entry for entry in entries if entry.document.author or entry.document.id is not None)
    return _most(entries, sum(entry.is_dated for entry in named))


def _are_dated(entries: Sequence[PageEntry]) -> bool:
    return _most(entries, sum(entry.is_dated for entry in entries))


def _answer_one_subject(entries: Sequence[PageEntry], title: str) -> bool:
    answers = sum(str(entry.document.title).endswith(title) for entry in entries)
    return bool(title) and 2 * answers > len(entries)


def _are_numbered(entries: Sequence[PageEntry]) -> bool:
    return all(entry.document.id is not None for entry in entries)


def _merit(entries: Sequence[PageEntry]) -> tuple[bool, int]:
    """A page's own post outweighs the teasers beside it."""
    return _are_signed(entries) and not entries[0].document.is_copy, len(entries)
