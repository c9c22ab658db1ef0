"""Cut a page into its article, its posts and its comments.

A known program's layout is tried first. The general method works out a layout for what that leaves.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from html import escape, unescape

from selectolax.lexbor import LexborHTMLParser

from corpusmith.extraction.documents.article_facts import ArticleFacts
from corpusmith.extraction.documents.general_method import (
    LONGEST_NOTICE,
    GeneralMethod,
    settle_the_author,
    settle_the_date,
    unsigned_comments,
)
from corpusmith.extraction.documents.markup import HEADING_TAGS
from corpusmith.extraction.documents.survey import Survey
from corpusmith.extraction.html.blocks import cut_into_blocks, outline_of
from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.extraction.html.selectors import ancestors, outermost
from corpusmith.extraction.layouts.named_links import note_links, values_in
from corpusmith.extraction.layouts.reader import LayoutReader, PageEntry
from corpusmith.urls.parsing import site_of
from corpusmith.urls.threads import place_of, post_named_by
from corpusmith.values.documents import Document
from corpusmith.values.layouts import GUESSED, Layout, PageKind
from corpusmith.values.outputs import Text

_COMMENT = ".comment"
_CALLED_COMMENTS = ", ".join(
    f"[{name}*={stem} i]"
    for name in ("class", "id")
    for stem in ("omment", "coment", "disqus", "reactions")
)
_SHORTEST_COMMENT = 12


def text_of(parsed: ParsedPage, now: datetime) -> Text:
    """The main text with its documents. "Yesterday" is read against `now`, the crawl date."""
    return _text_of(parsed, ArticleFacts(parsed, now))


def article_of(parsed: ParsedPage, facts: ArticleFacts) -> Document:
    """The article of a page that is known to have one, without its comments."""
    text = _text_of(parsed, facts)
    articles = (
        document
        for document in text.documents
        if document.kind == "article" and not document.is_copy
    )
    return next(articles, _stated_article(facts, text.text))


def _text_of(parsed: ParsedPage, facts: ArticleFacts) -> Text:
    layout, entries = _read_by_a_program(parsed, facts)
    is_a_thread = any(entry.box_kind == "post" for entry in entries)
    is_a_listing = not is_a_thread and parsed.has(layout.listing)
    if not (is_a_thread or is_a_listing):
        entries = _read_the_rest(parsed, facts, layout, entries)
    elif is_a_thread:
        entries += _comments_beside(parsed, facts, layout, entries)
    entries = [entry for entry in entries if entry.document.has_text]
    documents = [entry.document for entry in entries]
    parsed.findings.kind = PageKind.LISTING if is_a_listing else _kind_of(documents)
    _add_what_the_page_states(parsed, facts, layout, documents)
    note_links(parsed, facts, layout, entries)
    return Text("\n".join(entry.shown for entry in entries), documents)


def _read_the_rest(
    parsed: ParsedPage, facts: ArticleFacts, layout: Layout, known: list[PageEntry]
) -> list[PageEntry]:
    """An article that only scripts would show is taken from the metadata."""
    entries = []
    if _explains_the_page(parsed, facts, layout, known):
        entries = known
        article = known[0].document
        settle_the_author(parsed, facts, article, article.author, is_sure=True)
        settle_the_date(parsed, facts, article, iter(()))
    elif parsed.main:
        page = Survey(parsed, parsed.main, facts, layout)
        entries = GeneralMethod(page, known).entries()
        if not any(entry.document.is_copy for entry in entries):
            entries += unsigned_comments(page, entries)
    if len(facts.body) < max(3 * sum(len(entry.shown) for entry in entries), LONGEST_NOTICE):
        return entries
    replies = (entry for entry in entries if entry.document.kind != "article")
    return [PageEntry.of(_article_in_the_metadata(facts)), *replies]


def _explains_the_page(
    parsed: ParsedPage, facts: ArticleFacts, layout: Layout, entries: Sequence[PageEntry]
) -> bool:
    """Whether a layout has read a blog's article with its byline, and all comments below it."""
    if facts.is_forum or not (facts.is_blog and entries and entries[0].shown):
        return False
    article, *others = entries
    is_signed = article.document.author and (article.document.published or facts.published)
    if article.box_kind != "article" or {entry.box_kind for entry in others} - {"comment"}:
        return False
    return bool(is_signed) and not _has_other_comments(parsed, layout, entries)


