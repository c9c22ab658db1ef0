"""Find what the blacklist covers on some pages, stored or new, and take it out of them."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from urllib.parse import unquote

from corpusmith.corpus.forget.copies import copies_in, quotations_among
from corpusmith.corpus.forget.redacting import Holdings
from corpusmith.corpus.forget.traces import (
    RUN,
    Matches,
    ban_number,
    forgotten_in,
    is_of_a_page,
    leave_traces,
    sentences_in,
)
from corpusmith.corpus.outputs import output_rows
from corpusmith.corpus.read.sentences import in_other_documents
from corpusmith.corpus.threads import threads_of
from corpusmith.documents import authors_of
from corpusmith.frontier.blacklist import Blacklist, Entries
from corpusmith.hashing import short_hash
from corpusmith.identity import Rank, fingerprints, thread_aliases, thread_by_spelling, thread_id
from corpusmith.page import Page
from corpusmith.stores.base import Store
from corpusmith.stores.migrations.earlier_ids import earlier_fingerprints, earlier_ids
from corpusmith.stores.rows import BanKind, BanRow, TraceRow, VersionRow
from corpusmith.stores.versions import Version, is_earlier
from corpusmith.text.identity import sentence_key
from corpusmith.urls.parsing import site_of, sites_of, target_of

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
    """For one transaction."""

    def __init__(self, store: Store, blacklist: Blacklist, pages: Sequence[Holdings]) -> None:
        self._store, self._pages = store, pages
        self._entries = blacklist.on([_EVERYWHERE, *(site_of(page.url) for page in pages)])
        self._threads: dict[int, set[str]] = {}
        """For each version that a thread's entry covers, that thread's names."""

    def covered(self) -> Covered:
        """The versions of forgotten documents, each with the entry that names it."""
        pairs = [(p, v) for p in self._pages if self._entries[site_of(p.url)] for v in p.versions]
        names = self._thread_names(pairs)
        marks = {id(version): self._fingerprints(version) for _, version in pairs}
        of_threads = {name: _thread_mark(name) for own in names.values() for name in own}
        wanted = list({*chain(*marks.values()), *of_threads.values()})
        traced = self._store.find(TraceRow, {"words": wanted, "sentence": 0})
        bans = {ban_number(b.target): b for t in traced for b in self._entries.get(t.host, ())}
        by_mark = {trace.words: bans.get(trace.ban) for trace in traced}
        covered = Covered()
        for _, version in pairs:
            entries, own = self._entries[version.row.host], names[id(version)]
            spelt = thread_by_spelling(version.row.url)
            of_thread = [entries.get(BanKind.THREAD, thread_id(name)) for name in (*own, spelt)]
            of_thread += (by_mark.get(of_threads[name]) for name in own)
            self._threads[id(version)] = own if any(of_thread) else set()
            known = map(by_mark.get, marks[id(version)])
            if ban := next(filter(None, chain(of_thread, _naming(entries, version), known)), None):
                covered.append((version, ban))
        return covered

    def _thread_names(self, pairs: Sequence[tuple[Holdings, Version]]) -> dict[int, set[str]]:
        """All that each version's thread is known by, by the `id()` of the version."""
        names = {id(v): {v.row.own_thread, *thread_aliases(v.row, page.pager)} for page, v in pairs}
        threads = threads_of(self._store, chain(*names.values()))
        return {number: own | {threads[name] for name in own} for number, own in names.items()}

    def _fingerprints(self, version: Version) -> list[int]:
        row, text = version.row, version.as_extracted or version.text
        earlier = earlier_fingerprints(row, text) if self._entries[row.host].has_earlier_ids else ()
        return [*fingerprints(row), *earlier]

    def remember(self, covered: Covered) -> set[str]:
        """Leave traces of these versions. Return the entries that have new ones."""
        by_target, bans = defaultdict[str, list[Version]](list), {b.target: b for _, b in covered}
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
        names_a_url, ours = is_of_a_page(ban), set(map(id, versions))
        documents = {version.row.document for version in versions}
        keys = list({key for version in versions for key in version.kept})
        others = {
            row.key: -math.inf if names_a_url else row.written
            for row in in_other_documents(self._store, keys, documents)
            if row.home.document not in documents or (names_a_url and row.boilerplate)
        }
        for other in (v for page in self._pages for v in page.versions if id(v) not in ours):
            for key in other.kept if not other.row.id else ():
                others[key] = min(others.get(key, math.inf), other.row.written)
        written: dict[str, float] = {}
        for version in sorted(versions, key=lambda each: -each.row.written):
            date = version.row.written
            theirs = (
                s.text for key, s in version.kept.items() if is_earlier(others.get(key, date), date)
            )
            spared = {sentence_key(part) for text in theirs for part in (text, *sentences_in(text))}
            texts = [sentence.text for sentence in version.sentences]
            texts += sentences_in(f"{version.text}\n{version.as_extracted}")
            written |= {
                text: date for text in texts if not (spared and sentence_key(text) in spared)
            }
            if ban.kind is BanKind.AUTHOR:
                # Nothing is later than this, so a motto is never cut from another's own text.
                long = (s for s in sentences_in(version.signature) if len(s.split()) >= RUN)
                written |= {text: _NEVER for text in long if text not in written}
        return written

    def redact(self, covered: Covered) -> int:
        """Take these versions out of the pages, and all copies and quotations of forgotten text.

        Return how many sentences the other documents had copied.
        """
        gone, copied = {id(version) for version, _ in covered}, 0
        for page in self._pages:
            matches = self.matches(page) if page.matches is None else page.matches
            versions = [version for version in page.versions if id(version) in gone]
            others = (version for version in page.versions if id(version) not in gone)
            copies = {id(v): found for v in others if (found := self._copies(page, v, matches))}
            copied += sum(map(len, copies.values()))
            quotations = set(quotations_among(matches, site_of(page.url)))
            quotations -= _own_sentences(page, gone, copies) if quotations else set()
            if versions or copies or quotations:
                page.redact(versions, copies, quotations)
        return copied

    def matches(self, page: Holdings) -> Matches:
        """Reading a body takes long. Its sidebars and descriptions repeat its own site's text."""
        may_repeat = self._entries[site_of(page.url)] or self._entries[_EVERYWHERE]
        return forgotten_in(
            self._store, [*page.texts(), *(page.texts_in_body() if may_repeat else ())]
        )

    def _copies(self, page: Holdings, version: Version, matches: Matches) -> set[str]:
        found, named = set[str](), self._entries[_EVERYWHERE]
        for sentence in version.sentences if named else ():
            if named.get(BanKind.SENTENCE, sentence_key(sentence.text).hex()):
                found.add(sentence.text)
        cuts = [sentences_in(version.text), [s.text for s in version.sentences]] if matches else []
        for sentences in cuts:
            if any(sentence in matches for sentence in sentences):
                authors = self._entries[version.row.host].of_kind(BanKind.AUTHOR)
                is_named = any(
                    ban.value.partition(" ")[2] in page.text.casefold() for ban in authors
                )
                found.update(copies_in(sentences, version.row, matches, is_named))
        return found


