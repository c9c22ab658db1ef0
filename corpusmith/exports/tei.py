"""Documents as TEI P5, with the elements that it has for computer-mediated communication."""

import re
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from typing import Any

from corpusmith.controls import printable
from corpusmith.documents import authors_of
from corpusmith.language.codes import bcp47
from corpusmith.urls.iris import absolute_iri
from corpusmith.urls.parsing import site_of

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


def tei(rows: Iterable[Row], columns: object = None) -> Iterator[str]:
    """A thread is a `div`. An article is the text of its `div`, and the comments follow it."""
    people, thread, above = _People(), None, set[str]()
    yield _START
    for row in rows:
        source = absolute_iri(row["link"] or row["url"])
        facts: dict[str, str | None] = {"xml:id": f"d{row['id']}", "source": source}
        facts["xml:lang"] = row["language"] and bcp47(row["language"])
        when = row["published"] and _TO_THE_MINUTE.sub(r"\1:00", row["published"], 1)
        is_article = row["kind"] == "article"
        if is_article or row["thread"] != thread:
            own = facts | {"type": "article"} if is_article else {"type": "thread"}
            yield "</div>\n" * bool(thread) + _opening("div", own | {"n": row["thread"]}) + "\n"
            yield _element("head", row["title"])
            above = above if row["thread"] == thread else set()
            thread = row["thread"]
        if is_article:
            yield _element("byline", row["author"])
            yield f'<dateline><date when="{escape(when)}"/></dateline>\n' if when else ""
        else:
            facts |= {"type": row["kind"], "who": people.of(row), "when": when}
            # A filter may have left out what it answers.
            facts["replyTo"] = f"#d{row['reply_to']}" if row["reply_to"] in above else None
            yield _opening("post", facts)
        above.add(row["id"])
        yield from (_element("quote", text) for text in row["quoted"])
        yield from (_element("p", line) for line in row["text"].split("\n"))
        yield "" if is_article else "</post>\n"
    yield ("</div>" if thread else "<p/>") + "\n</body></text>\n"
    yield from people.listed()
    yield "</TEI>\n"


class _People:
    def __init__(self) -> None:
        self._ids: dict[tuple[str, str], str] = {}
        self._names: dict[str, str] = {}

    def of(self, row: Row) -> str:
        """Pointers to its authors, which spell their names as far as XML allows."""
        pointers, author = [], row["author"] or ""
        for key, name in zip(authors_of(author), author.split(";"), strict=False):
            if (person := (site_of(row["url"]), key)) not in self._ids:
                plain = re.sub(r"[^A-Za-z0-9.-]+|^(?![A-Za-z])", "_", name.strip())
                plain += f".{len(self._ids)}" * (plain in self._names)
                self._ids[person], self._names[plain] = plain, name.strip()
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
