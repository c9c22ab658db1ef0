"""The writes to the sentence tables within one transaction."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence

from corpusmith.hashing import digest
from corpusmith.page import Sentence
from corpusmith.stores.base import Store
from corpusmith.stores.rows import PageRow, SentenceRow, SourceRow
from corpusmith.text.rules import count_words
from corpusmith.urls import url_hash


def _site_hash(host: str) -> int:
    return int.from_bytes(digest(host)[:4], signed=True)


class SentenceBook:
    """Adds and retracts sources, keeping each sentence's counts and the tallies in step."""

    def __init__(self, store: Store, tallies: Counter[str], boilerplate_pages: int) -> None:
        self._store, self._tallies, self._boilerplate_pages = store, tallies, boilerplate_pages

    def add(
        self, pages: Sequence[tuple[PageRow, float, Mapping[bytes, Sentence]]], relabel: set[int]
    ) -> Counter[int]:
        """Record the sentences of each (page, date), and count the new ones by page id.

        The pages in `relabel` overwrite the wording and language of sentences that they gave first.
        """
        keys = list({key for _, _, sentences in pages for key in sentences})
        rows = {row.key: row for row in self._store.find(SentenceRow, {"key": keys})}
        ids = iter(self._store.reserve_ids(len(keys) - len(rows)) if len(keys) > len(rows) else ())
        changed: dict[bytes, SentenceRow] = {}
        sources, gained, now = [], Counter[int](), time.time()
        seen: dict[int, set[int]] = {}
        recurring: dict[int, dict[int, SentenceRow]] = {}
        for page, date, sentences in pages:
            site, address = _site_hash(page.host), url_hash(page.url)
            known = [rows[key].id for key in sentences if key in rows]
            here = seen.setdefault(address, set())
            unsure = {
                "sentence": [n for n in known if n not in here],
                "site": site,
                "address": address,
            }
            here.update(n for n, _ in self._store.totals(SourceRow, ["sentence"], [], unsure))
            for key, sentence in sentences.items():
                if (row := rows.get(key)) is None:
                    row = SentenceRow(next(ids), key, "", "", 0, 0, page.id, date, now)
                    rows[key] = changed[key] = self._label(row, sentence)
                    gained[page.id] += 1
                else:
                    if row.id not in here:
                        row.occurrences += 1
                        changed[key] = recurring.setdefault(site, {})[row.id] = row
                    if date < row.crawl_date or (row.page == page.id and page.id in relabel):
                        self._tally(row, -1)
                        row.page, row.crawl_date = page.id, min(date, row.crawl_date)
                        changed[key] = self._label(row, sentence)
                here.add(row.id)
                sources.append(SourceRow(row.id, site, address, page.id))
        self._store.put(sources)
        for site, candidates in recurring.items():
            self._flag_boilerplate(site, candidates)
        self._store.put(list(changed.values()))
        return gained

    def _label(self, row: SentenceRow, sentence: Sentence) -> SentenceRow:
        row.text, row.language = sentence.text, sentence.language
        row.probability, row.words = sentence.probability, round(count_words(sentence.text))
        self._tally(row, 1)
        return row

    def _tally(self, row: SentenceRow, sign: int) -> None:
        self._tallies[f"sentences/{row.language}"] += sign
        self._tallies["words"] += sign * row.words

    def _flag_boilerplate(self, site: int, rows: Mapping[int, SentenceRow]) -> None:
        least = self._boilerplate_pages
        ids = [n for n, row in rows.items() if row.occurrences >= least > 0 and not row.boilerplate]
        groups = self._store.totals(
            SourceRow, ["sentence", "address"], [], {"sentence": ids, "site": site}
        )
        for sentence, urls in Counter(sentence for sentence, _, _ in groups).items():
            rows[sentence].boilerplate = urls >= least

    def of_page(self, page: PageRow) -> list[SentenceRow]:
        ids = [
            number for (number,) in self._store.select(SourceRow, ["sentence"], {"page": page.id})
        ]
        return self._store.find(SentenceRow, {"id": ids})

    def retract(self, page: PageRow, rows: Sequence[SentenceRow]) -> int:
        """Remove a page from the sources of sentences. Return how many had no other source."""
        if not rows:
            return 0
        store, ids = self._store, [row.id for row in rows]
        place = {"sentence": ids, "site": _site_hash(page.host), "address": url_hash(page.url)}
        store.delete(SourceRow, {**place, "page": page.id})
        still_here = {sentence for sentence, _ in store.totals(SourceRow, ["sentence"], [], place)}
        for row in rows:
            row.occurrences -= row.id not in still_here
            row.boilerplate = row.boilerplate and row.occurrences >= self._boilerplate_pages
            if not row.occurrences:
                self._tally(row, -1)
            elif row.page == page.id:
                self._move_to_next_source(row)
        store.put([row for row in rows if row.occurrences])
        return store.delete(SentenceRow, {"id": [row.id for row in rows if not row.occurrences]})

    def _move_to_next_source(self, row: SentenceRow) -> None:
        # A signature can have a million sources, and the earliest of a few hundred will do.
        ids = [
            n for (n,) in self._store.select(SourceRow, ["page"], {"sentence": row.id}, limit=200)
        ]
        dates = self._store.select(PageRow, ["crawl_date", "id"], {"id": ids})
        row.crawl_date, row.page = min((date or row.crawl_date, page) for date, page in dates)
