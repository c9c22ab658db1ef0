"""The store's tables. Times are seconds since 1970 in UTC.

A change here needs a new format version and a migration in `corpusmith.stores.migrations.running`.
"""

import json
from collections.abc import Callable
from dataclasses import MISSING, dataclass, fields
from enum import StrEnum, auto
from functools import cache
from operator import attrgetter
from typing import Any, ClassVar, Self

from corpusmith.identity.evidence import Evidence

FORMAT = 4


@dataclass(frozen=True)
class Index:
    """An index of a table."""

    fields: tuple[str, ...]
    unique: bool = False
    only_with: str = ""
    """Leave out the rows in which this field is None."""

    @property
    def name(self) -> str:
        return "_".join(self.fields)


class Row:
    """The base of all tables. Each subclass is one table, and its fields are the columns."""

    __slots__ = ()
    __dataclass_fields__: ClassVar[dict[str, Any]]
    TABLE: ClassVar[str]
    KEY: ClassVar[tuple[str, ...]] = ("id",)
    INDEXES: ClassVar[tuple[Index, ...]] = ()

    @classmethod
    @cache
    def columns(cls) -> tuple[str, ...]:
        return tuple(field.name for field in fields(cls))

    @classmethod
    @cache
    def values_of(cls) -> Callable[["Row"], tuple[Any, ...]]:
        """A function that gives a row's values, in the order of the columns."""
        return attrgetter(*cls.columns())

    def copy(self) -> Self:
        """Several times as fast as `dataclasses.replace`."""
        return type(self)(*self.values_of()(self))

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        """What a column holds in the rows that were written before it was added."""
        return {
            field.name: field.default
            for field in fields(cls)
            if field.default not in (MISSING, None)
        }


class Hold(StrEnum):
    """Who keeps a URL from being fetched."""

    DECIDER = auto()
    PATTERN = auto()
    DEPTH = auto()
    SCOPE = auto()
    SITE = auto()
    EXTRACTOR = auto()
    RULE = auto()
    """A URL rule, `--exclude` or `--include`."""
    USER = auto()
    ORIGINAL = auto()
    """A revisit record waits for the capture that holds its body."""


@dataclass(slots=True)
class PageRow(Row):
    """A live URL or an archived capture."""

    TABLE = "pages"
    INDEXES = (
        Index(("key",), unique=True),
        Index(("host", "lane", "due", "failures"), only_with="due"),
        Index(("parent",), only_with="parent"),
        Index(("capture_of",), only_with="capture_of"),
        Index(("thread_hint",), only_with="thread_hint"),
        Index(("status",)),
        Index(("opt_out",), only_with="opt_out"),
        Index(("host", "id")),
        Index(("crawl_date", "id"), only_with="crawl_date"),
    )
    id: int
    key: bytes
    url: str
    host: str
    """Without "www.", since both names are one site and share one delay."""
    via: str
    status: str = "queued"
    reason: str = ""
    hold: str | None = None
    seed: bool = False
    parent: int | None = None
    depth: int = 0
    distance: int = 0
    """Hops since the last page that yielded."""
    redirects: int = 0
    wanted: str | None = None
    """The extractor that its link named."""
    lane: str = ""
    due: float | None = None
    """When to fetch it: 0 if it is queued, and None for never."""
    interval: float | None = None
    crawl_date: float | None = None
    failures: int = 0
    """Failed attempts in a row."""
    etag: str | None = None
    last_modified: str | None = None
    listed_as_of: float | None = None
    """The date that a list, a sitemap or a feed gave for it: 0 for no date, None if none has it."""
    listing: bool = False
    extractor: str = ""
    route: str = ""
    title: str = ""
    verdict: str = ""
    fruitful: bool = False
    credited_lanes: str = ""
    """The lanes, one a line, in which a page got credit for linking to this one."""
    gained: int = 0
    """The sentences that were new to the corpus when it was read."""
    digest: str | None = None
    """Of a capture's payload, or of a live page's records and statements."""
    capture_of: int | None = None
    """The `url_hash` of a capture's URL. It is None for a live page."""
    thread_hint: int | None = None
    """For a capture, the `thread_hint` of its URL."""
    place: str | None = None
    """Where a capture lies in its archive."""
    redirects_to: str | None = None
    opt_out: str | None = None
    """The kind of opt-out that keeps its text out."""
    tdm_allowed: bool = False
    """The page itself lifts its site's TDM reservation."""
    link_rule: str | None = None
    """The URL rule that all links to it have come under, such as "nofollow"."""
    read_with: int | None = None
    has_open_dates: bool = False
    """Both as in `Findings`."""
    cargo_version: int = 0
    """It grows whenever the data that links carry to the page changes."""
    has_unread_link_data: bool = False
    """That data has changed since the page was fetched, so the next run fetches it again."""
    kind: str | None = None
    layout: str | None = None
    disagreement: str | None = None
    """These three are as in `Findings`."""
    gone: bool = False
    """The site has said that the page no longer exists, so it has no records or statements."""
    redacted: bool = False
    """`forget` has cut text out of it."""
    http_status: int = 0
    """That of its last answer."""
    passed_over: bool = False
    """It is a capture in which a first look found nothing, and which was not extracted."""
    input_digest: bytes | None = None
    """That of its last good answer, by which an unchanged page is known."""
    is_hidden: bool = False
    """All that it gave is set aside, until a visit confirms or ends its opt-out."""


