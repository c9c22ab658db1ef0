"""Decide which documents on different pages are one and the same, and which pages one thread.

A duplicate is a small fault, and a merge is a loss. So a number or the spelling of a URL counts
only where the title agrees too. Each test looks at two versions alone and gives the same answer
either way round, so the order in which pages arrive does not matter.

- An **article** is named by its address. Another view of it must share its text.
- Two **posts** are one if `is_same_post` says so. Their `by_place` and `by_text` are hashes under
  which the store finds the few others that are worth comparing.
- A **thread** has several names: the address of each of its pages, and aliases that its pages
  share. `corpusmith.corpus.threads` joins them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from corpusmith.dates import DAY, period_of
from corpusmith.documents import Document
from corpusmith.hashing import digest, short_hash
from corpusmith.text.identity import sentence_key
from corpusmith.urls.parsing import site_of, target_of
from corpusmith.urls.threads import Place, is_spelt_as_a_view, place_of, post_named_by

_LASTING_ID = 10_000
"""A smaller id may be only the post's place in its thread, which passes on when one is deleted."""
_RARE_ID = 100
"""Few threads are longer, so few posts of a site share a larger id."""
_SHORTEST_OWN_TEXT = 40
"""In characters. Many people write a shorter one, such as "Thank you!"."""
_LONGEST_LONE_POST = 5000
"""A longer article is not compared with posts, which saves time."""
_TO_THE_DAY, _TO_THE_MINUTE = len("2000-01-31"), len("2000-01-31T12:00")
_ZONE_STEP = 900
"""All time zones are a multiple of a quarter of an hour apart."""
_MOBILE = re.compile(r"^(?:m|amp|mobile?)\.")
_NOT_OF_A_TITLE = re.compile(
    r"^(?:re|aw) ?:|\(\d+/\d+\)|第? ?\d+ ?(?:页|頁|ページ)|\b(?:page|seite|p[aá]gina|sid[ae]|sivu"
    r"|stron[ay]|stran\w+|стр\w*|oldal|sayfa|trang|halaman|صفح[ةه])\.? \d+(?: ?(?:/|\w{1,3}) ?\d+)?"
)
_ALIAS = " ~"


class Rank(IntEnum):
    """How good a page's claim is to be a document's home."""

    COPY = 1
    """A listing, such as a tag page or a profile."""
    VIEW = 2
    """Its thread by way of a permalink, or another view of its article."""
    HOME = 3


@dataclass(slots=True)
class Evidence:
    """What one page says about one document."""

    name: bytes
    """The id that the document gets if this is its first version."""
    host: str
    url: str
    own_thread: str
    """The `thread_name` of its page, or of the page that it says it belongs to."""
    series: int
    """A hash that the pages of its thread share: of a layout's id, or of their URL and title."""
    page_number: int
    place_on_page: int
    rank: int
    standing: int
    """The page with the highest is the document's home."""
    kind: str
    number: int | str | None
    """The id that its site gives it."""
    link: str | None
    title: str | None
    author: str | None
    published: str | None
    wording: int
    """A hash of its letters and digits."""
    by_place: int | None
    """A hash of its id, its byline or its address, which outlasts an edit.

    An article that only repeats a post has none.
    """
    by_text: int | None
    """A hash of its text, which is the same in every view."""
    stands_for: int | None
    """The `address` of the page that it copies, is a view of, or opens."""
    is_alone: bool
    """Its page shows no other document."""
    answers: int | None
    """The `reference` to the document that it answers."""
    only_repeats: bool
    """It surely shows what the page that it stands for has, and so shares that page's opt-out."""

    @property
    def is_page(self) -> bool:
        """It is known by its URL. The sentences of its earlier versions stay in the corpus."""
        return self.kind == "article" and self.number is None

    @property
    def is_copy(self) -> bool:
        return self.rank == Rank.COPY

    @property
    def opens_its_page(self) -> bool:
        return self.place_on_page == 0 and not self.is_copy

    @property
    def original_url(self) -> str:
        """That of its page, or for a copy that of the page which it repeats."""
        return self.link if self.is_copy and self.link else self.url

    @property
    def has_id(self) -> bool:
        return self.number is not None

    @property
    def writer(self) -> str:
        return (self.author or "").casefold()

    @property
    def minute(self) -> str | None:
        return self.published[:_TO_THE_MINUTE] if self.published and "T" in self.published else None


