"""Find what the blacklist covers on some pages, stored or new, and take it out of them."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from urllib.parse import unquote

from corpusmith.corpus.edit.outputs import output_rows
from corpusmith.corpus.edit.threads import threads_of
from corpusmith.corpus.forget.copies import copies_in, quotations_among
from corpusmith.corpus.forget.redacting import PageTexts
from corpusmith.corpus.forget.traces import (
    RUN,
    Matches,
    ban_number,
    forgotten_in,
    is_of_a_page,
    leave_traces,
    sentences_in,
)
from corpusmith.corpus.read.sentences import in_other_documents
from corpusmith.encoding.hashing import short_hash
from corpusmith.frontier.blacklist import Blacklist, Entries
from corpusmith.identity.comparing import fingerprints
from corpusmith.identity.evidence import Rank, thread_aliases, thread_by_spelling, thread_id
from corpusmith.stores.base import Store
from corpusmith.stores.migrations.earlier_ids import earlier_fingerprints, earlier_ids
from corpusmith.stores.rows import BanKind, BanRow, TraceRow, VersionRow
from corpusmith.stores.versions import Version, is_earlier
from corpusmith.text.identity import sentence_key
from corpusmith.urls.parsing import site_of, sites_of, target_of
from corpusmith.values.documents import authors_of
from corpusmith.values.page import Page

_EVERYWHERE = ""
"""The host of the entries for sentences."""
_NEVER = 1e18
_PROFILE = re.compile(
    r"[/=](?:u|users?|members?|memberlist|profiles?|profil|people|authors?|benutzer|mitglied(?:er)?"
    r"|membres?|usuarios?)[/.:;&-]|/@[^/]+/?$",
    re.I,
)
_IN_A_TITLE = re.compile(r" [-–—|•·»] |: |[Pp]rofile? (?:of|for|von|de) |['’]s [Pp]rofile")

Covered = list[tuple[Version, BanRow]]


class Takedowns:
    """Applies the blacklist to some pages, within one transaction."""

    def __init__(self, store: Store, blacklist: Blacklist, pages: Sequence[PageTexts]) -> None:
        self._store = store
        self._pages = pages
        self._entries = blacklist.on([_EVERYWHERE, *(site_of(page.url) for page in pages)])
        self._threads: dict[int, set[str]] = {}
        """For each version that a thread's entry covers, that thread's names."""

    def covered(self) -> Covered:
        """The versions of forgotten documents, each with the entry that names it."""
        pages = (page for page in self._pages if self._entries[site_of(page.url)])
        pairs = [(page, version) for page in pages for version in page.versions]
        names = self._thread_names(pairs)
        marks = {id(version): self._fingerprints(version) for _, version in pairs}
        by_mark = self._traced(
            {*chain(*marks.values()), *map(_thread_mark, chain(*names.values()))}
        )
        covered = Covered()
        for _, version in pairs:
            of_thread = self._of_its_thread(version, names[id(version)], by_mark)
            named = _naming(self._entries[version.row.host], version)
            known = map(by_mark.get, marks[id(version)])
            if ban := next(filter(None, chain(of_thread, named, known)), None):
                covered.append((version, ban))
        return covered

    def _traced(self, marks: set[int]) -> dict[int, BanRow | None]:
        """The entries that have left these fingerprints."""
        traces = self._store.find(TraceRow, {"words": list(marks), "sentence": 0})
        entries = chain(*(self._entries.get(host, ()) for host in {trace.host for trace in traces}))
        bans = {ban_number(ban.target): ban for ban in entries}
        return {trace.words: bans.get(trace.ban) for trace in traces}

    def _of_its_thread(
        self, version: Version, names: set[str], by_mark: Mapping[int, BanRow | None]
    ) -> list[BanRow | None]:
        entries = self._entries[version.row.host]
        spelt = thread_by_spelling(version.row.url)
        bans = [entries.get(BanKind.THREAD, thread_id(name)) for name in (*names, spelt)]
        bans += map(by_mark.get, map(_thread_mark, names))
        self._threads[id(version)] = names if any(bans) else set()
        return bans

    def _thread_names(self, pairs: Sequence[tuple[PageTexts, Version]]) -> dict[int, set[str]]:
        """All that each version's thread is known by, by the `id()` of the version."""
        names = {
            id(version): {version.row.own_thread, *thread_aliases(version.row, page.pager)}
            for page, version in pairs
        }
        threads = threads_of(self._store, chain(*names.values()))
        return {
            number: aliases | {threads[name] for name in aliases}
            for number, aliases in names.items()
        }

    def _fingerprints(self, version: Version) -> list[int]:
        row = version.row
        text = version.page_text
        earlier = earlier_fingerprints(row, text) if self._entries[row.host].has_earlier_ids else ()
        return [*fingerprints(row), *earlier]

    def remember(self, covered: Covered) -> set[str]:
        """Leave traces of these versions. Return the entries that have new ones."""
        by_target = defaultdict[str, list[Version]](list)
        bans = {ban.target: ban for _, ban in covered}
        for version, ban in covered:
            if not ban.names_a_host:  # Nothing of a forgotten host comes in again.
                by_target[ban.target].append(version)
        return {
            target
            for target, versions in by_target.items()
            if leave_traces(
                self._store,
                bans[target],
                self._own_words(bans[target], versions),
                self._marks(versions),
            )
        }

    def _marks(self, versions: Sequence[Version]) -> Iterator[int]:
        for version in versions:
            yield from fingerprints(version.row, to_keep=True)
            yield from map(_thread_mark, self._threads.get(id(version), ()))

    def _own_words(self, ban: BanRow, versions: Sequence[Version]) -> dict[str, float]:
        """Their sentences with their dates, but for those that an earlier document has."""
        others = self._in_stored_documents(versions, is_of_a_page(ban))
        self._add_new_documents(others, versions)
        written: dict[str, float] = {}
        for version in sorted(versions, key=lambda version: -version.row.written):
            written |= dict.fromkeys(_first_written_in(version, others), version.row.written)
            if ban.kind is BanKind.AUTHOR:
                # Nothing is later than this, so a motto is never cut from another's own text.
                written = dict.fromkeys(_mottos_of(version), _NEVER) | written
        return written

    def _in_stored_documents(
        self, versions: Sequence[Version], of_a_url: bool
    ) -> dict[bytes, float]:
        """When other documents had their sentences. A URL has no claim to any that is shared."""
        documents = {version.row.document for version in versions}
        keys = set[bytes]().union(*(version.kept for version in versions))
        return {
            row.key: -math.inf if of_a_url else row.written
            for row in in_other_documents(self._store, keys, documents)
            if row.home.document not in documents or (of_a_url and row.boilerplate)
        }

    def _add_new_documents(self, written: dict[bytes, float], forgotten: Sequence[Version]) -> None:
        """The other documents of these pages may not be stored yet."""
        ours = set(map(id, forgotten))
        for other in chain(*(page.versions for page in self._pages)):
            if not other.row.id and id(other) not in ours:
                for key in other.kept:
                    written[key] = min(written.get(key, math.inf), other.row.written)

    def redact(self, covered: Covered) -> int:
        """Take these versions out of the pages, and all copies and quotations of forgotten text.

        Return how many sentences the other documents had copied.
        """
        gone = {id(version) for version, _ in covered}
        return sum(self._redact_page(page, gone) for page in self._pages)

    def _redact_page(self, page: PageTexts, gone: set[int]) -> int:
        matches = self.matches(page) if page.matches is None else page.matches
        versions: list[Version] = []
        copies: dict[int, set[str]] = {}
        for version in page.versions:
            if id(version) in gone:
                versions.append(version)
            elif sentences := self._copies(page, version, matches):
                copies[id(version)] = sentences
        if quotations := set(quotations_among(matches, site_of(page.url))):
            quotations -= _own_sentences(page, gone, copies)
        if versions or copies or quotations:
            page.redact(versions, copies, quotations)
        return sum(map(len, copies.values()))

    def matches(self, page: PageTexts) -> Matches:
        """Reading a body takes long. Its sidebars and descriptions repeat its own site's text."""
        may_repeat = self._entries[site_of(page.url)] or self._entries[_EVERYWHERE]
        return forgotten_in(
            self._store, [*page.texts(), *(page.texts_in_body() if may_repeat else ())]
        )

    def _copies(self, page: PageTexts, version: Version, matches: Matches) -> set[str]:
        copies: set[str] = set()
        named = self._entries[_EVERYWHERE]
        if named:
            for sentence in version.sentences:
                if named.get(BanKind.SENTENCE, sentence_key(sentence.text).hex()):
                    copies.add(sentence.text)
        if not matches:
            return copies
        as_split = [sentence.text for sentence in version.sentences]
        for sentences in (sentences_in(version.text), as_split):
            if any(sentence in matches for sentence in sentences):
                authors = self._entries[version.row.host].of_kind(BanKind.AUTHOR)
                is_named = any(
                    ban.value.partition(" ")[2] in page.text.casefold() for ban in authors
                )
                copies.update(copies_in(sentences, version.row, matches, is_named))
        return copies


