"""Find the links that a layout names, those that authors wrote, and the id of a page's thread."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from corpusmith.extraction.documents.article_facts import ArticleFacts
from corpusmith.extraction.documents.date_marks import DateFinder
from corpusmith.extraction.documents.mails import pages_of_the_thread
from corpusmith.extraction.html.blocks import outline_of
from corpusmith.extraction.html.links import links_only_in
from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.extraction.html.selectors import parse_selector
from corpusmith.extraction.layouts.boxes import Box, boxes_around
from corpusmith.extraction.layouts.reader import LayoutReader, PageEntry
from corpusmith.values.dates import period_of
from corpusmith.values.layouts import BoxLayout, Layout, PageKind, Selectors

_BEFORE_A_FORUM = re.compile(r"^\w+://(?:www\.)?|(?:index\.php)?[/?]*$")


def note_links(
    parsed: ParsedPage, facts: ArticleFacts, layout: Layout, entries: Sequence[PageEntry]
) -> None:
    """Put them into the page's findings."""
    findings = parsed.findings
    findings.next_page = next(_urls(parsed, layout.next_page), None)
    findings.thread_links = _threads_listed(parsed, facts, layout)
    findings.list_links = list(dict.fromkeys(_urls(parsed, (layout.list_links,))))
    is_a_forums_list = layout.is_of_a_forum and findings.kind is PageKind.LISTING
    findings.leads_to_threads = is_a_forums_list and bool(
        findings.thread_links or findings.list_links
    )
    if layout.thread_id:
        _note_thread_ids(parsed, facts, layout)
    _note_links_of_posts(parsed, entries)


def _threads_listed(
    parsed: ParsedPage, facts: ArticleFacts, layout: Layout
) -> dict[str, float | None]:
    links = parsed.tree.css(layout.thread_links) if parsed.has(layout.thread_links) else []
    latest: dict[int, float | None] = {}
    if len(links) > 1:
        dates = LayoutReader(parsed, facts, layout).fields.dates
        rows = boxes_around(links, BoxLayout("teaser"))
        latest = {row.texts[0].mem_id: _latest(dates, row.parts[-1]) for row in rows}
    urls = ((parsed.resolve(link.attrs.sget("href")), link) for link in links)
    return {url: latest.get(link.mem_id) for url, link in urls if url}


def _latest(dates: DateFinder, row: LexborNode) -> float | None:
    """None if one of its dates can be read in two ways."""
    values = [mark.value for mark in dates.marks(outline_of([row]))]
    return max(period_of(str(value))[0] for value in values) if values and all(values) else None


def _note_thread_ids(parsed: ParsedPage, facts: ArticleFacts, layout: Layout) -> None:
    findings = parsed.findings
    if findings.kind is PageKind.THREAD:
        urls = [*_urls(parsed, layout.thread_link), facts.canonical or "", parsed.url]
        findings.thread_id = next(filter(None, (_thread_id(layout, url) for url in urls)), None)
    elif findings.leads_to_threads and not findings.thread_links:
        findings.other_threads = {url for url in _urls(parsed, ("a",)) if _thread_id(layout, url)}


def _thread_id(layout: Layout, url: str) -> str | None:
    """What stands before it in the URL tells two forums on one host apart."""
    url = unquote(url)
    match = re.search(layout.thread_id, url)
    if not match:
        return None
    return f"{_BEFORE_A_FORUM.sub('', url[: match.start()])} {match[match.lastindex or 0]}"


def _note_links_of_posts(parsed: ParsedPage, entries: Sequence[PageEntry]) -> None:
    """Those in bylines lead to nothing new, and those of a mail to the rest of its thread."""
    findings = parsed.findings
    boxes = [entry.box for entry in entries if entry.box and not entry.document.is_copy]
    if findings.kind is PageKind.THREAD:
        findings.authored_links = _authored_links(parsed, boxes)
    elif links := _links_beside_comments(boxes):
        findings.beside_posts = links_only_in(parsed, links)
    if len(entries) == 1 and entries[0].is_a_mail:
        findings.thread_pages = pages_of_the_thread(parsed, entries[0].document)


def _authored_links(parsed: ParsedPage, boxes: Sequence[Box]) -> set[str]:
    """Without boxes, as on a talk page, any link may be an author's."""
    texts = [text for box in boxes for text in box.texts or box.parts] or parsed.tree.tags("body")
    links = (link for text in texts for link in text.css("a[href]"))
    return {parsed.resolve(link.attrs.sget("href")) or "" for link in links}


def _links_beside_comments(boxes: Sequence[Box]) -> list[LexborNode]:
    comments = (box for box in boxes if box.layout.kind != "article" and not box.has_byline_in_text)
    return [link for box in comments for link in box.find("a[href]")]


def values_in(
    parsed: ParsedPage, selectors: Selectors, attribute: str | None = None
) -> Iterator[str]:
    for selector in map(parse_selector, filter(None, selectors)):
        is_there = selector.css and parsed.may_have(selector.css)
        nodes = parsed.tree.css(selector.css) if is_there else ()
        yield from filter(None, (selector.value_of(node, attribute) for node in nodes))


def _urls(parsed: ParsedPage, selectors: Selectors) -> Iterator[str]:
    return filter(None, map(parsed.resolve, values_in(parsed, selectors, "href")))
