"""Which lines of a text the markup shows to be headings or code. They give no sentences."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import filterfalse

from selectolax.lexbor import LexborHTMLParser

from corpusmith.extraction.documents.typed_text import (
    Line,
    is_attribution,
    unwrapped,
    with_forwarded_quoted,
)
from corpusmith.extraction.html.blocks import Outline, cut_into_blocks
from corpusmith.extraction.html.parsed import refuse_deep_nesting
from corpusmith.values.documents import Document

HEADING_TAGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6"])
_CODE_CLASS = re.compile(r"(?:^|[\s_-])code(?:block|box|main)?(?:$|[\s_-])|syntax|\bgist\b", re.I)
_HIGHLIGHTER_CLASS = re.compile(r"highlight|\bbrush:|prettyprint|hljs|\blang(?:uage)?-\w{3}", re.I)
"""These mean code only around <pre>. Elsewhere they are a paragraph's colour or language."""
_SIGN_OF_CODE = re.compile(r"[{}=$<>\\|#_\[\]]|;$|\w\(|(?:^| )(?:--?|~?/|\./)\w|\w[./]\w+[./]\w")
_FINAL_STOP = re.compile(r"[.!?…。！？؟۔।։።][\"'”“»«)\]]*$")
_HAS_LINE_TAGS = re.compile(r"<(?:p|br|div|pre)\b", re.I)
_HIDES_THE_REST = re.compile(
    r"<(script|style|title|textarea|template|select|button|iframe|object|svg|video|audio)\b", re.I
)
_BEGINS_AS_HTML = re.compile(r"\s*<(?:p|div|h[1-6]|ul|ol|blockquote|article|section)[ >]", re.I)
_INLINE_ELEMENT = re.compile(r"<(a|b|i|em|strong|span)\b[^<>]*>[^<>]{1,500}</\1>", re.I)
_TAG_IN_USE = re.compile(
    r"</(?:p|div|a|span|b|i|u|em|strong|li|h[1-6]|blockquote|td|code)>|<br ?/?>|\S<p>\S", re.I
)
"""A tag that a text only talks about, as in "use <p> for that", does not match."""
_LEVELS_OF_A_LISTING = 5
"""Highlighters wrap each line of code in so many elements."""


def lines_of(outline: Outline, block: int) -> Iterator[Line]:
    """Text in <pre> that is no code was wrapped by hand, and is joined again."""
    owner = outline.owners[block]
    text = outline.texts[block]
    if _is_code(outline, block):
        typed = (" ".join(line.split()) for line in outline.lines(block))
        return (Line(line, markup="code") for line in typed if line)
    if outline.tags[owner] == "pre":
        return map(Line, unwrapped(outline.lines(block)))
    is_heading = not HEADING_TAGS.isdisjoint(
        (outline.tags[owner], outline.tags[outline.parents[owner]])
    )
    markup = "heading" if is_heading and not _FINAL_STOP.search(text) else ""
    return (Line(line, markup=markup) for line in text.split("\n"))


def is_html(text: str) -> bool:
    """A plain text about HTML has tags in only a few of its lines."""
    if "<" not in text:
        return False
    if _INLINE_ELEMENT.search(text) and not _HAS_LINE_TAGS.search(text):
        return True  # As WordPress stores an article, with line breaks in place of <p>.
    lines = [line for line in text.split("\n") if line.strip()]
    with_tags = sum(bool(_TAG_IN_USE.search(line)) for line in lines)
    return bool(_BEGINS_AS_HTML.match(text)) or 2 * with_tags >= len(lines)


def lines_in_html(html: str, names: Collection[str] = ()) -> list[Line]:
    """The paragraphs of a post or a mail that is given as HTML, without any page around it.

    `names` are of people whom it may quote.
    """
    refuse_deep_nesting(html)
    for tag in set(_HIDES_THE_REST.findall(html)):
        if f"</{tag.lower()}" not in html.lower():  # The text only speaks of it.
            html = html.replace(f"<{tag}", f"&lt;{tag}")
    if not _HAS_LINE_TAGS.search(html):
        html = html.replace("\n", "<br>")
    outline = cut_into_blocks(LexborHTMLParser(html))
    quotations = outline.outermost(lambda container: outline.tags[container] == "blockquote")
    lines: list[Line] = []
    for block, owner in enumerate(outline.owners):
        if quotations[owner] and lines and is_attribution(lines[-1].text, names):
            lines.pop()
        lines += (line._replace(quotation=quotations[owner]) for line in lines_of(outline, block))
    return with_forwarded_quoted(lines)


def _is_code(outline: Outline, block: int) -> bool:
    if block in outline.coded:
        return True
    holders = [outline.owners[block]]
    while len(holders) < _LEVELS_OF_A_LISTING:
        holders.append(outline.parents[holders[-1]])
    classes = " ".join(outline.names[holder] for holder in holders)
    tag = outline.tags[holders[0]]
    if tag == "pre":
        is_called_so = _is_called_code(classes) or _HIGHLIGHTER_CLASS.search(classes)
        return bool(is_called_so) or _reads_as_code(outline.lines(block))
    return tag != "p" and _is_called_code(classes) and not _FINAL_STOP.search(outline.texts[block])


@lru_cache(maxsize=5000)
def _is_called_code(classes: str) -> bool:
    names = (name for name in classes.split() if not name.startswith(("tag-", "category-")))
    return bool(_CODE_CLASS.search(" ".join(names)))


def _reads_as_code(lines: list[str]) -> bool:
    filled = [line.strip().lstrip("> ") for line in lines if line.strip()]
    return 3 * sum(bool(_SIGN_OF_CODE.search(line)) for line in filled) > len(filled)


def fill(document: Document, lines: list[Line]) -> Document:
    """Give a document its own text, what it quotes, and what of its text is no prose."""
    by_quotation = defaultdict[int, list[str]](list)
    by_markup = defaultdict[str, list[str]](list)
    for line in lines:
        by_quotation[line.quotation].append(line.text)
        if not line.quotation:
            by_markup[line.markup].append(line.text)
    prose = set(by_markup[""])
    document.text = "\n".join(by_quotation.pop(0, ()))
    document.quoted = list(map("\n".join, by_quotation.values()))
    document.headings = tuple(filterfalse(prose.__contains__, by_markup["heading"]))
    document.code = tuple(filterfalse(prose.__contains__, by_markup["code"]))
    return document