def address(url: str) -> int:
    """The same for all views of an article."""
    return short_hash(digest(place_of(url).article))


def address_of_original(url: str) -> int | None:
    """None for a page that is no original: a view, or a front page, which some sites call the
    canonical URL of all their pages."""
    place = place_of(url)
    is_original = place.address == place.article and not place.is_permalink
    return address(url) if is_original and target_of(url) != "/" else None


def reference(name: str | int) -> int:
    """Of a document's id, URL or text."""
    return short_hash(sentence_key(str(name).partition("://")[2] or str(name)))


def thread_name(url: str) -> str:
    """The name that only this page has for its thread."""
    return f"{site_of(url)} //{place_of(url).address}"


def thread_by_spelling(url: str) -> str:
    """A name for all pages whose URLs are spelt as one thread's, whatever their titles."""
    return f"{site_of(url)} *{place_of(url).thread}"


def thread_aliases(version: Evidence, pager: Sequence[str] = ()) -> list[str]:
    """The names that its page shares with its thread's other pages, which `pager` leads to."""
    numbers = (series_of(place_of(url), version.title) for url in pager)
    return [f"{version.host}{_ALIAS}{number}" for number in (version.series, *numbers)]


def is_alias(thread: str) -> bool:
    return _ALIAS in thread


def thread_id(thread: str) -> str:
    return digest(f"thread {thread}").hex()


def series_of(place: Place, title: str | None) -> int:
    return _mark(place.thread, _plain_title(title))


@lru_cache(maxsize=1000)
def _plain_title(title: str | None) -> str:
    """Its letters and digits, without "Re:" and "Page 2"."""
    return re.sub(r"\W", "", _NOT_OF_A_TITLE.sub("", (title or "").casefold()))


def evidence_on(
    url: str, documents: Sequence[Document], canonical: str | None = None, thread: str | None = None
) -> list[Evidence]:
    """For each of a page's documents. `thread` is the id that a layout has found for them."""
    here = _place_among(url, documents)
    title = next((document.title for document in documents if not document.is_copy), None)
    versions = [_stated(document, n, url, here, title) for n, document in enumerate(documents)]
    _tell_apart(versions)
    bylines = Counter((version.writer, version.minute) for version in versions)
    articles = Counter[str]()
    for version, document in zip(versions, documents, strict=True):
        if thread and not version.is_copy:
            version.series = _mark(thread)
        if version.is_page:
            _name_article(version, document, canonical, articles)
        else:
            _name_post(version, len(document.text), bylines[version.writer, version.minute] == 1)
        version.standing, version.is_alone = _standing(version), len(versions) == 1
    return versions


def _place_among(url: str, documents: Sequence[Document]) -> Place:
    """A URL such as /groups/12/post/17 is no permalink if its page has no post 17.

    One with ?r=17 is, if its page has that post.
    """
    posts = [post.id for post in documents if post.kind == "post" and not post.is_copy]
    named = next((n for n in posts if isinstance(n, int) and url.endswith(f"={n}")), None)
    here = place_of(url, named if _links_so(documents, named) else None, bool(posts))
    is_mistaken = here.post is not None and any(posts) and here.post not in posts
    return place_of(url, None, has_posts=False) if is_mistaken else here


def _links_so(documents: Sequence[Document], post: int | None) -> bool:
    return any(f"={post}#" in f"{document.link}#" for document in documents)


