"""Read a mailbox: a file of mails, each of which begins with a line such as "From ann Tue Mar 3".

Python's `email` reads each mail. Its `mailbox` module cannot cut these files: it needs them
unpacked on disk, and also cuts where a line of a text begins with "From".
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from email import policy
from email.headerregistry import ContentDispositionHeader, HeaderRegistry
from email.message import Message, MIMEPart
from email.parser import BytesParser, HeaderParser
from email.utils import parsedate_to_datetime
from itertools import chain, pairwise
from typing import NamedTuple

from cachetools import LRUCache
from w3lib.encoding import html_to_unicode

from corpusmith.encoding.hashing import digest
from corpusmith.extraction.documents.mails import is_a_reply, name_of_sender, without_prefixes
from corpusmith.extraction.documents.markup import fill, lines_in_html
from corpusmith.extraction.documents.typed_text import paragraphs_typed, unflowed, without_signature
from corpusmith.extraction.row_facts import RowFacts
from corpusmith.values.documents import Document

_FROM_LINE = rb"From (?:\S[^\n]{0,200} \d\d:\d\d[^\n]{0,30}\d{4}[^\n]{0,40}|[-\d ]*\r?)"
_NEXT_MAIL = re.compile(_FROM_LINE + rb"\n[\w-]+: ")
MAILBOX_START = rb"(?:\xef\xbb\xbf)?\s*" + _NEXT_MAIL.pattern
_END_OF_HEADERS = re.compile(rb"\n\r?\n")
_DELETED = re.compile(rb"^X-(?:Mozilla-Status: \w{3}[89a-fA-F]|Status: [A-Z]*D[A-Z]*)$", re.M)
_MESSAGE_ID = re.compile(r"<([^<>]+)>")
_ESCAPED_FROM = re.compile(r"(\A|^(?!>).*\n)>(?=From .*(?:\n(?!>)|\Z))", re.M)
"""A mailbox puts ">" before a line that begins with "From". A quotation has more such lines."""
_YEARS = range(1971, 2100)
"""A date outside them comes from a clock that was not set."""
_MAILS_REMEMBERED = 100_000
_NAMES_REMEMBERED = 50

# The parser for addresses would spoil what archives make of them, such as "ann at example.org".
_PLAIN_HEADERS = HeaderRegistry(use_default_map=False)
_PLAIN_HEADERS.map_to_type("content-disposition", ContentDispositionHeader)  # type: ignore[arg-type]
_POLICY = policy.default.clone(header_factory=_PLAIN_HEADERS)


class RawMail(NamedTuple):
    """One mail as its mailbox has it."""

    offset: int
    data: bytes
    is_cut_short: bool


def is_a_mailbox(start: bytes) -> bool:
    return bool(re.match(MAILBOX_START, start))


def mails_in(lines: Iterable[bytes], longest: int) -> Iterator[RawMail]:
    """Cut a mailbox's lines into mails, of which each keeps at most `longest` bytes."""
    kept: list[bytes] = []
    start = 0
    offset = 0
    for line, following in pairwise(chain(lines, [b""])):
        if line.startswith(b"From ") and _NEXT_MAIL.match(b"\n".join((line, following))):
            if kept:
                yield RawMail(start, b"\n".join(kept), offset - start > longest)
                start = offset
            kept = []
        elif offset + len(line) - start < longest and (kept or b": " in line):
            kept.append(line.removesuffix(b"\r"))
        offset += len(line) + 1
    if kept:
        yield RawMail(start, b"\n".join(kept), offset - start > longest)


