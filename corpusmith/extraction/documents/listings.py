"""Work out the layout of a listing of unknown software: teasers, each with a link to its page."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from selectolax.lexbor import LexborNode

from corpusmith.extraction.documents.bylines import SAMPLE
from corpusmith.extraction.documents.markup import HEADING_TAGS
from corpusmith.extraction.documents.styles import path_to, paths_to
from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.extraction.html.selectors import ancestors
from corpusmith.extraction.layouts.boxes import Box
from corpusmith.extraction.layouts.fields import Fields, first_line
from corpusmith.extraction.layouts.reader import PageEntry
from corpusmith.urls.threads import place_of, post_named_by
from corpusmith.values.layouts import BoxLayout, Selectors

_MOST_LEAD_ELSEWHERE = 0.8
_LONGEST_DATE = 25
"""In characters. A heading with no more than that beside it has its text in the next element."""
_NOT_A_HOME = re.compile(r"[/=](?:u|users?|member\w*|profile|author|tags?|categor\w+)[/.;&]", re.I)
_NUMBER_OF_A_POST = re.compile(r"/\d+$")
_JUMP_TO_A_POST = re.compile(r"#\D{0,20}(\d{1,12})$")
_LONG_NUMBER = re.compile(r"(?<!\d)(?!(?:19|20)\d\d(?!\d))\d{4,}")
_BESIDE_A_TEASER = (
    "header, footer, [class*=meta], [class*=tags], [class*=more-link], [class*=share]"
)


class ListingSearch:
    """Finds the links by which boxes show that they repeat other pages."""

    def __init__(self, parsed: ParsedPage, fields: Fields, own_urls: Sequence[str | None]) -> None:
        self._parsed = parsed
        self._fields = fields
        self._own = {place_of(url).thread for url in own_urls if url}
        self._own_numbers = {number for thread in self._own for number in _long_numbers(thread)}

    def as_teasers(self, entries: Sequence[PageEntry], title: str) -> BoxLayout | None:
        """The layout of these posts as that of teasers, if most of them link to other pages."""
        sample = [entry.box for entry in entries[:SAMPLE] if entry.box]
        layout = sample[0].layout
        if self.are_of_other_threads(entries):
            return replace(layout, kind="teaser")
        for link in self._links(sample[0], title):
            css = (paths_to(link, sample[0])[-1],)
            if self.lead_elsewhere(sample, css):
                titles = css if _is_a_heading(link) else ()
                return replace(
                    layout,
                    kind="teaser",
                    link=css,
                    title=titles,
                    id=(),
                    author=() if titles else layout.author,
                )
        return None

    def are_of_other_threads(self, entries: Sequence[PageEntry]) -> bool:
        """Whether the permalinks of most posts jump into other threads.

        If that is one thread, it may be the page's own under another address, so they must be cut.
        """
        homes = list(filter(None, map(self._thread_jumped_into, entries)))
        are_cut = 2 * sum(entry.shown.endswith(("…", "...")) for entry in entries) > len(entries)
        is_varied = len({_NUMBER_OF_A_POST.sub("", home) for home in homes}) > 1
        return 2 * len(homes) > len(entries) and (is_varied or are_cut)

    def _thread_jumped_into(self, entry: PageEntry) -> str | None:
        link = entry.document.link or ""
        is_a_jump = "#" in link and post_named_by(link) is None
        return self.home(link, entry.document.id) if is_a_jump else None

    def _links(self, box: Box, title: str) -> list[LexborNode]:
        """Those whose words are no name, date or subject of this page. Headings come first."""
        author = self._fields.author(box, box.layout.author)
        about_the_page = [title or "\n", (author and author.value) or "\n"]
        links = []
        for link in box.find("a[href]"):
            label = first_line(link)
            href = link.attrs.sget("href")
            is_about_it = (
                label in about_the_page
                or about_the_page[0] in label
                or self._fields.dates.whole(label)
            )
            if not is_about_it and _may_lead_to_the_original(link) and self.home(href):
                links.append(link)
        return sorted(links, key=_is_a_heading, reverse=True)

    def lead_elsewhere(self, boxes: Sequence[Box], css: Selectors) -> bool:
        """Most have such a link, each with other words. A signed post may have a subject."""
        fields = filter(None, (self._fields.link(box, css) for box in boxes))
        links = [field.node for field in fields if self.home(field.value or "")]
        if len(links) < _MOST_LEAD_ELSEWHERE * len(boxes):
            return False
        hrefs = [link.attrs.sget("href") for link in links]
        if _name_the_posts_themselves(hrefs, bool(boxes[0].layout.author)):
            return False
        return len(set(map(self.home, hrefs))) > 1 and self._titles_differ(boxes, css)

    def _titles_differ(self, boxes: Sequence[Box], css: Selectors) -> bool:
        """Headings may differ only in a number. Other such links say "Post 1" and so on."""
        titles = (self._fields.title(box, box.layout.title or css) for box in boxes)
        labels = [title.value or "" for title in titles if title]
        ignored = r"^[\W\d]*$" if boxes[0].layout.title else r"[\W\d]"
        return len({re.sub(ignored, "", label) for label in labels} - {""}) > len(boxes) / 2

    def home(self, href: str, post: object = None) -> str | None:
        """The thread or article on this site that a link leads to, unless it is the page's own."""
        url = self._parsed.resolve(href)
        if not url or not self._parsed.is_on_its_site(url) or _NOT_A_HOME.search(url):
            return None
        if jump := _JUMP_TO_A_POST.search(href):
            post = int(jump[1])
        thread = place_of(url, post if isinstance(post, int) else None).thread
        is_own = thread in self._own or self._own_numbers & _long_numbers(thread)
        return None if is_own or "/" not in thread else thread

    def under_headings(self) -> Iterator[BoxLayout]:
        """Layouts of teasers that each begin with a heading of one style."""
        groups = defaultdict[str, list[LexborNode]](list)
        for heading in self._parsed.tree.css("h1, h2, h3, h4, dt:has(+ dd:last-child, + dd + dt)"):
            # One that ends in a colon says who is quoted.
            if not heading.text(strip=True).endswith(":"):
                groups[path_to(heading)].append(heading)
        for css, headings in sorted(groups.items(), key=lambda group: -len(group[1])):
            if len(headings) > 1 and (layout := self._around_headings(css, *headings[:2])):
                yield layout

    def _leads_home(self, link: LexborNode | None) -> bool:
        if link is None or not self.home(link.attrs.sget("href")):
            return False
        says_read_more = "more" in link.attrs.sget("class")
        return _is_a_heading(link) or says_read_more or not link.text(strip=True)

    def _around_headings(self, css: str, first: LexborNode, second: LexborNode) -> BoxLayout | None:
        """A teaser is the widest element with one heading, or a heading with what follows."""
        shared = {outer.mem_id for outer in ancestors(second)}
        holder = [first, *(outer for outer in ancestors(first) if outer.mem_id not in shared)][-1]
        over_the_teaser = f"{path_to(holder)} > a:empty"
        links = [f"{css} a", f"a:has({first.tag})", over_the_teaser, "a[class*=more]"]
        link_css = next((path for path in links if self._leads_home(holder.css_first(path))), None)
        if link_css is None:
            return None
        layout = BoxLayout("teaser", path_to(holder), drop=_BESIDE_A_TEASER, title=(css,))
        layout = replace(layout, link=(link_css,), byline_in_text=True)
        if len(holder.text(strip=True)) < len(first.text(strip=True)) + _LONGEST_DATE:
            return replace(layout, text=("p, dd",))
        return replace(layout, box=f"{layout.box}:has({first.tag})")