@dataclass(slots=True)
class LinkDataRow(Row):
    """What one page's links carry to another page."""

    TABLE = "cargo"
    KEY = ("page", "source")
    INDEXES = (Index(("source",)),)
    page: int
    source: int
    loads: str
    """A JSON text on each line."""


@dataclass(slots=True)
class VisitRow(Row):
    """One request for a live page, and how it ended."""

    TABLE = "visits"
    KEY = ("page", "date")
    page: int
    date: float
    status: str
    reason: str
    http_status: int
    gained: int


@dataclass(slots=True)
class BodyRow(Row):
    """A page's response, from which a rebuild reads it again."""

    TABLE = "bodies"
    id: int
    date: float
    status: int
    headers: str
    compressed: bytes
    encoding: str | None = None


@dataclass(slots=True)
class TextRow(Row):
    """A page's text as extracted. Its sentences are in the versions of its documents."""

    TABLE = "texts"
    id: int
    date: float
    compressed: bytes


@dataclass(slots=True)
class OutputRow(Row):
    """What one extractor made of one page. A failure leaves the earlier output in place."""

    TABLE: ClassVar[str] = "outputs"
    KEY: ClassVar[tuple[str, ...]] = ("page", "extractor")
    INDEXES: ClassVar[tuple[Index, ...]] = (Index(("item_of", "last_seen"), only_with="item_of"),)
    page: int
    extractor: str
    date: float
    """That of the body which it was made from."""
    record_count: int
    statement_count: int
    records: str
    statements: str
    first_seen: str | None = None
    """As JSON, a date for each record. Without it, all were first seen on `date`."""
    last_seen: float | None = None
    """Without it, that is `date`."""
    item_of: int | None = None
    """For an item of a project's own spider, the `url_hash` of its URL."""


@dataclass(slots=True)
class PastOutputRow(OutputRow):
    """The records that a page showed until `last_seen`, and then no more."""

    TABLE = "past_outputs"
    KEY = ("page", "extractor", "date")
    INDEXES = ()
    ended: float = 0
    """When the visit began that missed them."""


@dataclass(slots=True)
class AttemptRow(Row):
    """How an extractor fared on a page of some date."""

    TABLE = "attempts"
    KEY = ("page", "date", "extractor")
    page: int
    date: float
    extractor: str
    day: int
    status: str
    gave: bool | None = None
    """Whether it gave anything at all. This and the next three are None where not noted."""
    records: int | None = None
    filled: str | None = None
    """As JSON, the number of records that have a value in each field."""
    hashes: str | None = None
    """As JSON, a hash of each field's values that is too short to give them away.

    That of the page's URL stands under the empty name.
    """
    host: str = ""


@dataclass(slots=True)
class VersionRow(Evidence, Row):
    """A document as one page showed it. The version that has a `key` is the document's home."""

    TABLE = "versions"
    INDEXES = (
        Index(("page",)),
        Index(("document", "standing", "crawl_date")),
        Index(("by_place",), only_with="by_place"),
        Index(("by_text",), only_with="by_text"),
        Index(("stands_for",), only_with="stands_for"),
        Index(("key", "id"), only_with="key"),
        Index(("home_of",), only_with="home_of"),
        Index(("thread", "id"), only_with="thread"),
        Index(("earliest", "id"), only_with="earliest"),
    )
    id: int
    document: int
    page: int
    first_seen: float
    crawl_date: float
    """When it was last seen."""
    written: float
    """The latest moment at which it can have been written."""
    compressed: bytes
    """Its text and its sentences, as `corpusmith.stores.versions` lays them out."""
    is_current: bool = True
    """The page showed it when it was last read."""
    licence: str | None = None
    language: str | None = None
    key: bytes | None = None
    """The document's id in exports. Only a home has this and the rest."""
    home_of: int | None = None
    thread: str | None = None
    earliest: float | None = None
    """The earliest `written` of all versions."""

    @property
    def is_unfiled(self) -> bool:
        """It holds sentences that its page showed and that belong to no document."""
        return self.document < 0

    @property
    def document_id(self) -> str:
        """As users see it. Call this on a home."""
        return (self.key or self.name).hex()


