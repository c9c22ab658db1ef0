"""The general method, for pages that no program's layout explains. It knows no program by name."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from selectolax.lexbor import LexborNode

from corpusmith.documents import Document
from corpusmith.extraction.documents.article_facts import ArticleFacts
from corpusmith.extraction.documents.articles import ArticleSearch, below_the_title, in_the_body
from corpusmith.extraction.documents.date_marks import LONGEST_BYLINE
from corpusmith.extraction.documents.listings import ListingSearch
from corpusmith.extraction.documents.mails import MailReader
from corpusmith.extraction.documents.posts import PostSearch
from corpusmith.extraction.documents.talk_pages import talk_on
from corpusmith.extraction.files.wrapped import is_finished
from corpusmith.extraction.html.hints import mask
from corpusmith.extraction.html.main_text import Choice, comments
from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.extraction.layouts.post_text import CUT
from corpusmith.extraction.layouts.reader import Entry, LayoutReader
from corpusmith.layouts import GUESSED, BoxLayout, Layout
from corpusmith.text.words import words_of

SMALLEST_OPENING_POST = 300
"""In bytes of prose. Less than that above the posts, and without a date, is a notice."""
FEW = 3
"""So few elements of one style can look like posts by chance."""
_SHORT_PAGE = 8
"""In paragraphs. It may be a single post, or a listing of a few."""
_MOST_OF_THE_PAGE, _LEAST_SHARE_OF_POSTS = 0.7, 0.4
"""Of the main text: what a listing has in its teasers, and a thread in its posts."""
_COMMENT, _POST, _H1 = mask("comment"), mask("post"), mask("<h1>")
# What a site itself says beside its comments.
_NOTICE = re.compile(r"\b[ck]omm?ent(?:s\b|ar|ier|air)|\bto comment|\blog ?in|eingeloggt", re.I)


class GeneralMethod:
    """Reads a page, or the part of it that a known layout has left."""

    def __init__(
        self, parsed: ParsedPage, facts: ArticleFacts, program: Layout, known: Sequence[Entry]
    ) -> None:
        """`known` is what the layout of its `program` has found."""
        self._parsed, self._facts = parsed, facts
        self._article = next((e for e in known if e.document.kind == "article" and e.shown), None)
        self._replies = [entry for entry in known if entry.document.kind == "comment"]
        self._listed = (
            []
            if self._article or facts.is_declared
            else [entry for entry in known if entry.document.is_copy]
        )
        self._reader = LayoutReader(parsed, facts, Layout(GUESSED, day_first=program.day_first))
        self._dropped = parsed.tree.css(program.drop) if program.drop else []
        self._title = facts.title or ""
        self._is_an_article = bool(self._article) or (facts.is_blog and not facts.is_forum)
        self._listings = ListingSearch(parsed, self._reader.fields, [parsed.url, facts.canonical])

    def entries(self) -> list[Entry]:
        if not (main := self._parsed.main):
            return []
        self._main = main
        left = main.chosen & ~self._blocks_of(self._dropped)
        if self._prose(left) >= self._prose(main.chosen) / 4:  # A theme may misuse a name.
            self._main = replace(main, chosen=left)
        known = self._replies or (self._listed if self._make_up_the_page(self._listed) else [])
        found = self._around(known) if known else self._typed() or self._searched()
        self._reader.note_the_dates()
        return found

    def _typed(self) -> list[Entry]:
        """Mails and signed talk, where the text itself says who wrote it."""
        facts, dates = self._facts, self._reader.fields.dates
        is_unnamed = not (facts.is_forum or facts.published or self._is_an_article)
        mails = (
            MailReader(self._parsed, self._main, dates).documents(facts.title) if is_unnamed else []
        )
        if mails:
            return [Entry.of(mail, is_a_mail=True) for mail in mails]
        talk, rest = talk_on(self._main, dates, with_dashes=is_unnamed)
        above = (
            [self._text_among(rest)]
            if talk and self._prose(rest) >= SMALLEST_OPENING_POST / 5
            else []
        )
        return [Entry.of(document) for document in (*above, *talk)]

    def _searched(self) -> list[Entry]:
        """A page with many posts teaches the site their layout. One with few is read by that."""
        findings, site = self._parsed.findings, self._parsed.site
        found = self._teasers() or next(filter(None, map(self._accepted, self._proposals())), [])
        if found and found[0].box and sum(e.is_dated or e.document.is_copy for e in found) >= FEW:
            findings.taught = found[0].box.layout
        else:
            findings.read_with = site.fingerprint
            found = max([*map(self._taught, site.layout.boxes), found], key=_merit)
        return self._around(found)

    def _proposals(self) -> Iterator[BoxLayout]:
        """For the whole page, unless it says that it is an article. Then for its comments alone."""
        main, dates = self._main, self._reader.fields.dates
        if self._may_be_a_thread():
            yield from PostSearch(main, dates, main.chosen).proposals()
        in_comments = main.chosen & (main.blocks.local_hints & _COMMENT > 0)
        if in_comments.any():
            yield from PostSearch(main, dates, in_comments, in_comments=True).proposals()

    def _may_be_a_thread(self) -> bool:
        """A quick test that most articles fail. Some forums and listings call themselves one."""
        facts, main = self._facts, self._main
        styles = Counter(self._styles_of_posts())
        if self._article is None and max(styles.values(), default=0) > 1:
            return True
        if (
            facts.is_forum
            or self._article
            or facts.is_declared
            or (facts.published and facts.is_blog)
        ):
            return facts.is_forum
        prose = np.flatnonzero(main.chosen & (main.blocks.prose > 0))
        if styles or len(prose) < _SHORT_PAGE:
            return True
        # Between two posts stands the date of one of them.
        return any(self._reader.fields.dates.marks(main.outline, range(prose[0] + 1, prose[-1])))

    def _styles_of_posts(self) -> Iterator[str]:
        """Of the elements that call themselves a post, have a number, and hold a sentence."""
        outline, has_a_stop = self._main.outline, self._main.blocks.ends_sentence.tolist()
        for container, hints in enumerate(outline.hints):
            if hints & _POST and any(
                has_a_stop[outline.starts[container] : outline.ends[container]]
            ):
                name = outline.node(container).id or outline.names[container]
                if re.search(r"\d", name):
                    yield re.sub(r"\d.*", "", name)

    def _accepted(self, layout: BoxLayout) -> list[Entry]:
        """What a proposed layout reads, if that looks like posts, comments or teasers."""
        entries = self._reader.read_guessed(layout)
        dated = sum(entry.is_dated for entry in entries)
        if not entries or dated < (len(entries) if len(entries) < FEW else len(entries) / 2):
            return []
        entries = [entry for entry in entries if not _is_a_stray(entry)]
        inside = self._blocks_in(entries)
        if self._are_comments(entries, inside):
            return self._as("comment", entries) if _are_signed(entries) else []
        is_numbered = len(entries) >= FEW and all(e.document.id is not None for e in entries)
        share = self._prose(inside & self._main.chosen) / (self._prose(self._main.chosen) or 1)
        if share < _LEAST_SHARE_OF_POSTS and not is_numbered:
            return []
        if teasers := self._listings.as_teasers(entries, self._title):
            is_an_article = self._is_an_article or self._has_the_title(inside) or len(entries) == 1
            return [] if len(entries) < FEW and is_an_article else self._reader.read([teasers])
        if not (_are_signed(entries) and self._are_posts(entries, inside)):
            return []
        if not self._facts.is_declared or self._has_the_title(inside):
            return entries
        # Below an article, what has no ids is a list of other articles.
        return self._as("comment", entries) if entries[0].document.id is not None else []

    def _are_comments(self, entries: Sequence[Entry], inside: Choice) -> bool:
        """An element that also holds the article only says that there are comments."""
        blocks = self._main.blocks
        is_called_so = blocks.local_hints[inside] & _COMMENT > 0
        has_other_text = self._prose(self._main.chosen & ~inside) > self._prose(inside) / 10
        if self._has_the_title(inside) or not (len(entries) > 1 or has_other_text):
            return False
        return bool(is_called_so.any() and is_called_so.mean() > 0.8)

    def _has_the_title(self, inside: Choice) -> bool:
        return bool((self._main.blocks.own_hints[inside] & _H1).any())

    def _are_posts(self, entries: Sequence[Entry], inside: Choice) -> bool:
        """An article has a name and a date too, and so has each title in a list of threads."""
        documents, facts = [entry.document for entry in entries], self._facts
        if not any(
            is_finished(line) or len(line) > LONGEST_BYLINE / 2
            for e in entries
            for line in e.shown.split("\n")
        ):
            return False
        is_article = not facts.is_forum and bool(
            facts.is_blog or facts.published or self._has_the_title(inside)
        )
        if len(documents) == 1:
            return bool(documents[0].link) and not is_article
        is_numbered = all(document.id is not None for document in documents)
        return len(documents) > FEW or is_numbered or not is_article

    def _as(self, kind: str, entries: list[Entry]) -> list[Entry]:
        for entry in entries:
            entry.document.kind = kind
            if entry.box:
                entry.box.layout = replace(entry.box.layout, kind=kind)
        return entries

    def _taught(self, layout: BoxLayout) -> list[Entry]:
        """What one of the site's layouts reads. A live blog may have the markup of its forum."""
        if layout.kind == "post" and self._is_an_article:
            return []
        entries = self._reader.read([layout])
        entries = [e for e in entries if e.shown and (e.is_dated or e.document.is_copy)]
        if layout.kind == "post" and entries and self._listings.are_of_other_threads(entries):
            return self._reader.read([replace(layout, kind="teaser")])
        if layout.kind == "post" and self._facts.published and len(entries) == 1:
            return entries if entries[0].document.id is not None else []
        if layout.kind == "teaser" and entries:
            links = (entry.document.link or "" for entry in entries)
            is_listed = all(map(self._listings.home, links)) and self._make_up_the_page(entries)
            return (
                entries if is_listed and not self._has_the_title(self._blocks_in(entries)) else []
            )
        return entries

    def _teasers(self) -> list[Entry]:
        """Those under linked headings, if they have dates or are cut short."""
        if self._article or self._facts.published:
            return []
        for layout in self._listings.under_headings():
            entries = self._reader.read_guessed(layout)
            boxes = [entry.box for entry in entries if entry.box]
            telling = sum(entry.is_dated or entry.shown.endswith(CUT) for entry in entries)
            is_listed = entries and self._listings.lead_elsewhere(boxes, layout.link)
            answers = sum(self._title in (entry.document.title or "") for entry in entries)
            if (
                is_listed
                and answers < len(entries)
                and 2 * telling >= len(entries)
                and self._make_up_the_page(entries)
            ):
                return entries
        return []

    def _make_up_the_page(self, entries: Sequence[Entry]) -> bool:
        chosen = self._main.chosen
        return self._prose(chosen & self._blocks_in(entries)) >= _MOST_OF_THE_PAGE * self._prose(
            chosen
        )

    def _blocks_in(self, entries: Sequence[Entry]) -> Choice:
        return self._blocks_of(part for entry in entries if entry.box for part in entry.box.parts)

    def _blocks_of(self, nodes: Iterable[LexborNode]) -> Choice:
        outline, parts = self._main.outline, {node.mem_id for node in nodes}
        inside = np.zeros(len(outline.texts), np.bool_)
        for container in range(1, len(outline.tags)) if parts else ():
            if outline.node(container).mem_id in parts:
                inside[outline.starts[container] : outline.ends[container]] = True
        return inside

    def _prose(self, chosen: Choice) -> float:
        return float(self._main.blocks.prose[chosen].sum())

    def _around(self, found: list[Entry]) -> list[Entry]:
        """The posts or teasers, before them the main text that is none of them, and after them
        the comments that have other markup."""
        main, inside = self._main, self._blocks_in(found)
        rest, kind = main.chosen & ~inside, found[0].document.kind if found else "article"
        if found and found[0].document.is_copy:
            has_more = self._prose(rest) >= max(SMALLEST_OPENING_POST, self._prose(inside) / 4)
            return [*[Entry.of(self._text_among(rest))] * has_more, *found] if has_more else found
        if not found:
            return self._opening(rest, is_alone=True)
        loose = rest & comments(main.blocks) & main.blocks.ends_sentence
        first = int(inside.argmax())
        below = rest & (main.blocks.local_hints & _COMMENT == 0)
        below[:first] = False
        if self._prose(below) < max(self._prose(main.chosen) / 4, SMALLEST_OPENING_POST):
            rest[first:] = False
        if kind == "comment":
            rest[first:] &= below[first:]
        is_commented = kind == "comment" and not self._facts.is_forum
        opening = self._opening(rest, is_commented, first)
        if (
            opening
            and not is_commented
            and _has_the_byline_of(opening[0].document, found[0].document)
        ):
            opening = opening if self._prose(rest) >= SMALLEST_OPENING_POST else []
        if not (opening or self._is_an_article) or self._facts.is_forum:
            self._as("post", [*(e for e in opening if e.document.author), *found])
        loose[:first] = False
        return [*opening, *found, *self._unsigned(loose & ~rest)]

    def _text_among(self, chosen: Choice) -> Document:
        return ArticleSearch(self._main, self._reader.fields, self._title, chosen).document()

    def _opening(self, chosen: Choice, is_alone: bool, end: int | None = None) -> list[Entry]:
        """The article, or the question above the posts. Its byline lies before the block `end`."""
        if self._article:
            chosen = self._blocks_in([self._article])
            chosen[end or len(chosen) :] = False
        elif is_alone:
            chosen = in_the_body(
                self._main, below_the_title(self._main, chosen, self._title), self._title
            )
        if not chosen.any():
            return [self._article] if self._article else []
        search = ArticleSearch(self._main, self._reader.fields, self._title, chosen, end)
        entry = self._article or Entry.of(search.document())
        if is_alone:
            self._sign(entry.document, search)
        else:
            entry.document.author = search.author()[0]
            entry.document.published = next((date for date, _ in search.dates()), None)
            is_a_sentence = self._main.blocks.ends_sentence[chosen].any()
            is_signed = entry.document.published and is_a_sentence
            if not is_signed and self._prose(chosen) < SMALLEST_OPENING_POST:
                return []
        return [entry]

    def _sign(self, article: Document, search: ArticleSearch) -> None:
        """The metadata counts, unless it names the site and the byline someone else."""
        facts, findings = self._facts, self._parsed.findings
        shown, is_sure = (article.author, True) if article.author else search.author()
        article.author = facts.author or shown
        if facts.author and shown and set(words_of(shown)).isdisjoint(words_of(facts.author)):
            if facts.is_site(facts.author) or (is_sure and facts.may_name_the_site):
                article.author = shown
            elif is_sure:
                findings.disagreement = "author"
        in_the_url = facts.date_in_the_url
        if not (facts.published or article.published):
            dates = (
                date
                for date, is_called_so in search.dates()
                if is_called_so
                or (not facts.is_fetch_time(date) and date.startswith((in_the_url or "")[:4]))
            )
            article.published = next(dates, None)
        article.published = facts.published or article.published or in_the_url
        if in_the_url and not str(article.published).startswith(in_the_url[:4]):
            findings.disagreement = "date"

    def _unsigned(self, chosen: Choice) -> list[Entry]:
        """Comments without a byline, or with other markup. Blocks side by side are one."""
        numbers, texts = np.flatnonzero(chosen), self._main.outline.texts
        runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1) if len(numbers) else []
        found = ("\n".join(texts[number] for number in run) for run in runs)
        return [Entry.of(Document(text, "comment")) for text in found if not _NOTICE.search(text)]


def _is_a_stray(entry: Entry) -> bool:
    """Notices and advertisements borrow the style of the posts, but have no date and no id."""
    is_signed = entry.document.author and is_finished(entry.shown)
    return not (entry.is_dated or entry.document.id is not None or is_signed)


def _has_the_byline_of(heading: Document, post: Document) -> bool:
    """A thread's heading may say who began it and when."""
    same_day = str(heading.published)[:10] == str(post.published)[:10]
    return same_day and heading.author in (None, post.author)


def _are_signed(entries: Sequence[Entry]) -> bool:
    """Most have a date, and an author or else an id."""
    signed = sum(
        e.is_dated and (bool(e.document.author) or e.document.id is not None) for e in entries
    )
    return signed == len(entries) if len(entries) < FEW else 2 * signed > len(entries)


def _merit(entries: Sequence[Entry]) -> tuple[bool, int]:
    """A page's own post outweighs the teasers beside it."""
    return bool(entries) and not entries[0].document.is_copy and _are_signed(entries), len(entries)
