"""A page on its way into a commit."""

from dataclasses import dataclass, field
from hashlib import blake2b

from corpusmith.corpus.packing import Content, output_rows, storable
from corpusmith.corpus.showings import Showing, showings_of
from corpusmith.errors import CorpusError, describe
from corpusmith.frontier.decider import Verdict, Visit
from corpusmith.frontier.tickets import Ticket
from corpusmith.hashing import digest, short_hash
from corpusmith.page import Page, Sentence, Status, Via
from corpusmith.stores.rows import AttemptRow, OutputRow, PageRow


@dataclass(slots=True)
class Entry:
    page: Page
    ticket: Ticket
    row: PageRow
    """The commit replaces this by the page's current row."""
    showings: list[Showing] = field(default_factory=list)
    content: bytes = b""
    outputs: list[OutputRow] = field(default_factory=list)
    has_lost_its_body: bool = False
    """It shows something forgotten, so neither this body nor an earlier one may be kept."""
    unlabelled: list[Sentence] | None = None
    """All its sentences as the pipelines left them, if a label has changed any."""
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
        return any(showing.sentences for showing in self.showings)

    def pack_sentences(self) -> None:
        page, row = self.page, self.ticket.row
        self.showings = showings_of(page, row.digest if row.via == Via.ITEM else None)
        self.content = Content(page.text, page.sentences, page.rejected).pack()

    def discard_output(self) -> None:
        self.showings, self.content, self.outputs = [], b"", []

    def fail(self, reason: str) -> None:
        self.page.fail(storable(reason))
        self.discard_output()

    def text_hash(self) -> int | None:
        """The same for pages with the same documents in any order. None without any text."""
        texts = sorted(showing.row.compressed for showing in self.showings)
        return short_hash(blake2b(b"".join(texts)).digest()) if texts else None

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
            entry.pack_sentences()
            entry.outputs = list(output_rows(page))
            sizes = [len(f"{row.records}{row.statements}".encode()) for row in entry.outputs]
            if max(len(entry.content), *sizes, 0) > largest:
                raise CorpusError("its output is too large")
    except Exception as error:
        entry.fail(f"cannot be stored: {describe(error)}")
    return entry
