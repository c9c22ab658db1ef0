"""The messages on a page of a mail archive. Each is a few header lines and a typed text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from corpusmith.documents import Document
from corpusmith.extraction.documents.date_marks import DateFinder
from corpusmith.extraction.documents.markup import fill
from corpusmith.extraction.documents.names import tidy_name
from corpusmith.extraction.documents.typed_text import paragraphs_typed
from corpusmith.extraction.documents.written_dates import machine_date
from corpusmith.extraction.html.hints import mask
from corpusmith.extraction.html.links import links_only_in
from corpusmith.extraction.html.main_text import MainText
from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.text.words import words_of
from corpusmith.urls.parsing import site_of

_FIELDS = {
    "from": "from von de da van från fra od от author autor auteur",
    "date": "date datum fecha data dato дата sent gesendet",
    "subject": "subject betreff objet sujet asunto oggetto assunto onderwerp ämne тема",
    "parent": "in-reply-to",
    "other": "to an à cc bcc reply-to references message-id sender organization recipients lists",
}
_FIELD_OF = {label: name for name, labels in _FIELDS.items() for label in labels.split()}
_HEADER = re.compile(rf"\s?({'|'.join(_FIELD_OF)})(?: ?:\s*(.*)|$)", re.I)
_SENDER = re.compile(rf"^(?:{_FIELDS['from'].replace(' ', '|')})(?: ?:|$)", re.I | re.M)
_ADDRESS = re.compile(r"[<(\[]?(?:mailto:)?([\w.+-]+)(?:@| at |_at_)[\w.…-]+[>)\]]?")
_RE = r"(?:re|aw|sv|vs|antw|odp)(?:\[\d+\])? ?:"
_PREFIXES = re.compile(rf"^(?:\s*(?:{_RE}|(?:fwd?|wg) ?:|\[[^\]]*\]))*\s*", re.I)
_REPLY = re.compile(rf"(?:\s*\[[^\]]*\])*\s*{_RE}", re.I)
_TRANSLATED_AT = re.compile(r"((?:^|<)[\w.+-]+) [^\W\d]{1,12} (?=[\w-]+(?:\.[\w-]+)+(?:$|>| \())")
"""Pipermail writes "name at host", with the word for "at" in the list's language."""
_VIA_THE_LIST = re.compile(r" \(?via .*")
_TYPED_LINK = re.compile(r"://|@|www\.")
_ENDS_A_TEXT = mask("<nav>", "<footer>", "footer", "navigation")
_PROSE_ABOVE = 300
"""In bytes. With more before its first header, a page is something else that shows a mail."""


@dataclass
class _Mail:
    start: int
    """The first block of its header."""
    headers: dict[str, str] = field(default_factory=dict)
    parent_block: int | None = None
    has_an_author: bool = False
    """Its sender is labelled "Author", as that of an article may be."""
    lines: list[tuple[int, str]] = field(default_factory=list)
    """All that follows, each with its block."""


