"""Decide which documents on different pages are one and the same.

Each page gives some evidence about a document: its id, author, time, text, permalink and thread.

- An **article** is named by its URL, without the parts that only choose a view.
- Two **posts** are one if `is_same_post` finds that their evidence agrees. The `marks` of a post
  are hashes under which the store finds the few others that are worth comparing with it.
- A page can also **stand for** another: an AMP page for its canonical page, or a thread for the
  article that it seemed to be while it had one post. They are one if they share their text.
- A page that has just the text of a post **is** that post, though it shows no byline.

All of this goes by the pages alone, and never by which of them came first.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeVar

from corpusmith.dates import DAY, period_of
from corpusmith.documents import Document
from corpusmith.hashing import digest, short_hash
from corpusmith.text.identity import sentence_key
from corpusmith.urls.parsing import site_of, target_of
from corpusmith.urls.threads import Place, is_spelt_as_a_view, place_of, post_named_by

_SURELY_SITE_WIDE = 10_000
"""A smaller id may be only the post's place in its thread."""
_RARELY_A_PLACE = 100
"""Few threads are longer, so few posts of a site share a larger id."""
_SHORTEST_OWN_TEXT = 40
"""In characters. Many people write a shorter one, such as "Thank you!"."""
_LONGEST_LONE_POST = 5000
"""A longer article is not compared with posts, which saves time."""
_TO_THE_DAY, _TO_THE_MINUTE = len("2000-01-31"), len("2000-01-31T12:00")
_ZONE_STEP = 900
"""All time zones are a multiple of a quarter of an hour apart."""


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
    """Documents with the same name are the same. Others can be, too."""
    host: str
    url: str
    own_thread: str
    """The host, a space and the thread as this page names it."""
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
    """Its mark by its id or else by its byline, which outlast an edit."""
    by_text: int | None
    """Its mark by its text, which is the same in every view."""
    stands_for: int | None
    """The `address` of the page that it copies, is a view of, or opens with."""
    original: bytes | None
    """The name of the article that it is, if they share their text."""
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
    def has_id(self) -> bool:
        return self.number is not None

    @property
    def writer(self) -> str:
        return (self.author or "").casefold()

    @property
    def minute(self) -> str | None:
        return self.published[:_TO_THE_MINUTE] if self.published and "T" in self.published else None


E = TypeVar("E", bound=Evidence)


def address(url: str) -> int:
    """The same for all views of an article."""
    return short_hash(article_name(url))


def address_of_original(url: str) -> int | None:
    """None for a page that is no original: a view, or a front page, which some sites call the
    canonical URL of all their pages."""
    place = place_of(url)
    is_original = not (place.is_permalink or place.is_comment_page) and target_of(url) != "/"
    return address(url) if is_original else None


def reference(name: str | int) -> int:
    """Of a document's id, URL or text."""
    return short_hash(sentence_key(str(name).partition("://")[2] or str(name)))


def article_name(url: str) -> bytes:
    return digest(place_of(url).article)


def thread_name(url: str, has_posts: bool = True) -> str:
    return f"{site_of(url)} {place_of(url, None, has_posts).thread}"


def thread_id(thread: str) -> str:
    return digest(f"thread {thread}").hex()


def evidence_on(url: str, documents: Sequence[Document], canonical: str | None) -> list[Evidence]:
    """For each of a page's documents."""
    has_posts = any(each.kind == "post" and not each.is_copy for each in documents)
    here = _place_among(url, documents, has_posts)
    found = [_stated(each, n, url, here, has_posts) for n, each in enumerate(documents)]
    # An id or a byline that two different posts of one page have cannot tell which is which.
    ids = Counter(number for number, _ in {(each.number, each.wording) for each in found})
    bylines = Counter((each.writer, each.minute) for each in found)
    twins = Counter[object]()
    for each, document in zip(found, documents, strict=True):
        if ids[each.number] > 1 and each.kind != "article":
            each.number = None
        if each.is_page:
            _name_article(each, document, canonical)
            twins[each.name] += 1
            each.name = _nth(each.name, twins[each.name])
        else:
            if not each.has_id:
                twins[twin := (each.wording, each.published)] += 1
                each.wording = short_hash(_nth(each.wording.to_bytes(8, signed=True), twins[twin]))
            _name_post(each, len(document.text), bylines[each.writer, each.minute] == 1)
        each.standing = _standing(each)
        each.is_alone = len(found) == 1
    return found


