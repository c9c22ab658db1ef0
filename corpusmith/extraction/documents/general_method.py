"""The general method, for what no program's layout explains. It knows no program by name."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from corpusmith.extraction.documents.article_facts import ArticleFacts
from corpusmith.extraction.documents.articles import (
    ArticleSearch,
    below_the_title,
    in_the_body,
    place_of_the_title,
)
from corpusmith.extraction.documents.guessing import SHARE_OF_TEASERS, LayoutGuess, as_kind
from corpusmith.extraction.documents.mails import MailReader
from corpusmith.extraction.documents.survey import Survey
from corpusmith.extraction.documents.talk_pages import talk_on
from corpusmith.extraction.html.hints import mask
from corpusmith.extraction.html.main_text import Choice, barred, comments
from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.extraction.layouts.reader import PageEntry
from corpusmith.text.words import words_of
from corpusmith.values.documents import Document

LONGEST_NOTICE = 300
"""In bytes of prose. No more than that beside posts or teasers, and without a date, is no text."""
_SHORTEST_UNSIGNED = 20
"""In characters. Less is a piece of a heading."""
# What a site itself says beside its comments.
_NOTICE = re.compile(r"\b[ck]omm?ent(?:s\b|ar|ier|air)|\bto comment|\blog ?in|eingeloggt", re.I)


class GeneralMethod:
    """Reads a page, or the part of it that a known layout has left."""

    def __init__(self, page: Survey, known: Sequence[PageEntry]) -> None:
        """`known` is what the layout of its program has found."""
        self._page = page
        self._facts = page.facts
        self._comments = [entry for entry in known if entry.document.kind == "comment"]
        self._teasers = [entry for entry in known if entry.document.is_copy]
        articles = (entry for entry in known if entry.box_kind == "article")
        self._article = next((entry for entry in articles if entry.shown), None)

    def entries(self) -> list[PageEntry]:
        repeated = self._comments or self._known_teasers()
        typed = [] if repeated else self._typed()
        if not (repeated or typed):
            repeated = LayoutGuess(self._page, self._article is not None).entries()
        entries = typed or self._around(repeated)
        self._page.reader.note_the_dates()
        return entries

    def _known_teasers(self) -> list[PageEntry]:
        """An article may have teasers beside it, and is no listing for that."""
        if self._article or self._facts.is_declared:
            return []
        return self._teasers if self._page.share_in(self._teasers) >= SHARE_OF_TEASERS else []

    def _typed(self) -> list[PageEntry]:
        """Mails and signed talk, where the text itself says who wrote it."""
        page = self._page
        is_plain = not (self._article or self._facts.published or self._facts.is_blog)
        if is_plain and (
            mails := MailReader(page.parsed, page.main, page.dates).documents(page.title)
        ):
            return [PageEntry.of(mail, is_a_mail=True) for mail in mails]
        talk, rest = talk_on(page.main, page.dates, with_dashes=is_plain)
        above = [self._search(rest).document()] if talk and page.prose(rest) else []
        return [PageEntry.of(document) for document in (*above, *talk)]

    def _search(self, chosen: Choice, end: int | None = None) -> ArticleSearch:
        return ArticleSearch(self._page.main, self._page.reader.fields, chosen, end)

    def _around(self, repeated: list[PageEntry]) -> list[PageEntry]:
        """The posts, comments or teasers, with the main text that is none of them."""
        page = self._page
        inside = self._page.blocks_in(repeated)
        if repeated and repeated[0].document.kind == "comment" and page.holds_the_title(repeated):
            inside &= comments(page.main.blocks)  # A guessed box has taken in the article.
        rest = page.main.chosen & ~inside
        if not repeated:
            return self._the_article(rest, None)
        if repeated[0].document.is_copy:
            if page.prose(rest) < max(LONGEST_NOTICE, page.prose(inside) / 4):
                return repeated
            return [PageEntry.of(self._search(rest).document()), *repeated]
        first = int(inside.argmax())
        below = rest & (np.arange(len(rest)) >= first)
        more = below & (page.main.blocks.local_hints & mask("comment") == 0)
        if page.prose(more) < max(page.prose(page.main.chosen) / 4, LONGEST_NOTICE):
            more[:] = False
        opening = self._opening(rest & ~below | more, first, repeated)
        return [*opening, *repeated]

    def _opening(self, chosen: Choice, end: int, replies: list[PageEntry]) -> list[PageEntry]:
        """The article above comments, or the question above posts. Its byline is before `end`."""
        facts = self._facts
        if replies[0].document.kind == "comment" and not facts.is_forum:
            article = self._the_article(chosen, end)
            if not (article or facts.is_blog):
                as_kind("post", replies)
            return article
        as_kind("post", replies)
        return self._question(chosen, end)

    def _question(self, chosen: Choice, end: int) -> list[PageEntry]:
        """What stands between a thread's title and its posts, if that is more than a notice."""
        page = self._page
        title = place_of_the_title(page.main, page.title)
        if title is not None and title < end:
            chosen = chosen & (np.arange(len(chosen)) > title)
        if not chosen.any():
            return []
        search = self._search(chosen, end)
        question = search.document()
        question.author = search.author()[0]
        question.published = next((date for date, _ in search.dates()), None)
        question.kind = "post" if question.author and page.facts.is_forum else "article"
        return [] if self._is_a_notice(question, chosen) else [PageEntry.of(question)]

    def _is_a_notice(self, document: Document, blocks: Choice) -> bool:
        has_a_sentence = self._page.main.blocks.ends_sentence[blocks].any()
        is_text = has_a_sentence and (document.published or "?" in document.text)
        return not is_text and self._page.prose(blocks) < LONGEST_NOTICE

    def _the_article(self, chosen: Choice, end: int | None) -> list[PageEntry]:
        page = self._page
        if self._article:
            chosen = page.blocks_in([self._article]) & (np.arange(len(chosen)) < (end or np.inf))
        else:
            chosen = below_the_title(page.main, chosen, page.title)
            chosen = in_the_body(page.main, chosen, page.title) & ~page.dropped
        if not chosen.any():
            return [self._article] if self._article else []
        search = self._search(chosen, end)
        entry = self._article or PageEntry.of(search.document())
        document = entry.document
        shown, is_sure = (document.author, True) if document.author else search.author()
        days = (
            day for day, is_sure in search.dates() if is_sure or not page.facts.is_fetch_time(day)
        )
        settle_the_author(page.parsed, page.facts, document, shown, is_sure)
        settle_the_date(page.parsed, page.facts, document, days)
        return [entry]


