"""What a page states about its article, in JSON-LD, meta tags, microdata and microformats."""

import html
import re
from datetime import UTC, date, datetime
from functools import cached_property
from itertools import chain, takewhile
from typing import Any

from corpusmith.extraction.documents.names import is_a_leftover, tidy_name
from corpusmith.extraction.documents.written_dates import DateReader, machine_date
from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.extraction.html.selectors import ancestors
from corpusmith.urls.parsing import site_of, target_of

Node = dict[str, Any]

_ARTICLE = re.compile(r"Article$|Posting$|^Report$|^Review$|^Recipe$|^HowTo$")
_PAGE = re.compile("Page$")
_SITE = re.compile("^WebSite$")
_FORUM = re.compile("^(?:DiscussionForumPosting|QAPage)$")
_SEPARATOR = re.compile(r"\s+(?:[-–—|·•»«/]|::)\s+|\s*[|｜]\s*")
_PUBLISHED = (
    "article:published_time", "og:article:published_time", "og:published_time", "datepublished",
    "pubdate", "publishdate", "publish-date", "publish_date", "publication_date",
    "parsely-pub-date", "citation_publication_date", "dc.date.issued", "dcterms.issued",
    "dcterms.created", "sailthru.date",
)  # fmt: skip
_AUTHOR = ("author", "article:author", "parsely-author", "dc.creator", "citation_author", "byl")
_BETWEEN_NAMES = re.compile(r",? (?:and|und|et|&) |[,;] ")
_DATE_IN_A_PATH = re.compile(
    r"/((?:199|20\d)\d)[/-](1[0-2]|0?[1-9])(?:[/-]([12]\d|3[01]|0?[1-9]))?[/_-](?!page/)[^/]*[^\W\d]"
)
_WORDS_OF_A_SECTION = 3
_LONGEST_LIST_OF_NAMES = 200


