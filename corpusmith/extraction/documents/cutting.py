"""Cut a page into its article, its posts and its comments."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from html import escape, unescape

import numpy as np
from selectolax.lexbor import LexborHTMLParser

from corpusmith.documents import Document
from corpusmith.extraction.documents.article_facts import ArticleFacts
from corpusmith.extraction.documents.articles import ArticleReader
from corpusmith.extraction.documents.bylines import Byline
from corpusmith.extraction.documents.forms import FormReader
from corpusmith.extraction.documents.mails import MailReader
from corpusmith.extraction.documents.marks import Marks
from corpusmith.extraction.documents.parents import parents_of
from corpusmith.extraction.documents.post_text import PostText, own_and_quoted
from corpusmith.extraction.documents.posts import Kind, PostFinder, Posts
from corpusmith.extraction.documents.repeats import Region
from corpusmith.extraction.documents.talk_pages import parents_by_indentation, signed_comments
from corpusmith.extraction.documents.teasers import teasers_on
from corpusmith.extraction.html.blocks import cut_into_blocks
from corpusmith.extraction.html.hints import mask
from corpusmith.extraction.html.links import links_only_in
from corpusmith.extraction.html.main_text import Choice, MainText, comments
from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.outputs import Text
from corpusmith.urls.parsing import site_of
from corpusmith.urls.threads import place_of, post_named_by

# What a site itself says beside its comments.
_NOTICE = re.compile(r"\b[ck]omment(?:s\b|ar|ieren|aire)|\bto comment|\blog ?in|eingeloggt", re.I)
_FEWEST_SIGNATURE_SPACES = 2
_SMALLEST_ARTICLE = 60
_SMALLEST_OPENING_POST = 300
"""Both in bytes of prose. Less than that beside the posts is a notice."""


def text_of(parsed: ParsedPage, now: datetime) -> Text:
    """The main text with its documents. "Yesterday" is read against `now`, the crawl date."""
    return _text_of(parsed, ArticleFacts(parsed, now), now)


def _text_of(parsed: ParsedPage, facts: ArticleFacts, now: datetime) -> Text:
    found = _Cutter(parsed, parsed.main, facts, now).documents() if parsed.main else []
    documents = [each for each in found if each and (each.text or each.quoted)]
    if len(facts.body) < max(3 * len(parsed.text), _SMALLEST_OPENING_POST):
        return Text(parsed.text or "\n".join(each.text for each in documents), documents)
    # Scripts would have filled the page with it.
    markup = facts.body if "</" in facts.body else escape(unescape(facts.body)).replace("\n", "<p>")
    text = "\n".join(cut_into_blocks(LexborHTMLParser(markup)).texts)
    article = _stated_article(facts, text)
    replies = [each for each in documents if each.kind != "article"]
    return Text("\n".join(each.text for each in (article, *replies)), [article, *replies])


def article_of(parsed: ParsedPage, facts: ArticleFacts, now: datetime) -> Document:
    """The article of a page that is known to have one, without its comments."""
    text = _text_of(parsed, facts, now)
    found = (each for each in text.documents if each.kind == "article" and not each.is_copy)
    return next(found, _stated_article(facts, text.text))


def _stated_article(facts: ArticleFacts, text: str) -> Document:
    return Document(text, "article", facts.title, facts.author, facts.published, facts.licence)


class _Cutter:
    def __init__(
        self, parsed: ParsedPage, main: MainText, facts: ArticleFacts, now: datetime
    ) -> None:
        self._parsed, self._main, self._facts = parsed, main, facts
        self._marks = Marks(main.layout, parsed.language, now, parsed.template.day_first)
        self._articles = ArticleReader(main, self._marks, self._facts)

    def documents(self) -> list[Document | None]:
        found, reader, findings = self._cut(), self._marks.reader, self._parsed.findings
        findings.orders = sorted(reader.orders_seen)
        findings.has_open_dates = reader.needs_the_site and self._parsed.template.day_first is None
        return found

    def _cut(self) -> list[Document | None]:
        facts = self._facts
        says_what_it_is = facts.is_forum or facts.is_declared or bool(facts.published)
        reader = MailReader(self._parsed, self._main, self._marks)
        if not (says_what_it_is or facts.is_blog) and (
            mails := reader.documents(self._facts.title)
        ):
            return [*mails]
        if talk := self._talk(with_dashes=not says_what_it_is):
            return talk
        finder = PostFinder(self._parsed, self._main, self._marks, self._facts)
        if posts := FormReader(self._parsed, self._main, finder, facts).posts():
            return self._around(posts)
        if not says_what_it_is and (teasers := teasers_on(self._parsed, self._main, self._marks)):
            rest = self._main.chosen.copy()
            rest[[block for _, blocks in teasers for block in blocks]] = False
            has_more = self._prose(rest) >= _SMALLEST_ARTICLE
            return [self._articles.read(rest, None) if has_more else None, *(t for t, _ in teasers)]
        return [self._articles.read(self._main.chosen, len(self._main.chosen))]

    def _prose(self, chosen: Choice) -> float:
        return float(self._main.blocks.prose[chosen].sum())

    def _around(self, posts: Posts) -> list[Document | None]:
        """The posts, and before them the main text that is none of them."""
        facts, first, rest = self._facts, posts.regions[0].blocks.start, self._main.chosen.copy()
        for region in posts.regions:
            rest[region.blocks.start : region.blocks.stop] = False
        unsigned = rest & comments(self._main.blocks) & self._main.blocks.ends_sentence
        if posts.kind == "comment":
            rest &= self._main.blocks.local_hints & mask("comment") == 0
        below = rest.copy()
        below[:first] = False
        if self._prose(below) < max(self._prose(self._main.chosen) / 4, _SMALLEST_OPENING_POST):
            rest[first:] = False
        is_commented = posts.kind == "comment" and not facts.is_forum
        least = _SMALLEST_ARTICLE if is_commented else _SMALLEST_OPENING_POST
        opening = None
        if self._prose(rest) >= least or (is_commented and facts.is_blog):
            opening = self._articles.read(rest, None if posts.kind == "copy" else first)
        is_a_thread = facts.is_forum or not (opening or facts.is_blog)
        kind: Kind = "post" if posts.kind == "comment" and is_a_thread else posts.kind
        if opening and kind == "post":
            head = posts.bylines[0]
            if (
                opening.author == head.author
                and str(opening.published)[:10] == str(head.published)[:10]
            ):
                opening.author = opening.published = None  # They are those of the first post.
            elif facts.is_forum and opening.author:
                opening.kind = "post"
        pairs = zip(posts.regions, posts.bylines, strict=True)
        layout, names = self._main.layout, {each.author for each in posts.bylines if each.author}
        reader = PostText(layout, posts.regions, names)
        found = [self._post(reader, region, byline, kind) for region, byline in pairs]
        if kind != "copy":
            self._note_links_beside(posts.regions)
            _note_parents(
                found, parents_of(layout, posts.regions, [b.number for b in posts.bylines])
            )
        return [opening, *found, *self._unsigned(unsigned & ~rest if opening else unsigned)]

    def _note_links_beside(self, regions: Sequence[Region]) -> None:
        """The box of a lone post may take in much of the page."""
        firsts, ends = self._main.layout.first_elements, self._main.layout.end_elements
        if len(regions) > 1:
            beside = {
                n for r in regions for n in r.elements if not firsts[r.body] <= n < ends[r.body]
            }
            self._parsed.findings.beside_posts = links_only_in(self._parsed, beside)

    def _unsigned(self, chosen: Choice) -> list[Document]:
        """Comments without a byline, or with other markup. Blocks side by side are one."""
        numbers, texts = np.flatnonzero(chosen), self._main.layout.texts
        runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1) if len(numbers) else []
        found = ("\n".join(texts[number] for number in run) for run in runs)
        return [
            Document(text, "comment", licence=self._facts.licence)
            for text in found
            if not _NOTICE.search(text)
        ]

    def _post(self, reader: PostText, region: Region, byline: Byline, kind: Kind) -> Document:
        facts = self._facts
        lines = reader.lines(region, byline.blocks)
        text, quoted = own_and_quoted(lines)
        document = Document(text, "post", None, byline.author, byline.published, facts.licence)
        if kind == "copy" and byline.is_article:
            document.kind, document.link, document.title = (
                "article",
                byline.title_link,
                byline.title,
            )
            document.text = "\n".join(line for line, _ in lines)
        else:
            document.link, document.id, document.quoted = byline.link, byline.number, quoted
        if kind == "copy":
            document.is_copy = bool(document.link)
            document.text = reader.as_excerpt(document.text, region.body)
        else:
            document.kind, document.thread = kind, self._thread
            document.title = facts.title if kind == "post" else None
        document.signature = self._beside(region, byline, {line for line, _ in lines})
        return document

    def _beside(self, region: Region, byline: Byline, own: set[str]) -> str:
        """The prose in a post's box that is neither its text nor its byline."""
        texts = self._main.layout.texts
        lines = (
            line
            for block in region.blocks
            if block not in byline.blocks and " " in texts[block]
            for line in texts[block].split("\n")
            if line not in own and line.count(" ") >= _FEWEST_SIGNATURE_SPACES
        )
        return "\n".join(lines)

    @cached_property
    def _thread(self) -> str | None:
        """A URL such as viewtopic.php?p=7 names a post, and only the canonical URL its thread."""
        url, canonical = self._parsed.url, self._facts.canonical
        if not canonical or site_of(canonical) != site_of(url) or post_named_by(url) is None:
            return None
        return canonical if "/" in place_of(canonical).thread else None

    def _talk(self, with_dashes: bool) -> list[Document | None]:
        main, signed = self._main, list(signed_comments(self._main, self._marks, with_dashes))
        if not signed:
            return []
        covered = np.zeros(len(main.chosen), np.bool_)
        for comment in signed:
            covered[comment.blocks.start : comment.blocks.stop] = True
        rest = main.chosen & ~covered
        if main.blocks.size[covered].sum() < self._prose(rest) / 2:
            return []
        documents = [
            self._articles.read(rest, None) if self._prose(rest) >= _SMALLEST_ARTICLE else None
        ]
        found = []
        for blocks, last_text, author, published, heading, _ in signed:
            text = "\n".join([*(main.layout.texts[n] for n in blocks[:-1]), last_text]).strip()
            found.append(Document(text, "comment", heading, author, published, self._facts.licence))
        _note_parents(found, parents_by_indentation(signed))
        return [*documents, *found]


def _note_parents(documents: Sequence[Document], parents: Sequence[int | None]) -> None:
    for document, place in zip(documents, parents, strict=True):
        if place is not None:
            parent = documents[place]
            document.reply_to = parent.text if parent.id is None else parent.id
