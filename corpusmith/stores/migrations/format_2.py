"""The migration from format 2, in which sentences lay with their page, to format 3.

Format 2 did not note which document a dropped sentence was from, so that is looked up in the
documents' text here. Documents and sentences keep their ids.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from corpusmith.encoding.compression import decompress
from corpusmith.encoding.hashing import digest, short_hash
from corpusmith.identity.evidence import Rank, address_of_original, evidence_on
from corpusmith.stores.base import Store, Where
from corpusmith.stores.migrations import format_2_rows as old
from corpusmith.stores.migrations.earlier_ids import thread_in_format_3
from corpusmith.stores.migrations.steps import Migration, Rewrite
from corpusmith.stores.rows import (
    AttemptRow,
    BanKind,
    BanRow,
    BodyRow,
    Hold,
    LabelledRow,
    LabelRow,
    OptOutRow,
    OutputRow,
    PageRow,
    TextRow,
    TraceRow,
    VersionRow,
)
from corpusmith.stores.versions import Version, occurrences_in, pack_text, version_row
from corpusmith.text.identity import sentence_key
from corpusmith.urls.threads import thread_hint
from corpusmith.values.documents import Document
from corpusmith.values.page import JUNK, Sentence, Via

_UNFILED = -1
"""The document of a page's sentences that format 2 knew no document for. They never count."""
_TELLING_RUNS = 6
"""Ten words."""

Dated = dict[bytes, tuple[Sentence, float]]
"""Sentences by key, each with the date on which it was first seen."""


class _Batch:
    """All that format 2 has about some pages."""

    def __init__(self, store: Store, pages: Sequence[PageRow]) -> None:
        ids = [page.id for page in pages]
        self.contents = {row.id: row for row in store.find(old.ContentRow, {"id": ids})}
        self.homes = defaultdict[int, list[old.DocumentRow]](list)
        for home in store.find(old.DocumentRow, {"page": ids}, "place_on_page"):
            self.homes[home.page].append(home)
        posts = [d.id for own in self.homes.values() for d in own if not _home_row(d).is_page]
        occurrences = store.find(old.OccurrenceRow, [{"page": ids}, {"document": posts}])
        set_aside = store.find(old.SetAsideRow, {"page": ids})
        found = store.find(old.SentenceRow, {"id": list({each.sentence for each in occurrences})})
        sentences = {row.id: row for row in found}
        dates = {page.id: page.crawl_date or 0 for page in pages}
        dates |= {row.id: row.date for row in self.contents.values()}
        self.shown = defaultdict[int, dict[int, Dated]](dict)
        """By page and document."""
        self.in_posts = defaultdict[int, Dated](dict)
        self.ids: dict[tuple[int, bytes], int] = {}
        """Of the sentences that count in each document."""
        for each in occurrences:
            row = sentences[each.sentence]
            is_first = (row.document, row.page) == (each.document, each.page)
            date = row.crawl_date if is_first else dates.get(each.page, row.crawl_date)
            dated = Sentence(row.text, 0, each.position, row.language, row.probability), date
            self.shown[each.page].setdefault(each.document, {})[row.key] = dated
            if is_first or row.key not in self.in_posts[each.document]:
                self.in_posts[each.document][row.key] = dated
            self.ids[each.document, row.key] = row.id
        for aside in set_aside:
            verdict = (
                aside.language,
                aside.probability,
                JUNK if aside.language == JUNK else "language",
            )
            dated = Sentence(aside.text, 0, aside.position, *verdict), aside.crawl_date
            self.shown[aside.page].setdefault(aside.document, {}).setdefault(aside.key, dated)
        documents = list({number for page in ids for number in self.shown[page]})
        self.documents = {row.id: row for row in store.find(old.DocumentRow, {"id": documents})}

    def versions_on(self, page: PageRow) -> Iterator[Version]:
        content = self.contents.get(page.id)
        shown = self.shown[page.id]
        sentences = old.unpack_content(content)[1] if content else []
        homes = [
            Version(_home_row(d), text, [], quoted)
            for d in self.homes[page.id]
            for text, *quoted in [_parts(d)]
        ]
        current = [each for each in homes if content and each.row.crawl_date == content.date]
        runs = list(_runs(sentences, current, shown))
        for home, own in runs:
            if home:
                home.sentences = _counted_anew(own)
        for home, document in zip(homes, self.homes[page.id], strict=True):
            self._complete(home, shown.get(document.id, {}))
            yield home
            if document.edited_out:
                yield Version(_lesser(home.row, page.id, 0), document.edited_out, [])
        place = -1
        for home, own in runs:
            place = home.row.place_on_page if home else place
            if content and not (home and home.row.is_current):
                yield _unfiled(page, content.date, place, own)
        at_home = {home.row.document: home for home in homes}
        for number, dated in shown.items():
            rest = _not_in(at_home.get(number), dated)
            rest.sort(key=lambda pair: (pair[1], pair[0].position))
            if number in self.documents:
                for date, group in groupby(rest, lambda pair: pair[1]):
                    own = [sentence for sentence, _ in group]
                    row = _lesser(_home_row(self.documents[number]), page.id, date)
                    yield Version(row, "\n".join(sentence.text for sentence in own), own)

    def _complete(self, home: Version, shown: Dated) -> None:
        """A post has all its sentences at its home, even if its page no longer shows them."""
        row = home.row
        row.is_current = bool(home.sentences)
        own = shown if row.is_page else shown | self.in_posts[row.document]
        have = {
            key
            for key, s in zip(home.keys(), home.sentences, strict=True)
            if not s.rule or key not in own or own[key][0].rule
        }
        missing = [
            s
            for key, (s, _) in own.items()
            if key not in have and (not row.is_page or (not row.is_current and s.text in home.text))
        ]
        if missing:
            home.sentences = sorted([*home.sentences, *missing], key=attrgetter("position"))
            row.is_current = False
        dates = [own[key][1] for key in home.keys() if key in own]  # noqa: SIM118
        row.first_seen = min(
            (max if row.is_page else min)(dates, default=row.crawl_date), row.crawl_date
        )