@dataclass(slots=True)
class ThreadRow(Row):
    """A page's name for its thread, if that thread goes by another name."""

    TABLE = "threads"
    KEY = ("name",)
    INDEXES = (Index(("thread",)),)
    name: str
    thread: str


@dataclass(slots=True)
class SentenceRow(Row):
    """A distinct sentence, as it reads in its first occurrence."""

    TABLE = "sentences"
    INDEXES = (Index(("key",), unique=True), Index(("language", "id")))
    id: int
    key: bytes
    text: str
    language: str
    probability: float
    words: int
    page: int
    added: float
    version: int = 0
    """That of its first occurrence, which is on `page`."""


@dataclass(slots=True)
class OccurrenceRow(Row):
    """A kept sentence in a document, or in one version of an article. `site` hashes its host."""

    TABLE = "sentence_occurrences"
    KEY = ("sentence", "site", "document", "seen", "version")
    INDEXES = (Index(("document", "version")), Index(("sentence", "written", "seen")))
    sentence: int
    site: int
    document: int
    seen: float
    version: int
    written: float
    page: int
    position: int


@dataclass(slots=True)
class LabelledRow(Row):
    """A version that has a labelled sentence, which may be out of the corpus."""

    TABLE = "labelled"
    KEY = ("key", "version")
    key: bytes
    version: int


@dataclass(slots=True)
class LabelRow(Row):
    """A person's word on a sentence. It has no text, so that `forget` need not look here."""

    TABLE = "labels"
    KEY = ("key",)
    INDEXES = (Index(("queue", "date")), Index(("pending",), only_with="pending"))
    key: bytes
    label: str
    """A language or "junk". It is empty while it is being taken back."""
    date: float
    page: int
    """A page that shows the sentence. The next three say what the crawl makes of it there."""
    language: str
    probability: float
    rule: str
    asked: str = ""
    """The language that the person was asked about."""
    queue: str = ""
    settings: str = ""
    """A hash of those under which the sentence was drawn."""
    pending: bool | None = True
    """None once the corpus has been changed to match."""
    sentence: int | None = None
    added: float | None = None
    """The id and the date that the sentence gets again if it comes back into the corpus."""


@dataclass(slots=True)
class ChangeRow(Row):
    """The ids of the sentences and pages that one transaction changed, for the search index."""

    TABLE = "changes"
    id: int
    compressed: bytes
    date: float = 0
    """It tells this change from one with the same id in a store that was put back from a backup."""


@dataclass(slots=True)
class HiddenRow(Row):
    """A row of another table, as JSON, while its page is hidden."""

    TABLE = "hidden"
    KEY = ("page", "table", "number")
    page: int
    table: str
    number: int
    values: str


@dataclass(slots=True)
class HostRow(Row):
    """A host, with its yield and the time at which it has work again."""

    TABLE = "hosts"
    KEY = ("host",)
    INDEXES = (Index(("due",), only_with="due"),)
    host: str
    due: float | None = None
    """No URL of the host is due before this."""
    rest_until: float = 0
    in_scope: bool = False
    trusted: bool = False
    """The user named it, so it may have a private address."""
    requests: int = 0
    gained: int = 0
    score: float = 1e9
    """Recent new sentences a request. An untried host comes first."""
    samples: int = 0
    """The requests that it got for URLs that were held."""
    excluded: bool = False
    """The user wants nothing more fetched from it."""


@dataclass(slots=True)
class TemplateRow(Row):
    """What a host's pages have taught about its layout."""

    TABLE = "templates"
    KEY = ("host",)
    INDEXES = (Index(("is_applied", "host")),)
    host: str
    votes: str = ""
    """`Votes`, as JSON."""
    is_applied: bool = True
    """No page of the host has yet to be read again with it."""


@dataclass(slots=True)
class LaneRow(Row):
    """The URLs of one host that follow one pattern."""

    TABLE = "lanes"
    KEY = ("host", "lane")
    host: str
    lane: str
    due: float | None = None
    requests: int = 0
    score: float = 0
    hits: int = 0
    """Its pages that yielded, or led to one that did."""
    misses: float = 0
    """Its pages since the last hit that gave nothing."""
    held_until: float | None = None
    in_doubt_since: float = 0
    """The start of the last run in which one of its pages was blank or failed."""


@dataclass(slots=True)
class LeaseRow(Row):
    """One crawler's sole right to ask a host."""

    TABLE = "leases"
    KEY = ("host",)
    host: str
    crawler: str
    until: float