def last_takedown(store: Store) -> float | None:
    """The date of the newest entry in the blacklist."""
    return next((date for (date,) in store.select(BanRow, ["date"], {}, "-date", 1)), None)


def look_ahead(store: Store, page: Page) -> None:
    """Note the forgotten sentences on a page, which spares its commit the work."""
    date, lines = (
        last_takedown(store),
        [page.text, *(page.ahead[1].paragraphs if page.ahead else ())],
    )
    lines += (
        [sentence.text for sentence in page.ahead[1].sentences + page.ahead[1].rejected]
        if page.ahead
        else []
    )
    for each in page.documents:
        lines += [each.text, each.title or "", each.signature, *each.quoted]
    holdings = Holdings(
        page.url, page.title, "\n".join(lines), [], list(output_rows(page)), page.body
    )
    page.forgotten = date, Takedowns(store, Blacklist(store), [holdings]).matches(holdings)


def _naming(entries: Entries, version: Version) -> Iterator[BanRow | None]:
    """The entries that name it. A listing's copy falls under that of the page that it links to."""
    row = version.row
    for name in (*authors_of(row.author), *_subjects_of(row)):
        yield from (entries.get(BanKind.AUTHOR, f"{site} {name}") for site in sites_of(row.url))
    yield from (entries.get(BanKind.DOCUMENT, key.hex()) for key in (row.key, row.name) if key)
    if row.rank == Rank.COPY and row.link:
        yield entries.of_url(row.link.partition("#")[0])
    elif row.rank == Rank.HOME or (row.key and row.rank == Rank.VIEW):
        yield entries.of_url(row.url)
    text = version.as_extracted or version.text
    for number, kind, name in earlier_ids(row, text) if entries.has_earlier_ids else ():
        if (ban := entries.get(kind, name)) and ban.id_format == number:
            yield ban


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


def _own_sentences(page: Holdings, gone: set[int], copies: Mapping[int, set[str]]) -> set[str]:
    """Those that stay, since they are someone's own."""
    left = (v for v in page.versions if id(v) not in gone and not v.row.is_unfiled)
    own = (
        (v, [*sentences_in(f"{v.text}\n{v.as_extracted}"), *(each.text for each in v.sentences)])
        for v in left
    )
    return {s for version, texts in own for s in texts if s not in copies.get(id(version), ())}
