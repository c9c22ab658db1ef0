"""What wrongly cut pages look like. Each symptom picks the affected ones of a host's documents."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from corpusmith.corpus.commit.site_knowledge import TEXT_EXTRACTOR
from corpusmith.extraction.documents.names import tidy_byline, tidy_name
from corpusmith.extraction.documents.written_dates import DateReader
from corpusmith.stores.rows import PageRow
from corpusmith.stores.versions import Version
from corpusmith.text.identity import sentence_key
from corpusmith.values.dates import DAY, moment_of, period_of
from corpusmith.values.layouts import GUESSED, PageKind

_TIME = re.compile(r"\d[-./ ,]+(?:\d{4}|\d\d[-./]\d\d)\D{1,6}\d\d?:\d\d")
_ANSWER = re.compile(r"(?:re|aw|antw|sv) ?:", re.I)
_STOPS = tuple(".!?…:。！？؟۔।")
_SHORTEST_TELLING = 60
"""In characters. Two people may well write a shorter text."""
_LONGEST_BYLINE = 80
HOW_TO_MEND = (
    "Open the example pages and compare them with `corpusmith explain URL`. If the site was read "
    "wrongly, write a layout for it (see Layouts in the manual) and run `corpusmith rebuild`."
)
_FEWEST_NAMES = 3


class Sample(NamedTuple):
    """Some documents of one host, with the pages that showed them."""

    documents: Sequence[Version]
    pages: Mapping[int, PageRow]

    def page_of(self, document: Version) -> PageRow:
        return self.pages[document.row.page]


class Symptom(NamedTuple):
    """One kind of fault, and how to tell the user of it."""

    kind: str
    find: Callable[[Sample], list[Version]]
    least_share: float
    """Sound sites have a few such documents too."""
    message: str
    advice: str
    """What it means for someone who uses the corpus."""


def _fragments(sample: Sample) -> list[Version]:
    """People begin in lower case and leave out stops, but not in the middle of careful prose."""

    def is_torn(text: str) -> bool:
        breaks = [
            50 < len(line) <= 80 and line[-1].isalnum() and following[:1].islower()
            for line, following in pairwise(text.split("\n"))
        ]
        lacks_both_ends = text[:1].islower() and text[-1:].isalpha() and ". " in text
        return sum(breaks) > len(breaks) / 5 or (lacks_both_ends and is_careful(text))

    def is_careful(text: str) -> bool:
        starts = re.findall(r"[.!?] (\w)", text)
        return all(map(str.isupper, starts))

    documents = sample.documents
    # Some people write like that, but not nearly everyone on a site.
    bare = [
        version
        for version in documents
        if version.text[:1].islower() and version.text[-1:].isalpha()
    ]
    if len(bare) > 0.9 * len(documents):
        return bare
    return [version for version in documents if is_torn(version.text)]


def _stored_twice(sample: Sample) -> list[Version]:
    """Most of a document is in others too, which are not by someone else."""
    documents = sample.documents
    holders = defaultdict[bytes, list[Version]](list)
    sentences = [
        [
            sentence_key(sentence.text)
            for sentence in document.sentences
            if len(sentence.text) >= _SHORTEST_TELLING
        ]
        for document in documents
    ]
    for document, keys in zip(documents, sentences, strict=True):
        for key in set(keys):
            holders[key].append(document)

    def has_a_twin(post: Version, keys: list[bytes]) -> bool:
        # What more than a few documents have is a formula.
        others = (holders[key] for key in keys if len(holders[key]) < 10)
        repeated = sum(
            any(_may_be_a_twin(post, other) for other in versions) for versions in others
        )
        return 2 * repeated > len(keys)

    pairs = zip(documents, sentences, strict=True)
    return [version for version, keys in pairs if has_a_twin(version, keys)]


def _may_be_a_twin(one: Version, other: Version) -> bool:
    return other is not one and (not other.row.author or other.row.writer == one.row.writer)


def _authors_that_are_no_names(sample: Sample) -> list[Version]:
    """They hold a date, a number sign or the beginning of the text."""
    dates = DateReader("", moment_of(max(version.row.crawl_date for version in sample.documents)))

    def is_no_name(name: str, document: Version) -> bool:
        is_its_text = len(name) > _LONGEST_BYLINE / 3 and document.text.startswith(name)
        is_a_date = " " in name and dates.find(name) is not None
        return is_its_text or is_a_date or not tidy_name(name)

    return [
        version
        for version in sample.documents
        if version.row.author
        and any(is_no_name(name, version) for name in version.row.author.split("; "))
    ]


def _authors_with_a_label(sample: Sample) -> list[Version]:
    """A name is checked against the site's others: all begin or end alike, or it is one of them
    with "by" before it."""
    names = set(filter(None, (version.row.author for version in sample.documents)))
    labelled = {name for name in names if tidy_byline(name) in names - {name}}
    if len(names) >= _FEWEST_NAMES and _share_a_word_at_one_end(names):
        labelled = names
    return [version for version in sample.documents if version.row.author in labelled]


def _share_a_word_at_one_end(names: set[str]) -> bool:
    firsts, lasts = ({name.split()[end] for name in names} for end in (0, -1))
    return all(" " in name for name in names) and 1 in (len(firsts), len(lasts))


def _in_disagreement(sample: Sample) -> list[Version]:
    articles = (version for version in sample.documents if version.row.kind == "article")
    return [version for version in articles if sample.page_of(version).disagreement]


def _without_a_byline(sample: Sample) -> list[Version]:
    """A post has an author and a date. An article has a date if its comments have."""
    with_dates = {version.row.thread for version in sample.documents if version.row.published}
    return [
        version
        for version in sample.documents
        if sample.page_of(version).layout == GUESSED
        if (version.row.kind != "article" and not version.row.author)
        or (
            not version.row.published
            and (version.row.kind != "article" or version.row.thread in with_dates)
        )
    ]


def _titles_as_authors(sample: Sample) -> list[Version]:
    def is_a_title(name: str, title: str) -> bool:
        is_a_part = " " in name and title.startswith(name) and 2 * len(name) > len(title)
        return name == title or is_a_part or bool(_ANSWER.match(name))

    return [
        version
        for version in sample.documents
        # A columnist's page has the name as its title.
        if version.row.kind != "article" or version.row.writer.count(" ") > 2
        if version.row.author
        and is_a_title(
            version.row.writer, (version.row.title or sample.page_of(version).title).casefold()
        )
    ]


def _dated_by_the_crawl(sample: Sample) -> list[Version]:
    """New posts are of the crawl's day too, but hardly of its very minute."""

    def is_of_the_crawl(version: Version) -> bool:
        first, last = period_of(str(version.row.published))
        if not version.row.minute:
            return last - first <= DAY and first <= version.row.crawl_date <= last
        apart = abs(version.row.crawl_date - first)
        return apart < DAY * 0.6 and (apart + 90) % 3600 < 150  # In any time zone.

    # A mail or a row of a dump is no page, and its own date stands for the crawl's.
    on_pages = (version for version in sample.documents if not _is_a_row(sample.page_of(version)))
    dated = [version for version in on_pages if version.row.published]
    affected = list(filter(is_of_the_crawl, dated))
    return affected if len(affected) > 0.8 * len(dated) else []


