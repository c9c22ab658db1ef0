"""Take the names of authors out of the rows of an export, wherever they stand."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from typing import Any
from urllib.parse import quote, unquote

from corpusmith.corpus.read.documents import homes_of
from corpusmith.corpus.read.lookup import pages_at
from corpusmith.corpus.read.secret import Secret
from corpusmith.encoding.json_values import map_strings
from corpusmith.exports.columns import ExportRow
from corpusmith.exports.name_kinds import NameKind, is_a_publication, kinds_of
from corpusmith.exports.names import Name, Names, Setting, key_of, replaced, short_forms
from corpusmith.stores.base import Store
from corpusmith.stores.rows import VersionRow
from corpusmith.text.identity import sentence_key
from corpusmith.urls.parsing import site_of
from corpusmith.values.documents import authors_of

_IDS = ("document", "thread", "reply_to")
_WITH_TEXT = (
    "text", "title", "quoted", "sentences", "reason", "licence", "data", "subject", "object",
    "url", "link", "parent", "graph", "duplicate_of",
)  # fmt: skip
_URL = re.compile(r"(https?://[^/\s]+)(\S*)")
_AT_ONCE = 5000


class Pseudonyms:
    """Knows all authors of a store, and replaces their names in rows and texts."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._secret = Secret(store)
        self._languages = defaultdict[str, set[str]](set)
        authors, posters = self._read_the_authors()
        self._publications = {pair for pair in authors - posters if is_a_publication(*pair[::-1])}
        languages = set[str]().union(*self._languages.values())
        pairs = sorted(authors - self._publications)
        self._members = defaultdict[str, dict[str, Name]](dict)
        for start in range(0, len(pairs), _AT_ONCE):
            hosts, names = zip(*pairs[start : start + _AT_ONCE], strict=True)
            for host, name, kind in zip(hosts, names, kinds_of(names, languages), strict=True):
                self._members[host][name] = Name(self._of_author(host, name), name, kind)
        everyone = (name for members in self._members.values() for name in members.values())
        self._anywhere = Names(name for name in everyone if _is_known_anywhere(name))
        self._of_host = lru_cache(1000)(lambda host: Names(self._members[host].values()))
        self._setting = lru_cache(1000)(self._setting_of)
        self._thread = lru_cache(1000)(self._thread_of)
        self._keyed = lru_cache(1000)(self._secret.keyed)
        self._author = lru_cache(10_000)(self._of_author)
        self._in_setting = lru_cache(1000)(self._replaced)  # A document's rows repeat its URL.

    def _read_the_authors(self) -> tuple[set[tuple[str, str]], set[tuple[str, str]]]:
        """Each host and name, and those with a post or a comment. This notes the languages too."""
        authors: set[tuple[str, str]] = set()
        posters: set[tuple[str, str]] = set()
        columns = ["host", "author", "language", "kind"]
        for host, author, language, kind, _ in self._store.totals(VersionRow, columns, [], {}):
            names = {(host, name) for name in map(str.strip, (author or "").split(";")) if name}
            authors |= names
            if kind != "article":
                posters |= names
            self._languages[host].update(filter(None, [language]))
        return authors, posters

    def _of_author(self, host: str, author: str) -> str:
        if (host, author) in self._publications:
            return author
        return "; ".join(self._secret.pseudonym(host, name) for name in authors_of(author))

    def _thread_of(self, document: str) -> tuple[str | None, str | None]:
        """With the document's language. An article does not speak to the writers of its thread."""
        where = {"key": bytes.fromhex(document)}
        for thread, language, kind in self._store.select(
            VersionRow, ["thread", "language", "kind"], where
        ):
            return None if kind == "article" else thread, language
        return None, None

    def _document_on(self, url: str) -> str | None:
        """One of the page's posts, which stands for the thread in a row of the page."""
        pages = [row.id for row in pages_at(self._store, url)]
        shown = self._store.select(VersionRow, ["document"], {"page": pages})
        homes = homes_of(self._store, [document for (document,) in shown]).values()
        return next((home.document_id for home in homes if home.kind != "article"), None)

    def _setting_of(self, host: str, thread: str | None) -> Setting:
        rows = self._store.select(VersionRow, ["author"], {"thread": thread}) if thread else []
        names = sorted({name.strip() for (author,) in rows for name in (author or "").split(";")})
        writers = list(filter(None, map(self._members[host].get, names)))
        short = Names(short_forms(writers, self._languages[host]))
        pseudonyms = {name.pseudonym for name in writers}
        return Setting(
            [self._of_host(host), short, self._anywhere], pseudonyms, self._languages[host]
        )

    def in_text(self, text: str, host: str, document: str | None = None) -> str:
        thread, language = self._thread(document) if document else (None, None)
        return self._in_setting(text, host, thread, language)

    def _replaced(self, text: str, host: str, thread: str | None, language: str | None) -> str:
        setting = self._setting(host, thread)
        url = _URL.fullmatch(text)
        if not url:
            return replaced(text, setting._replace(languages=[language]) if language else setting)
        plain = unquote(url[2])
        path = replaced(plain, setting, is_url=True)
        return text if path == plain else url[1] + quote(path, "/?&=#:;,+@~!$'()*")

    def row(self, row: ExportRow) -> ExportRow:
        """The id of a sentence is a hash of its text, so it changes with that."""
        host = site_of(row.get("url") or "")
        is_a_document = "thread" in row
        change = partial(self.in_text, host=host, document=self._document_of(row))
        changes: dict[str, Callable[[Any], Any]] = {
            **dict.fromkeys(_WITH_TEXT, partial(map_strings, change)),
            **dict.fromkeys((*_IDS, "id") if is_a_document else _IDS, self._keyed),
            "author": partial(self._author, host),
            "of": self.row,
        }
        new = row | {name: changes[name](row[name]) for name in row.keys() & changes if row[name]}
        if "id" in row and not is_a_document and new["text"] != row["text"]:
            new["id"] = sentence_key(new["text"]).hex()
        return new

    def _document_of(self, row: ExportRow) -> str | None:
        if "sentences" in row and row["text"]:
            return self._document_on(row["url"])
        return row.get("id" if "thread" in row else "document")


def _is_known_anywhere(name: Name) -> bool:
    """The Anna of one site is not meant on another."""
    return name.kind < NameKind.WORD and len(key_of(name.spelling)) > 1


def distinct(rows: Iterable[ExportRow]) -> Iterator[ExportRow]:
    """Two sentences may be the same once their names or addresses are gone."""
    seen: set[Any] = set()
    for row in rows:
        if row["id"] not in seen:
            if any(mark in row["text"] for mark in ("author-", "[email]", "[phone]")):
                seen.add(row["id"])
            yield row
