"""The one item that goes through a crawl."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, StrEnum, auto
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from corpusmith.dates import iso
from corpusmith.errors import CorpusError
from corpusmith.lines import unwrap

if TYPE_CHECKING:
    from corpusmith.resource_filters import Resource
    from corpusmith.stores.rows import PageRow

UNKNOWN = "und"
"""The code for a language that is not known."""


class Status(StrEnum):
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
    LINK = auto()
    REDIRECT = auto()
    NEXT_PAGE = auto()
    SITEMAP = auto()
    """The URL is a sitemap that robots.txt or a sitemap index names."""
    ARCHIVE = auto()
    ITEM = auto()
    """An item of one of the project's own spiders."""


class Sentence(NamedTuple):
    text: str
    paragraph: int = 0
    position: int = 0
    language: str = UNKNOWN
    probability: float = 0.0
    rule: str = ""
    """Why it was dropped."""


_as_sentence = partial(tuple.__new__, Sentence)


class Record(NamedTuple):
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


class Outlink(NamedTuple):
    """What a page says about one of its links."""

    via: Via = Via.LINK
    extractor: str | None = None
    modified: float | None = None
    spelling: str | None = None
    """A redirect's target before the URL filter changed it."""


PLAIN_LINK = Outlink()


class Draft(NamedTuple):
    """A text on its way through the text stages."""

    paragraphs: list[str]
    sentences: list[Sentence]
    rejected: list[Sentence]

    def __reduce__(self) -> tuple[Any, ...]:
        # Plain tuples cross to another process three times as fast as named ones.
        return _draft, (self.paragraphs, *(list(map(tuple, part)) for part in self[1:]))


def _draft(paragraphs: list[str], *parts: list[tuple[Any, ...]]) -> Draft:
    return Draft(paragraphs, *(list(map(_as_sentence, part)) for part in parts))


class Purpose(Enum):
    VISIT = auto()
    CAPTURE = auto()
    REBUILD = auto()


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


@dataclass(slots=True)
class Ticket:
    """A page that the crawl has taken on and must account for."""

    number: int
    purpose: Purpose
    row: "PageRow"
    resource: "Resource | None" = None
    rest_until: float = 0
    """When its host may be asked again."""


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


@dataclass(slots=True, repr=False)
class Page:
    url: str
    crawl_date: datetime = field(metadata={"serializer": iso})
    status: Status = field(default=Status.EXTRACTED, metadata={"serializer": str})
    reason: str = ""
    extractor: str = ""
    title: str = ""
    text: str = ""
    """As extracted, one paragraph a line."""
    paragraphs: list[str] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list, metadata={"serializer": _texts})
    rejected: list[Sentence] = field(default_factory=list)
    records: list[Record] = field(default_factory=list, metadata={"serializer": _dicts})
    statements: list[Triple] = field(default_factory=list)
    links: dict[str, Outlink] = field(default_factory=dict)
    results: dict[str, Status] = field(default_factory=dict)
    """How each of the page's extractors fared."""
    route: str = ""
    """Why it went to these extractors."""
    outcome: Outcome = Outcome.ANSWERED
    withdrawn: bool = False
    """It has moved for good or opted out, which retracts its earlier text and output."""
    http_status: int = 0
    etag: str | None = None
    last_modified: str | None = None
    body: Body | None = None
    ticket: Ticket | None = None
    ahead: tuple[str, Draft] | None = None
    """A text and what the first text pipelines make of it, worked out during extraction."""

    def fail(self, reason: str) -> None:
        """Discard all that the page gave except its links and body."""
        self.status, self.reason, self.text = Status.FAILED, reason, ""
        self.paragraphs, self.sentences, self.rejected = [], [], []
        self.records, self.statements = [], []

    def __repr__(self) -> str:
        return f"<Page {self.status} {self.url}, {len(self.sentences)} sentences>"
