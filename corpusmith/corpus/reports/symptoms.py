"""What wrongly cut pages look like. Each symptom picks the affected ones of a host's documents."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from corpusmith.dates import DAY, period_of
from corpusmith.stores.versions import Version
from corpusmith.text.identity import sentence_key

Documents = Sequence[Version]

_TIME = re.compile(r"\d[-./ ,]+(?:\d{4}|\d\d[-./]\d\d)\D{1,6}\d\d?:\d\d")
_ANSWER = re.compile(r"(?:re|aw|antw|sv) ?:", re.I)
_STOPS = tuple(".!?…:。！？؟۔।")
_SHORTEST_TELLING = 60
"""In characters. Two people may well write a shorter text."""
_LONGEST_BYLINE = 80
_OR_AN_EXTRACTOR = (
    "If that does not help, give `corpusmith learn` the url, text, author and published of one or "
    "two of the site's posts."
)


class Symptom(NamedTuple):
    kind: str
    find: Callable[[Documents], list[Version]]
    least_share: float
    """Sound sites have a few such documents too."""
    message: str
    advice: str


def _fragments(documents: Documents) -> list[Version]:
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

    # Some people write like that, but not nearly everyone on a site.
    bare = [each for each in documents if each.text[:1].islower() and each.text[-1:].isalpha()]
    if len(bare) > 0.9 * len(documents):
        return bare
    return [each for each in documents if is_torn(each.text)]


def _stored_twice(documents: Documents) -> list[Version]:
    """Most of a post is in another document too, which is not by someone else."""
    holders = defaultdict[bytes, list[Version]](list)
    sentences = [
        [sentence_key(s.text) for s in each.sentences if len(s.text) >= _SHORTEST_TELLING]
        for each in documents
    ]
    for each, keys in zip(documents, sentences, strict=True):
        for key in set(keys):
            holders[key].append(each)

    def has_a_twin(post: Version, keys: list[bytes]) -> bool:
        # What more than a few documents have is a formula.
        others = Counter(
            id(other)
            for key in keys
            if len(holders[key]) < 10
            for other in holders[key]
            if other is not post and (not other.row.author or other.row.writer == post.row.writer)
        )
        return 2 * max(others.values(), default=0) > len(keys)

    pairs = zip(documents, sentences, strict=True)
    return [each for each, keys in pairs if each.row.kind != "article" and has_a_twin(each, keys)]


def _titles_as_authors(documents: Documents) -> list[Version]:
    def is_a_title(name: str, title: str) -> bool:
        is_a_part = " " in name and title.startswith(name) and 2 * len(name) > len(title)
        return name == title or is_a_part or bool(_ANSWER.match(name))

    return [
        each
        for each in documents
        # A columnist's page has the name as its title.
        if each.row.kind != "article" or each.row.writer.count(" ") > 2
        if each.row.author and is_a_title(each.row.writer, (each.row.title or "").casefold())
    ]


def _dated_by_the_crawl(documents: Documents) -> list[Version]:
    """New posts are of the crawl's day too, but hardly of its very minute."""

    def is_of_the_crawl(each: Version) -> bool:
        first, last = period_of(str(each.row.published))
        if not each.row.minute:
            return last - first <= DAY and first <= each.row.crawl_date <= last
        apart = abs(each.row.crawl_date - first)
        return apart < DAY * 0.6 and (apart + 90) % 3600 < 150  # In any time zone.

    # Reddit's dumps take each post as soon as it appears.
    dated = [each for each in documents if each.row.published and each.row.host != "reddit.com"]
    found = list(filter(is_of_the_crawl, dated))
    return found if len(found) > 0.8 * len(dated) else []


def _threads_as_articles(documents: Documents) -> list[Version]:
    """They have the times of several posts, the subject of an answer, or a thread's URL."""
    posts = [each for each in documents if each.row.kind == "post"]
    shapes, threads = {_shape(each.row.url) for each in posts}, {each.row.thread for each in posts}

    def is_a_thread(article: Version) -> bool:
        lines = article.text.split("\n")
        # The start and the end of an event stand together, and bylines have text between them.
        runs = groupby(lines, lambda line: len(line) < _LONGEST_BYLINE and bool(_TIME.search(line)))
        signed = (
            line for line in lines if len(line) >= _LONGEST_BYLINE and _TIME.search(line[-20:])
        )
        times = sum(is_a_byline for is_a_byline, _ in runs) + len(list(signed))
        has_prose = any(" " in line and (line.endswith(_STOPS) or ". " in line) for line in lines)
        is_like_threads = _shape(article.row.url) in shapes and article.row.thread not in threads
        is_an_answer = _ANSWER.match(article.row.title or "")
        return (
            has_prose
            and bool(article.kept)
            and (times > 1 or is_like_threads or bool(is_an_answer))
        )

    return [e for e in documents if e.row.kind == "article" and not e.row.author and is_a_thread(e)]


def _shape(url: str) -> str:
    return re.sub(r"\d+|\w+(?:-\w+)+", "#", url)


SYMPTOMS = (
    Symptom(
        "fragments",
        _fragments,
        0.25,
        "break off in the middle of their sentences",
        "If your own extractor reads the site, make it yield whole paragraphs. "
        "Then run `corpusmith rebuild`.",
    ),
    Symptom(
        "stored_twice",
        _stored_twice,
        0.1,
        "are posts whose text is also stored as another document",
        "Find the second view with `corpusmith explain`, remove it with "
        "`corpusmith forget --prefix`, and keep it out with --exclude.",
    ),
    Symptom(
        "authors_are_titles",
        _titles_as_authors,
        0.02,
        "have their page's title as their author",
        f"Do not rely on the authors. Run `corpusmith rebuild`. {_OR_AN_EXTRACTOR}",
    ),
    Symptom(
        "dates_are_the_crawls",
        _dated_by_the_crawl,
        0.1,
        "are dated when they were crawled",
        f"Do not rely on the dates. Run `corpusmith rebuild`. {_OR_AN_EXTRACTOR}",
    ),
    Symptom(
        "threads_as_articles",
        _threads_as_articles,
        0.02,
        "are articles without an author that seem to be threads or mails",
        f"Their posts lack authors and dates. Run `corpusmith rebuild`. {_OR_AN_EXTRACTOR}",
    ),
)
