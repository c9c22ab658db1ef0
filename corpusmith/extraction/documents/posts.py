"""Decide whether a page shows a thread, comments or a listing, and where those are."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from corpusmith.extraction.documents.article_facts import ArticleFacts
from corpusmith.extraction.documents.bylines import Byline, Bylines, Part
from corpusmith.extraction.documents.marks import Marks
from corpusmith.extraction.documents.repeats import Region, Repeats, Series
from corpusmith.extraction.html.hints import mask
from corpusmith.extraction.html.main_text import MainText
from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.urls.parsing import site_of
from corpusmith.urls.threads import place_of, post_named_by

Kind = Literal["post", "comment", "copy"]

_COMMENT, _POST, _H1 = mask("comment"), mask("post"), mask("<h1>")
_NUMBER = re.compile(r"\d+")
_LONG_NUMBER = re.compile(r"(?<!\d)(?!(?:19|20)\d\d(?!\d))\d{4,}")
_SHORT_PAGE = 8
"""In paragraphs. It may be a single post, or a listing of a few."""
_PROSE_OF_A_TITLE = 30
FEW = 3
"""So few containers of one style can look like posts by chance."""


@dataclass(frozen=True)
class Posts:
    regions: Sequence[Region]
    bylines: Sequence[Byline]
    kind: Kind
    """The items of a listing are copies."""


class PostFinder:
    def __init__(
        self, parsed: ParsedPage, main: MainText, marks: Marks, facts: ArticleFacts
    ) -> None:
        self._parsed, self._main, self._layout = parsed, main, main.layout
        self._marks, self._facts = marks, facts

    @cached_property
    def reader(self) -> Bylines:
        return Bylines(self._marks, self._parsed.resolve, self._facts.title or "")

    def find(self) -> Posts | None:
        for repeats in self._searches():
            for series in repeats.best():
                are_comments = self._are_comments(series)
                if not self.is_worth_reading(series, are_comments):
                    continue
                series = repeats.with_replies(series) if are_comments else series
                numbers = self.reader.numbers(series.regions)
                if numbers == [None] and not are_comments and self._facts.published:
                    continue
                parts = [self.places(repeats, region) for region in series.regions]
                bylines = self.reader.read(series.regions, parts, numbers)
                if self.link_excerpts(bylines, parts):
                    return Posts(series.regions, bylines, "copy")
                if kind := self._kind_of(series, bylines, are_comments):
                    return _without_strays(Posts(series.regions, bylines, kind))
        return None

    @cached_property
    def whole_page(self) -> Repeats:
        return Repeats(self._main, self._marks, self._main.chosen)

    def link_excerpts(
        self, bylines: Sequence[Byline], parts: Sequence[Sequence[Part]], is_a_list: bool = False
    ) -> bool:
        """In a list of recent posts, each links to another thread under that thread's title.

        Return whether that leaves no doubt, since the links lead to posts.
        """
        is_a_series = is_a_list or (len(bylines) >= FEW and all(b.is_dated for b in bylines))
        if not is_a_series or any(byline.link or byline.title_link for byline in bylines):
            return False
        links = [self.reader.titled_link(b, p) for b, p in zip(bylines, parts, strict=True)]
        found = [(link[0], place_of(link[1]).thread) for link in links if link]
        is_varied = all(len(set(column)) > 1 for column in zip(*found, strict=True))
        if len(found) < 0.8 * len(links) or not (is_varied or is_a_list):
            return False
        for byline, (label, url) in (
            (b, each) for b, each in zip(bylines, links, strict=True) if each
        ):
            if "#" in url or place_of(url).is_permalink or post_named_by(url):
                byline.link, byline.number = url, post_named_by(url) or byline.number
            else:
                byline.title, byline.title_link = label, url
        # Posts without authors are one member's. With authors, they may have subjects of their own.
        return all(post_named_by(each.link or "") and not each.author for each in bylines)

    def _searches(self) -> Iterator[Repeats]:
        """The whole page, unless it says that it is an article. Then its comments alone."""
        if self._may_be_a_thread():
            yield self.whole_page
        in_comments = self._main.chosen & (self._main.blocks.local_hints & _COMMENT > 0)
        if in_comments.any():
            yield Repeats(self._main, self._marks, in_comments, _COMMENT)

    def _may_be_a_thread(self) -> bool:
        """A quick test that most articles fail. Some forums and listings call themselves one."""
        styles = Counter(_NUMBER.sub("", name) for name in self._post_ids())
        if max(styles.values(), default=0) > 1:
            return True
        facts, chosen = self._facts, np.flatnonzero(self._main.chosen)
        if facts.is_forum or facts.is_declared or (facts.published and facts.is_blog):
            return facts.is_forum
        prose = chosen[self._main.blocks.prose[chosen] > 0]
        if styles or len(prose) < _SHORT_PAGE:
            return True
        # Between two posts stands the date of one of them.
        between = range(prose[0] + 1, prose[-1])
        return any(self._marks.dates(between, self._layout.elements_in(between)))

    def _post_ids(self) -> Iterator[str]:
        """Of the containers that call themselves a post, and hold main text."""
        layout, chosen = self._layout, self._main.chosen.tolist()
        for container, hints in enumerate(layout.hints):
            if hints & _POST:
                name = layout.elements[layout.first_elements[container]][2].get("id") or ""
                if name[-1:].isdigit() and any(
                    chosen[layout.starts[container] : layout.ends[container]]
                ):
                    yield name

    def is_worth_reading(self, series: Series, are_comments: bool) -> bool:
        if series.dated < (0.99 if len(series.regions) <= 2 else 0.5) or self._are_titles(series):
            return False
        outside = self._main.chosen.copy()
        outside[series.regions[0].blocks.start : series.regions[-1].blocks.stop] = False
        if are_comments and self._opens_with_something_else(series):
            return False
        beside = float(self._main.blocks.prose[outside].sum())
        if are_comments and len(series.regions) == 1:
            # Without other text beside it, it is the article, in a box that counts its comments.
            return beside > series.weight / 10
        return are_comments or series.weight > 0.7 * beside

    def _are_titles(self, series: Series) -> bool:
        """A list of threads has a name and a date beside each link, as if that were a post."""
        blocks, layout = self._main.blocks, self._layout
        bodies = [slice(layout.starts[r.body], layout.ends[r.body]) for r in series.regions]
        titles = sum(
            (blocks.link_density[body].max(initial=0) > 0.25 or _is_a_count(layout.texts[body]))
            and not blocks.ends_sentence[body].any()
            and blocks.prose[body].sum() < _PROSE_OF_A_TITLE
            for body in bodies
        )
        return bool(titles > 0.7 * len(bodies))

    def _opens_with_something_else(self, series: Series) -> bool:
        """A box below the article can have the style of the comments. An opening post may too."""
        blocks, first = self._main.blocks, series.regions[0].blocks
        if (blocks.local_hints[first.start : first.stop] & _COMMENT).any():
            return False
        prose = blocks.prose * self._main.chosen
        above = prose[: first.start].sum() > 2 * prose[first.start : first.stop].sum() + 100
        return bool(above) and not self._facts.is_forum

    def _are_comments(self, series: Series) -> bool:
        """A container that also holds the article only says that there are comments."""
        layout, container = self._layout, series.regions[-1].body
        start = series.regions[0].blocks.start
        while container and layout.starts[container] >= start - 12:
            if layout.hints[container] & _COMMENT:
                return not self._holds_the_heading(
                    range(layout.starts[container], series.regions[-1].blocks.stop)
                )
            container = layout.parents[container]
        return False

    def _holds_the_heading(self, blocks: range) -> bool:
        return bool((self._main.blocks.own_hints[blocks.start : blocks.stop] & _H1).any())

    def places(self, repeats: Repeats, region: Region) -> list[Part]:
        """Where to look for the byline: beside the body, or else within it."""
        around = list(repeats.around(region))
        if any(repeats.has_date(*part) for part in around):
            return around
        return [(region.blocks, region.elements)]

    def _kind_of(
        self, series: Series, bylines: Sequence[Byline], are_comments: bool
    ) -> Kind | None:
        count, homes = len(bylines), [self.home(byline) for byline in bylines]
        is_signed = are_signed(bylines) or self._are_anonymous(series, bylines, are_comments)
        if are_comments and is_signed and len(set(homes) - {None}) <= 1:
            return "comment"
        has_heading = self._holds_the_heading(series.regions[0].blocks)
        if 2 * sum(map(bool, homes)) > count:
            is_article = bool(has_heading or self._facts.is_declared or self._facts.published)
            return None if count <= 2 and is_article else "copy"
        if not is_signed:
            return None
        numbered = sum(byline.number is not None for byline in bylines)
        if count == 1:
            is_a_jump = bylines[0].links_to_a_post
            facts = self._facts
            is_article = facts.is_blog or (
                not facts.is_forum and bool(has_heading or facts.published)
            )
            return "post" if is_a_jump and not is_article else None
        if count <= FEW and numbered < count and not self._facts.is_forum:
            styles = {self._layout.tags[region.wrapper] for region in series.regions}
            is_article = bool(has_heading or self._facts.is_blog or self._facts.published)
            return None if is_article or len(styles) > 1 else "post"
        return "post"

    def _are_anonymous(self, series: Series, bylines: Sequence[Byline], are_comments: bool) -> bool:
        """A date is enough if the page calls them posts and gives each an id."""
        named = (self._layout.hints[each] for r in series.regions for each in (r.wrapper, r.body))
        are_posts = are_comments or any(hints & _POST for hints in named)
        has_ids = all(each.is_dated and each.number is not None for each in bylines)
        return are_posts and has_ids and (len(bylines) > 1 or are_comments)

    def home(self, byline: Byline) -> str | None:
        """The thread or article on this site that a post's links lead to, if it is another one."""
        link = byline.link or byline.title_link
        if not link or site_of(link) != site_of(self._parsed.url):
            return None
        place = place_of(link, byline.number)
        if place.thread in self._own_threads:
            return None
        if any(_long_numbers(place.thread) & _long_numbers(own) for own in self._own_threads):
            return None
        is_unclear = post_named_by(link) is not None or not re.search(r"/.*[-_\d]", place.thread)
        return None if is_unclear and not byline.is_article else place.thread

    @cached_property
    def _own_threads(self) -> set[str]:
        return {place_of(url).thread for url in (self._parsed.url, self._facts.canonical) if url}


def are_signed(bylines: Sequence[Byline]) -> bool:
    signed = sum(byline.is_signed for byline in bylines)
    return signed == len(bylines) if len(bylines) <= 2 else 2 * signed > len(bylines)


def _is_a_count(texts: Sequence[str]) -> bool:
    return len(texts) == 1 and texts[0][:1].isdigit() and texts[0].count(" ") < 2


def _long_numbers(thread: str) -> set[str]:
    """A thread keeps its id in every spelling of its URL."""
    return set(_LONG_NUMBER.findall(thread.partition("/")[2]))


def _without_strays(posts: Posts) -> Posts:
    """Notices and advertisements borrow the style of the posts, but have no date and no id."""
    pairs = list(zip(posts.regions, posts.bylines, strict=True))
    real = [pair for pair in pairs if pair[1].is_dated or pair[1].number is not None]
    if len(real) < 0.7 * len(pairs):
        return posts
    return Posts([region for region, _ in real], [byline for _, byline in real], posts.kind)
