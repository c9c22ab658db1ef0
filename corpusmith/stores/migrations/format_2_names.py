"""The ids that format 2 gave to documents and threads. This must never change.

A takedown from that time holds only such an id, so each new page is checked against it.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from corpusmith.encoding.hashing import digest
from corpusmith.identity.evidence import Evidence, Rank, thread_id
from corpusmith.stores.rows import BanKind
from corpusmith.urls.parsing import canonical, without_noise

_SMALLEST_SITE_WIDE_ID = 10_000
# Parameters that show the same text in another way, or jump to one post of it.
_VIEWS = re.compile(
    r"(?:replytocom|hilit|highlight|print|printable|amp|share|showcomment|cpage|comment[-_]?page"
    r"|unapproved|moderation-hash|do=findcomment|goto|viewfull)(?:=|$)",
    re.I,
)
_POST = re.compile(r"(?:post|post_?id|pid|p|msg|message|comment|comment_?id|reply)=\d+$", re.I)
_PAGE = re.compile(
    r"(page|paged|pg|pagenumber|seite|pagina|cpage|start|st|offset|limitstart)=(\d+)$", re.I
)
_THREAD = re.compile(r"(?:t|tid|topic|topic_?id|thread|thread_?id|showtopic)=", re.I)
_BESIDE_A_THREAD = re.compile(r"(?:f|fid|forum|forum_?id|board|h|s|sid|view|sort|sk|sd)=", re.I)
_COMMENT_PAGE = re.compile(r"/comment-page-(\d{1,9})/?$")
_PAGE_IN_A_PATH = re.compile(
    r"(?:/(?:page|seite|p)[-_/]?(\d{1,5})|(?<=\d)-page-?(\d{1,5}))(?=/?$|\.html?$)"
)
_POST_IN_A_PATH = re.compile(r"(?<=\d)/(?:post|msg|message|comment)[-_/]?\d+/?$")
_SMF_TOPIC = re.compile(r"(topic[=,]\d+)\.(?:(\d{1,9})|msg\d+|new)")


class Place(NamedTuple):
    article: str
    """One name for the views of an article, without a scheme."""
    thread: str
    """One name for all pages of a thread or an article."""
    page: int
    """A number that grows from each page of the thread to the next."""
    is_permalink: bool
    """Whether it shows the thread by way of one post, or in another view."""
    is_comment_page: bool = False


@lru_cache(maxsize=2000)
def place_of(url: str, post: int | None = None) -> Place:
    """`post` is the number of the post whose permalink the URL is."""
    if not url.startswith(("http://", "https://")):
        return Place(url, url, 0, is_permalink=False)
    url = canonical(without_noise(url.partition("#")[0])).partition("//")[2].removeprefix("www.")
    path, _, query = url.partition("?")
    parameters = [part for part in re.split("[&;]", query) if part]
    page = 0
    if match := _COMMENT_PAGE.search(path):
        path = path[: match.start()]
        page = int(match[1])
    is_comment_page = bool(match) or any(part.startswith("cpage=") for part in parameters)
    shown = [part for part in parameters if not _VIEWS.match(part)]
    article = _name(path, shown)
    rest = []
    for part in parameters:
        if match := _PAGE.match(part):
            page = int(match[2][:9])
        elif part in shown:
            rest.append(part)
    if match := _SMF_TOPIC.search(_name(path, rest)):
        return Place(
            article, f"{path.partition('topic')[0]}?{match[1]}", int(match[2] or 0), not match[2]
        )
    # Alone, ?p=7 names a blog's article or a forum's post. Beside a thread's name it is a jump.
    is_named = any(map(_THREAD.match, rest)) or bool(re.search(r"\d", path.partition("/")[2]))
    jumps = [part for part in rest if _POST.match(part) and (is_named or _is_post(part, post))]
    rest = [part for part in rest if part not in jumps]
    if any(map(_THREAD.match, rest)):
        rest = [part for part in rest if not _BESIDE_A_THREAD.match(part)]
    if match := _PAGE_IN_A_PATH.search(path):
        path = path[: match.start()] + path[match.end() :]
        page = int(match[1] or match[2])
    bare = _POST_IN_A_PATH.sub("", path)
    if post is not None and re.search(r"\d.*/\d", bare):
        bare = bare.rstrip("/").removesuffix(f"/{post}")
    is_view = len(shown) < len(parameters) and not any(_PAGE.match(part) for part in parameters)
    is_permalink = bool(jumps) or bare != path or is_view
    return Place(article, _name(bare, rest), page, is_permalink, is_comment_page)


def _is_post(parameter: str, post: int | None) -> bool:
    return parameter.endswith(f"={post}")


def _name(path: str, parameters: list[str]) -> str:
    return f"{path.rstrip('/')}?{'&'.join(parameters)}" if parameters else path.rstrip("/")


def names_in_format_2(row: Evidence, text: str, later_thread: str) -> Iterator[tuple[BanKind, str]]:
    """The ids that it and its thread may have had. `later_thread` is that of format 3."""
    number = row.number if isinstance(row.number, int) else None
    home = place_of(row.link, number) if row.rank == Rank.COPY and row.link else place_of(row.url)
    for thread in {home.thread, later_thread.partition(" ")[2]}:
        if row.is_page:
            name = home.article
        elif number is not None and number >= _SMALLEST_SITE_WIDE_ID:
            name = f"{row.host} {number} {row.writer}"
        elif row.has_id:
            name = f"{thread} {row.number}"
        else:
            name = f"{thread} {row.writer} {row.published if row.writer and row.minute else text}"
        key = digest(name).hex()
        # The second of two posts with one name got one of the other two.
        for each in (
            key,
            digest(f"{name} 2").hex(),
            digest(f"{key} {row.author} {row.published}").hex(),
        ):
            yield BanKind.DOCUMENT, each
        yield BanKind.THREAD, thread_id(f"{row.host} {thread}")