def _stated(document: Document, place: int, url: str, here: Place, title: str | None) -> Evidence:
    """What needs no look at the page's other documents."""
    home = _home_of(document, url, here)
    rank = Rank.COPY if document.is_copy else _rank(document, here, home)
    # A listing's link may jump to a post, and its thread is then that of the plain URL.
    thread = home.thread if rank == Rank.COPY and home.is_permalink else home.address
    return Evidence(
        name=b"",
        host=site_of(url),
        url=url,
        own_thread=f"{site_of(url)} //{thread}",
        series=series_of(home, document.title or title),
        page_number=here.page,
        place_on_page=place,
        rank=int(rank),
        standing=0,
        kind=document.kind,
        number=document.id,
        link=document.link,
        title=document.title,
        author=document.author,
        published=str(document.published) if document.published else None,
        wording=short_hash(_letters_of(document)),
        by_place=None,
        by_text=None,
        stands_for=None if rank == Rank.HOME else short_hash(digest(home.thread)),
        is_alone=False,
        answers=None if document.reply_to is None else reference(document.reply_to),
        only_repeats=rank != Rank.HOME,
    )


def _home_of(document: Document, url: str, here: Place) -> Place:
    """The place of its own thread or article, which may be another than its page's."""
    home_url = document.thread or (document.is_copy and document.link) or url
    if home_url == url:
        return here
    return place_of(home_url, _as_number(document.id), document.kind != "article")


def _as_number(post_id: int | str | None) -> int | None:
    return post_id if isinstance(post_id, int) else None


def _rank(document: Document, here: Place, home: Place) -> Rank:
    if document.kind == "article":
        return Rank.VIEW if here.is_permalink or here.address != here.article else Rank.HOME
    is_elsewhere = home.thread != here.thread or _jumps_into_another_thread(document, here)
    return Rank.VIEW if here.is_permalink or is_elsewhere else Rank.HOME


def _jumps_into_another_thread(post: Document, here: Place) -> bool:
    """Whether its permalink does, as on a list of recent posts."""
    location, _, fragment = (post.link or "").partition("#")
    there = place_of(location, _as_number(post.id), post.kind == "post") if fragment else here
    return there.thread != here.thread and post_named_by(location) is None


def _letters_of(document: Document) -> bytes:
    if document.kind == "article":  # It is long, and only ever compared with its own versions.
        return digest(document.text)
    key = sentence_key(document.text or " ".join(document.quoted))
    return digest(document.text) if key == sentence_key("") else key


def _tell_apart(versions: Sequence[Evidence]) -> None:
    """An id that two posts of a page have is none, and two people's "Thanks!" are two posts."""
    ids = Counter(number for number, _ in {(post.number, post.wording) for post in versions})
    writers = defaultdict[object, dict[str, int]](dict)
    for post in (version for version in versions if version.kind != "article"):
        post.number = post.number if ids[post.number] == 1 else None
        own = writers[post.wording, post.published]
        if (place := own.setdefault(post.writer, len(own))) and not post.has_id:
            post.wording = _mark(post.wording, place)


def _standing(version: Evidence) -> int:
    """In the order of their weight: it is no copy; it is a post, and not the article that this was
    taken for; it is no other view; and it shows an id, which an archive view does not."""
    merits = (not version.is_copy, not version.is_page, version.rank == Rank.HOME, version.has_id)
    return sum(merit << weight for weight, merit in enumerate(reversed(merits)))


def _name_article(
    article: Evidence, document: Document, canonical: str | None, earlier: Counter[str]
) -> None:
    """`earlier` counts the names of the page's articles so far."""
    url = article.original_url
    name = f"{place_of(url).address} {document.part or ''}".rstrip()
    earlier[name] += 1
    article.name = digest(name if earlier[name] == 1 else f"{digest(name).hex()} {earlier[name]}")
    article.by_place = short_hash(article.name)
    if _SHORTEST_OWN_TEXT <= len(document.text) < _LONGEST_LONE_POST and not document.part:
        article.by_text = _mark(_site(article.host), short_hash(sentence_key(document.text)))
    if article.rank < Rank.HOME:
        article.stands_for = address(url)
    elif canonical and not document.part and _is_another_page_of_its_site(canonical, url):
        article.rank, article.stands_for = int(Rank.VIEW), address(canonical)
        article.only_repeats = is_spelt_as_a_view(url, canonical)


