"""Before a commit: pack each page, and find out what is new in it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from corpusmith.corpus.novelty import Formulas, Target, Targets, voucher
from corpusmith.corpus.packing import Content, output_rows, storable
from corpusmith.errors import CorpusError, describe
from corpusmith.frontier.decider import Candidate, Verdict, Visit
from corpusmith.hashing import digest
from corpusmith.page import Page, Purpose, Sentence, Status, Ticket
from corpusmith.stores.base import Store
from corpusmith.stores.rows import OutputRow, PageRow, SentenceRow
from corpusmith.text.identity import sentence_key


@dataclass(slots=True)
class Entry:
    """A page on its way into a commit."""

    page: Page
    ticket: Ticket
    sentences: dict[bytes, Sentence] = field(default_factory=dict)
    content: bytes = b""
    outputs: list[OutputRow] = field(default_factory=list)
    visit: Visit | None = None
    voucher: Target | None = None
    verdict: Verdict = field(default_factory=Verdict)

    def fail(self, reason: str) -> None:
        self.page.fail(storable(reason))
        self.sentences, self.content, self.outputs = {}, b"", []

    def output_digest(self) -> str | None:
        parts = [row.records + row.statements for row in self.outputs]
        return digest("".join(parts)).hex() if parts else None


def candidate_of(row: PageRow) -> Candidate:
    first = row.interval is None and not row.verdict
    return Candidate(row.url, row.depth, row.distance, row.seed, first, row.fruitful, row.interval)


def examine(store: Store, pages: Sequence[Page], formulas: Formulas) -> list[Entry]:
    entries = [_pack(page, store.largest_row) for page in pages]
    live = [entry for entry in entries if entry.ticket.row.capture_of is None]
    rows = {row.id: row for row in store.find(PageRow, {"id": [e.ticket.row.id for e in live]})}
    sentences = list({key for entry in live for key in entry.sentences})
    known = {key for (key,) in store.select(SentenceRow, ["key"], {"key": sentences})}
    targets = Targets(store, [entry.page for entry in live])
    for entry in live:
        row, page = rows[entry.ticket.row.id], entry.page
        rebuilt = entry.ticket.purpose is Purpose.REBUILD
        new = [sentence for key, sentence in entry.sentences.items() if rebuilt or key not in known]
        known.update(entry.sentences)
        new = [] if formulas.are_all(row.host, new) else new
        outputs = sum(output.record_count + output.statement_count for output in entry.outputs)
        promising = [] if new or row.fruitful else targets.promising(page)
        entry.voucher = voucher(row, promising)
        entry.visit = Visit(
            **asdict(candidate_of(row)),
            status=page.status,
            sentences=len(entry.sentences),
            new_sentences=len(new),
            new_records=outputs * (entry.output_digest() != row.digest),
            new_links=targets.claim_new(page),
            promising_links=len(promising),
            vouched_for=entry.voucher is not None,
        )
    return entries


def _pack(page: Page, largest: int) -> Entry:
    assert page.ticket
    entry = Entry(page, page.ticket)
    try:
        if page.body and len(page.body.compressed) > largest:
            page.body = None
            raise CorpusError("its body is too large")
        page.title, page.reason = storable(page.title[:1000]), storable(page.reason[:2000])
        if page.status == Status.EXTRACTED:
            for sentence in page.sentences:
                if not sentence.text.isascii():
                    sentence.text.encode()  # A lone surrogate raises here, not in the commit.
                entry.sentences.setdefault(sentence_key(sentence.text), sentence)
            entry.content = Content(page.text, page.sentences, page.rejected).pack()
            entry.outputs = list(output_rows(page))
            sizes = [len(f"{row.records}{row.statements}".encode()) for row in entry.outputs]
            if max(len(entry.content), *sizes, 0) > largest:
                raise CorpusError("its output is too large")
    except Exception as error:
        entry.fail(f"cannot be stored: {describe(error)}")
    return entry
