"""A page on its way into a commit."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from corpusmith.corpus.commit.versions import versions_on
from corpusmith.corpus.outputs import output_rows
from corpusmith.errors import CorpusError, describe
from corpusmith.frontier.decider import Verdict, Visit
from corpusmith.frontier.tickets import Ticket
from corpusmith.hashing import digest
from corpusmith.identity import Rank, thread_name
from corpusmith.lines import storable
from corpusmith.page import Page, Status, Via
from corpusmith.stores.rows import AttemptRow, OutputRow, PageRow
from corpusmith.stores.versions import Version, pack_text


@dataclass(slots=True)
class Entry:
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

    def joined_threads(self) -> Iterator[tuple[str, str]]:
        """Its own name for its thread, with that of each page in its pager and its layout's."""
        names, findings = list(map(thread_name, self.page.pager)), self.page.findings
        if findings and findings.thread_id:
            # A thread goes by its shortest name, which is to be one of its URLs.
            names.append(f"{self.row.host} {digest(findings.thread_id).hex() * 8}")
        for own in [v.row.own_thread for v in self.versions if v.row.rank > Rank.COPY][:1]:
            yield from ((own, other) for other in names if other != own)

    def discard_output(self) -> None:
        self.versions, self.text, self.outputs = [], b"", []

    def fail(self, reason: str) -> None:
        self.page.fail(storable(reason))
        self.discard_output()

    def output_digest(self) -> str | None:
        parts = [row.records + row.statements for row in self.outputs]
        return digest("".join(parts)).hex() if parts else None


def pack(page: Page, ticket: Ticket, largest: int) -> Entry:
    """A page that no row of size `largest` can hold fails here, and not in the commit."""
    entry = Entry(page, ticket, ticket.row)
    try:
        if page.body and len(page.body.compressed) > largest:
            page.body = None
            raise CorpusError("its body is too large")
        page.title, page.reason = storable(page.title[:1000]), storable(page.reason[:2000])
        if page.status == Status.EXTRACTED:
            for sentence in page.sentences:
                if not sentence.text.isascii():
                    sentence.text.encode()  # This raises on a lone surrogate.
            item = ticket.row.digest if ticket.row.via == Via.ITEM else None
            entry.versions, entry.text = versions_on(page, item), pack_text(page.text)
            entry.outputs = list(output_rows(page))
            sizes = [len(f"{row.records}{row.statements}".encode()) for row in entry.outputs]
            sizes += [len(version.row.compressed) for version in entry.versions]
            if max(len(entry.text), *sizes, 0) > largest:
                raise CorpusError("its output is too large")
    except Exception as error:
        entry.fail(f"cannot be stored: {describe(error)}")
    return entry