def _is_another_page_of_its_site(other: str, url: str) -> bool:
    return _site(site_of(other)) == _site(site_of(url)) and address(other) != address(url)


def _site(host: str) -> str:
    """The same for a host and its copy for phones."""
    return _MOBILE.sub("", host)


def _name_post(post: Evidence, length: int, has_own_byline: bool) -> None:
    byline = f"{post.writer} {post.published}"
    if post.has_id:
        post.name = digest(f"{post.series} {post.number} {_own_page(post)} {post.minute or byline}")
    else:
        post.name = digest(f"{post.series} {byline} {post.wording}")
    mark_post(post, length, has_own_byline)
    if post.opens_its_page:
        post.stands_for = post.stands_for or address(post.url)


def mark_post(post: Evidence, length: int, has_own_byline: bool) -> None:
    """Set the hashes under which it is found. `length` is that of its text."""
    site, thread = _site(post.host), place_of(post.original_url, _as_number(post.number)).thread
    post.by_place = _place_mark(post, thread, has_own_byline)
    short_text = (post.writer, (post.published or thread)[:_TO_THE_DAY])
    post.by_text = _mark(site, post.wording, *(short_text if length < _SHORTEST_OWN_TEXT else ()))


def _place_mark(post: Evidence, thread: str, has_own_byline: bool) -> int:
    if post.has_id:
        is_site_wide = _is_at_least(post, _RARE_ID) or post_named_by(post.link or "") == post.number
        return _mark(_site(post.host) if is_site_wide else thread, post.number)
    is_signed = post.author and post.minute and has_own_byline
    return _mark(thread, post.writer, post.minute if is_signed else post.wording)


def is_same_post(one: Evidence, other: Evidence) -> bool:
    """Whether they are two views of one post, or one of them is an edit of the other."""
    if one.wording != other.wording:
        return _is_an_edit(one, other)
    if one.has_id and other.has_id and one.number != other.number:
        return _has_moved_up(one, other)
    if one.has_id and other.has_id:
        is_near = _is_same_minute(one, other) or _are_in_one_thread(one, other)
        return is_near or _has_the_same_byline(one, other)
    return _is_another_view(one, other)


def _is_another_view(one: Evidence, other: Evidence) -> bool:
    """They have the same text, and at most one of them has an id."""
    if _is_same_minute(one, other):
        return _may_be_same_author(one, other) or _are_in_one_thread(one, other)
    if _are_in_one_thread(one, other):
        return _may_be_same_author(one, other) and _units_apart(one, other) <= 1
    return bool(one.published and other.published) and _has_the_same_byline(one, other)


def _has_the_same_byline(one: Evidence, other: Evidence) -> bool:
    return _is_same_author(one, other) and _may_be_same_time(one, other, any_zone=True)


def _has_moved_up(one: Evidence, other: Evidence) -> bool:
    """Where posts are counted, the later ones get other numbers when one is deleted."""
    is_long = one.by_text == _mark(_site(one.host), one.wording)
    same_time = _is_same_minute(one, other) or (is_long and one.published == other.published)
    return same_time and _is_same_author(one, other) and _are_in_one_thread(one, other)


def _is_an_edit(one: Evidence, other: Evidence) -> bool:
    """A teaser that is cut short counts as one too."""
    if one.by_place != other.by_place:
        return False
    if not _are_in_one_thread(one, other):
        return _is_in_a_moved_thread(one, other)
    if not one.has_id:
        # Two guests can write in one minute, so only the same page can show that this is an edit.
        return one.url == other.url or one.is_copy or other.is_copy
    if _own_page(one) != _own_page(other) and one.rank == other.rank:
        return False
    if not _may_be_same_author(one, other):
        return _is_same_minute(one, other)  # A member can take another name.
    return _has_a_lasting_id(one) or _may_be_same_time(one, other)


def _is_in_a_moved_thread(one: Evidence, other: Evidence) -> bool:
    same_byline = _is_same_author(one, other) and _is_same_minute(one, other)
    same_title = _plain_title(one.title) == _plain_title(other.title)
    return same_title and same_byline and _is_at_least(one, _RARE_ID)