class MailReader:
    def __init__(self, parsed: ParsedPage, main: MainText, dates: DateFinder) -> None:
        self._parsed, self._main, self._outline, self._dates = parsed, main, main.outline, dates
        self._labels: dict[int, set[str]] = {}

    def documents(self, title: str | None) -> list[Document]:
        """Nothing, unless the page is made of mails."""
        has_sender = _SENDER.search("\n".join(self._outline.texts))
        mails = list(self._labelled()) if has_sender else []
        blocks, chosen = self._main.blocks, self._main.chosen
        if (
            not mails
            or (blocks.prose * chosen * blocks.ends_sentence)[: mails[0].start].sum() > _PROSE_ABOVE
        ):
            return []
        bylines = [self._byline(mail) for mail in mails]
        names = {author for author, _ in bylines if author}
        found = []
        for mail, (author, published) in zip(mails, bylines, strict=True):
            lines, signature = paragraphs_typed(self._text_of(mail), names)
            subject = mail.headers.get("subject") or title
            document = fill(Document("", "post", subject, author, published), lines)
            document.signature, document.reply_to = signature, self._parent(mail)
            found.append(document)
        if len(found) > 1:
            span = self._outline.links_in(range(mails[0].start - 1, mails[-1].start + 1))
            self._parsed.findings.beside_posts = links_only_in(self._parsed, [e[0] for e in span])
        return [each for each in found if each.text or each.quoted]

    def _labelled(self) -> Iterator[_Mail]:
        mail: _Mail | None = None
        outline, at = self._outline, 0
        lines = [(n, line) for n in range(len(outline.texts)) for line in self._lines_of(n)]
        while at < len(lines):
            # Within a text, header lines are those of a forwarded mail.
            is_in_a_text = mail and any(n == lines[at][0] and line for n, line in mail.lines[-3:])
            new, end = _header_at(lines, at)
            is_forwarded = is_in_a_text and _announces(lines[max(at - 2, 0) : at])
            if new and not is_forwarded and self._is_a_mail(new, lines[end : end + 3]):
                yield (mail := new)
            elif mail:
                mail.lines += lines[at:end]
            at = end

    def _lines_of(self, block: int) -> list[str]:
        """Markup for a quotation becomes the mark that the mail had."""
        is_quoted = self._main.blocks.local_hints[block] & mask("<blockquote>")
        return [f"> {line}" if is_quoted else line for line in self._outline.lines(block)]

    def _is_a_mail(self, mail: _Mail, following: Sequence[tuple[int, str]]) -> bool:
        """An article may have "Author:" and "Date:" too."""
        if "from" not in mail.headers or not self._byline(mail)[1]:
            return False
        is_typed = any(self._is_preformatted(block) for block, _ in following)
        if mail.has_an_author:
            return is_typed
        has_more = not mail.headers.keys().isdisjoint(["parent", "other"])
        return is_typed or has_more or bool(_ADDRESS.search(mail.headers["from"]))

    def _is_preformatted(self, block: int) -> bool:
        return self._outline.tags[self._outline.owners[block]] == "pre"

    def _byline(self, mail: _Mail) -> tuple[str | None, str | None]:
        """The date has a line of its own, or follows the sender."""
        sender, stated = mail.headers["from"][:300], mail.headers.get("date", "")[:100]
        written = self._dates.reader.find(stated or sender)
        sender = sender if stated or not written else sender[: written.start]
        exact = machine_date(stated) if "," in stated else None
        return name_of_sender(sender), exact or (written.value if written else None)

    def _text_of(self, mail: _Mail) -> list[str]:
        """From the first block that is no menu up to the next that is one, and any later prose."""
        blocks = list(dict.fromkeys(block for block, _ in mail.lines))
        first = next((n for n, block in enumerate(blocks) if not self._is_menu(block)), len(blocks))
        is_typed = first < len(blocks) and self._is_preformatted(blocks[first])

        def goes_on(block: int) -> bool:
            is_markup = self._outline.tags[self._outline.owners[block]] not in ("pre", "blockquote")
            is_beside = is_typed and is_markup and not self._main.blocks.ends_sentence[block]
            return not (self._is_menu(block) or (is_beside and not self._main.chosen[block]))

        main = self._main
        later = (n for n in blocks[first:] if main.chosen[n] and main.blocks.ends_sentence[n])
        own = {*takewhile(goes_on, blocks[first:]), *(n for n in later if not self._is_menu(n))}
        lines, last = list[str](), None
        for block, line in mail.lines:
            if block in own and self._is_a_line_of_links(block, line):
                break
            if block in own:
                lines += ["", line] if last not in (None, block) else [line]
                last = block
        return lines

    def _is_a_line_of_links(self, block: int, line: str) -> bool:
        """An archive may put its menu in the same block. Links that were typed show an address."""
        if not self._outline.linked[block]:
            return False
        if block not in self._labels:
            texts = (node.text() for node, *_ in self._outline.links_in(range(block, block + 1)))
            self._labels[block] = {
                w for text in texts if not _TYPED_LINK.search(text) for w in words_of(text)
            }
        words = words_of(line)
        return len(words) > 2 and sum(word in self._labels[block] for word in words) > 0.7 * len(
            words
        )

    def _is_menu(self, block: int) -> bool:
        blocks, text = self._main.blocks, self._outline.texts[block]
        is_typed_link = "://" in text or "www." in text
        if self._is_preformatted(block) or is_typed_link:
            return bool(blocks.link_density[block] > 0.5 and not is_typed_link)
        is_a_label = self._outline.tags[self._outline.owners[block]] in ("li", "dt", "th") and (
            text.endswith(":") or not blocks.prose[block]
        )
        is_linked = blocks.link_density[block] > 0.3 and not blocks.ends_sentence[block]
        return bool(is_a_label or is_linked or blocks.own_hints[block] & _ENDS_A_TEXT)

    def _links(self, blocks: range) -> Iterator[tuple[str, str]]:
        """The label and the URL of each that leads to another page of the site."""
        here = self._parsed.url
        for node, _, attributes, *_ in self._outline.links_in(blocks):
            url = self._parsed.resolve(attributes.get("href") or "")
            if url and url != here and site_of(url) == site_of(here):
                yield " ".join(node.text().split()), url

    def _parent(self, mail: _Mail) -> str | None:
        if (block := mail.parent_block) is None:
            return None
        links = self._links(range(block, block + 1))
        return next(
            (url for label, url in links if label and label in mail.headers["parent"]), None
        )