def _standing(version: Evidence) -> int:
    """In the order of their weight: it is no copy; it is a post, and not the article that this was
    taken for; it is no other view; and it shows an id, which an archive view does not."""
    merits = (
        version.rank > Rank.COPY,
        not version.is_page,
        version.rank == Rank.HOME,
        version.has_id,
    )
    return sum(merit << weight for weight, merit in enumerate(reversed(merits)))


def _place_among(url: str, documents: Sequence[Document], has_posts: bool) -> Place:
    """A URL such as /groups/12/post/17 is no permalink if its page has no post 17.

    One with ?r=17 is, if that is how the page links to its post 17.
    """
    here, ids = place_of(url, None, has_posts), {each.id for each in documents} - {None}
    for each in documents if has_posts and not here.is_permalink else ():
        if isinstance(each.id, int) and (each.link or "").partition("#")[0].endswith(f"={each.id}"):
            there = place_of(url, each.id) if f"={each.id}" in url else here
            here = there if there.is_permalink else here
    is_mistaken = here.post is not None and ids and here.post not in ids
    return place_of(url, None, has_posts=False) if is_mistaken else here


def _stated(
    document: Document, place_on_page: int, url: str, here: Place, has_posts: bool
) -> Evidence:
    host = site_of(url)
    number = document.id if isinstance(document.id, int) else None
    home: Place = here
    if elsewhere := document.thread or (document.link if document.is_copy else None):
        home = place_of(elsewhere, number, has_posts or document.kind != "article")
    if document.kind == "article":
        is_view = here.is_permalink or here.is_comment_page
    else:
        is_view = here.is_permalink or home.thread != here.thread
    return Evidence(
        name=b"",
        host=host,
        url=url,
        own_thread=f"{host} {home.thread}",
        page_number=here.page,
        place_on_page=place_on_page,
        rank=int(Rank.COPY if document.is_copy else Rank.VIEW if is_view else Rank.HOME),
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
        original=None,
        is_alone=False,
        answers=None if document.reply_to is None else reference(document.reply_to),
        stands_for=short_hash(digest(home.thread)) if document.is_copy or is_view else None,
        only_repeats=document.is_copy or is_view,
    )


def _letters_of(document: Document) -> bytes:
    if document.kind == "article":  # It is long, and only ever compared with its own versions.
        return digest(document.text)
    key = sentence_key(document.text or " ".join(document.quoted))
    return digest(document.text) if key == sentence_key("") else key


def _name_article(article: Evidence, document: Document, canonical: str | None) -> None:
    url = document.link if document.is_copy and document.link else article.url
    name = place_of(url).article
    article.name = digest(f"{name} {document.part}" if document.part else name)
    is_on_its_site = not document.part and site_of(canonical or "") == article.host
    if _SHORTEST_OWN_TEXT <= len(document.text) < _LONGEST_LONE_POST and not document.part:
        article.by_text = _mark(article.host, short_hash(sentence_key(document.text)))
    if article.rank < Rank.HOME:
        article.stands_for = address(url)
    elif is_on_its_site and canonical and address(canonical) != address(url):
        article.rank, article.stands_for = int(Rank.VIEW), address(canonical)
        article.original = article_name(canonical)
        article.only_repeats = is_spelt_as_a_view(url, canonical)


