"""Pick values from a page. Learnt extractors use these functions, and yours may too."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from lxml.etree import _Element as Element
from parsel import Selector
from scrapy.http import TextResponse

from corpusmith.extraction.documents import cutting
from corpusmith.extraction.documents.article_facts import ArticleFacts
from corpusmith.extraction.documents.posts import QUOTATION_CLASSES, QUOTATION_TAGS
from corpusmith.extraction.documents.written_dates import DateReader, machine_date
from corpusmith.extraction.html.blocks import BLOCK_TAGS
from corpusmith.extraction.html.parsed import parse_of
from corpusmith.extraction.layouts.files import layout_in
from corpusmith.values.outputs import Text

Found = Iterable[Selector | str]
"""What `css`, `xpath`, `after` or `json_ld` has found."""

_DIGITS = r"\d(?:[\d.,'’]| (?=\d{3}\b))*(?<=\d)"
NUMBER = rf"(?:(?<!\w)[-−])?(?:\d/\d\b|{_DIGITS}(?:[–-]{_DIGITS})?(?:[kKM]\b)?)"
"""A pattern for all of -3, 1/2, 1 299,00, 4-6 and 1.2k."""
DAY_AND_MONTH = re.compile(r"(?<![\d./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
"""A date of three numbers, with the year last."""
_LONGEST_AROUND_A_DATE = 200
STRUCK = ("del", "s", "strike")
NOT_TEXT = ("script", "style", "template", "svg")
_SIGNATURE = re.compile("signature", re.I)
_PUNCTUATION = " :：-–—=|"


def text(found: Found, pattern: str = "") -> str | None:
    """The first text that is not empty. With a `pattern`, the part that its group matches."""
    return next(_texts(found, pattern), None)


def texts(found: Found, pattern: str = "") -> list[str] | None:
    """All of them, and every match of the pattern in each."""
    return list(_texts(found, pattern)) or None


def after(scope: TextResponse | Selector, label: str) -> list[Selector | str]:
    """What follows a label, such as the cell beside "Weight" in a table."""
    word = max(label.split(), key=len, default="")
    for owner in scope.xpath("descendant-or-self::*[text()[contains(., $word)]]", word=word):
        pieces = list(pieces_of(owner.root))
        for place, piece in enumerate(pieces):
            is_the_label = isinstance(piece, str) and as_label(piece) == label
            if is_the_label and (value := _value_after(owner.root, pieces[place + 1 :])):
                return [value[0] if isinstance(value[0], str) else Selector(root=value[0])]
    return []


def json_ld(response: TextResponse, kind: str, *path: str | int) -> list[str]:
    """The values at a path in the page's things of one type: "Product", "offers", "price"."""
    things = [thing for thing in parse_of(response).json_ld if kind in types_of(thing)]
    return list(_at(things, path))


def paragraphs(found: Iterable[Selector | str]) -> str | None:
    """All the text, one paragraph a line, without the quotations and signatures in it."""
    lines = (line for outer in _outermost(found) for line in _raw(outer, _is_set_apart).split("\0"))
    return "\n".join(filter(None, map(tidy, lines))) or None


def quotations(found: Iterable[Selector]) -> list[str]:
    """Those that `paragraphs` leaves out."""
    inner = (
        selector
        for outer in found
        for selector in outer.xpath(".//*")
        if _is_quotation(selector.root)
    )
    return list(filter(None, (paragraphs([quote]) for quote in _outermost(inner))))


def main_text(response: TextResponse) -> str | None:
    """The page's article, as the built-in extractors find it."""
    parsed = parse_of(response)
    now = response.meta["crawl_date"]
    return cutting.article_of(parsed, ArticleFacts(parsed, now)).text or None


def date(written: str | None, response: TextResponse, day_first: bool | None = None) -> str | None:
    """A date as the page writes it, in ISO 8601. None if it can be read in two ways.

    `day_first` says how to read one such as 01/02/2010.
    """
    if not written or (exact := machine_date(written)):
        return written and exact
    written = written[:_LONGEST_AROUND_A_DATE]
    if day_first is not None:  # With stops, the reader always takes the day first.
        written = DAY_AND_MONTH.sub(r"\1.\3.\4" if day_first else r"\3.\1.\4", written)
    read = _date_reader(response).find(written)
    return read.value if read else None


def day(written: str | None, response: TextResponse, day_first: bool | None = None) -> str | None:
    """The same without its time."""
    return (date(written, response, day_first) or "").partition("T")[0] or None


def starts_of_dates(written: str, response: TextResponse) -> list[int]:
    """Where each date in a short text begins."""
    starts = []
    end = 0
    while read := _date_reader(response).find(written[end:_LONGEST_AROUND_A_DATE]):
        starts.append(end + read.start)
        end += max(read.end, 1)
    return starts


