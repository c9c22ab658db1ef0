"""Tell a forum's links to new posts from those to tools and other views."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from corpusmith.urls.parsing import pattern_of, site_of
from corpusmith.urls.threads import place_of
from corpusmith.values.documents import Document
from corpusmith.values.layouts import GUESSED, Findings, PageKind
from corpusmith.values.page import NAMED, PLAIN_LINK, Outlink, Via

_PERMALINK, _BESIDE_A_POST, _OF_THE_PROGRAM, _UNNAMED, _OTHER_FEED = (
    Outlink(rule=name) for name in ("permalink", "beside_post", "program", "unnamed", "feed")
)
_NUMBER = re.compile(r"\d+")
_MAY_TURN_A_PAGE = re.compile(r"(?:page|start|offset)=\d", re.I)
_FEEDS_OF_A_FORUM = 2
"""Those of its threads and of its posts. The others are for single boards."""


def assign_roles(
    links: dict[str, Outlink],
    url: str,
    findings: Findings,
    documents: Iterable[Document],
    pager: Sequence[str],
) -> None:
    """Change what the page says about its links, by what it turned out to be."""
    own_site = {link: said for link, said in links.items() if site_of(link) == site_of(url)}
    ordinary = {link: said for link, said in own_site.items() if _is_ordinary(said)}
    if findings.leads_to_threads or findings.kind is PageKind.THREAD:
        links |= _roles_in_a_forum(ordinary, url, findings, pager)
        feeds = [link for link, said in own_site.items() if said.via == Via.FEED]
        links |= dict.fromkeys(feeds[_FEEDS_OF_A_FORUM:], _OTHER_FEED)
    plain = (link for link in findings.beside_posts if links.get(link) == PLAIN_LINK)
    links |= dict.fromkeys(plain, _BESIDE_A_POST)
    links |= dict.fromkeys(ordinary.keys() & _permalinks(documents), _PERMALINK)


def _is_ordinary(said: Outlink) -> bool:
    """No extractor, feed or sitemap has said anything about it."""
    return said._replace(rule=None) == PLAIN_LINK


def _roles_in_a_forum(
    links: dict[str, Outlink], url: str, findings: Findings, pager: Sequence[str]
) -> dict[str, Outlink]:
    turns = [link for link in pager if link in links and links[link].rule != "variant"]
    named = _named(findings, turns)
    others = _unlike(links.keys() - findings.authored_links - {*findings.other_threads}, url, named)
    scripts = {link.partition("?")[0] for link in (url, *named)}
    roles = {link: _unnamed(link, links[link], scripts, findings) for link in others}
    return roles | {link: named[link] for link in links.keys() & named}


def _named(findings: Findings, pager: Sequence[str]) -> dict[str, Outlink]:
    """A thread's link has the date of its last post, if its list shows that."""
    onward = [*findings.list_links, findings.next_page, *pager, *findings.thread_pages]
    threads = findings.thread_links.items()
    named = dict.fromkeys(filter(None, onward), Outlink(rule=NAMED))
    return named | {link: Outlink(modified=date, rule=NAMED) for link, date in threads}


def _unlike(links: Collection[str], url: str, named: Collection[str]) -> Iterator[str]:
    """Leave out those that are spelt like a named one, which a theme may hide from the layout."""
    usual = {pattern_of(link) for link in (url, *named)}
    thread = place_of(url).thread
    for link in links:
        there = place_of(link)
        turns_the_page = there.thread == thread and there.page and not there.is_permalink
        if not (turns_the_page or pattern_of(link) in usual):
            yield link


def _unnamed(link: str, said: Outlink, scripts: Collection[str], findings: Findings) -> Outlink:
    """Only what is surely the known program's own is held without a sample."""
    if findings.layout == GUESSED:
        return said if said.rule else _BESIDE_A_POST
    script, _, query = link.partition("?")
    is_its_own = said.rule or (query and script in scripts and not _MAY_TURN_A_PAGE.search(query))
    return _OF_THE_PROGRAM if is_its_own else _UNNAMED


def _permalinks(documents: Iterable[Document]) -> Iterable[str]:
    """A link to one of the page's own posts would only show these posts again."""
    for post in documents:
        url = (post.link or "").partition("#")[0]
        is_own = not post.is_copy and str(post.id) in _NUMBER.findall(url[-20:])[-1:]
        if is_own and post.kind != "article" and place_of(url).page == 0:
            yield url