def _are_in_one_thread(one: Evidence, other: Evidence) -> bool:
    """A listing does not give the thread's title, so there the link or a rare id must do."""
    if one.own_thread == other.own_thread or one.series == other.series:
        return True
    is_listed = (one.is_copy or other.is_copy) and one.by_place == other.by_place
    return is_listed and _may_be_same_time(one, other)


def has_only_its_text(article: Evidence, post: Evidence) -> bool:
    """Whether a page that shows no byline has a post's text and nothing else."""
    return article.by_text == post.by_text and _may_be_same_author(article, post)


def open_one_thread(one: Evidence, other: Evidence) -> bool:
    """Whether two pages that show the same document are views of one thread.

    A list of recent posts shares posts with many threads, but not their start and their title.
    """
    if not (one.opens_its_page and other.opens_its_page):
        return False
    short, long = sorted((_plain_title(one.title), _plain_title(other.title)), key=len)
    return bool(short and short in long) or Rank.VIEW in (one.rank, other.rank)


def fingerprints(version: Evidence, to_keep: bool = False) -> list[int]:
    """Hashes by which a forgotten document is known again, without any of its evidence.

    Where a post's id may pass to the next post, that is not among those `to_keep`.
    """
    name = short_hash(version.name)
    if version.is_page:
        is_a_view = version.only_repeats and not to_keep
        return [name, version.stands_for] if is_a_view and version.stands_for else [name]
    day = (version.published or "")[:_TO_THE_DAY]
    marks = [name, _mark(version.by_text, version.writer, day)]
    may_pass_on = version.has_id and len(day) == _TO_THE_DAY and not _has_a_lasting_id(version)
    page = _own_page(version) if version.has_id else version.page_number
    moment = version.minute or day if may_pass_on else ""
    return [*marks, _mark(version.series, version.by_place, version.writer, page, moment)]


def _is_at_least(post: Evidence, least: int) -> bool:
    return isinstance(post.number, int) and post.number >= least


def _has_a_lasting_id(post: Evidence) -> bool:
    return isinstance(post.number, str) or _is_at_least(post, _LASTING_ID)


def _own_page(post: Evidence) -> int:
    """The number of its page, if its id may be only its place there. Else 0."""
    is_a_place = isinstance(post.number, int) and post.number <= post.place_on_page + 1
    return post.page_number if is_a_place else 0


def _is_same_author(one: Evidence, other: Evidence) -> bool:
    return bool(one.author) and one.writer == other.writer


def _may_be_same_author(one: Evidence, other: Evidence) -> bool:
    return one.writer == other.writer or not (one.author and other.author)


def _is_same_minute(one: Evidence, other: Evidence) -> bool:
    if not (one.minute and other.minute):
        return False
    return one.minute == other.minute or _seconds_apart(one, other) < 60


def _may_be_same_time(one: Evidence, other: Evidence, any_zone: bool = False) -> bool:
    """Two stated days must be the same. A date such as "2 months ago" can be off by its unit."""
    if one.minute and other.minute:
        apart = _seconds_apart(one, other)
        is_another_zone = any_zone and apart < DAY and (apart + 59) % _ZONE_STEP < 120
        return is_another_zone or _is_same_minute(one, other)
    if len(one.published or "") == len(other.published or "") == _TO_THE_DAY:
        return one.published == other.published
    return _units_apart(one, other) <= 1


def _units_apart(one: Evidence, other: Evidence) -> float:
    """In days, months or years, whichever the less exact date gives. It is 0 without a date."""
    if not (one.published and other.published):
        return 0
    unit = max(last - first for first, last in map(period_of, (one.published, other.published)))
    return _seconds_apart(one, other) / max(unit, 1)


def _seconds_apart(one: Evidence, other: Evidence) -> float:
    (first, last), (other_first, other_last) = (period_of(str(e.published)) for e in (one, other))
    return max(first - other_last, other_first - last, 0)


def _mark(*parts: object) -> int:
    return short_hash(digest(" ".join(map(str, parts))))