def _not_in(home: Version | None, dated: Dated) -> list[tuple[Sentence, float]]:
    """The sentences that need another version: from other pages, and an article's earlier ones."""
    if home is None or not home.row.is_page:
        return [] if home else list(dated.values())
    dropped = set(home.keys()) - home.kept.keys()
    return [
        (sentence, date)
        for key, (sentence, date) in dated.items()
        if key not in (dropped if sentence.rule else home.kept) or date < home.row.first_seen
    ]


def _parts(document: old.DocumentRow) -> list[str]:
    """Its text, and then what it quotes."""
    return decompress(document.compressed).decode().split("\0")


def _home_row(stored: old.DocumentRow) -> VersionRow:
    text, *quoted = _parts(stored)
    facts = stored.kind, stored.title, stored.author, stored.published, stored.licence, stored.link
    document = Document(text, *facts, stored.number, quoted, is_copy=stored.rank == Rank.COPY)
    # Only a page's first post can be the article that the page was taken for.
    before = [Document("")] if stored.place_on_page else []
    evidence = evidence_on(
        stored.url, [*before, document] if stored.kind != "article" else [document], None
    )[-1]
    row = version_row(evidence, stored.crawl_date, document)
    row.own_thread = thread_in_format_3(row)
    if stored.rank == Rank.VIEW and stored.kind != "article":
        row.own_thread = stored.thread  # It may be from the page's canonical link.
    row.id = row.document = row.home_of = stored.id
    row.name = row.key = stored.key
    row.written = row.earliest = stored.written
    row.page = stored.page
    row.place_on_page = stored.place_on_page
    row.thread = row.own_thread
    return row


def _lesser(home: VersionRow, page: int, date: float) -> VersionRow:
    """For a version of which only some sentences are known, and which is therefore no home."""
    row = replace(home, id=0, page=page, first_seen=date, crawl_date=date, is_current=False)
    row.standing = -1
    row.key = None
    row.home_of = None
    row.thread = None
    row.earliest = None
    row.by_place = row.by_text = row.stands_for = None
    return row


def _unfiled(page: PageRow, date: float, place: int, sentences: Sequence[Sentence]) -> Version:
    paragraphs = groupby(sentences, attrgetter("paragraph"))
    text = "\n".join(" ".join(each.text for each in own) for _, own in paragraphs)
    blank = Document("")
    row = version_row(evidence_on(page.url, [blank], None)[0], date, blank)
    row.name = digest(f"unfiled {page.id}")
    row.rank = int(Rank.COPY)
    row.stands_for = None
    row.document = _UNFILED
    row.page = page.id
    row.place_on_page = place
    return Version(row, text, _counted_anew(sentences))


def _counted_anew(sentences: Sequence[Sentence]) -> list[Sentence]:
    _, above, earlier, *_ = sentences[0]
    return [
        s._replace(paragraph=s.paragraph - above, position=s.position - earlier) for s in sentences
    ]


def _runs(
    sentences: Sequence[Sentence], homes: Sequence[Version], shown: Mapping[int, Dated]
) -> Iterator[tuple[Version | None, list[Sentence]]]:
    """Deal a page's paragraphs out to the documents at home there, which come in the same order."""
    owned: list[tuple[int | None, Sentence]] = []
    start = 0
    end = 0

    def holds(place: int, sentence: Sentence) -> bool:
        is_in_text = homes[place].text.find(sentence.text, end if place == start else 0) >= 0
        counts = sentence_key(sentence.text) in shown.get(homes[place].row.document, ())
        return is_in_text or (counts and sentence.text not in homes[place].text)

    for _, group in groupby(sentences, attrgetter("paragraph")):
        own = list(group)
        places = range(start, len(homes))
        place = next((p for p in places if all(holds(p, sentence) for sentence in own)), None)
        if place is not None:
            found = homes[place].text.find(own[-1].text, end if place == start else 0)
            start, end = place, found + len(own[-1].text) if found >= 0 else end * (place == start)
        owned += [(place, sentence) for sentence in own]
    done: set[int] = set()
    for place, pairs in groupby(owned, lambda pair: pair[0]):
        yield None if place is None or place in done else homes[place], [s for _, s in pairs]
        done.add(-1 if place is None else place)