def pages_of_the_thread(parsed: ParsedPage, mail: Document) -> list[str]:
    """For a mail on a page of its own: its parent, or else the mails linked under its subject."""
    if mail.reply_to:
        return [str(mail.reply_to)]
    subject = without_prefixes(mail.title or "")
    if not subject or "in-reply-to" in parsed.tree.text().lower():
        return []
    links = parsed.tree.css("a[href]")
    same = (link for link in links if without_prefixes(" ".join(link.text().split())) == subject)
    urls = dict.fromkeys(parsed.resolve(link.attrs.sget("href")) for link in same)
    return [
        url for url in urls if url and url != parsed.url and site_of(url) == site_of(parsed.url)
    ]


def name_of_sender(sender: str) -> str | None:
    """Or else the first part of the address."""
    sender = _TRANSLATED_AT.sub(r"\1@", sender)
    address = _ADDRESS.search(sender)
    name = _VIA_THE_LIST.sub("", _ADDRESS.sub("", sender)).strip(" \n\"'()<>@,-")
    return tidy_name(name) or (address[1] if address else None)


def is_a_reply(subject: str) -> bool:
    return bool(_REPLY.match(subject))


def without_prefixes(subject: str) -> str:
    """Such as "Re:" and the list's name."""
    return _PREFIXES.sub("", subject)


def _header_at(lines: Sequence[tuple[int, str]], at: int) -> tuple[_Mail | None, int]:
    """The run of header lines that begins there, and where it ends. Any other line is passed."""
    mail, start, name = _Mail(lines[at][0]), at, ""
    while at < len(lines):
        block, line = lines[at]
        if match := _HEADER.match(line.strip()):
            name, value = _FIELD_OF.get(match[1].lower(), "other"), match[2]
            if name != "other" and name in mail.headers:
                break
            following = lines[at + 1] if at + 1 < len(lines) else lines[at]
            if not value and following[0] != block and not _HEADER.match(following[1]):
                at += 1  # In a table, the value has a cell of its own.
                block, value = following
            mail.headers[name] = " ".join((value or "").split())
            mail.has_an_author |= match[1].lower().startswith("aut")
            mail.parent_block = block if name == "parent" else mail.parent_block
        elif name and line[:1] in (" ", "\t") and line.strip() and block == lines[at - 1][0]:
            mail.headers[name] += f" {line.strip()}"
        else:
            break
        at += 1
    return (mail, at) if at > start else (None, at + 1)


def _announces(before: Sequence[tuple[int, str]]) -> bool:
    return any(line.strip().endswith(("--", "__", ":")) for _, line in before)
