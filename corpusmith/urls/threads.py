"""What a URL's spelling hints about the article or the thread that its page shows.

A hint only ever removes a part of a URL that still names something without it. Where a number may
be all that tells two pages apart, as in /p/17 or /blog/?p=17, it stays.
"""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from corpusmith.encoding.hashing import digest, short_hash
from corpusmith.urls.parsing import canonical, view_of, without_noise

# Parameters that show the same text in another way, or jump to one post of it.
_VIEWS = re.compile(
    r"(?:replytocom|hilit|highlight|print|printable|amp|share|showcomment|cpage|comment[-_]?page"
    r"|unapproved|moderation-hash|do=findcomment|goto=(?:new|last|next)?(?:post|newest|oldest)"
    r"|viewfull)(?:=|$)",
    re.I,
)
_POST = re.compile(r"(?:post|post_?id|pid|p|msg|message|comment|comment_?id|reply)=\d+$", re.I)
_PAGE = re.compile(
    r"(?:page[-_]?(?:no|nr|num|number)?|paged|pg|seite|pagina|start|st|offset|limitstart)=(\d+)$",
    re.I,
)
_THREAD = re.compile(r"(?:t|tid|topic|topic_?id|thread|thread_?id|showtopic)=", re.I)
_BESIDE_A_THREAD = re.compile(r"(?:f|fid|forum|forum_?id|board|h|s|sid|view|sort|sk|sd)=", re.I)
_COMMENT_PAGE = re.compile(r"(?:/comment-page-|[?&]cpage=)(\d{1,9})(?:/?$|(?=&))")
_PAGE_IN_A_PATH = re.compile(
    r"(?:/(?:page|seite)[-_/]?|(?<=\d)/p[-_/]?|(?<=\d)-page-?)(\d{1,5})(?=/?$|\.html?$)"
)
_POST_IN_A_PATH = re.compile(r"(?<=\d)/(?:post|msg|message|comment)[-_/]?\d+/?$")
_ONLY_A_POST = re.compile(
    r"[?&](?:p|pid|post|post_?id|msg)=(\d+)|/(?:p|posts?|comments?|messages?)/(\d+)(?:$|/)", re.I
)
_SMF_TOPIC = re.compile(r"(topic[=,]\d+)\.(?:(\d{1,9})|msg\d+|new)")
_ID_OR_SLUG = re.compile(
    r"[?&](?!(?:lang|style|theme)=)[^&]*\d|/[^/?]*/(?:[^/?]*/)*[^/?]*(?:\d|\w-\w)[^/?]*(?<!\.php)$"
)
_SHORT_FOR_PAGE = re.compile(r"/p[-_/]?\d+(?:\.html?)?$")
_PLAIN = re.compile(r"https?://(?:www\.)?([\w.:/~-]+)", re.A)
_MAY_NAME_A_PART = re.compile(r"page|seite|\d/(?:p|msg|message|comment)")
_NUMBER = re.compile(r"[0-9]{1,18}")
_WORD = re.compile(r"[^\W_]+")
_VIEW_WORDS = frozenset(
    [
        "amp",
        "print",
        "printable",
        "m",
        "mobile",
        "output",
        "outputtype",
        "view",
        "format",
        "html",
        "htm",
        "true",
        "1",
    ]
)


class PlaceOnSite(NamedTuple):
    """What a URL says about its page."""

    address: str
    """The URL without its scheme, "www." and noise."""
    article: str
    """One name for the views of an article, without a scheme."""
    thread: str
    """One name for all pages of a thread or an article."""
    page: int
    """A number that grows from each page of the thread to the next."""
    is_permalink: bool
    """Whether it shows the thread by way of one post, or in another view."""
    post: int | None = None
    """The number of the post that it seems to jump to."""


@lru_cache(maxsize=2000)
def place_of(url: str, post: int | None = None, has_posts: bool = True) -> PlaceOnSite:
    """`post` is the number of the post whose permalink the URL is.

    A list of posts that has a page number is paged. On another page, page=5 may name an article.
    """
    if post is None and (plain := _PLAIN.fullmatch(url)) and not _MAY_NAME_A_PART.search(url):
        name = plain[1].rstrip("/")  # Most URLs are like this, and mining asks about each.
        return PlaceOnSite(name, name, name, 0, is_permalink=False)
    if not url.startswith(("http://", "https://")):
        return PlaceOnSite(url, url, url, 0, is_permalink=False)
    if view := view_of(url):
        name = place_of(url.partition("#")[0]).article + view
        return PlaceOnSite(name, name, name, 0, is_permalink=False)
    plain_url = canonical(without_noise(url.partition("#")[0])).partition("//")[2]
    return _taken_apart(plain_url.removeprefix("www."), post, has_posts)