def _name_post(post: Evidence, length: int, has_own_byline: bool) -> None:
    byline = f"{post.writer} {post.published}"
    if post.has_id:
        scope = post.host if _is_surely_site_wide(post) else post.own_thread
        page = post.page_number if _is_place_on_page(post) else 0
        post.name = digest(f"{scope} {post.number} {page} {post.minute or byline}")
        is_rare = _is_site_wide(post) or _is_at_least(post, _RARELY_A_PLACE)
        post.by_place = _mark(post.host if is_rare else post.own_thread, post.number)
    else:
        post.name = digest(f"{post.own_thread} {byline} {post.wording}")
        is_signed = post.author and post.minute and has_own_byline
        post.by_place = _mark(
            post.own_thread, post.writer, post.minute if is_signed else post.wording
        )
    short_text = (post.writer, (post.published or post.own_thread)[:10])
    post.by_text = _mark(
        post.host, post.wording, *(short_text if length < _SHORTEST_OWN_TEXT else ())
    )
    if post.place_on_page == 0 and post.rank > Rank.COPY:
        post.stands_for = post.stands_for or address(post.url)
        post.original = article_name(post.url)


def marks(post: Evidence) -> list[int]:
    """Where to look for it by place. Another page may know better whether its id is site-wide."""
    if not post.has_id:
        return [post.by_place] if post.by_place else []
    return [_mark(post.host, post.number), _mark(post.own_thread, post.number)]


def is_same_post(one: Evidence, other: Evidence) -> bool:
    if one.name == other.name:
        return True
    same_thread, same_text = one.own_thread == other.own_thread, one.wording == other.wording
    same_author = bool(one.author) and one.writer == other.writer
    may_be_same_author = same_author or not (one.author and other.author)
    same_minute = _is_same_minute(one, other)
    if one.has_id and one.number == other.number:
        return _is_same_with_id(one, other, same_author, may_be_same_author)
    if one.has_id and other.has_id:
        # Where posts are counted, the later ones move up when one is deleted.
        is_long = one.by_text == _mark(one.host, one.wording)
        same_time = same_minute or (is_long and one.published == other.published)
        return same_thread and same_text and same_author and same_time
    if not same_text:
        # Two guests can write in one minute, so only the same page can show that this is an edit.
        is_one_place = one.url == other.url or Rank.COPY in (one.rank, other.rank)
        return is_one_place and same_thread and same_author and same_minute
    if same_thread:
        return same_minute or (may_be_same_author and _may_be_same_time(one, other, any_day=True))
    is_dated = bool(one.published and other.published)
    if Rank.COPY in (one.rank, other.rank) and may_be_same_author and same_minute:
        return True  # A member's list of posts need not repeat the name.
    return same_author and is_dated and _may_be_same_time(one, other, any_zone=True)


def _is_same_with_id(one: Evidence, other: Evidence, same_author: bool, may_be: bool) -> bool:
    """`may_be` is whether the authors may be the same. A member can take another name."""
    same_thread, same_time = one.own_thread == other.own_thread, _may_be_same_time(one, other)
    if one.wording == other.wording:
        return same_thread or (same_time and (same_author or _is_same_minute(one, other)))
    if _is_surely_site_wide(one) and same_author:
        return True
    if same_thread and not isinstance(one.number, int):
        return may_be or same_time
    starts_anew = _is_place_on_page(one) and _is_place_on_page(other)
    if starts_anew and one.page_number != other.page_number and one.rank == other.rank:
        return False
    is_in_reach = same_thread or _is_site_wide(one) or _is_site_wide(other)
    is_by_same_hand = may_be if same_thread else same_author
    return is_in_reach and same_time and (is_by_same_hand or _is_same_minute(one, other))


def only_shows_the_post(one: Evidence, other: Evidence) -> bool:
    """Whether one of them is an article that has a post's text and nothing else."""
    may_be_same_author = not (one.author and other.author) or one.writer == other.writer
    return one.is_page != other.is_page and one.by_text == other.by_text and may_be_same_author


