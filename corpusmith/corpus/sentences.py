"""Keep the distinct sentences in step with their occurrences in documents."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from operator import attrgetter

from corpusmith.corpus.changes import Changes
from corpusmith.corpus.keeping import Keeping
from corpusmith.page import Sentence
from corpusmith.stores.base import Store, Where
from corpusmith.stores.rows import LabelRow, OccurrenceRow, PageRow, SentenceRow, VersionRow
from corpusmith.stores.versions import Version, occurrences_in
from corpusmith.text.rules import count_words

_PLACE = ("sentence", "site", "document")
_place = attrgetter(*_PLACE)

Counting = tuple[VersionRow, Mapping[bytes, Sentence]]
"""A version, and those of its sentences that count."""


class SentenceBook:
    """For one transaction."""

    def __init__(
        self,
        store: Store,
        tallies: Counter[str],
        changes: Changes,
        keeping: Keeping,
        labels: Mapping[bytes, LabelRow],
    ) -> None:
        self._store, self._tallies, self._changes = store, tallies, changes
        self._boilerplate_pages, self._labels = keeping.boilerplate_pages, labels
        self._rows: dict[bytes, SentenceRow] = {}
        self._looked_up: set[bytes] = set()
        self._spare_ids = range(0)
        self.new = Counter[int]()
        """The sentences that entered the corpus, by page."""
        self.removed = 0
        self.gains = Counter[int]()
        """How each page's `gained` has to change."""

    def known(self, keys: Iterable[bytes]) -> set[bytes]:
        """Those of these sentences that the corpus has."""
        wanted = set(keys)
        if unread := wanted - self._looked_up:
            self._load({"key": list(unread)})
            self._looked_up |= unread
        return wanted & self._rows.keys()

    def new_ids(self, count: int) -> range:
        """This also reserves those that the unknown sentences will need, to save a round trip."""
        if len(self._spare_ids) < count:
            unknown = len(self._looked_up - self._rows.keys())
            self._spare_ids = self._store.reserve_ids(count + unknown + 1)
        ids, self._spare_ids = self._spare_ids[:count], self._spare_ids[count:]
        return ids

    def _load(self, where: Where) -> None:
        for row in self._store.find(SentenceRow, where):
            self._rows.setdefault(row.key, row)

    def update(
        self, stored: Sequence[VersionRow], counting: Sequence[Counting], new: Collection[int]
    ) -> None:
        """Replace the occurrences of the `stored` versions. `new` are documents without any."""
        versions: list[Where] = [{"document": row.document, "version": row.id} for row in stored]
        before = self._store.find(OccurrenceRow, versions) if versions else []
        fresh = self._add_rows(counting)
        after, shown = [], {}
        for row, sentences in counting:
            ids = (self._rows[key].id for key in sentences)
            after += (own := occurrences_in(row, zip(ids, sentences.values(), strict=True)))
            shown.update(
                {(o.sentence, row.id): s for o, s in zip(own, sentences.values(), strict=True)}
            )
        if unread := {each.sentence for each in before} - {r.id for r in self._rows.values()}:
            self._load({"id": list(unread)})
        by_id = {row.id: row for row in self._rows.values()}
        if versions:
            self._store.delete(OccurrenceRow, versions)
        had, has = set(map(_place, before)), set(map(_place, after))
        unsure = [p for p in had ^ has if p[0] not in fresh and p[2] not in new]
        in_other_versions = set(
            map(_place, self._first([dict(zip(_PLACE, p, strict=True)) for p in unsure]))
        )
        self._store.put(after)
        for place in (had ^ has) - in_other_versions:
            by_id[place[0]].occurrences += 1 if place in has else -1
        touched = {each.sentence: by_id[each.sentence] for each in before + after}
        self._drop([row for row in touched.values() if not row.occurrences])
        left = {number: row for number, row in touched.items() if row.occurrences}
        disputed = {
            each.sentence
            for each in before + after
            if (known := left.get(each.sentence))
            and (each.document == known.document or each.written <= known.written)
        }
        sources = [each for each in after if each.sentence in fresh]
        self._credit(left, sources + self._sources(disputed - fresh), shown)
        self.new.update(by_id[number].page for number in fresh)
        self._flag_boilerplate(left, has - had, had - has)
        self._changes.sentences.update(touched)
        self._store.put(list(left.values()))

    def _add_rows(self, counting: Sequence[Counting]) -> set[int]:
        """Give each new sentence a row, which `_credit` fills in. Return their ids."""
        keys = dict.fromkeys(key for _, sentences in counting for key in sentences)
        known, now = self.known(keys), time.time()
        if not (new := [key for key in keys if key not in known]):
            return set()
        self._changes.id, *ids = self.new_ids(len(new) + 1)
        for key, number in zip(new, ids, strict=True):
            row = self._rows[key] = SentenceRow(number, key, "", "", 0, 0, 0, 0, now, 0)
            if (label := self._labels.get(key)) and label.sentence and label.added:
                row.id, row.added = label.sentence, label.added
        return {self._rows[key].id for key in new}

    def _drop(self, rows: Sequence[SentenceRow]) -> None:
        for row in rows:
            self._tally(row, -1)
            del self._rows[row.key]
        if rows:
            self.removed += len(rows)
            self._store.delete(SentenceRow, {"id": [row.id for row in rows]})

    def _first(self, wheres: Sequence[Where], order: str = "") -> list[OccurrenceRow]:
        """One occurrence for each set of conditions, out of what may be millions."""
        columns = OccurrenceRow.columns()
        found = self._store.select_each(OccurrenceRow, columns, wheres, order, 1) if wheres else []
        return [OccurrenceRow(*rows[0]) for rows in found if rows]

    def _sources(self, ids: Collection[int]) -> list[OccurrenceRow]:
        """The occurrences that decide a sentence's row."""
        earliest = self._first([{"sentence": number} for number in ids], "written")
        owners = [dict(zip(_PLACE, _place(each), strict=True)) for each in earliest]
        return earliest + self._first(owners, "seen") + self._first(owners, "-seen")

    def _credit(
        self,
        rows: Mapping[int, SentenceRow],
        sources: Sequence[OccurrenceRow],
        shown: dict[tuple[int, int], Sentence],
    ) -> None:
        """A sentence belongs to its earliest document, and reads as in the newest version of that.

        `shown` has the sentences that are at hand, by their id and their version's.
        """
        by_sentence, newest = defaultdict[int, list[OccurrenceRow]](list), []
        for each in sources:
            by_sentence[each.sentence].append(each)
        for number, own in by_sentence.items():
            earliest = first = last = own[0]
            if len(own) > 1:
                earliest = min(own, key=attrgetter("written"))
                own = [each for each in own if each.document == earliest.document]
                first, last = (pick(own, key=attrgetter("seen")) for pick in (min, max))
            self._tally(row := rows[number], -1)
            row.document, row.written, row.position = (
                first.document,
                earliest.written,
                last.position,
            )
            row.page, row.crawl_date = first.page, first.seen
            newest.append((row, last.version))
        missing = list({version for row, version in newest if (row.id, version) not in shown})
        found = self._store.find(VersionRow, {"id": missing}) if missing else []
        kept = {row.id: Version.of(row).kept for row in found}
        for row, version in newest:
            sentence = shown.get((row.id, version)) or kept[version][row.key]
            row.text, row.language = sentence.text, sentence.language
            row.probability, row.words = sentence.probability, round(count_words(sentence.text))
            self._tally(row, 1)

    def _tally(self, row: SentenceRow, sign: int) -> None:
        if row.page:
            self._tallies[f"sentences/{row.language}"] += sign
            self._tallies["words"] += sign * row.words
            self.gains[row.page] += sign

    def _flag_boilerplate(
        self,
        rows: Mapping[int, SentenceRow],
        gained: Collection[tuple[int, int, int]],
        lost: Collection[tuple[int, int, int]],
    ) -> None:
        """It is boilerplate while enough documents of one site have it."""
        least = self._boilerplate_pages
        sites = defaultdict[int, set[int]](set)
        for sentence, site, _ in gained:
            if 0 < least <= (row := rows[sentence]).occurrences and not row.boilerplate:
                sites[site].add(sentence)
        wheres: list[Where] = [{"sentence": list(ids), "site": n} for n, ids in sites.items()]
        for row in filter(None, map(rows.get, {sentence for sentence, _, _ in lost})):
            # Counting them again after each loss would take too long where there are very many.
            if row.boilerplate and row.occurrences < least * least:
                row.boilerplate = False
                wheres += [{"sentence": row.id}] * (row.occurrences >= least)
        places = set(self._store.totals(OccurrenceRow, _PLACE, [], wheres)) if wheres else ()
        for (sentence, _), documents in Counter(place[:2] for place in places).items():
            rows[sentence].boilerplate |= documents >= least

    def save_gains(self) -> None:
        """Call this once no other part of the transaction holds rows of pages."""
        if pages := [page for page, gain in self.gains.items() if gain]:
            rows = self._store.find(PageRow, {"id": pages})
            for row in rows:
                row.gained = max(row.gained + self.gains[row.id], 0)
            self._store.put(rows)
