"""Sitemaps and feeds, as lists of links."""

import json
import re
from calendar import timegm
from contextlib import suppress
from html.entities import html5
from io import BytesIO

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, iterparse
from lxml import etree

from corpusmith.errors import CorpusError
from corpusmith.http.content_codings import CutOff, decoded, size_limit
from corpusmith.urls.parsing import resolve
from corpusmith.values.dates import parse_date
from corpusmith.values.page import Outlink, Via

_ROOT = re.compile(rb"<(?:\w+:)?(urlset|sitemapindex|rss|feed|RDF|html)[\s>]")
_AMPERSAND = re.compile(rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!amp;|#x?[0-9a-fA-F]+;)(\w{2,30};)?", re.S)
_JSON_FEED = re.compile(rb'"version"\s*:\s*"https?:[\\/]+jsonfeed\.org')
_URL_LIST = re.compile(rb"\s*https?://\S+\s*(?:\n|$)")


def listing_limit(largest: int) -> int:
    """A sitemap may have 50 MB, whatever the limit for pages is. 0 is no limit."""
    return largest and max(largest, 50 * 1024 * 1024)


def read_listing(url: str, body: bytes, largest: int) -> dict[str, Outlink] | None:
    """Return the links of a sitemap or a feed, or None if the body is neither."""
    if body.startswith(b"\x1f\x8b"):
        body = _unpacked(body, largest)
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    if _URL_LIST.match(body):
        entries = [(line, Outlink(modified=0)) for line in body.decode(errors="replace").split()]
    elif body.startswith(b"{") and _JSON_FEED.search(body):
        entries = _json_feed_entries(body)
    elif not (root := _ROOT.search(body[:20_000])) or root[1] == b"html":
        return None
    else:
        _refuse_entities(body)
        is_sitemap = root[1] in (b"urlset", b"sitemapindex")
        entries = _sitemap_entries(body) if is_sitemap else _feed_entries(url, body)
    return {link: outlink for href, outlink in entries if (link := resolve(href, url))}


def _unpacked(body: bytes, largest: int) -> bytes:
    try:
        body = decoded(body, "gzip", size_limit(largest))
    except CutOff:
        raise CorpusError("its compressed data is cut off or corrupt") from None
    if len(body) >= size_limit(largest):
        raise CorpusError(f"it is larger than {largest} bytes when unpacked")
    return body


def _refuse_entities(body: bytes) -> None:
    """Entities are declared before the root element, so reading that far is enough."""
    try:
        next(iterparse(BytesIO(body), events=("start",)))
    except DefusedXmlException:
        raise CorpusError("it declares XML entities") from None
    except (ParseError, ValueError, LookupError):
        # The lenient parsers may still read what this strict one cannot.
        if b"<!ENTITY" in body:
            raise CorpusError("it declares XML entities") from None


def _sitemap_entries(body: bytes) -> list[tuple[str, Outlink]]:
    source = BytesIO(_AMPERSAND.sub(_as_xml, body))
    options = {"recover": True, "remove_comments": True, "resolve_entities": False}
    entries = []
    with suppress(etree.XMLSyntaxError):
        for _, entry in etree.iterparse(source, tag=("{*}url", "{*}sitemap"), **options):
            if url := entry.findtext("{*}loc"):
                via = Via.SITEMAP if entry.tag.endswith("sitemap") else Via.LINK
                modified = _timestamp(entry.findtext("{*}lastmod"))
                entries.append((url.strip(), Outlink(via, modified=modified)))
            entry.clear()
    return entries


def _as_xml(match: re.Match[bytes]) -> bytes:
    """Sitemaps are often written as if they were HTML, with a bare & or with &uuml;."""
    if match[0].startswith(b"<"):
        return match[0]
    meant = html5.get(match[1].decode()) if match[1] else None
    if not meant:
        return b"&amp;" + match[0][1:]
    return "".join(f"&#{ord(letter)};" for letter in meant).encode()


def _timestamp(text: str | None) -> float:
    with suppress(CorpusError, OverflowError):
        return parse_date(text).timestamp() if text else 0
    return 0


def _json_feed_entries(body: bytes) -> list[tuple[str, Outlink]]:
    try:
        feed = json.loads(body)
        entries = [
            (
                item.get("url") or item.get("id"),
                item.get("date_modified") or item.get("date_published"),
            )
            for item in feed["items"]
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise CorpusError("it calls itself a JSON Feed, but is none") from None
    links = [(url, Outlink(modified=_timestamp(str(date or "")))) for url, date in entries]
    links.append((feed.get("next_url"), Outlink(Via.SITEMAP)))
    return [(url, link) for url, link in links if isinstance(url, str) and "/" in url]


def _feed_entries(url: str, body: bytes) -> list[tuple[str, Outlink]]:
    import feedparser

    # Given bytes, feedparser would first try them as the name of a file.
    feed = feedparser.parse(
        BytesIO(body), response_headers={"content-location": url}, sanitize_html=False
    )
    entries = []
    for entry in feed.entries:
        date = dict(entry).get("updated_parsed") or entry.get("published_parsed")
        if link := entry.get("link"):
            entries.append((link, Outlink(modified=timegm(date) if date else 0)))
    return entries