@dataclass(slots=True)
class CrawlerRow(Row):
    """A process that is using the store."""

    TABLE = "crawlers"
    KEY = ("name",)
    name: str
    spider: str
    started: float
    until: float
    pages: int
    activity: str
    alone: bool = False
    """No other process may change the store beside this one."""


class BanKind(StrEnum):
    """What an entry of the blacklist names, if that is no host and no single URL."""

    PREFIX = auto()
    THREAD = auto()
    DOCUMENT = auto()
    SENTENCE = auto()
    AUTHOR = auto()
    """Its value is a host, a space and a name."""


@dataclass(slots=True)
class BanRow(Row):
    """Something that the user has had forgotten.

    The target is a host with or without a port, a canonical URL, or one of `BanKind`
    followed by a space and a value.
    """

    TABLE = "bans"
    KEY = ("target",)
    INDEXES = (Index(("host",)), Index(("erased",)), Index(("date",)))
    target: str
    date: float
    host: str = ""
    erased: bool = False
    """Whether all that it gave has been removed."""
    id_format: int | None = None
    """The store format whose ids and fingerprints it holds, if that is an earlier one."""

    @property
    def names_a_host(self) -> bool:
        return not (self.kind or "/" in self.target)

    @property
    def kind(self) -> BanKind | None:
        word, space, _ = self.target.partition(" ")
        return BanKind(word) if space else None

    @property
    def value(self) -> str:
        return self.target.partition(" ")[2] or self.target


@dataclass(slots=True)
class TraceRow(Row):
    """The hash of a few words of a forgotten text, by which copies and quotations are known.

    Without a `sentence`, it is a fingerprint of a forgotten document or thread.
    """

    TABLE = "forgotten"
    KEY = ("words", "sentence", "ban")
    words: int
    sentence: int
    """A hash that the traces of one sentence share."""
    ban: int
    runs: int = 0
    """How many they are."""
    is_telling: bool = False
    """The sentence is too long for two people to write it by chance."""
    written: float = 0
    host: str = ""
    kind: str | None = None
    """Both are those of its entry in the blacklist."""


@dataclass(slots=True)
class OptOutRow(Row):
    """The latest date on which a URL opted out. Its versions up to then stay out.

    A second row, under the page's `address`, keeps out its copies on other pages.
    """

    TABLE = "opt_outs"
    KEY = ("url",)
    url: int
    date: float
    kind: str
    signal: str


@dataclass(slots=True)
class PolicyRow(Row):
    """The opt-outs in the latest robots.txt or tdmrep.json of an origin, as JSON."""

    TABLE = "policies"
    KEY = ("origin", "file")
    origin: str
    file: str
    date: float
    rules: str


@dataclass(slots=True)
class ArchiveRow(Row):
    """How far an archive has been replayed."""

    TABLE = "archives"
    KEY = ("name",)
    name: str
    place: str | None
    """None once all of it is done, and empty if it is to be read again from its start."""
    sought: str = ""
    """The languages that a first look was for, if there was one."""
    passed_over: int = 0
    source: str = ""
    """As JSON, the file and the options with which a rebuild can mine it again."""

    @property
    def file(self) -> str:
        return str(json.loads(self.source)["file"])


@dataclass(slots=True)
class PayloadRow(Row):
    """Where to find the body that a revisit record refers to."""

    TABLE = "payloads"
    KEY = ("reference",)
    reference: str
    place: str


@dataclass(slots=True)
class QueryRow(Row):
    """A query for a search engine."""

    TABLE = "queries"
    KEY = ("text",)
    text: str
    created: float
    searched: float | None = None


@dataclass(slots=True)
class HitRow(Row):
    """A page that a query has found."""

    TABLE = "hits"
    KEY = ("query", "page")
    query: str
    page: int


@dataclass(slots=True)
class TallyRow(Row):
    """A running total. Each crawler of a shared store has its own, so that none has to wait."""

    TABLE = "tallies"
    KEY = ("writer", "name")
    writer: str
    name: str
    total: int


@dataclass(slots=True)
class NoteRow(Row):
    """Something that the store remembers, as JSON."""

    TABLE = "notes"
    KEY = ("name",)
    name: str
    value: str


TABLES: tuple[type[Row], ...] = (
    PageRow, VisitRow, BodyRow, TextRow, OutputRow, AttemptRow, VersionRow, ThreadRow, SentenceRow,
    TemplateRow, PastOutputRow,
    OccurrenceRow, HostRow, LaneRow, LeaseRow, CrawlerRow, BanRow, TraceRow, OptOutRow, PolicyRow,
    ArchiveRow, PayloadRow, QueryRow, HitRow, TallyRow, NoteRow, LinkDataRow, LabelRow, LabelledRow,
    ChangeRow, HiddenRow,
)  # fmt: skip
