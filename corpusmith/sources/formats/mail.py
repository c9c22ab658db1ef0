"""A mailbox as a file of rows: each mail is a page."""

import re
from collections import Counter
from collections.abc import Iterator

from corpusmith.extraction.documents.mailboxes import Mailbox, is_deleted, mails_in
from corpusmith.http.content_codings import size_limit, too_large
from corpusmith.http.headers import PLAIN_TEXT
from corpusmith.sources.capture import Capture, payload_digest
from corpusmith.sources.formats.files import Origin
from corpusmith.sources.formats.lines import lines_of
from corpusmith.sources.formats.members import Damaged
from corpusmith.sources.places import Damage, FilePlace
from corpusmith.values.dates import parse_date

_HAS_ATTACHMENTS = re.compile(rb"^Content-Type: multipart/(?:mixed|related)", re.I | re.M)


def mail_file(
    origin: Origin, blocks: Iterator[bytes], start: FilePlace, largest: int, counts: Counter[str]
) -> Iterator[Capture | Damage]:
    """A mail's place has its offset in the unpacked `blocks`, and the number of mails before it."""
    longest = size_limit(largest)
    place = FilePlace(start.file)
    mailbox = Mailbox()
    lines = (bytes(longest) if line is None else line for line in lines_of(blocks, longest))
    try:
        for earlier, mail in enumerate(mails_in(lines, longest)):
            digest = payload_digest(mail.data)
            place = FilePlace(start.file, mail.offset, earlier)
            facts = mailbox.facts_of(mail.data)  # Later mails need these, even if it is done.
            if earlier < start.within:
                continue
            if is_deleted(mail.data):
                counts["mails that are marked as deleted"] += 1
                continue
            capture = origin.capture(origin.url_of(digest, f"mail={earlier + 1}"), digest, place)
            capture.headers = [("Content-Type", PLAIN_TEXT)]
            capture.facts = facts
            if facts.document.published and not origin.date:
                capture.date = parse_date(facts.document.published)
                capture.is_dated = True
            if mail.is_cut_short and not _HAS_ATTACHMENTS.search(mail.data):
                capture.fault = too_large(largest)
            else:
                capture.body = mail.data  # Its text stands before what it attaches.
            yield capture
    except Damaged as error:
        yield Damage(place._replace(within=place.within + 1), str(error), "mail")