def is_same_thread(one: Evidence, other: Evidence) -> bool:
    """Whether two pages that show the same post are views of one thread.

    A list of recent posts shares posts with many threads, but not their start and their title.
    """
    if one.place_on_page or other.place_on_page or Rank.COPY in (one.rank, other.rank):
        return False
    if one.is_page or other.is_page:
        return one.name == other.original or other.name == one.original
    short, long = sorted(((each.title or "").casefold() for each in (one, other)), key=len)
    return bool(short and short in long) or Rank.VIEW in (one.rank, other.rank)


def home_among(versions: Iterable[E], date: Callable[[E], float]) -> E:
    """The newest page of the highest standing says how the document reads.

    Of the pages that agree with it, the home is the one with the plainest URL, unless that shows a
    post apart from the others.
    """

    def plainness(each: E) -> tuple[bool, int, int, str, float, int]:
        is_apart = each.is_alone and not each.is_page
        return is_apart, each.page_number, len(each.url), each.url, -date(each), each.place_on_page

    def reading(each: E) -> tuple[int, int, str, str]:
        return each.standing, each.wording, each.author or "", each.published or ""

    ordered = sorted(versions, key=lambda each: (plainness(each), reading(each)))
    newest = max(ordered, key=lambda each: (each.standing, date(each)))
    return next(each for each in ordered if reading(each) == reading(newest))


def fingerprints(version: Evidence, to_keep: bool = False) -> list[int]:
    """Hashes by which a forgotten document is known again, without any of its evidence.

    Where a post's id may pass to the next post, that is not among those `to_keep`.
    """
    found = [short_hash(version.name)]
    if version.by_text and not version.is_page:
        found.append(_mark(version.by_text, version.writer, (version.published or "")[:10]))
    if version.is_page and version.only_repeats and version.original and not to_keep:
        found.append(short_hash(version.original))
    is_dated = len(version.published or "") >= _TO_THE_DAY
    is_lasting = not (version.has_id and is_dated) or _is_surely_site_wide(version)
    if version.by_place and (is_lasting or not to_keep):
        page = version.page_number if _is_place_on_page(version) or not version.has_id else 0
        found.append(_mark(version.by_place, version.writer, page))
    return found


def _is_at_least(post: Evidence, least: int) -> bool:
    return isinstance(post.number, int) and post.number >= least


def _is_surely_site_wide(post: Evidence) -> bool:
    return _is_at_least(post, _SURELY_SITE_WIDE)


def _is_site_wide(post: Evidence) -> bool:
    """A permalink that needs nothing but the id shows that, too."""
    is_enough = post.has_id and post.link is not None and post_named_by(post.link) == post.number
    return is_enough or _is_surely_site_wide(post)


def _is_place_on_page(post: Evidence) -> bool:
    return isinstance(post.number, int) and post.number <= post.place_on_page + 1


def _is_same_minute(one: Evidence, other: Evidence) -> bool:
    if not (one.minute and other.minute):
        return False
    return one.minute == other.minute or _seconds_apart(one, other) < 60


def _may_be_same_time(
    one: Evidence, other: Evidence, any_zone: bool = False, any_day: bool = False
) -> bool:
    """A date such as "2 months ago" can be off by one of its units.

    Two days are mostly stated ones, so they can be that far apart only with `any_day`.
    """
    if not (one.published and other.published):
        return True
    if len(one.published) == len(other.published) == _TO_THE_DAY and not any_day:
        return one.published == other.published
    apart = _seconds_apart(one, other)
    if one.minute and other.minute:
        is_another_zone = any_zone and apart < DAY and (apart + 59) % _ZONE_STEP < 120
        return is_another_zone or _is_same_minute(one, other)
    spans = (last - first for first, last in map(period_of, (one.published, other.published)))
    return apart <= max(spans)


def _seconds_apart(one: Evidence, other: Evidence) -> float:
    (first, last), (other_first, other_last) = (period_of(str(e.published)) for e in (one, other))
    return max(first - other_last, other_first - last, 0)


def _mark(*parts: object) -> int:
    return short_hash(digest(" ".join(map(str, parts))))


def _nth(name: bytes, count: int) -> bytes:
    return name if count == 1 else digest(f"{name.hex()} {count}")