def _pages(store: Store, where: Where) -> None:
    pages = store.find(PageRow, where)
    batch = _Batch(store, pages)
    versions = [version for page in pages for version in batch.versions_on(page)]
    numbered = [version for version in versions if not version.row.id]
    for version, number in zip(numbered, store.reserve_ids(len(numbered)), strict=True):
        version.row.id = number
    _take_labels_apart(store, versions)
    store.put([version.pack().row for version in versions])
    occurrences = []
    for version in versions:
        row = version.row
        if row.key or (row.is_page and not row.is_unfiled):
            known = ((batch.ids.get((row.document, key)), s) for key, s in version.kept.items())
            occurrences += occurrences_in(row, ((n, s) for n, s in known if n), row.id)
    store.put(occurrences)
    contents = batch.contents.values()
    store.put(
        [TextRow(row.id, row.date, pack_text(old.unpack_content(row)[0])) for row in contents]
    )
    _note_removals(store, [page for page in pages if page.id in batch.contents or page.opt_out])


def _take_labels_apart(store: Store, versions: Sequence[Version]) -> None:
    """Format 2 wrote a label over the pipelines' verdict, which it kept with the label."""
    keys = list({key for version in versions for key in version.keys()})  # noqa: SIM118
    labels = {row.key: row for row in store.find(LabelRow, {"key": keys})}
    places = []
    if labels:
        for version in versions:
            for place, key in enumerate(version.keys()):
                if label := labels.get(key):
                    sentence = version.sentences[place]
                    verdict = (label.language, label.probability, label.rule)
                    version.overruled[place] = sentence.verdict
                    version.sentences[place] = Sentence(*sentence[:3], *verdict)
                    places.append(LabelledRow(key, version.row.id))
    store.put(places)
    # It did not always reach every page that has the sentence, so each is applied once more.
    store.update(LabelRow, {"key": list(labels)}, {"pending": True})


def _note_removals(store: Store, pages: Sequence[PageRow]) -> None:
    """Format 2 gave up the body of a page that showed a forgotten post, and ignored the copies of
    a page that opted out."""
    addresses = ((address_of_original(page.url), page.opt_out) for page in pages if page.opt_out)
    store.put([OptOutRow(number, 0, kind, kind) for number, kind in addresses if number])
    hosts = {
        host
        for (host, _) in store.totals(
            BanRow, ["host"], [], {"host": list({"", *(p.host for p in pages)})}
        )
    }
    ids = {p.id for p in pages if not hosts.isdisjoint(["", p.host]) and not (p.place or p.opt_out)}
    ids -= {number for (number,) in store.select(BodyRow, ["id"], {"id": list(ids)})}
    store.update(PageRow, {"id": list(ids)}, {"redacted": True})


def _holds(store: Store, where: Where) -> None:
    """Format 2 held URLs for their parameters, which cost text. A lane holds its own again."""
    store.update(PageRow, {**where, "hold": Hold.PATTERN}, {"hold": None})


def _bans(store: Store, where: Where) -> None:
    bans = [
        ban for ban in store.find(BanRow, where) if ban.kind in (BanKind.DOCUMENT, BanKind.THREAD)
    ]
    store.update(old.BanRow, {"target": [ban.target for ban in bans]}, {"is_of_format_2": True})


def _traces(store: Store, where: Where) -> None:
    bans = {short_hash(digest(ban.target)): ban for ban in store.find(BanRow, {})}
    rows = []
    for row in store.find(old.TraceRow, where):
        if row.runs and (ban := bans.get(row.ban)):
            facts = row.runs, row.runs >= _TELLING_RUNS, 0, ban.host, ban.kind and str(ban.kind)
            rows.append(TraceRow(row.words, row.sentence, row.ban, *facts))
    store.put(rows)


def _new_columns(store: Store, where: Where) -> None:
    """A capture that was read now names its thread, an attempt its host, and the output of a
    spider's item its URL."""
    pages = {row.id: row for row in store.find(PageRow, where)}
    read = [row for row in pages.values() if row.capture_of is not None and row.extractor]
    store.put([replace(row, thread_hint=thread_hint(row.url)) for row in read])
    attempts = store.find(AttemptRow, {"page": list(pages)})
    store.put([replace(row, host=pages[row.page].host) for row in attempts])
    items = [row.id for row in pages.values() if row.via == Via.ITEM]
    outputs = store.find(OutputRow, {"page": items})
    store.put([replace(o, item_of=pages[o.page].capture_of, last_seen=o.date) for o in outputs])


MIGRATION = Migration(
    rewrites=[
        Rewrite(PageRow, _pages, size=100),
        Rewrite(PageRow, _holds, size=20_000),
        Rewrite(PageRow, _new_columns),
        Rewrite(BanRow, _bans),
        Rewrite(old.TraceRow, _traces, size=20_000),
    ],
    retired=old.TABLES,
    earlier=[old.SentenceRow, old.BanRow],
)
