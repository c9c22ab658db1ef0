"""The writes to the sentence tables within one transaction."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from corpusmith.hashing import digest
from corpusmith.page import Sentence
from corpusmith.stores.base import Store, Where
from corpusmith.stores.rows import OccurrenceRow, PageRow, SentenceRow
from corpusmith.text.rules import count_words
from corpusmith.urls import url_hash

_SOURCES_COMPARED = 200


class Sighting(NamedTuple):
    """The sentences that a page had on some date, by key."""

    page: PageRow
    date: float
    sentences: Mapping[bytes, Sentence]
    relabel: bool = False
    """Overwrite the wording and language of the sentences that this page gave first."""


def _site_hash(host: str) -> int:
    return int.from_bytes(digest(host)[:4], signed=True)


class SentenceBook:
    """Adds and retracts occurrences, keeping each sentence's counts and the tallies in step."""

    def __init__(self, store: Store, tallies: Counter[str], boilerplate_pages: int) -> None:
        self._store, self._tallies, self._boilerplate_pages = store, tallies, boilerplate_pages
        self._rows: dict[bytes, SentenceRow] = {}
        self._looked_up: set[bytes] = set()

    def known(self, keys: Iterable[bytes]) -> set[bytes]:
        """Those of these sentences that the corpus has."""
        wanted = set(keys)
        if unread := wanted - self._looked_up:
            self._load({"key": list(unread)})
            self._looked_up |= unread
        return wanted & self._rows.keys()

    def by_id(self, ids: Iterable[int]) -> dict[int, SentenceRow]:
        return {row.id: row for row in self._load({"id": list(set(ids))})}

    def _load(self, where: Where) -> list[SentenceRow]:
        return [self._rows.setdefault(r.key, r) for r in self._store.find(SentenceRow, where)]

    def add(self, sightings: Sequence[Sighting]) -> Counter[int]:
        """Return the number of new sentences by page id."""
        keys = {key for sighting in sightings for key in sighting.sentences}
        new = len(keys) - len(self.known(keys))
        ids = iter(self._store.reserve_ids(new) if new else ())
        seen = self._seen_before(sightings)
        changed: dict[bytes, SentenceRow] = {}
        recurring: dict[int, dict[int, SentenceRow]] = {}
        occurrences, gained, now = [], Counter[int](), time.time()
        for page, date, sentences, relabel in sightings:
            site, url = _site_hash(page.host), url_hash(page.url)
            for key, sentence in sentences.items():
                if (row := self._rows.get(key)) is None:
                    row = SentenceRow(next(ids), key, "", "", 0, 0, page.id, date, now)
                    self._rows[key] = changed[key] = self._label(row, sentence)
                    gained[page.id] += 1
                else:
                    if (row.id, url) not in seen:
                        row.occurrences += 1
                        changed[key] = recurring.setdefault(site, {})[row.id] = row
                    if date < row.crawl_date or (relabel and row.page == page.id):
                        self._tally(row, -1)
                        row.page, row.crawl_date = page.id, min(date, row.crawl_date)
                        changed[key] = self._label(row, sentence)
                seen.add((row.id, url))
                occurrences.append(OccurrenceRow(row.id, site, url, page.id))
        if occurrences:
            self._store.put(occurrences)
            self._flag_boilerplate(recurring)
            self._store.put(list(changed.values()))
        return gained

    def _seen_before(self, sightings: Sequence[Sighting]) -> set[tuple[int, int]]:
        """The pairs of sentence and URL that are stored already."""
        seen, unsure = set(), set()
        for page, _, sentences, _ in sightings:
            site, url = _site_hash(page.host), url_hash(page.url)
            for row in filter(None, map(self._rows.get, sentences)):
                if row.page == page.id:
                    seen.add((row.id, url))
                else:
                    unsure.add((row.id, site, url))
        return seen | {(sentence, url) for sentence, _, url in self._stored(unsure)}

    def _stored(self, places: Iterable[tuple[int, int, int]]) -> list[tuple[int, int, int]]:
        """The (sentence, site, URL) that have an occurrence. A URL may have thousands."""
        wheres = [{"sentence": n, "site": site, "url": url} for n, site, url in places]
        if not wheres:
            return []
        found = self._store.select_each(OccurrenceRow, ["sentence", "site", "url"], wheres, "", 1)
        return [rows[0] for rows in found if rows]

    def _label(self, row: SentenceRow, sentence: Sentence) -> SentenceRow:
        row.text, row.language = sentence.text, sentence.language
        row.probability, row.words = sentence.probability, round(count_words(sentence.text))
        self._tally(row, 1)
        return row

    def _tally(self, row: SentenceRow, sign: int) -> None:
        self._tallies[f"sentences/{row.language}"] += sign
        self._tallies["words"] += sign * row.words

    def _flag_boilerplate(self, by_site: Mapping[int, Mapping[int, SentenceRow]]) -> None:
        least = self._boilerplate_pages
        wheres: list[Where] = []
        for site, rows in by_site.items():
            ids = [n for n, r in rows.items() if r.occurrences >= least > 0 and not r.boilerplate]
            if ids:
                wheres.append({"sentence": ids, "site": site})
        if wheres:
            groups = self._store.totals(OccurrenceRow, ["sentence", "site", "url"], [], wheres)
            for (sentence, site), urls in Counter(group[:2] for group in groups).items():
                by_site[site][sentence].boilerplate |= urls >= least

    def retract(self, gone: Sequence[OccurrenceRow]) -> list[SentenceRow]:
        """Delete occurrences, and the sentences that have no other. Return all their sentences."""
        if not gone:
            return []
        by_page: dict[tuple[int, int, int], list[int]] = {}
        for each in gone:
            by_page.setdefault((each.site, each.url, each.page), []).append(each.sentence)
        self._store.delete(
            OccurrenceRow,
            [{"sentence": n, "site": s, "url": u, "page": p} for (s, u, p), n in by_page.items()],
        )
        rows = self.by_id(each.sentence for each in gone)
        places = {(each.sentence, each.site, each.url) for each in gone}
        for sentence, _, _ in places - set(self._stored(places)):
            row = rows[sentence]
            row.occurrences -= 1
            row.boilerplate = row.boilerplate and row.occurrences >= self._boilerplate_pages
        uncited = [rows[each.sentence] for each in gone if rows[each.sentence].page == each.page]
        self._cite_another_page([row for row in uncited if row.occurrences])
        removed = [row for row in rows.values() if not row.occurrences]
        for row in removed:
            self._tally(row, -1)
            del self._rows[row.key]
        self._store.put([row for row in rows.values() if row.occurrences])
        self._store.delete(SentenceRow, {"id": [row.id for row in removed]})
        return list(rows.values())

    def _cite_another_page(self, rows: Sequence[SentenceRow]) -> None:
        # A signature can be on a million pages, and the earliest of a few hundred will do.
        wheres = [{"sentence": row.id} for row in rows]
        found = self._store.select_each(OccurrenceRow, ["page"], wheres, "", _SOURCES_COMPARED)
        ids = list({page for pages in found for (page,) in pages})
        dates = dict(self._store.select(PageRow, ["id", "crawl_date"], {"id": ids}))
        for row, pages in zip(rows, found, strict=True):
            row.crawl_date, row.page = min((dates.get(n) or row.crawl_date, n) for (n,) in pages)
