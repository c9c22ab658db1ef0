"""A page on its way into a commit."""

from dataclasses import dataclass, field

from corpusmith.corpus.commit.versions import versions_on
from corpusmith.corpus.edit.outputs import output_rows
from corpusmith.encoding.hashing import digest
from corpusmith.errors import CorpusError, describe
from corpusmith.frontier.decider import Verdict, Visit
from corpusmith.frontier.tickets import Purpose, Ticket
from corpusmith.identity.evidence import thread_aliases, thread_name
from corpusmith.stores.rows import AttemptRow, OutputRow, PageRow
from corpusmith.stores.versions import Version, pack_text
from corpusmith.values.lines import storable
from corpusmith.values.page import Outcome, Page, Status, Via


@dataclass(slots=True)
class BatchEntry:
    """A page with its row, and all that it gave in the form in which it is stored."""

    page: Page
    ticket: Ticket
    row: PageRow
    """The commit replaces this by the page's current row."""
    versions: list[Version] = field(default_factory=list)
    text: bytes = b""
    """Packed. It is empty unless the page was extracted."""
    outputs: list[OutputRow] = field(default_factory=list)
    is_redacted: bool = False
    attempts: list[AttemptRow] = field(default_factory=list)
    """How its extractors fared, if the answer itself was then discarded."""
    visit: Visit | None = None
    verdict: Verdict = field(default_factory=Verdict)

    @property
    def date(self) -> float:
        return self.page.crawl_date.timestamp()

    @property
    def is_live(self) -> bool:
        return self.row.capture_of is None

    @property
    def has_sentences(self) -> bool:
        return any(version.kept for version in self.versions)

    @property
    def gave_nothing(self) -> bool:
        """It was extracted, but has no sentence, record or statement."""
        return self.page.status == Status.EXTRACTED and not (self.has_sentences or self.outputs)

    @property
    def is_only_an_article(self) -> bool:
        return all(version.row.is_page for version in self.versions) and not self.outputs

    @property
    def was_requested(self) -> bool:
        return self.is_visit and self.page.outcome is not Outcome.DECLINED

    @property
    def is_visit(self) -> bool:
        return self.ticket.purpose is Purpose.VISIT

    @property
    def is_rebuild(self) -> bool:
        return self.ticket.purpose is Purpose.REBUILD

    def joined_threads(self) -> set[tuple[str, str]]:
        """Each name that it has for a thread, with each of that thread's other names."""
        mails = self.page.findings.thread_pages if self.page.findings else ()
        rows = (version.row for version in self.versions if not version.row.is_copy)
        # A dataset's row has no title, and no other pages.
        one_a_thread = {
            (row.own_thread, row.series): row for row in rows if row.title or not row.is_page
        }.values()
        return {
            (row.own_thread, name)
            for row in one_a_thread
            for name in (*thread_aliases(row, self.page.pager), *map(thread_name, mails))
        }

    def discard_output(self) -> None:
        self.versions = []
        self.text = b""
        self.outputs = []

    def fail(self, reason: str) -> None:
        self.page.fail(storable(reason))
        self.discard_output()

    def output_digest(self) -> str | None:
        parts = [row.records + row.statements for row in self.outputs]
        return digest("".join(parts)).hex() if parts else None


def pack(page: Page, ticket: Ticket, largest: int) -> BatchEntry:
    """A page that no row of size `largest` can hold fails here, and not in the commit."""
    entry = BatchEntry(page, ticket, ticket.row)
    try:
        if page.body and len(page.body.compressed) > largest:
            page.body = None
            raise CorpusError("its body is too large")
        page.title, page.reason = storable(page.title[:1000]), storable(page.reason[:2000])
        if page.status == Status.EXTRACTED:
            _pack_the_output(entry, largest)
    except Exception as error:
        entry.fail(f"cannot be stored: {describe(error)}")
    return entry


def _pack_the_output(entry: BatchEntry, largest: int) -> None:
    page = entry.page
    row = entry.row
    for sentence in page.sentences:
        if not sentence.text.isascii():
            sentence.text.encode()  # This raises on a lone surrogate.
    item = row.digest if row.via == Via.ITEM else None
    entry.versions = versions_on(page, item)
    entry.text = pack_text(page.text)
    entry.outputs = list(output_rows(page))
    sizes = [len(f"{output.records}{output.statements}".encode()) for output in entry.outputs]
    sizes += [len(version.row.compressed) for version in entry.versions]
    if max(len(entry.text), *sizes, 0) > largest:
        raise CorpusError("its output is too large")