def _taken_apart(url: str, post: int | None, has_posts: bool) -> PlaceOnSite:
    comment_page = _COMMENT_PAGE.search(url)
    path, _, query = url.partition("?")
    parameters = list(filter(None, re.split("[&;]", query)))
    address = _name(path, parameters)
    path = _COMMENT_PAGE.sub("", path)
    shown = [part for part in parameters if not _VIEWS.match(part)]
    article = _name(path, shown)
    page = int(comment_page[1]) if comment_page else 0
    is_view = len(shown) < len(parameters) and not comment_page
    if match := _SMF_TOPIC.search(article):
        thread = f"{path.partition('topic')[0]}?{match[1]}"
        return PlaceOnSite(address, article, thread, int(match[2] or 0), not match[2])
    thread, number = _without_page(path, shown) if has_posts else _without_list_page(path, shown)
    place = PlaceOnSite(address, article, thread, number, is_view and not number)
    place = _with_its_post(place, post) if has_posts else place
    return place._replace(thread=_without_its_board(place.thread), page=place.page or page)


def _without_list_page(path: str, parameters: list[str]) -> tuple[str, int]:
    """On a page without posts, a number such as p=5 may name an article."""
    name, number = _without_page(path, parameters)
    if _SHORT_FOR_PAGE.search(path) or not _names_something(name):
        return _name(path, parameters), 0
    return name, number


def _with_its_post(place: PlaceOnSite, post: int | None) -> PlaceOnSite:
    """If the thread's name ends in a post, the URL is that post's permalink."""
    thread = _without_post(place.thread, post)
    if thread == place.thread:
        return place
    if match := re.search(r"\?id=\d+&p=(\d{1,9})$", place.thread):  # FluxBB counts its pages in p.
        return place._replace(thread=thread, page=int(match[1]), is_permalink=False)
    dropped = Counter(_NUMBER.findall(place.thread)) - Counter(_NUMBER.findall(thread))
    return place._replace(thread=thread, is_permalink=True, post=next(map(int, dropped), None))


def _without_its_board(thread: str) -> str:
    location, _, query = thread.partition("?")
    parameters = query.split("&")
    if any(map(_THREAD.match, parameters)):
        return _name(location, [part for part in parameters if not _BESIDE_A_THREAD.match(part)])
    return thread


def thread_hint(url: str) -> int:
    """A hash that is the same for the URLs that may show the same posts."""
    return short_hash(digest(place_of(url).thread))


def is_spelt_as_a_view(url: str, original: str) -> bool:
    """Whether it adds "amp" or "print", or differs only in such words.

    Some sites give a section as the canonical URL of all its articles."""
    ours, theirs = (
        set(_WORD.findall(place_of(address).article.lower())) for address in (url, original)
    )
    return ours ^ theirs <= _VIEW_WORDS or not (ours - theirs).isdisjoint(["amp", "print"])


def post_named_by(url: str) -> int | None:
    """The number of the post that it may lead to, if it does not name that post's thread."""
    match = _ONLY_A_POST.search(place_of(url).thread)
    return int((match[1] or match[2])[:18]) if match else None


def _without_page(path: str, parameters: list[str]) -> tuple[str, int]:
    numbers = [match[1] for match in map(_PAGE.match, parameters) if match]
    name = _name(path, [part for part in parameters if not _PAGE.match(part)])
    if match := _PAGE_IN_A_PATH.search(name) or _PAGE_IN_A_PATH.search(name.partition("?")[0]):
        return (name[: match.start()] + name[match.end() :]).rstrip("/"), int(match[1])
    return name, int(numbers[-1][:9]) if numbers else 0


def _without_post(thread: str, post: int | None) -> str:
    path, _, query = thread.partition("?")
    rest = [part for part in query.split("&") if part and not _names_the_post(part, post)]
    names_a_thread = any(not _BESIDE_A_THREAD.match(part) for part in rest)
    shorter = _name(path, rest)
    if not (_names_something(shorter) and (names_a_thread or not rest)):
        shorter = thread
    shorter = _POST_IN_A_PATH.sub("", shorter)
    if post is not None and re.search(r"/.*\d.*/\d+$", shorter):
        return shorter.removesuffix(f"/{post}")
    return shorter


def _names_the_post(parameter: str, post: int | None) -> bool:
    """By its name, or by having the post's number under a name that is not a thread's."""
    name, _, value = parameter.partition("=")
    has_its_number = value == str(post) and not (name.endswith("id") or _THREAD.match(parameter))
    return has_its_number or bool(_POST.match(parameter))


def _names_something(name: str) -> bool:
    """Whether it has an id or a slug, and is more than a site, a folder on it or a script."""
    return bool(_ID_OR_SLUG.search(name))


def _name(path: str, parameters: list[str]) -> str:
    return f"{path.rstrip('/')}?{'&'.join(parameters)}" if parameters else path.rstrip("/")