def _name_the_posts_themselves(hrefs: Sequence[str], are_signed: bool) -> bool:
    """A blog's /posts/7 is an article. So they must jump to a place, or stand beside a name."""
    may_be_posts = are_signed or all("#" in href for href in hrefs)
    return may_be_posts and all(map(_is_a_permalink, hrefs))


def _may_lead_to_the_original(link: LexborNode) -> bool:
    href = link.attrs.sget("href")
    return "#" in href or _is_a_permalink(href) or _is_a_heading(link)


def _is_a_permalink(href: str) -> bool:
    """Whether it names a post, and not the thread that the post is in."""
    return bool(re.search(r"/posts?/\d+/?(?:#|$)|[?&](?:pid|msg)=\d|[?&]p=\d+\b.*#", href))


def _is_a_heading(link: LexborNode) -> bool:
    """Whether a link is most of a heading."""
    around = (outer for outer in islice(ancestors(link), 2) if outer.tag in {*HEADING_TAGS, "dt"})
    heading = link.css_first("h1, h2, h3, h4") or next(around, None)
    return heading is not None and 2 * len(link.text(strip=True)) > len(heading.text(strip=True))


def _long_numbers(thread: str) -> set[str]:
    """A thread keeps its id in every spelling of its URL."""
    return set(_LONG_NUMBER.findall(thread.partition("/")[2]))