def last_takedown(store: Store) -> float | None:
    """The date of the newest entry in the blacklist."""
    return next((date for (date,) in store.select(BanRow, ["date"], {}, "-date", 1)), None)


def look_ahead(store: Store, page: Page) -> None:
    """Note the forgotten sentences on a page, which spares its commit the work."""
    date = last_takedown(store)
    lines = [page.text]
    if page.ahead:
        _, draft = page.ahead
        lines += draft.paragraphs
        lines += [sentence.text for sentence in draft.sentences + draft.rejected]
    for document in page.documents:
        lines += [document.text, document.title or "", document.signature, *document.quoted]
    texts = PageTexts(
        page.url, page.title, "\n".join(lines), [], list(output_rows(page)), page.body
    )
    page.forgotten = date, Takedowns(store, Blacklist(store), [texts]).matches(texts)


def _first_written_in(version: Version, others: Mapping[bytes, float]) -> list[str]:
    """Its sentences, as the splitter cuts them and roughly, unless `others` had them earlier."""
    date = version.row.written
    spared: set[bytes] = set()
    for key, sentence in version.kept.items():
        if is_earlier(others.get(key, date), date):
            spared.update(map(sentence_key, (sentence.text, *sentences_in(sentence.text))))
    texts = _sentences_of(version)
    return [text for text in texts if not (spared and sentence_key(text) in spared)]


