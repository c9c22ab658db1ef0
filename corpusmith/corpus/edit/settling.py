"""Derive from a document's versions its home, its thread and the sentences that count.

Nothing here looks at what was derived before, so running it twice changes nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, starmap

from corpusmith.corpus.edit.sentences import Counted, SentenceTable
from corpusmith.corpus.edit.threads import join_threads
from corpusmith.stores.base import Store, Where, some_of_each
from corpusmith.stores.rows import VersionRow
from corpusmith.stores.versions import Version
from corpusmith.values.lines import is_a_stub_of

_VERSIONS_COMPARED = 50
"""A front page can have a million captures. Only so many of the newest and oldest are read."""
_MOST_OF_A_STUB = 0.8
_NO_HOME = dict.fromkeys(["key", "home_of", "thread", "earliest"])


def settle(
    sentence_table: SentenceTable,
    replaced: Sequence[VersionRow],
    changed: Sequence[Version],
    new_documents: Collection[int] = (),
    joined_threads: Collection[tuple[str, str]] = (),
) -> list[VersionRow]:
    """Write the `changed` versions, and return the homes of all documents that this affects.

    `replaced` has the rows that were changed or removed, as they were. `new_documents` have nothing
    in the store yet.
    """
    store = sentence_table.store
    at_hand = {version.row.id: version for version in changed}
    rows = [version.row for version in changed]
    documents = {row.document for row in (*replaced, *rows) if not row.is_unfiled}
    known = list(documents.difference(new_documents))
    versions = _by_document([*_compared(store, known).values(), *rows])
    homes = {number: _home(versions[number]) for number in documents if number in versions}
    _put_into_threads(store, homes.values(), joined_threads)
    store.update(VersionRow, {"home_of": known}, _NO_HOME)
    store.put(list({row.id: row for row in (*rows, *homes.values())}.values()))
    counted = chain(*(_counted(home, versions[number], at_hand) for number, home in homes.items()))
    sentence_table.replace(_stale_occurrences(known, homes, versions, replaced), list(counted))
    return list(homes.values())


def _by_document(rows: Sequence[VersionRow]) -> dict[int, list[VersionRow]]:
    """Without what was derived before. Of two rows with one id, the later counts."""
    versions = defaultdict[int, list[VersionRow]](list)
    for row in {row.id: row for row in rows}.values():
        row.key = row.home_of = row.thread = row.earliest = None
        versions[row.document].append(row)
    return versions


def _put_into_threads(
    store: Store, homes: Collection[VersionRow], joined: Collection[tuple[str, str]]
) -> None:
    threads = join_threads(store, (home.own_thread for home in homes), joined)
    for home in homes:
        home.thread = threads[home.own_thread]


def _stale_occurrences(
    known: Sequence[int],
    homes: Mapping[int, VersionRow],
    versions: Mapping[int, Sequence[VersionRow]],
    replaced: Sequence[VersionRow],
) -> list[Where]:
    """All of these documents. An article keeps those of the versions that have not changed."""
    articles = {number for number in known if number in homes and gathers(homes[number])}
    copies = [row for number in articles for row in versions[number] if row.is_copy]
    stale: list[Where] = [{"document": list(set(known) - articles)}]
    stale += (
        {"document": row.document, "version": row.id}
        for row in (*replaced, *copies)
        if row.document in articles
    )
    return stale


def gathers(row: VersionRow) -> bool:
    """Whether it is an article, which has the sentences of all its versions.

    A front page is new every day. An edit of a post replaces its sentences, and so does the page
    that a copy was made from.
    """
    return row.is_page and not row.is_copy and row.by_place is not None


def _compared(store: Store, documents: Sequence[int]) -> dict[int, VersionRow]:
    newest = "-standing -crawl_date"
    rows = some_of_each(store, VersionRow, "document", documents, _VERSIONS_COMPARED, newest)
    counts = Counter(row.document for row in rows)
    best = {row.document: row.standing for row in sorted(rows, key=lambda row: row.standing)}
    cut = [{"document": n, "standing": best[n]} for n in best if counts[n] == _VERSIONS_COMPARED]
    oldest = store.select_each(
        VersionRow, VersionRow.columns(), cut, "crawl_date", _VERSIONS_COMPARED
    )
    rows += starmap(VersionRow, chain(*oldest))
    return {row.id: row for row in rows}


def _home(versions: Sequence[VersionRow]) -> VersionRow:
    """A document keeps the name of its first version, so that its id outlasts an edit."""
    home = first = versions[0]
    if len(versions) > 1:
        standing = max(row.standing for row in versions)
        best = [row for row in versions if row.standing == standing]
        home = _newest_reading(_without_stubs(best))
        first = min(best, key=lambda row: (row.first_seen, row.name))
    home.home_of = home.document
    home.key = first.name
    home.earliest = min(row.written for row in versions)
    return home


def _without_stubs(versions: Sequence[VersionRow]) -> list[VersionRow]:
    """What a paywall has left of an article does not replace it, nor an excerpt a full copy."""
    longest = max(versions, key=lambda row: (len(row.compressed), row.wording))

    def is_a_stub(row: VersionRow) -> bool:
        if len(row.compressed) >= _MOST_OF_A_STUB * len(longest.compressed):
            return False
        text = Version.of(row).text
        whole = Version.of(longest).text
        return row.is_copy or (row.is_page and is_a_stub_of(text, whole))

    return [row for row in versions if not is_a_stub(row)]


def _newest_reading(versions: Sequence[VersionRow]) -> VersionRow:
    """The newest page says how the document reads.

    Of the pages that agree with it, the home is the one with the plainest URL, unless that shows a
    post apart from the others.
    """

    def reading(row: VersionRow) -> tuple[int, str, str]:
        return row.wording, row.author or "", row.published or ""

    def plainness(row: VersionRow) -> tuple[object, ...]:
        is_apart = row.is_alone and not row.is_page
        place = row.page_number, len(row.url), row.url, -row.crawl_date, row.place_on_page
        return is_apart, place, reading(row)

    ordered = sorted(versions, key=plainness)
    newest = reading(max(ordered, key=lambda row: row.crawl_date))
    return next(row for row in ordered if reading(row) == newest)


def _counted(
    home: VersionRow, versions: Sequence[VersionRow], changed: Mapping[int, Version]
) -> Iterator[Counted]:
    """The sentences of a document that need new occurrences."""
    if gathers(home):
        for version in (changed[row.id] for row in versions if row.id in changed and gathers(row)):
            yield Counted(version.row.id, version.row, version.kept)
    else:
        yield from _counted_for_a_post(changed.get(home.id) or Version.of(home), home, versions)


def _counted_for_a_post(
    newest: Version, home: VersionRow, versions: Sequence[VersionRow]
) -> Iterator[Counted]:
    """Those that its home has, each from the first version that had it."""
    left = dict(newest.kept)
    peers = (row for row in versions if row.standing == home.standing)
    firsts = {row.wording: row for row in sorted(peers, key=_arrival, reverse=True)}
    for row in sorted(firsts.values(), key=_arrival):
        keys = list(left) if row.wording == home.wording else Version.of(row).keys()
        yield Counted(home.id, row, {key: left.pop(key) for key in keys if key in left})


def _arrival(row: VersionRow) -> tuple[float, int, str]:
    return row.first_seen, len(row.url), row.url