def settle_the_author(
    parsed: ParsedPage, facts: ArticleFacts, article: Document, shown: str | None, is_sure: bool
) -> None:
    """The metadata counts, unless it names the site and the byline has `shown` someone else."""
    stated = facts.author
    article.author = stated or shown
    if stated and shown and set(words_of(shown)).isdisjoint(words_of(stated)):
        if facts.is_site(stated) or (is_sure and facts.may_name_the_site):
            article.author = shown
        elif is_sure:
            parsed.findings.disagreement = "author"


def settle_the_date(
    parsed: ParsedPage, facts: ArticleFacts, article: Document, shown: Iterator[str]
) -> None:
    """From the metadata, or else from the layout, the byline or the address."""
    in_the_url = facts.date_in_the_url
    date = str(facts.published or article.published or next(shown, in_the_url) or "")
    if in_the_url and date[:4] != in_the_url[:4]:
        parsed.findings.disagreement = "date"
    article.published = date or None


def unsigned_comments(page: Survey, entries: Sequence[PageEntry]) -> list[PageEntry]:
    """Comments below these entries that lack a byline or have other markup.

    Blocks side by side are one.
    """
    blocks = page.main.blocks
    texts = page.main.outline.texts
    inside = page.blocks_in(entries)
    loose = comments(blocks) & blocks.ends_sentence & ~barred(blocks) & ~inside
    loose[: int(inside.argmax())] = False
    shown = "\n".join(entry.shown for entry in entries)
    numbers = [n for n in np.flatnonzero(loose) if texts[n].partition("\n")[0] not in shown]
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    joined = ("\n".join(texts[number] for number in run) for run in runs)
    long = (text for text in joined if len(text) >= _SHORTEST_UNSIGNED)
    return [PageEntry.of(Document(text, "comment")) for text in long if not _NOTICE.search(text)]