def _mottos_of(version: Version) -> list[str]:
    return [text for text in sentences_in(version.signature) if len(text.split()) >= RUN]


def _naming(entries: Entries, version: Version) -> Iterator[BanRow | None]:
    """The entries that name it, or its author, or its page."""
    row = version.row
    for name in (*authors_of(row.author), *_subjects_of(row)):
        yield from (entries.get(BanKind.AUTHOR, f"{site} {name}") for site in sites_of(row.url))
    yield from (entries.get(BanKind.DOCUMENT, key.hex()) for key in (row.key, row.name) if key)
    yield _of_its_page(entries, row)
    if entries.has_earlier_ids:
        for number, kind, name in earlier_ids(row, version.page_text):
            ban = entries.get(kind, name)
            if ban and ban.id_format == number:
                yield ban


def _of_its_page(entries: Entries, row: VersionRow) -> BanRow | None:
    """A listing's copy falls under the entry for the page that it links to."""
    if row.rank == Rank.COPY and row.link:
        return entries.of_url(row.link.partition("#")[0])
    is_at_home = row.rank == Rank.HOME or (row.key and row.rank == Rank.VIEW)
    return entries.of_url(row.url) if is_at_home else None


def _subjects_of(row: VersionRow) -> list[str]:
    """If it is a member's profile, the parts of its address and its title that may be her name."""
    target = unquote(target_of(row.url))
    if not (row.is_page and not row.is_copy and _PROFILE.search(target)):
        return []
    parts = [
        *re.split(r"[/?&=]|\.\d+|\.html?$|(?<=/)\d+-", target),
        *_IN_A_TITLE.split(row.title or ""),
    ]
    return authors_of(";".join(parts))


def _thread_mark(name: str) -> int:
    return short_hash(bytes.fromhex(thread_id(name)))


def _own_sentences(page: PageTexts, gone: set[int], copies: Mapping[int, set[str]]) -> set[str]:
    """Those that stay, since they are someone's own."""
    own: set[str] = set()
    for version in page.versions:
        if id(version) not in gone and not version.row.is_unfiled:
            own |= set(_sentences_of(version)).difference(copies.get(id(version), ()))
    return own


def _sentences_of(version: Version) -> list[str]:
    """As the splitter cuts them, and as the rough cut does."""
    rough = sentences_in(f"{version.text}\n{version.as_extracted}")
    return [sentence.text for sentence in version.sentences] + rough