class ArticleFacts:
    """The title, author, date and licence in a page's metadata. Each is None unless stated."""

    def __init__(self, parsed: ParsedPage, now: datetime) -> None:
        self._parsed = parsed
        self.now = now
        self._nodes = parsed.json_ld
        described = (node for node in self._nodes if len(node) > 1)
        self._by_id = {node["@id"]: node for node in described if isinstance(node.get("@id"), str)}
        articles = self._of_type(_ARTICLE)
        pages = self._of_type(_PAGE)
        self._own = articles[:1] + pages[:1]
        self.is_forum = bool(self._of_type(_FORUM))
        self.is_declared = bool(articles) and not self.is_forum
        """Whether its JSON-LD calls it an article."""

    def _of_type(self, name: re.Pattern[str]) -> list[Node]:
        return [node for node in self._nodes if any(map(name.search, _texts(node.get("@type"))))]

    @cached_property
    def is_blog(self) -> bool:
        return self.is_declared or bool(self._parsed.tree.css_first(".hentry, .h-entry"))

    def _stated(self, key: str) -> list[str]:
        return next(filter(None, (self._names(node.get(key)) for node in self._own)), [])

    def _names(self, value: Any) -> list[str]:
        """A value may be a text, a thing with a name, a reference to one, or a list of those."""
        names = []
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                item = self._by_id.get(str(item.get("@id")), {}) | item
                parts = _texts([item.get("givenName"), item.get("familyName")])
                item = item.get("name") or item.get("@value") or " ".join(parts)
            names += _texts(item)
        return names

    def _meta(self, *names: str) -> list[str]:
        return _texts(self._parsed.meta(*names))

    @cached_property
    def _site_names(self) -> set[str]:
        sites = self._of_type(_SITE)
        names = self._meta("og:site_name", "application-name") + self._stated("publisher")
        names += [name for node in sites for name in _texts(node.get("name"))]
        host = site_of(self._parsed.url)
        return {_letters(name) for name in (*names, host, *host.split(".")[:-1])} - {""}

    @cached_property
    def title(self) -> str | None:
        parsed = self._parsed
        stated = [*self._stated("headline"), *self._meta("og:title", "twitter:title"), parsed.title]
        titles = (
            title
            for title in map(self._without_the_site, stated)
            if title and not self.is_site(title)
        )
        return next(titles, None) or parsed.heading or parsed.title or None

    def _without_the_site(self, title: str) -> str:
        while _SEPARATOR.search(title) and (shorter := self._without_a_label(title)) is not None:
            title = shorter
        return title.strip()

    def _without_a_label(self, title: str) -> str | None:
        """The title without the site's name or a section at one end. None if it has neither."""
        heading = _letters(self._parsed.heading)
        marks = list(_SEPARATOR.finditer(title))
        if _letters(title) == heading:
            return None
        has_own_heading = heading and heading not in self._site_names
        rest = title[: marks[-1].start()]
        last = title[marks[-1].end() :]
        if self.is_site(last) or (has_own_heading and _letters(rest).startswith(heading)):
            return rest
        if has_own_heading and self._follows_labels(title, heading):
            return _ending_that_is(heading, title)
        return _after_the_site(title, marks) if self.is_site(title[: marks[0].start()]) else None

    def _follows_labels(self, title: str, heading: str) -> bool:
        """Whether it is the page's heading after short parts, such as a site and a section."""
        parts = _SEPARATOR.split(title)
        labels = list(takewhile(lambda part: len(part.split()) <= _WORDS_OF_A_SECTION, parts[:-1]))
        rests = (_letters("".join(parts[n:])) for n in range(1, len(labels) + 1))
        return heading in rests and len(labels) > 1 and len(heading) >= len(_letters(parts[0]))

    def is_site(self, part: str) -> bool:
        """Whether it is the name of the site."""
        letters = _letters(part)
        return any(
            name == letters
            or (len(name) > 4 and letters.startswith(name) and len(letters) < len(name) + 12)
            for name in self._site_names
        )

    @cached_property
    def author(self) -> str | None:
        in_tags = (list(filter(_is_no_url, self._meta(name))) for name in _AUTHOR)
        stated = (
            self._stated("author") or self._stated("creator") or next(filter(None, in_tags), [])
        )
        people = (name for text in filter(_may_be_names, stated) for name in _each_person(text))
        return "; ".join(dict.fromkeys(tidy_name(name) or name for name in people)) or None

    @property
    def may_name_the_site(self) -> bool:
        """Whether its author is from <meta name=author>, where many themes name their maker."""
        return bool(self._meta("author")) and not (
            self._stated("author") or self._stated("creator")
        )

    @cached_property
    def published(self) -> str | None:
        """Of the spellings of one day, the most exact."""
        stated = self._stated("datePublished") + self._meta(*_PUBLISHED)
        dates = list(filter(None, map(self._date, stated)))
        if not dates:
            weak = map(self._date, self._stated("dateCreated") + self._meta("date", "dc.date"))
            dates = [value for value in weak if value and not self.is_fetch_time(value)]
        same_day = [value for value in dates if value[:10] == dates[0][:10]]
        return max(
            same_day,
            key=lambda value: ("T" in value, bool(re.search(r"Z$|T.*[+-]", value))),
            default=None,
        )

    @property
    def date_in_the_url(self) -> str | None:
        """The day or the month in an address such as /2020/05/06/title."""
        match = _DATE_IN_A_PATH.search(target_of(self._parsed.url).partition("?")[0])
        day = match and machine_date("-".join(part.zfill(2) for part in match.groups() if part))
        return day if day and day <= self.now.date().isoformat() else None

    def _date(self, text: str) -> str | None:
        if exact := machine_date(text):
            return exact
        written = DateReader(self._parsed.language, self.now).find(text[:100])
        return written.value if written and not written.is_relative else None

    def is_fetch_time(self, value: str) -> bool:
        """Whether it may be only the moment at which the server made the page."""
        if "T" not in value:
            return len(value) == 10 and abs((date.fromisoformat(value) - self.now.date()).days) < 1
        moment = datetime.fromisoformat(value)
        gap = abs((moment.replace(tzinfo=moment.tzinfo or UTC) - self.now).total_seconds())
        # Without a zone, it can be off by any number of half hours.
        return gap < 300 if moment.tzinfo else gap < 15 * 3600 and (gap + 120) % 1800 < 240

    @cached_property
    def licence(self) -> str | None:
        stated = (text for node in self._own for text in _licences_in(node))
        linked = map(self._parsed.resolve, filter(None, self._licence_links()))
        in_tags = self._meta("dcterms.license", "dc.rights.license", "license")
        return next(filter(None, chain(stated, linked, in_tags)), None)

    def _licence_links(self) -> list[str]:
        """A link in a figure gives the licence of a picture."""
        parsed = self._parsed
        as_copyright = [href for href in parsed.related("copyright") if "licenses" in href]
        return parsed.related("license") + as_copyright or [
            link.attrs.sget("href")
            for link in parsed.tree.css("a[rel~=license]")
            if not any(outer.tag in ("figure", "figcaption") for outer in ancestors(link))
        ]

    @property
    def body(self) -> str:
        """The text or HTML in its JSON-LD, unless that is for subscribers only."""
        for node in self._own:
            text = node.get("articleBody")
            is_free = node.get("isAccessibleForFree", True)
            if isinstance(text, str) and str(is_free).lower() != "false":
                return text
        return ""

    @property
    def summary(self) -> str | None:
        return next(
            iter(self._stated("description") + self._meta("og:description", "description")), None
        )

    @property
    def section(self) -> str | None:
        return next(iter(self._stated("articleSection") + self._meta("article:section")), None)

    @property
    def keywords(self) -> list[str]:
        lists = (
            self._stated("keywords")
            or self._meta("article:tag")
            or self._meta("news_keywords", "keywords")[:1]
        )
        words = (word.strip() for text in lists for word in text.split(","))
        return list(dict.fromkeys(filter(None, words)))

    @cached_property
    def canonical(self) -> str | None:
        stated = self._parsed.related("canonical") or self._meta("og:url")
        return self._parsed.resolve(stated[0]) if stated and stated[0].strip() else None


def _each_person(text: str) -> list[str]:
    """ "Anna Frei und Lea Roth" are two, and "Science and Technology Desk" is one."""
    names = _BETWEEN_NAMES.split(text)
    return names if all(1 <= name.count(" ") <= 3 for name in names[:2]) else [text]


def _is_no_url(text: str) -> bool:
    return "://" not in text


def _may_be_names(text: str) -> bool:
    return _is_no_url(text) and len(text) < _LONGEST_LIST_OF_NAMES and not is_a_leftover(text)


def _licences_in(node: Node) -> list[str]:
    value = node.get("license")
    if isinstance(value, dict):
        value = value.get("url") or value.get("@id") or value.get("name")
    return _texts(value)


def _ending_that_is(heading: str, title: str) -> str:
    endings = (title[mark.end() :] for mark in _SEPARATOR.finditer(title))
    return next(ending for ending in endings if _letters(ending) == heading)


def _after_the_site(title: str, marks: list[re.Match[str]]) -> str:
    """What is left may begin with a section, in a few words before the same mark."""
    if len(marks) > 1 and marks[1][0] == marks[0][0]:
        section = title[marks[0].end() : marks[1].start()]
        if len(section.split()) <= _WORDS_OF_A_SECTION:
            return title[marks[1].end() :]
    return title[marks[0].end() :]


def _texts(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    texts = (" ".join(html.unescape(item).split()) for item in values if isinstance(item, str))
    return list(filter(None, texts))


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())
