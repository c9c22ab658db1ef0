"""Documents as TEI P5, with the elements that it has for computer-mediated communication."""

import re
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from itertools import groupby
from operator import itemgetter
from typing import IO, Any

from corpusmith.encoding.controls import printable
from corpusmith.exports.export import Export
from corpusmith.exports.writers import write_lines
from corpusmith.language.codes import bcp47
from corpusmith.stores.base import Store
from corpusmith.urls.iris import absolute_iri
from corpusmith.urls.parsing import site_of
from corpusmith.values.documents import authors_of

Row = Mapping[str, Any]

_START = """<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><fileDesc>
<titleStmt><title>Web corpus</title></titleStmt>
<publicationStmt><p>Made with Corpusmith. The texts remain their authors' copyright.</p></publicationStmt>
<sourceDesc><p>Each article and post names its page in the attribute source.</p></sourceDesc>
</fileDesc></teiHeader>
<text><body>
"""  # noqa: E501
_TO_THE_MINUTE = re.compile(r"(T\d\d:\d\d)(?!:)")
_NOT_XML = re.compile("[\ufffe\uffff]")


def write_tei(export: Export, store: Store, file: IO[bytes]) -> None:
    write_lines(_tei(export.rows(store)), file)


def _tei(rows: Iterable[Row]) -> Iterator[str]:
    people = _People()
    is_empty = True
    yield _START
    for _, thread in groupby(rows, itemgetter("thread")):
        yield from _thread(thread, people)
        is_empty = False
    if is_empty:
        yield "<p/>\n"
    yield "</body></text>\n"
    yield from people.listed()
    yield "</TEI>\n"


def _thread(rows: Iterable[Row], people: "_People") -> Iterator[str]:
    """A thread is a `div`. An article is the text of its `div`, and the comments follow it."""
    above: set[str] = set()
    for row in rows:
        if row["kind"] == "article":
            yield "</div>\n" * bool(above)
            yield from _article(row)
        else:
            if not above:
                yield _opening("div", {"type": "thread", "n": row["thread"]}) + "\n"
                yield _element("head", row["title"])
            yield from _post(row, people.of(row), above)
        above.add(row["id"])
    yield "</div>\n"


def _article(row: Row) -> Iterator[str]:
    yield _opening("div", _facts(row) | {"type": "article", "n": row["thread"]}) + "\n"
    yield _element("head", row["title"])
    yield _element("byline", row["author"])
    if when := _when(row):
        yield f'<dateline><date when="{escape(when)}"/></dateline>\n'
    yield from _text(row)


def _post(row: Row, who: str, above: set[str]) -> Iterator[str]:
    # A filter may have left out what it answers.
    parent = f"#d{row['reply_to']}" if row["reply_to"] in above else None
    byline = {"type": row["kind"], "who": who, "when": _when(row), "replyTo": parent}
    yield _opening("post", _facts(row) | byline)
    yield from _text(row)
    yield "</post>\n"


def _facts(row: Row) -> dict[str, str | None]:
    source = absolute_iri(row["link"] or row["url"])
    language = row["language"]
    return {"xml:id": f"d{row['id']}", "source": source, "xml:lang": language and bcp47(language)}


def _when(row: Row) -> str:
    return _TO_THE_MINUTE.sub(r"\1:00", row["published"] or "", 1)


def _text(row: Row) -> Iterator[str]:
    yield from (_element("quote", text) for text in row["quoted"])
    yield from (_element("p", line) for line in row["text"].split("\n"))


class _People:
    def __init__(self) -> None:
        self._ids: dict[tuple[str, str], str] = {}
        self._names: dict[str, str] = {}

    def of(self, row: Row) -> str:
        """Pointers to its authors, which spell their names as far as XML allows."""
        pointers = []
        author = row["author"] or ""
        for key, name in zip(authors_of(author), author.split(";"), strict=False):
            person = (site_of(row["url"]), key)
            if person not in self._ids:
                plain = re.sub(r"[^A-Za-z0-9.-]+|^(?![A-Za-z])", "_", name.strip())
                plain += f".{len(self._ids)}" * (plain in self._names)
                self._ids[person] = plain
                self._names[plain] = name.strip()
            pointers.append(f"#{self._ids[person]}")
        return " ".join(pointers)

    def listed(self) -> Iterator[str]:
        if self._names:
            yield "<standOff><listPerson>\n"
            for pointer, name in self._names.items():
                yield f'<person xml:id="{pointer}">{_element("persName", name).strip()}</person>\n'
            yield "</listPerson></standOff>\n"


def _legal(text: str) -> str:
    return _NOT_XML.sub("\ufffd", printable(text))


def _opening(name: str, attributes: Mapping[str, str | None]) -> str:
    pairs = (f' {key}="{escape(_legal(value))}"' for key, value in attributes.items() if value)
    return f"<{name}{''.join(pairs)}>"


def _element(name: str, text: str | None) -> str:
    return f"<{name}>{escape(_legal(text), quote=False)}</{name}>\n" if text else ""
