"""What a page says about each of its documents, and the names and hashes that follow from it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from corpusmith.encoding.hashing import digest, short_hash
from corpusmith.text.identity import sentence_key
from corpusmith.urls.parsing import site_of, target_of
from corpusmith.urls.threads import PlaceOnSite, is_spelt_as_a_view, place_of, post_named_by
from corpusmith.values.documents import Document

RARE_ID = 100
"""Few threads are longer, so few posts of a site share a larger id."""
_SHORTEST_OWN_TEXT = 40
"""In characters. Many people write a shorter one, such as "Thank you!"."""
_LONGEST_LONE_POST = 5000
"""A longer article is not compared with posts, which saves time."""
TO_THE_DAY = len("2000-01-31")
_TO_THE_MINUTE = len("2000-01-31T12:00")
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


def series_of(place: PlaceOnSite, title: str | None) -> int:
    return hash_of(place.thread, plain_title(title))


@lru_cache(maxsize=1000)
def plain_title(title: str | None) -> str:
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
            version.series = hash_of(thread)
        if version.is_page:
            _name_article(version, document, canonical, articles)
        else:
            _name_post(version, len(document.text), bylines[version.writer, version.minute] == 1)
        version.standing = _standing(version)
        version.is_alone = len(versions) == 1
    return versions


def _place_among(url: str, documents: Sequence[Document]) -> PlaceOnSite:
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


def _stated(
    document: Document, place: int, url: str, here: PlaceOnSite, title: str | None
) -> Evidence:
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


def _home_of(document: Document, url: str, here: PlaceOnSite) -> PlaceOnSite:
    """The place of its own thread or article, which may be another than its page's."""
    home_url = document.thread or (document.is_copy and document.link) or url
    if home_url == url:
        return here
    return place_of(home_url, _as_number(document.id), document.kind != "article")


def _as_number(post_id: int | str | None) -> int | None:
    return post_id if isinstance(post_id, int) else None


def _rank(document: Document, here: PlaceOnSite, home: PlaceOnSite) -> Rank:
    if document.kind == "article":
        return Rank.VIEW if here.is_permalink or here.address != here.article else Rank.HOME
    is_elsewhere = home.thread != here.thread or _jumps_into_another_thread(document, here)
    return Rank.VIEW if here.is_permalink or is_elsewhere else Rank.HOME


def _jumps_into_another_thread(post: Document, here: PlaceOnSite) -> bool:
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
        places = writers[post.wording, post.published]
        place = places.setdefault(post.writer, len(places))
        if place and not post.has_id:
            post.wording = hash_of(post.wording, place)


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
        article.by_text = hash_of(
            site_without_mobile(article.host), short_hash(sentence_key(document.text))
        )
    if article.rank < Rank.HOME:
        article.stands_for = address(url)
    elif canonical and not document.part and _is_another_page_of_its_site(canonical, url):
        article.rank = int(Rank.VIEW)
        article.stands_for = address(canonical)
        article.only_repeats = is_spelt_as_a_view(url, canonical)


def _is_another_page_of_its_site(other: str, url: str) -> bool:
    return site_without_mobile(site_of(other)) == site_without_mobile(site_of(url)) and address(
        other
    ) != address(url)


def site_without_mobile(host: str) -> str:
    """The same for a host and its copy for phones."""
    return _MOBILE.sub("", host)


def _name_post(post: Evidence, length: int, has_own_byline: bool) -> None:
    byline = f"{post.writer} {post.published}"
    if post.has_id:
        post.name = digest(
            f"{post.series} {post.number} {page_of_its_number(post)} {post.minute or byline}"
        )
    else:
        post.name = digest(f"{post.series} {byline} {post.wording}")
    mark_post(post, length, has_own_byline)
    if post.opens_its_page:
        post.stands_for = post.stands_for or address(post.url)


def mark_post(post: Evidence, length: int, has_own_byline: bool) -> None:
    """Set the hashes under which it is found. `length` is that of its text."""
    site = site_without_mobile(post.host)
    thread = place_of(post.original_url, _as_number(post.number)).thread
    post.by_place = _place_mark(post, thread, has_own_byline)
    short_text = (post.writer, (post.published or thread)[:TO_THE_DAY])
    post.by_text = hash_of(site, post.wording, *(short_text if length < _SHORTEST_OWN_TEXT else ()))


def _place_mark(post: Evidence, thread: str, has_own_byline: bool) -> int:
    if post.has_id:
        is_site_wide = (
            has_an_id_from(post, RARE_ID) or post_named_by(post.link or "") == post.number
        )
        return hash_of(site_without_mobile(post.host) if is_site_wide else thread, post.number)
    is_signed = post.author and post.minute and has_own_byline
    return hash_of(thread, post.writer, post.minute if is_signed else post.wording)


def has_an_id_from(post: Evidence, least: int) -> bool:
    return isinstance(post.number, int) and post.number >= least


def page_of_its_number(post: Evidence) -> int:
    """The number of its page, if its id may be only its place there. Else 0."""
    is_a_place = isinstance(post.number, int) and post.number <= post.place_on_page + 1
    return post.page_number if is_a_place else 0


def hash_of(*parts: object) -> int:
    return short_hash(digest(" ".join(map(str, parts))))
