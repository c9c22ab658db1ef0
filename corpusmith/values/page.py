"""The one item that goes through a crawl."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, Flag, StrEnum, auto
from functools import partial
from typing import Any, NamedTuple

from corpusmith.errors import CorpusError
from corpusmith.values.dates import iso
from corpusmith.values.documents import Document
from corpusmith.values.layouts import Findings
from corpusmith.values.lines import paragraphs_of, unwrap
from corpusmith.values.paragraphs import (
    NO_DOCUMENT,
    Markup,
    Paragraph,
    after_edit,
    markup_in,
    paragraphs_in,
    with_edited_text,
)

UNKNOWN = "und"
"""The code for a language that is not known."""
JUNK = "junk"
"""The label for what is no sentence worth having, in any language."""


class Status(StrEnum):
    """What has become of a page or a URL."""

    QUEUED = auto()
    HELD = auto()
    EXTRACTED = auto()
    UNKNOWN_SCHEMA = auto()
    INVALID = auto()
    UNROUTED = auto()
    SKIPPED = auto()
    BLOCKED = auto()
    BLACKLISTED = auto()
    FAILED = auto()


def status_named(name: str) -> Status:
    try:
        return Status(name.strip().lower().replace("-", "_"))
    except ValueError:
        raise CorpusError(f"There is no status {name!r}. There are: {', '.join(Status)}.") from None


class Via(StrEnum):
    """How a URL was reached."""

    SEED = auto()
    SEARCH = auto()
    REPLAY = auto()
    """Its host gave sentences in a replay."""
    LINK = auto()
    REDIRECT = auto()
    NEXT_PAGE = auto()
    SITEMAP = auto()
    """The URL is a sitemap that robots.txt or a sitemap index names."""
    FEED = auto()
    """The URL is a feed that a page names."""
    ARCHIVE = auto()
    ITEM = auto()
    """An item of one of the project's own spiders."""


FOUND_SEED_VIAS = (Via.SEARCH, Via.REPLAY)
"""Seeds that the user did not choose, and that therefore override no limit."""
LISTING_VIAS = (Via.SITEMAP, Via.FEED)


class Sentence(NamedTuple):
    """A sentence, with its place on the page and the pipelines' verdict."""

    text: str
    paragraph: int = 0
    position: int = 0
    language: str = UNKNOWN
    probability: float = 0.0
    rule: str = ""
    """Why it was dropped."""
    document: int = NO_DOCUMENT
    """Its document's place on the page."""

    @property
    def verdict(self) -> tuple[str, float, str]:
        return self.language, self.probability, self.rule

    @property
    def is_identified(self) -> bool:
        """It came as far as the detector, whose answer may have been `und`."""
        return self.language != UNKNOWN or self.probability > 0


_as_sentence = partial(tuple.__new__, Sentence)


class Record(NamedTuple):
    """The data that an extractor has yielded."""

    extractor: str
    data: dict[str, Any]

    def texts(self, fields: Sequence[str]) -> list[str]:
        """The strings in these fields, each of which may hold one or a list of them."""
        values = (
            value if isinstance(value, list) else [value] for value in map(self.data.get, fields)
        )
        texts = (text for value in values for text in value if isinstance(text, str))
        return [unwrap(text.split("\n")) for text in texts]


class Triple(NamedTuple):
    """A statement, with its terms in N-Triples syntax."""

    extractor: str
    subject: str
    predicate: str
    object: str


# A layout or a pager names the link, or a feed has just done so. No guess then holds it.
NAMED = "named"
ANNOUNCED = "announced"


class Outlink(NamedTuple):
    """What a page says about one of its links."""

    via: Via = Via.LINK
    extractor: str | None = None
    modified: float | None = None
    """The date that a sitemap or a feed gives for it, or 0 if it lists it without one."""
    spelling: str | None = None
    """A redirect's target before the URL filter changed it."""
    rule: str | None = None
    """The URL rule that its place on the page puts it under, or `NAMED` or `ANNOUNCED`."""
    with_cookie: bool = False
    """A redirect that may lead elsewhere the next time, now that a cookie is set."""
    link_data: tuple[str, ...] = ()
    """The data that extractors sent along, as JSON."""