def _date_reader(response: TextResponse) -> DateReader:
    if "date_reader" not in response.meta:
        others = response.xpath("//body//text()[string-length() < 200]").getall()
        now = response.meta["crawl_date"]
        response.meta["date_reader"] = DateReader(parse_of(response).language, now, lambda: others)
    reader: DateReader = response.meta["date_reader"]
    return reader


def documents(response: TextResponse, layout: str) -> Text:
    """What the built-in reader makes of the page with this layout, which is given as TOML."""
    parsed = parse_of(response)
    parsed.layouts = [layout_in(layout)]
    return cutting.text_of(parsed, response.meta["crawl_date"])


def number(written: str | None, decimal_mark: str = ".") -> float | None:
    """The number that a text is, if it is one. A whole one is an `int`."""
    plain = re.sub(rf"(?<=\d)(?!\{decimal_mark})[.,'’ ](?=\d{{3}}\b)", "", written or "")
    plain = plain.replace(decimal_mark, ".").replace("−", "-")
    if not re.fullmatch(r"-?\d+(\.\d+)?", plain):
        return None
    return float(plain) if "." in plain else int(plain)


def is_struck(piece: Selector | str) -> bool:
    root = piece.root if isinstance(piece, Selector) else piece
    return not isinstance(root, str) and any(e.tag in STRUCK for e in (root, *root.iterancestors()))


def tidy(raw: str) -> str:
    return " ".join(raw.replace("\0", " ").split())


def as_label(raw: str) -> str:
    return tidy(raw).strip(_PUNCTUATION)


def types_of(thing: dict[str, Any]) -> list[str]:
    kinds = thing.get("@type")
    return [
        str(kind).rpartition("/")[2] for kind in (kinds if isinstance(kinds, list) else [kinds])
    ]


def pieces_of(element: Element) -> Iterator[Element | str]:
    """Its texts and its child elements, in order."""
    yield element.text or ""
    for child in element:
        if isinstance(child.tag, str) and child.tag not in NOT_TEXT:
            yield child
        yield child.tail or ""


def text_of(piece: Selector | Element | str) -> str:
    return tidy(_raw(piece))


def _texts(found: Found, pattern: str) -> Iterator[str]:
    """What is struck through, as an old price is, counts only if nothing else was found."""
    pieces = list(found)
    for piece in [piece for piece in pieces if not is_struck(piece)] or pieces:
        whole = tidy(_raw(piece, lambda inner: inner.tag in STRUCK))
        parts = (match[1] for match in re.finditer(pattern, whole)) if pattern else [whole]
        yield from filter(None, (part and part.strip() for part in parts))


def _raw(
    piece: Selector | Element | str, is_left_out: Callable[[Element], bool] = lambda _: False
) -> str:
    """With a NUL at the edges of each block."""
    root = piece.root if isinstance(piece, Selector) else piece
    if isinstance(root, str):
        return str(root)
    parts = []
    waiting = list(pieces_of(root))[::-1]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            parts.append(item)
        else:
            edge = "\0" if item.tag in BLOCK_TAGS or item.tag == "br" else ""
            inner = [] if is_left_out(item) else list(pieces_of(item))[::-1]
            waiting += [edge, *inner, edge]
    return "".join(parts)


def _outermost(found: Found) -> Iterator[Selector | str]:
    seen: set[Element] = set()
    for selector in found:
        if isinstance(selector, str) or isinstance(selector.root, str):
            yield selector
        elif seen.isdisjoint(selector.root.iterancestors()):
            seen.add(selector.root)
            yield selector


def _is_quotation(element: Element) -> bool:
    classes = element.get("class", "").lower() if element.tag in QUOTATION_TAGS else ""
    return element.tag == "blockquote" or any(part in classes for part in QUOTATION_CLASSES)


def _is_set_apart(element: Element) -> bool:
    return _is_quotation(element) or bool(_SIGNATURE.search(element.get("class", "")))


def _value_after(owner: Element, rest: list[Element | str]) -> list[Element | str]:
    """The next thing with text. The search does not leave the row that the label begins."""
    while True:
        for piece in rest:
            if as_label(text_of(piece)):
                return [piece.lstrip(_PUNCTUATION) if isinstance(piece, str) else piece]
            if not isinstance(piece, str) and piece.tag in ("td", "dd"):
                return []  # The value is missing, and the next label must not stand in for it.
        parent = owner.getparent()
        if parent is None or owner.tag in ("tr", "li", "dl", "body"):
            return []
        pieces = list(pieces_of(parent))
        if owner not in pieces:
            return []
        owner, rest = parent, pieces[pieces.index(owner) + 1 :]


def _at(value: Any, path: tuple[str | int, ...]) -> Iterator[str]:
    if isinstance(value, list):
        if path and isinstance(path[0], int):
            value = value[path[0] :][:1]
            path = path[1:]
        for item in value:
            yield from _at(item, path)
    elif isinstance(value, dict):
        if path:
            yield from _at(value.get(path[0]), path[1:])
    elif value is not None and not path:
        yield html.unescape(str(value))
