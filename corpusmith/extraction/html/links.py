"""A page's links, with what the page says about them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.extraction.html.variants import variants_among
from corpusmith.urls.parsing import site_of, target_of
from corpusmith.urls.threads import place_of
from corpusmith.values.page import PLAIN_LINK, Outlink, Via

_NOFOLLOW, _VARIANT, _OTHER_FEED = (Outlink(rule=name) for name in ("nofollow", "variant", "feed"))
_FEED = Outlink(Via.FEED)
_REFRESH = re.compile(r"[\d.\s]*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")
_FEED_PATH = re.compile(
    r"/(?:feeds/.*/|(?:feed|rss|atom)(?:/|\.xml|\.php)?|[^/]*\.(?:rss|atom))$"
    r"|[?&;](?:feed|type|format)=(?:rss|atom)|/feed\.json$",
    re.I,
)
_FORMAT = re.compile(r"\b(?:(?:type|format)=)?(?:rss|atom)[\d.]*\b/?")
_NUMBER_TWICE = re.compile(r"=([0-9]{1,18})#\D*\1$")
_LAST_PARAMETER = re.compile(r"[?&,;]\w+=[01]$")
_MOST_FEEDS = 12
_NUMBER = re.compile(r"\d+")


def refresh_target(value: str) -> str | None:
    """Of a Refresh header or meta tag."""
    match = _REFRESH.match(value)
    return match[1].strip() if match else None


def links_of(parsed: ParsedPage, is_seed: bool) -> dict[str, Outlink]:
    """Each by its absolute URL."""
    links, jumps = _resolved(parsed, _hrefs(parsed))
    links |= dict.fromkeys(_own_inline_frames(parsed), PLAIN_LINK)
    variants = [*variants_among([parsed.url, *links]), *_first_pages(parsed, links), *jumps]
    links |= {url: _VARIANT for url in variants if links.get(url) == PLAIN_LINK}
    links |= dict.fromkeys(_like_feeds(parsed, links), _OTHER_FEED)
    feeds = _distinct(_feeds(parsed, links))
    if not is_seed:
        feeds = [url for url in feeds if not _is_of_the_page(url, parsed.url)]
    links |= dict.fromkeys(feeds[:_MOST_FEEDS], _FEED)
    return links | dict.fromkeys(_wiki_index(parsed) if is_seed else (), PLAIN_LINK)


def _hrefs(parsed: ParsedPage) -> dict[str | None, bool]:
    """As the page spells them, each with whether it may be followed."""
    tree = parsed.tree
    hrefs: dict[str | None, bool] = {}
    for node in tree.tags("a") + tree.tags("area"):
        attributes = node.attrs
        href = attributes.get("href")
        relation = attributes.get("rel")
        hrefs[href] = not (relation and "nofollow" in relation.lower()) or hrefs.get(href, False)
    others = [*parsed.related("next"), *parsed.related("canonical")[:1], *_refreshes(parsed)]
    frames = (node.attrs.get("src") for node in tree.tags("frame"))
    return hrefs | dict.fromkeys([*others, *frames], True)


def _resolved(
    parsed: ParsedPage, hrefs: dict[str | None, bool]
) -> tuple[dict[str, Outlink], list[str]]:
    """The links, and those of them that only jump to a post."""
    links: dict[str, Outlink] = {}
    jumps: list[str] = []
    for href, is_followed in hrefs.items():
        if href and href[0] != "#" and (url := parsed.resolve(href)):
            is_followed = is_followed or _turns_the_page(url, parsed.url)
            links[url] = PLAIN_LINK if is_followed else links.get(url, _NOFOLLOW)
            if "#" in href and _jumps_to_a_post(href, url):
                jumps.append(url)
    return links, jumps


def _own_inline_frames(parsed: ParsedPage) -> Iterator[str]:
    urls = (parsed.resolve(node.attrs.sget("src")) for node in parsed.tree.tags("iframe"))
    return filter(parsed.is_on_its_site, filter(None, urls))


def _jumps_to_a_post(href: str, url: str) -> bool:
    """As in ?r=17#message-17, where the rest of the URL names the thread."""
    match = _NUMBER_TWICE.search(href[-100:])
    return bool(match and place_of(url, int(match[1])).is_permalink)


