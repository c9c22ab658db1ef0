"""Mails as plain text: one by itself, or a month of them as an archive offers it for download."""

import re
from email import message_from_string, policy
from email.header import decode_header, make_header
from email.message import Message
from urllib.parse import quote

from w3lib.encoding import resolve_encoding, to_unicode

from corpusmith.documents import Document
from corpusmith.extraction.documents.mails import name_of_sender, without_prefixes
from corpusmith.extraction.documents.markup import fill
from corpusmith.extraction.documents.typed_text import paragraphs_typed
from corpusmith.extraction.documents.written_dates import machine_date

_BETWEEN_MAILS = re.compile(r"^From \S.* \d\d:\d\d.*\d{4}.*\n(?=[\w-]+: )", re.M)


def mails_in(text: str, url: str) -> list[Document]:
    """Nothing, unless the text is a mailbox. Its subjects are its threads."""
    if not _BETWEEN_MAILS.match(text := text.replace("\r\n", "\n").lstrip()):
        return []
    mails = [
        message_from_string(each, policy=policy.compat32) for each in _BETWEEN_MAILS.split(text)[1:]
    ]
    authors = [name_of_sender(_header(mail, "From")) for mail in mails]
    names, found, texts = set(filter(None, authors)), list[Document](), dict[str, str]()
    for mail, author in zip(mails, authors, strict=True):
        lines, signature = paragraphs_typed(_body(mail).split("\n"), names)
        subject = _header(mail, "Subject")
        date = machine_date(_header(mail, "Date").partition(" (")[0])
        document = Document("", "post", subject or None, author, date, signature=signature)
        fill(document, lines)
        document.thread = f"{url.partition('?')[0]}?subject={quote(without_prefixes(subject))}"
        document.reply_to = texts.get(_header(mail, "In-Reply-To"))
        texts[_header(mail, "Message-ID") or "none"] = document.text
        found += [document] if document.text or document.quoted else []
    return found


def _header(mail: Message, name: str) -> str:
    value = " ".join(str(mail.get(name, "")).split())
    try:
        return str(make_header(decode_header(value))) if "=?" in value else value
    except (LookupError, ValueError):
        return value


def _body(mail: Message) -> str:
    """The file has been decoded already, unless a part is in an encoding of its own."""
    part = next((each for each in mail.walk() if each.get_content_type() == "text/plain"), None)
    if part is None:
        return ""
    if part.get("Content-Transfer-Encoding", "").lower() not in ("base64", "quoted-printable"):
        return str(part.get_payload())
    data = part.get_payload(decode=True)
    return (
        to_unicode(data, resolve_encoding(part.get_content_charset("utf-8")) or "utf-8")
        if isinstance(data, bytes)
        else ""
    )
