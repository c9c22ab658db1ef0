"""Files that are one document each: saved pages, PDF and plain text."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from corpusmith.extraction.row_facts import RowFacts
from corpusmith.http.content_codings import size_limit, too_large
from corpusmith.http.headers import PDF, PLAIN_TEXT
from corpusmith.sources.capture import Capture, payload_digest
from corpusmith.sources.formats.lines import parts_of
from corpusmith.sources.formats.members import Damaged
from corpusmith.sources.places import Damage, FilePlace
from corpusmith.sources.streams import is_remote, local_file
from corpusmith.urls.parsing import NO_HOST, resolve
from corpusmith.values.dates import moment_of
from corpusmith.values.documents import Document


@dataclass(frozen=True)
class Origin:
    """What a file's text gets for a URL and a date, where it states none itself."""

    location: str
    name: str = ""
    """Its path within the folder that the user named, if that is how it was found."""
    url: str = ""
    date: datetime | None = None

    @cached_property
    def file_name(self) -> str:
        """Quoted for a URL."""
        return quote(Path(self.location.partition("?")[0]).name, errors="replace")

    def url_of(self, content: str, query: str = "") -> str:
        """A `url` that ends in "/" is the folder's, and each file's path is added to it.

        Without one, a made-up URL names the file and tells nothing about this machine. The digest
        of the `content` keeps files of one name apart.
        """
        name = quote(self.name, errors="replace") or self.file_name
        if self.url:
            url = resolve(f"./{name}", self.url) if self.url.endswith("/") else self.url
        elif self.location.lower().startswith("http"):
            url = resolve(self.location.partition("?")[0])
        else:
            url = f"http://{NO_HOST}/{content[:6].lower()}/{name}"
        separator = "&" if "?" in str(url) else "?"
        return f"{url}{separator}{query}" if query else str(url)

    def capture(self, url: str, digest: str, place: FilePlace) -> Capture:
        """Unless a date was given, it has the file's time, which does not identify it."""
        capture = Capture(url, self.date or self._modified, digest, place.dump())
        capture.is_dated = self.date is not None
        return capture

    @cached_property
    def _modified(self) -> datetime:
        if is_remote(self.location):
            return datetime.now(UTC)
        return moment_of(local_file(self.location).stat().st_mtime)


def whole_file(origin: Origin, blocks: Iterator[bytes], media: str, largest: int) -> Capture:
    body = bytearray()
    limit = size_limit(largest)
    while len(body) < limit and (block := next(blocks, b"")):
        body += block
    is_too_large = len(body) >= limit
    digest = payload_digest(b"" if is_too_large else bytes(body))
    capture = origin.capture(origin.url_of(digest), digest, FilePlace(origin.location))
    capture.is_dated |= media != PDF  # A saved page is one of many versions of its URL.
    capture.headers = [("Content-Type", media)]
    capture.body, capture.fault = (b"", too_large(largest)) if is_too_large else (bytes(body), "")
    return capture


def text_file(
    origin: Origin, blocks: Iterator[bytes], start: FilePlace
) -> Iterator[Capture | Damage]:
    """A long text comes in parts, each of which is a page. `blocks` are unpacked."""
    number = 0
    first_digest = ""
    try:
        for number, body in enumerate(parts_of(blocks), 1):
            digest = payload_digest(body)
            first_digest = first_digest or digest
            if number >= start.within:
                url = origin.url_of(first_digest, f"part={number}" if number > 1 else "")
                capture = origin.capture(url, digest, start._replace(within=number))
                capture.headers = [("Content-Type", PLAIN_TEXT)]
                capture.body = body
                if number > 1:
                    capture.facts = RowFacts(Document("", thread=origin.url_of(first_digest)))
                yield capture
    except Damaged as error:
        yield Damage(start._replace(within=number + 1), str(error), "part")