def _first_pages(parsed: ParsedPage, links: Collection[str]) -> Iterator[str]:
    """A link such as ?page=1 or ?start=0 that is labelled 1, if it shows a page that is known."""
    may_have_one = any(url.endswith(("=0", "=1")) for url in links)
    if may_have_one:
        for node in parsed.tree.css('a[href$="=0"], a[href$="=1"]'):
            url = parsed.resolve(node.attrs.sget("href")) or ""
            plain = _LAST_PARAMETER.sub("", url)
            if node.text(strip=True) == "1" and (parsed.url.startswith(plain) or plain in links):
                yield url


def _refreshes(parsed: ParsedPage) -> Iterator[str | None]:
    """One in <noscript> is a detour, unless the page has nothing else to show."""
    for value, is_in_noscript in parsed.refreshes():
        if not (is_in_noscript and parsed.text):
            yield refresh_target(value)


def _turns_the_page(url: str, page: str) -> bool:
    """Forums mark their own later pages nofollow, though nothing else leads to those posts."""
    if not url.startswith(page[:12]):
        return False
    there = place_of(url)
    here = place_of(page)
    return there.thread == here.thread and there.page != here.page and not there.is_permalink


def _feeds(parsed: ParsedPage, links: Iterable[str]) -> list[str]:
    """Those that the page declares, or else the links on its own site that look like feeds."""
    declared = [
        parsed.resolve(node.attrs.sget("href"))
        for node in parsed.tree.tags("link")
        if node.attrs.sget("type").lower() in _FEED_TYPES
    ]
    return list(filter(None, declared)) or _like_feeds(parsed, links)


def _distinct(feeds: Iterable[str]) -> list[str]:
    """One format of each is enough, and the feed of a site covers that of its section."""
    parts = {url: frozenset(re.split("[?&;,]", _FORMAT.sub("", url))) - {""} for url in feeds}
    first: dict[frozenset[str], str] = {}
    for url in list(parts)[: 10 * _MOST_FEEDS]:
        first.setdefault(parts[url], url)
    return [url for pieces, url in first.items() if not any(other < pieces for other in first)]


def _like_feeds(parsed: ParsedPage, links: Iterable[str]) -> list[str]:
    likely = (url for url in links if "feed" in url or "rss" in url or "atom" in url)
    on_its_site = filter(parsed.is_on_its_site, likely)
    return [url for url in on_its_site if _FEED_PATH.search(target_of(url))]


def _is_of_the_page(feed: str, page: str) -> bool:
    """Every post, tag and thread can have a feed of its own, which is not worth each run."""
    feed = unquote(target_of(feed))
    page = unquote(target_of(page))
    words = set(re.findall(r"\w[\w-]*", re.sub(r"\w+\.php|\w+=|\b(?:blog|forums?)/", "", page)))
    numbers = set(_NUMBER.findall(page)) & set(re.findall(r"(?<![a-z])\d+", feed))
    last = next((part for part in reversed(re.split("[/=]", page)) if part in words), None)
    return bool(numbers) or (last is not None and last in re.split("[/=&.]", feed))


def _wiki_index(parsed: ParsedPage) -> list[str]:
    """MediaWiki's list of all pages stands in for its other special pages, which are held."""
    if not any(name.startswith("MediaWiki") for name in parsed.meta("generator")):
        return []
    script = next(iter(parsed.related("edituri")), "").partition("api.php")[0]
    url = script and parsed.resolve(f"{script}index.php?title=Special:AllPages&from=")
    return [url] if url else []


def links_only_in(parsed: ParsedPage, links: Iterable[LexborNode]) -> list[str]:
    """The pages of its own site that these links lead to, and no other link on the page."""

    def locations(nodes: Iterable[LexborNode]) -> Counter[str]:
        return Counter(node.attrs.sget("href").partition("#")[0] for node in nodes)

    inside = locations(links)
    everywhere = locations(parsed.tree.tags("a"))
    only_inside = (href for href, count in inside.items() if href and count >= everywhere[href])
    urls = filter(None, map(parsed.resolve, only_inside))
    return [
        url
        for url in urls
        if site_of(url) == site_of(parsed.url) and not _turns_the_page(url, parsed.url)
    ]
