"""One parse of a page, for its title, meta tags, robots directives and main text."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from scrapy.http import TextResponse
from selectolax.lexbor import LexborHTMLParser

from corpusmith.errors import CorpusError
from corpusmith.extraction.html.blocks import Outline, cut_into_blocks
from corpusmith.extraction.html.main_text import MainText, joined
from corpusmith.extraction.html.selectors import may_match, names_in
from corpusmith.urls.parsing import resolve, site_of
from corpusmith.values.layouts import Findings, Layout, SiteKnowledge

DEEPEST = 5000
LITTLE_TEXT = 900
_DEEPEST_GRAPH = 4
_NESTING_TAG = re.compile(r"<(/?)(?:div|section|article|blockquote|center|ul|ol|dl|table)\b", re.I)
_SELF_CLOSED = re.compile(
    r"<(?!(?:area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)\b)(\w+)\b([^<>]*)/>"
)


class ParsedPage:
    """A page's DOM, with what extractors often ask of it."""

    def __init__(self, response: TextResponse) -> None:
        html = response.text
        if response.body.count(b"<") >= 2 * DEEPEST:
            refuse_deep_nesting(html)
        if b"xhtml" in (response.headers.get("Content-Type") or b""):
            html = _SELF_CLOSED.sub(r"<\1\2></\1>", html)  # As HTML, <script/> would never end.
        self.url = response.url
        self._encoding = response.encoding
        self._html = html
        self.tree = tree = LexborHTMLParser(html)
        self.title = _title_in(tree)
        self.base = _base_in(tree, response.url)
        self.layouts: Sequence[Layout] = ()
        """Those of the programs that it may be from."""
        self.site, self.findings = SiteKnowledge(), Findings()
        """What is known of its site, and what cutting it into documents has added."""
        self._metas = [(node.attributes, node.parent) for node in tree.tags("meta")]

    def meta(self, *names: str) -> list[str]:
        """The contents of the meta tags with these names, given in lower case, in that order."""
        return [content for name in names for content in self._contents.get(name, ())]

    @cached_property
    def _contents(self) -> dict[str, list[str]]:
        contents: dict[str, list[str]] = {}
        for attributes, _ in self._metas:
            names = (attributes.get(key) for key in ("name", "property", "http-equiv"))
            for name in {name.strip().lower() for name in names if name}:
                contents.setdefault(name, []).append(attributes.get("content") or "")
        return contents

    def refreshes(self) -> list[tuple[str, bool]]:
        """The content of each refresh tag, and whether that stands in <noscript>."""
        return [
            (attributes.get("content") or "", bool(parent and parent.tag == "noscript"))
            for attributes, parent in self._metas
            if (attributes.get("http-equiv") or "").lower() == "refresh"
        ]

    def related(self, relation: str) -> list[str]:
        """The targets of the <link> elements with this `rel`."""
        return [href for relations, href in self._relations if relation in relations]

    @cached_property
    def _relations(self) -> list[tuple[list[str], str]]:
        links = (node.attrs for node in self.tree.tags("link"))
        return [(link.sget("rel").lower().split(), link.sget("href")) for link in links]

    def resolve(self, href: str) -> str | None:
        return resolve(href, self.base, self._encoding)

    def resolve_whole(self, href: str) -> str | None:
        """With its fragment, which may name a post. An empty link leads nowhere."""
        location, _, fragment = href.strip().partition("#")
        url = self.resolve(location) if href else None
        return f"{url}#{fragment}" if url and fragment else url

    def is_on_its_site(self, url: str) -> bool:
        return site_of(url) == site_of(self.url)

    def may_have(self, css: str) -> bool:
        """A quick test by the page's classes and ids."""
        return may_match(css, self._names)

    def has(self, css: str) -> bool:
        return bool(css) and self.may_have(css) and self.tree.css_first(css) is not None

    @cached_property
    def _names(self) -> frozenset[str]:
        return names_in(self._html)

    @cached_property
    def json_ld(self) -> list[dict[str, Any]]:
        """The things that its JSON-LD is about."""
        scripts = [
            node for node in self.tree.tags("script") if "ld+json" in node.attrs.sget("type")
        ]
        return [node for script in scripts for node in _nodes(_decoded(script.text()))]

    @cached_property
    def heading(self) -> str:
        nodes = self.tree.tags("h1")
        node = (len(nodes) > 1 and self.tree.css_first("main h1, article h1")) or next(
            iter(nodes), None
        )
        return _text(node.text()) if node else ""

    @cached_property
    def is_thin(self) -> bool:
        """Whether it has no link and little text."""
        return self.tree.css_first("a[href], frame") is None and len(self.text) < LITTLE_TEXT

    @cached_property
    def outline(self) -> Outline:
        return cut_into_blocks(self.tree)

    def block_texts(self) -> list[str]:
        return self.outline.texts

    @cached_property
    def main(self) -> MainText | None:
        return MainText.of(self.outline, self.title)

    @cached_property
    def text(self) -> str:
        """The main text, before it is cut into documents."""
        return joined(self.main.blocks, self.main.chosen) if self.main else ""

    @cached_property
    def language(self) -> str:
        """The language tag that the page declares, if any."""
        attributes = self.tree.root.attributes if self.tree.root else {}
        declared = [attributes.get("lang"), attributes.get("xml:lang"), *self.meta("og:locale")]
        return next(filter(None, declared + self.meta("content-language")), "")


def parse_of(response: TextResponse) -> ParsedPage:
    """The parse that all extractors of a response share."""
    if "parsed" not in response.meta:
        response.meta["parsed"] = ParsedPage(response)
    parsed: ParsedPage = response.meta["parsed"]
    return parsed


def _decoded(script: str) -> Any:
    try:
        return json.loads(
            script.strip().removeprefix("<!--").removesuffix("-->").rstrip("; \n"), strict=False
        )
    except (ValueError, RecursionError):
        return None


def _nodes(value: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    """The things that a script is about. Lists of other articles are not among them."""
    if isinstance(value, list) and depth < _DEEPEST_GRAPH:
        for item in value:
            yield from _nodes(item, depth + 1)
    elif isinstance(value, dict):
        yield value
        if depth < _DEEPEST_GRAPH:
            yield from _nodes([value.get("@graph"), value.get("mainEntity")], depth)


def _text(text: str) -> str:
    return " ".join(text.split())


def _title_in(tree: LexborHTMLParser) -> str:
    """A picture in SVG may have a <title> too."""
    for node in tree.tags("title"):
        if node.parent and node.parent.tag in ("head", "body"):
            return _text(node.text())
    return ""


def _base_in(tree: LexborHTMLParser, url: str) -> str:
    for node in tree.tags("base"):
        if "href" in node.attrs:
            return resolve(node.attrs.sget("href"), url) or url
    return url


def refuse_deep_nesting(html: str) -> None:
    """The parser's time grows with the square of the depth."""
    depth = 0
    for closing in _NESTING_TAG.findall(html):
        depth = max(depth - 1, 0) if closing else depth + 1
        if depth > DEEPEST:
            raise CorpusError(f"its elements are nested more than {DEEPEST} deep")