PLAIN_LINK = Outlink()


@dataclass(slots=True)
class Draft:
    """Text on its way through the text pipelines, which change it in place."""

    url: str
    paragraphs: list[str]
    sentences: list[Sentence] = field(default_factory=list)
    rejected: list[Sentence] = field(default_factory=list)
    owners: list[int] = field(default_factory=list)
    """For each paragraph, its document's place on the page."""
    markup: Markup = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        # Plain tuples cross to another process three times as fast as named ones.
        parts = (list(map(tuple, part)) for part in (self.sentences, self.rejected))
        return _draft, (self.url, self.paragraphs, self.owners, self.markup, *parts)

    def owned(self) -> list[Paragraph]:
        return list(map(Paragraph, self.paragraphs, self.owners))

    def follow(self, before: Sequence[Paragraph]) -> None:
        """Bring the owners up to date after a pipeline that had all documents at once."""
        self.owners = [paragraph.document for paragraph in after_edit(before, self.paragraphs)]
        # A pipeline that makes sentences of its own says at most which paragraph each is from.
        for sentences in (self.sentences, self.rejected):
            for place, sentence in enumerate(sentences):
                if sentence.document == NO_DOCUMENT and 0 <= sentence.paragraph < len(self.owners):
                    sentences[place] = sentence._replace(document=self.owners[sentence.paragraph])


def _draft(
    url: str, paragraphs: list[str], owners: list[int], markup: Markup, *parts: list[Any]
) -> Draft:
    sentences, rejected = (list(map(_as_sentence, part)) for part in parts)
    return Draft(url, paragraphs, sentences, rejected, owners, markup)


class OptOut(NamedTuple):
    """A page's or a site's wish not to be used."""

    kind: str
    """One of `OPT_OUT_KINDS`."""
    signal: str
    """How the page or its site said so."""

    @property
    def reason(self) -> str:
        return f"it opts out with {self.signal}"


OPT_OUT_KINDS = ("noindex", "noai", "tdm")


class Withheld(NamedTuple):
    """All that is noted of a page with `noindex`, to tell a holding page from the real one."""

    title_digest: bytes
    characters: int
    """Of its main text."""


class Doubt(Flag):
    """Signs that an answer may not be the whole page."""

    NONE = 0
    EMPTY = auto()
    """Its extractors found no text, record or statement."""
    THIN = auto()
    """It has no link at all and little text, as error pages do."""
    OPEN_ENDED = auto()
    """Its length was not declared, and its HTML is not closed."""
    UNREAD = auto()
    """A renderer or a user's extractor may have failed to see its text."""
    NOT_TEXT = auto()
    """It has a media type that no extractor reads."""


class Outcome(Enum):
    """What the attempt to get a page came to."""

    ANSWERED = auto()
    LISTING = auto()
    """A sitemap or a feed."""
    UNCHANGED = auto()
    DECLINED = auto()
    """The decider did not want the request."""
    RETRY = auto()
    PASSING_FAILURE = auto()
    """This run gives up, and a later one tries again."""


class Body(NamedTuple):
    """A response as the store keeps it."""

    status: int
    headers: list[tuple[str, str]]
    compressed: bytes
    encoding: str | None = None
    """The one that it was read with, if the site's config named one."""


def _texts(sentences: list[Sentence]) -> list[str]:
    return [sentence.text for sentence in sentences]


def _dicts(records: list[Record]) -> list[dict[str, Any]]:
    return [record._asdict() for record in records]


FEED_FIELDS = [
    "url",
    "crawl_date",
    "status",
    "reason",
    "extractor",
    "title",
    "text",
    "sentences",
    "records",
]


class _PageText:
    """Sentences come from the documents, so these follow a pipeline that edits the page's text."""

    def __get__(self, page: "Page | None", owner: type) -> str:
        return "" if page is None else str(vars(page)["text"])

    def __set__(self, page: "Page", text: str) -> None:
        if vars(page).get("documents") and page.owned is None:
            page.documents = with_edited_text(page.documents, page.text, text)
        vars(page)["text"] = text