def _has_other_comments(parsed: ParsedPage, layout: Layout, entries: Sequence[PageEntry]) -> bool:
    """Whether an element that is called so has text beside the boxes, headings and links."""
    read = [part for entry in entries[1:] if entry.box for part in entry.box.parts]
    skipped = {node.mem_id for node in (*read, *parsed.tree.css(layout.drop or "nav"))}
    outline = outline_of(outermost(parsed.tree.css(_CALLED_COMMENTS)), skipped)
    return any(
        len(text) - outline.linked[block] >= _SHORTEST_COMMENT
        and outline.tag_around(block) not in HEADING_TAGS
        for block, text in enumerate(outline.texts)
    )


def _comments_beside(
    parsed: ParsedPage, facts: ArticleFacts, layout: Layout, posts: Sequence[PageEntry]
) -> list[PageEntry]:
    """A plug-in may add them to a thread. Most threads have none, and need no further search."""
    if not parsed.has(_COMMENT):
        return []
    boxes = {part.mem_id for post in posts if post.box for part in post.box.parts}
    paths = (
        {outer.mem_id for outer in (node, *ancestors(node))} for node in parsed.tree.css(_COMMENT)
    )
    if any(map(boxes.isdisjoint, paths)) and parsed.main:
        return unsigned_comments(Survey(parsed, parsed.main, facts, layout), posts)
    return []


def _read_by_a_program(parsed: ParsedPage, facts: ArticleFacts) -> tuple[Layout, list[PageEntry]]:
    """A page can show the marks of several, as that of a forum within a blog does."""
    host = site_of(parsed.url)
    layouts = (layout for layout in parsed.layouts if not layout.hosts or host in layout.hosts)
    marked = _with_the_sites_comments([layout for layout in layouts if parsed.has(layout.mark)])
    forums_first = sorted(marked, key=lambda layout: not layout.is_of_a_forum)
    for layout in forums_first:
        reader = LayoutReader(parsed, facts, layout)
        entries = reader.read()
        if any(entry.shown for entry in entries) or parsed.has(layout.listing):
            parsed.findings.layout = layout.name
            reader.note_the_dates()
            return layout, entries
    return next(iter(forums_first), Layout(GUESSED)), []


def _with_the_sites_comments(marked: list[Layout]) -> list[Layout]:
    """A site's layout for its comments alone leaves the rest to the layout of its program."""
    if len(marked) < 2 or not marked[0].hosts:
        return marked
    own, program, *others = marked
    if {box.kind for box in own.boxes} != {"comment"}:
        return marked
    boxes = (*own.boxes, *(box for box in program.boxes if box.kind != "comment"))
    return [replace(program, name=own.name, boxes=boxes, day_first=own.day_first), *others]


def _kind_of(documents: Sequence[Document]) -> PageKind:
    originals = [document for document in documents if not document.is_copy]
    if any(document.kind == "post" for document in originals):
        return PageKind.THREAD
    if len(originals) < len(documents):
        return PageKind.LISTING
    return PageKind.ARTICLE if originals else PageKind.OTHER


def _stated_article(facts: ArticleFacts, text: str) -> Document:
    return Document(text, "article", facts.title, facts.author, facts.published, facts.licence)


def _article_in_the_metadata(facts: ArticleFacts) -> Document:
    markup = facts.body if "</" in facts.body else escape(unescape(facts.body)).replace("\n", "<p>")
    return _stated_article(facts, "\n".join(cut_into_blocks(LexborHTMLParser(markup)).texts))


def _add_what_the_page_states(
    parsed: ParsedPage, facts: ArticleFacts, layout: Layout, documents: Sequence[Document]
) -> None:
    title = next(values_in(parsed, layout.title), None) or facts.title
    thread = _canonical_thread(parsed, facts)
    for document in documents:
        document.licence = facts.licence
        if not document.is_copy and document.kind != "article":
            document.thread = thread
        if not document.is_copy and document.kind != "comment":
            document.title = document.title or title


def _canonical_thread(parsed: ParsedPage, facts: ArticleFacts) -> str | None:
    """A URL such as viewtopic.php?p=7 names a post, and only the canonical URL its thread."""
    url = parsed.url
    canonical = facts.canonical
    if not canonical or site_of(canonical) != site_of(url) or post_named_by(url) is None:
        return None
    return canonical if "/" in place_of(canonical).thread else None