def _is_a_row(page: PageRow) -> bool:
    return page.extractor == TEXT_EXTRACTOR and page.kind in (None, PageKind.OTHER.value)


def _times_of_posts(lines: Sequence[str]) -> int:
    """The start and the end of an event stand together, and bylines have text between them."""
    runs = groupby(lines, lambda line: len(line) < _LONGEST_BYLINE and bool(_TIME.search(line)))
    signed = sum(bool(_TIME.search(line[-20:])) for line in lines if len(line) >= _LONGEST_BYLINE)
    return sum(is_a_byline for is_a_byline, _ in runs) + signed


def _threads_as_articles(sample: Sample) -> list[Version]:
    """They have the times of several posts, the subject of an answer, or a thread's URL."""
    documents = sample.documents
    posts = [post for post in documents if post.row.kind == "post"]
    shapes = {_shape(post.row.url) for post in posts}
    threads = {post.row.thread for post in posts}

    def is_a_thread(article: Version) -> bool:
        lines = article.text.split("\n")
        times = _times_of_posts(lines)
        has_prose = any(" " in line and (line.endswith(_STOPS) or ". " in line) for line in lines)
        is_like_threads = _shape(article.row.url) in shapes and article.row.thread not in threads
        is_an_answer = _ANSWER.match(article.row.title or "")
        return (
            has_prose
            and bool(article.kept)
            and (times > 1 or is_like_threads or bool(is_an_answer))
        )

    return [
        document
        for document in documents
        if document.row.kind == "article" and not document.row.author and is_a_thread(document)
    ]


def _shape(url: str) -> str:
    return re.sub(r"\d+|\w+(?:-\w+)+", "#", url)


SYMPTOMS = (
    Symptom(
        "fragments",
        _fragments,
        0.25,
        "break off in the middle of their sentences",
        "Their sentences may be incomplete. An extractor of your own must give whole paragraphs.",
    ),
    Symptom(
        "stored_twice",
        _stored_twice,
        0.1,
        "have most of their text in other documents too",
        "The site shows them under several addresses, or repeats them in lists. Each sentence "
        "is exported once all the same, so nothing need be removed.",
    ),
    Symptom(
        "authors_are_no_names",
        _authors_that_are_no_names,
        0.05,
        "have an author that is no name, such as a date or a line of text",
        "Do not rely on the authors.",
    ),
    Symptom(
        "authors_have_a_label",
        _authors_with_a_label,
        0.1,
        "have an author with a word such as 'by' attached",
        "Do not rely on the authors.",
    ),
    Symptom(
        "sources_disagree",
        _in_disagreement,
        0.1,
        "have one author or year in their metadata, and another in their byline or address",
        "What the page states for search engines was believed, and not what it shows.",
    ),
    Symptom(
        "bylines_are_missing",
        _without_a_byline,
        0.15,
        "belong to a thread but lack an author or a date",
        "Their text is kept, but filters by author or date will miss them.",
    ),
    Symptom(
        "authors_are_titles",
        _titles_as_authors,
        0.02,
        "have their page's title as their author",
        "Do not rely on the authors.",
    ),
    Symptom(
        "dates_are_the_crawls",
        _dated_by_the_crawl,
        0.1,
        "are dated when they were crawled",
        "Do not rely on the dates.",
    ),
    Symptom(
        "threads_as_articles",
        _threads_as_articles,
        0.02,
        "are articles without an author that seem to be threads or mails",
        "Their posts lack authors and dates.",
    ),
)