@dataclass(repr=False)
class Page:
    """A response or a capture, and all that it gave."""

    url: str
    crawl_date: datetime = field(metadata={"serializer": iso})
    status: Status = field(default=Status.EXTRACTED, metadata={"serializer": str})
    reason: str = ""
    extractor: str = ""
    title: str = ""
    text: _PageText = _PageText()
    """As extracted, one paragraph a line."""
    documents: list[Document] = field(default_factory=list)
    paragraphs: list[str] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list, metadata={"serializer": _texts})
    rejected: list[Sentence] = field(default_factory=list)
    records: list[Record] = field(default_factory=list, metadata={"serializer": _dicts})
    statements: list[Triple] = field(default_factory=list)
    links: dict[str, Outlink] = field(default_factory=dict)
    results: dict[str, Status] = field(default_factory=dict)
    """How each of the page's extractors fared."""
    fruitless: list[str] = field(default_factory=list)
    """Those that ran to their end, but gave nothing."""
    route: str = ""
    """Why it went to these extractors."""
    outcome: Outcome = Outcome.ANSWERED
    doubt: Doubt = Doubt.NONE
    redirects_to: str | None = None
    canonical: str | None = None
    moved: bool = False
    """It redirects for good, which retracts its earlier text and output."""
    opt_out: OptOut | None = None
    withheld: Withheld | None = None
    tdm_allowed: bool = False
    """It lifts its site's TDM reservation."""
    http_status: int = 0
    etag: str | None = None
    last_modified: str | None = None
    input_digest: bytes | None = None
    """Of its body and all else that its extraction depends on."""
    body: Body | None = None
    ticket: int = 0
    """The number under which the crawl accounts for it."""
    pager: Sequence[str] = ()
    """The other pages of its thread that it links to by number."""
    findings: Findings | None = None
    owned: list[Paragraph] | None = None
    """`paragraphs` as the last text pipeline left them, or None before the first."""
    ahead: tuple[list[str], Draft] | None = None
    """Paragraphs and what the first text pipelines make of them, worked out during extraction."""
    forgotten: tuple[float | None, Any] | None = None
    """The date of the last takedown that a worker knew of, and the forgotten text that it found."""
    visit_began: float | None = None
    """For a spider's item: its URL's items that were last seen before this are past versions."""

    def draft(self) -> Draft:
        """The documents' own words, as far as the pipelines have taken them."""
        before = self.owned
        if before is None:
            loose = (Paragraph(line, NO_DOCUMENT) for line in paragraphs_of(self.text))
            before = paragraphs_in(self.documents) if self.documents else list(loose)
        is_filled = self.paragraphs or self.owned is not None
        texts = self.paragraphs if is_filled else [paragraph.text for paragraph in before]
        draft = Draft(self.url, texts, self.sentences, self.rejected, [], markup_in(self.documents))
        draft.follow(before)
        return draft

    def take(self, draft: Draft) -> None:
        self.paragraphs = draft.paragraphs
        self.owned = draft.owned()
        self.sentences = draft.sentences
        self.rejected = draft.rejected

    def fail(self, reason: str) -> None:
        """Discard all that the page gave except its links and body."""
        self.paragraphs = []
        self.sentences = []
        self.rejected = []
        self.documents = []
        self.records = []
        self.statements = []
        self.forgotten = None
        self.status = Status.FAILED
        self.reason = reason
        self.text = ""

    def skip(self, reason: str) -> None:
        """Discard all that the page gave except its links."""
        self.fail(reason)
        self.status = Status.SKIPPED
        self.title = ""
        self.body = None
        self.results = {}

    def withdraw(self, opt_out: OptOut) -> None:
        self.skip(opt_out.reason)
        self.opt_out = opt_out
        self.outcome = Outcome.ANSWERED

    def __repr__(self) -> str:
        return f"<Page {self.status} {self.url}, {len(self.sentences)} sentences>"