class Mailbox:
    """Reads the headers of one file's mails, in their order, and sorts them into threads."""

    def __init__(self, charset: str | None = None) -> None:
        """`charset` is for the mails that name none."""
        self._charset = charset
        self._first_mail = ""
        self._threads = LRUCache[str, str](_MAILS_REMEMBERED)
        """By a mail's id, and by the subject of the last mail that began one."""
        self._names = LRUCache[str, None](_NAMES_REMEMBERED)

    def facts_of(self, mail: bytes) -> RowFacts:
        self._first_mail = self._first_mail or digest(mail.decode("latin-1")).hex()
        headers = self._headers_of(mail)
        subject = _header(headers, "Subject")
        author = name_of_sender(_header(headers, "From"))
        ids = _ids_in(headers, "Message-ID")
        parents = _ids_in(headers, "In-Reply-To")
        references = _ids_in(headers, "References")
        thread = self._thread_of(ids, references + parents, subject)
        if author:
            self._names[author] = None
        document = Document(
            "",
            "post",
            title=subject or None,
            author=author,
            published=_date_in(headers),
            id=next(iter(ids), None),
            thread=f"/?thread={thread}",
            reply_to=next(iter(parents or references[-1:]), None),
        )
        return RowFacts(document, "mail", names=list(self._names))

    def _headers_of(self, mail: bytes) -> Message:
        """Some programs write them in the charset of the text, and without any escape."""
        head = _END_OF_HEADERS.split(mail, maxsplit=1)[0]
        parser = HeaderParser(policy=_POLICY)
        headers = parser.parsestr(head.decode("latin-1"))
        if head.isascii():
            return headers
        return parser.parsestr(_decoded(head, headers.get_content_charset(self._charset)))

    def _thread_of(self, ids: list[str], ancestors: list[str], subject: str) -> str:
        """A reply that names no ancestor goes by its subject, and so does a mail without an id."""
        topic = digest(f"{self._first_mail} {without_prefixes(subject)}").hex()
        if ancestors:
            thread = next(filter(None, map(self._threads.get, ancestors[::-1])), ancestors[0])
        elif is_a_reply(subject) or not ids:
            thread = self._threads.get(topic, topic)
        else:
            thread = ids[0]
        self._threads.update(dict.fromkeys([*ids, topic], thread))
        return thread


def fill_from_mail(
    document: Document, mail: bytes, names: Sequence[str], charset: str | None
) -> Document:
    """Give a document the mail's text. `charset` is used unless the mail names its own."""
    parts = _text_parts(BytesParser(policy=_POLICY).parsebytes(mail))
    if not parts:
        return document
    # A picture may part the text. A plain part after HTML is the footer of a list.
    kind = parts[0].get_content_subtype()
    further = (part for part in parts[1:] if not part.get_filename())
    own_parts = [parts[0], *(part for part in further if part.get_content_subtype() == kind)]
    lines = [line for part in own_parts for line in _lines_of(part, charset)]
    if kind == "html":
        paragraphs, document.signature = without_signature(lines_in_html("\n".join(lines), names))
    else:
        paragraphs, document.signature = paragraphs_typed(lines, names)
    return fill(document, paragraphs)


def _text_parts(part: MIMEPart) -> list[MIMEPart]:
    """Those that a reader is shown and that are not blank. Of alternatives, the plainest."""
    if part.is_attachment():
        return []
    if part.get_content_maintype() != "multipart":
        is_text = part.get_content_type() in ("text/plain", "text/html")
        return [part] if is_text and _payload(part).strip() else []
    inner = [texts for inside in part.iter_parts() if (texts := _text_parts(inside))]
    if part.get_content_subtype() == "alternative":
        return min(inner, key=lambda texts: texts[0].get_content_subtype() == "html", default=[])
    return list(chain.from_iterable(inner))


def _payload(part: Message) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _lines_of(part: Message, charset: str | None) -> list[str]:
    text = _decoded(_payload(part), part.get_content_charset(charset)).replace("\r\n", "\n")
    lines = _ESCAPED_FROM.sub(r"\1", text).split("\n")
    if str(part.get_param("format")).lower() == "flowed":
        return unflowed(lines, deletes_space=str(part.get_param("delsp")).lower() == "yes")
    return lines


def is_deleted(mail: bytes) -> bool:
    """A mail program marks it so, and leaves it in the file until that is compacted."""
    return bool(_DELETED.search(_END_OF_HEADERS.split(mail, maxsplit=1)[0]))


def documents_in_mailbox(body: bytes, url: str, charset: str | None) -> Iterator[Document]:
    """For a mailbox that a site serves as one page."""
    mailbox = Mailbox(charset)
    for mail in mails_in(body.split(b"\n"), len(body) + 1):
        facts = mailbox.facts_of(mail.data)
        yield fill_from_mail(facts.document_at(url), mail.data, facts.names, charset)


def _decoded(data: bytes, charset: str | None) -> str:
    """Mails that claim to be ASCII are often not."""
    is_telling = charset and charset != "us-ascii"
    return html_to_unicode(f"text/plain; charset={charset}" if is_telling else None, data)[1]


def _header(headers: Message, name: str) -> str:
    return " ".join(str(headers.get(name, "")).split())


def _ids_in(headers: Message, name: str) -> list[str]:
    """As hashes, since a mail's id often holds its sender's address."""
    return [digest(message_id).hex() for message_id in _MESSAGE_ID.findall(_header(headers, name))]


def _date_in(headers: Message) -> str | None:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(_header(headers, "Date"))
        if moment.year in _YEARS:
            return moment.isoformat().replace("+00:00", "Z")
    return None
