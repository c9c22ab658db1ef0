"""Tell the decider what is new in each page of a batch, and take its verdicts."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from itertools import compress

from cachetools import LRUCache

from corpusmith.corpus.commit.entries import BatchEntry
from corpusmith.corpus.edit.editing import Edit
from corpusmith.corpus.edit.matcher import DocumentMatcher
from corpusmith.errors import describe
from corpusmith.frontier import following, visiting
from corpusmith.frontier.decider import Verdict, Visit
from corpusmith.frontier.schedule import Schedule
from corpusmith.identity.evidence import Rank
from corpusmith.stores.versions import Version
from corpusmith.urls.parsing import url_key
from corpusmith.values.page import Doubt, Outcome, Outlink, Sentence

Judge = Callable[[Sequence[Visit]], Sequence[Verdict | Exception]]

_NUMBER = re.compile(r"\d+")
_MOST_NUMBERED_PAGES = 25
_JUDGED = (Outcome.ANSWERED, Outcome.UNCHANGED)


class NoveltyCheck:
    """Finds what is new in each page, and asks the decider. It lasts for a whole crawl."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._numbered = LRUCache[tuple[str, str], int](20_000)

    def examine(self, batch: Sequence[BatchEntry], edit: Edit, schedule: Schedule) -> None:
        """Set the `visit` and the `verdict` of live pages."""
        versions = [version for entry in batch for version in entry.versions]
        matcher = edit.matcher
        edit.labels.overrule(versions)
        matcher.look_up(version.row for version in versions)
        known = edit.sentence_table.known(_keys_in(versions))
        claimed: set[bytes] = set()
        entries = [entry for entry in batch if entry.is_live and not entry.ticket.is_second_reading]
        visits = [self._visit(entry, matcher, known, claimed, schedule) for entry in entries]
        self._take_verdicts(entries, visits)

    def _take_verdicts(self, entries: Sequence[BatchEntry], visits: Sequence[Visit]) -> None:
        are_judged = [entry.page.outcome in _JUDGED for entry in entries]
        verdicts = self._judge(list(compress(visits, are_judged))) if any(are_judged) else []
        for entry, verdict in zip(compress(entries, are_judged), verdicts, strict=True):
            if isinstance(verdict, Exception):
                entry.fail(f"decider: {describe(verdict)}")
                entry.page.outcome = Outcome.ANSWERED
                verdict = Verdict(follow=False, distance=1, reason="the decider failed")
            entry.verdict = verdict
        for entry in entries:
            if entry.page.outcome is Outcome.LISTING:
                entry.verdict = Verdict(reason="it is a sitemap or a feed")

    def _visit(
        self,
        entry: BatchEntry,
        matcher: DocumentMatcher,
        known: set[bytes],
        claimed: set[bytes],
        schedule: Schedule,
    ) -> Visit:
        """`known` and `claimed` grow, so that only the first page with a sentence or link gains."""
        row = entry.row
        page = entry.page
        ranks = list(map(matcher.best_rank, entry.versions))
        new = self._new_sentences(entry, ranks, known)
        targets = {key: schedule.get(key) for key in map(url_key, page.links)}
        new_links = {key for key, target in targets.items() if target is None} - claimed
        claimed |= new_links
        is_barren = not (new or row.fruitful)
        stored = filter(None, targets.values() if is_barren else ())
        promising = list(filter(visiting.is_promising, stored))
        if crediting := visiting.credit_listing(row, promising):
            schedule.save(crediting)

        entry.visit = Visit(
            **asdict(visiting.candidate_of(row)),
            status=page.status,
            sentences=len(_keys_in(entry.versions)),
            new_sentences=len(new),
            new_records=_new_outputs(entry),
            new_links=len(new_links) + _changed_among(page.links, schedule),
            new_documents=sum(rank <= Rank.COPY for rank in ranks),
            promising_links=len(promising),
            vouched_for=crediting is not None,
            conclusive=not (page.reason or page.doubt & ~Doubt.EMPTY),
        )
        return entry.visit

    def _new_sentences(
        self, entry: BatchEntry, ranks: Sequence[int], known: set[bytes]
    ) -> list[Sentence]:
        sentences, coming_home = _sentences_that_count(entry, ranks)
        keys = sentences.keys() if entry.is_rebuild else sentences.keys() - known | coming_home
        new = [sentence for key, sentence in sentences.items() if key in keys]
        known.update(sentences)
        return [] if self._differ_only_in_numbers(entry.row.host, new) else new

    def _differ_only_in_numbers(self, host: str, sentences: Sequence[Sentence]) -> bool:
        """Whether many of the host's pages had these with other numbers, as on a calendar."""
        if not 0 < len(sentences) <= 2 or not all(
            _NUMBER.search(sentence.text) for sentence in sentences
        ):
            return False
        key = host, _NUMBER.sub("0", " ".join(sorted(sentence.text for sentence in sentences)))
        self._numbered[key] = self._numbered.get(key, 0) + 1
        return self._numbered[key] > _MOST_NUMBERED_PAGES


def _keys_in(versions: Iterable[Version]) -> set[bytes]:
    return set[bytes]().union(*(version.kept for version in versions))


def _new_outputs(entry: BatchEntry) -> int:
    if entry.output_digest() == entry.row.digest:
        return 0
    return sum(output.record_count + output.statement_count for output in entry.outputs)


def _changed_among(links: Mapping[str, Outlink], schedule: Schedule) -> int:
    dated = ((schedule.get(url_key(url)), link) for url, link in links.items() if link.modified)
    return sum(following.has_changed(row, link) for row, link in dated if row)


def _sentences_that_count(
    entry: BatchEntry, ranks: Sequence[int]
) -> tuple[dict[bytes, Sentence], set[bytes]]:
    """Those of documents without a better home, and the keys that only a listing has shown yet.

    What a listing has shown is still to the credit of its home.
    """
    sentences: dict[bytes, Sentence] = {}
    coming_home: set[bytes] = set()
    for version, stored in zip(entry.versions, ranks, strict=True):
        row = version.row
        # Another view of an article may show more than its home does.
        if row.rank >= stored or (row.is_page and row.rank == Rank.VIEW):
            sentences |= version.kept
        if stored == Rank.COPY < row.rank:
            coming_home.update(version.kept)
    return sentences, coming_home
