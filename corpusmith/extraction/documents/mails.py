"""The messages on a page of a mail archive. Each is a few header lines and a typed text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, filterfalse, takewhile
from typing import NamedTuple

from selectolax.lexbor import LexborNode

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
from corpusmith.values.documents import Document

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
_ADDRESS_THEN_NAME = re.compile(r"[^<(]*@[^<(]* \((.+)\)")
_IN_BRACKETS = re.compile(r"^\((.*)\)$")
_VIA_THE_LIST = re.compile(r" \(?via .*")
_TYPED_LINK = re.compile(r"://|@|www\.")
_ENDS_A_TEXT = mask("<nav>", "<footer>", "footer", "navigation")
_LONGEST_SENDER = 300
_PROSE_ABOVE = 300
"""In bytes. With more before its first header, a page is something else that shows a mail."""
_LINKED_SHARE_OF_A_MENU = 0.7


class _PageLine(NamedTuple):
    block: int
    text: str


@dataclass
class _Mail:
    start: int
    """The first block of its header."""
    headers: dict[str, str] = field(default_factory=dict)
    parent_block: int | None = None
    has_an_author: bool = False
    """Its sender is labelled "Author", as that of an article may be."""
    lines: list[_PageLine] = field(default_factory=list)
    """All that follows its header."""

    def add_header(self, label: str, value: _PageLine) -> str:
        """Return the name of its field."""
        name = _FIELD_OF.get(label.lower(), "other")
        self.headers[name] = " ".join(value.text.split())
        self.has_an_author |= label.lower().startswith("aut")
        if name == "parent":
            self.parent_block = value.block
        return name

    def has_header(self, label: str) -> bool:
        name = _FIELD_OF.get(label.lower(), "other")
        return name != "other" and name in self.headers


class MailReader:
    """Reads the mails that one page shows."""

    def __init__(self, parsed: ParsedPage, main: MainText, dates: DateFinder) -> None:
        self._parsed = parsed
        self._main = main
        self._outline = main.outline
        self._dates = dates
        self._labels: dict[int, set[str]] = {}

    def documents(self, title: str | None) -> list[Document]:
        """Nothing, unless the page is made of mails."""
        has_sender = _SENDER.search("\n".join(self._outline.texts))
        mails = self._labelled() if has_sender else []
        if not mails or self._prose_above(mails[0].start) > _PROSE_ABOVE:
            return []
        if len(mails) > 1:
            links = self._outline.links_in(range(mails[0].start - 1, mails[-1].start + 1))
            self._parsed.findings.beside_posts = links_only_in(self._parsed, links)
        names = set(filter(None, (self._byline(mail)[0] for mail in mails)))
        documents = (self._document(mail, title, names) for mail in mails)
        return [document for document in documents if document.has_text]

    def _prose_above(self, block: int) -> float:
        blocks = self._main.blocks
        return float((blocks.prose * self._main.chosen * blocks.ends_sentence)[:block].sum())

    def _document(self, mail: _Mail, title: str | None, names: set[str]) -> Document:
        author, published = self._byline(mail)
        document = Document("", "post", mail.headers.get("subject") or title, author, published)
        lines, document.signature = paragraphs_typed(self._text_of(mail), names)
        document.reply_to = self._parent(mail)
        return fill(document, lines)

    def _labelled(self) -> list[_Mail]:
        blocks = range(len(self._outline.texts))
        lines = [_PageLine(block, text) for block in blocks for text in self._lines_of(block)]
        mails: list[_Mail] = []
        at = 0
        while at < len(lines):
            new, end = _header_at(lines, at)
            is_forwarded = mails and _is_announced_in(mails[-1], lines, at)
            if not is_forwarded and self._is_a_mail(new, lines[end : end + 3]):
                mails.append(new)
            elif mails:
                mails[-1].lines += lines[at:end]
            at = end
        return mails

    def _lines_of(self, block: int) -> list[str]:
        """Markup for a quotation becomes the mark that the mail had."""
        is_quoted = self._main.blocks.local_hints[block] & mask("<blockquote>")
        return [f"> {line}" if is_quoted else line for line in self._outline.lines(block)]

    def _is_a_mail(self, mail: _Mail, following: Sequence[_PageLine]) -> bool:
        """An article may have "Author:" and "Date:" too."""
        if "from" not in mail.headers or not self._byline(mail)[1]:
            return False
        is_typed = any(self._is_preformatted(block) for block, _ in following)
        if mail.has_an_author:
            return is_typed
        has_more = not mail.headers.keys().isdisjoint(["parent", "other"])
        return is_typed or has_more or bool(_ADDRESS.search(mail.headers["from"]))

    def _is_preformatted(self, block: int) -> bool:
        return self._outline.tag_around(block) == "pre"

    def _byline(self, mail: _Mail) -> tuple[str | None, str | None]:
        """The date has a line of its own, or follows the sender."""
        sender = mail.headers["from"][:_LONGEST_SENDER]
        stated = mail.headers.get("date", "")[:100]
        written = self._dates.reader.find(stated or sender)
        sender = sender if stated or not written else sender[: written.start]
        exact = machine_date(stated) if "," in stated else None
        return name_of_sender(sender), exact or (written.value if written else None)

    def _text_of(self, mail: _Mail) -> list[str]:
        blocks = self._blocks_of_the_text(mail)
        lines: list[str] = []
        last = None
        for block, line in mail.lines:
            if block in blocks:
                if self._is_a_line_of_links(block, line):
                    break
                lines += [line] if last in (None, block) else ["", line]
                last = block
        return lines

    def _blocks_of_the_text(self, mail: _Mail) -> set[int]:
        """From the first block that is no menu up to the next that is one, and any later prose."""
        main = self._main
        blocks = list(dropwhile(self._is_menu, dict.fromkeys(line.block for line in mail.lines)))
        is_typed = any(map(self._is_preformatted, blocks[:1]))

        def goes_on(block: int) -> bool:
            is_markup = self._outline.tag_around(block) not in ("pre", "blockquote")
            is_beside = is_typed and is_markup and not main.blocks.ends_sentence[block]
            return not (self._is_menu(block) or (is_beside and not main.chosen[block]))

        prose = (
            block for block in blocks if main.chosen[block] and main.blocks.ends_sentence[block]
        )
        return {*takewhile(goes_on, blocks), *filterfalse(self._is_menu, prose)}

    def _is_a_line_of_links(self, block: int, line: str) -> bool:
        """An archive may put its menu in the same block. Links that were typed show an address."""
        if not self._outline.linked[block]:
            return False
        if block not in self._labels:
            labels = (link.text() for link in self._outline.links_in(range(block, block + 1)))
            self._labels[block] = set(words_of(" ".join(filterfalse(_TYPED_LINK.search, labels))))
        words = words_of(line)
        linked = sum(word in self._labels[block] for word in words)
        return len(words) > 2 and linked > _LINKED_SHARE_OF_A_MENU * len(words)

    def _is_menu(self, block: int) -> bool:
        blocks = self._main.blocks
        text = self._outline.texts[block]
        is_typed_link = "://" in text or "www." in text
        if self._is_preformatted(block) or is_typed_link:
            return bool(blocks.link_density[block] > 0.5 and not is_typed_link)
        is_a_label = self._outline.tag_around(block) in ("li", "dt", "th") and (
            text.endswith(":") or not blocks.prose[block]
        )
        is_linked = blocks.link_density[block] > 0.3 and not blocks.ends_sentence[block]
        return bool(is_a_label or is_linked or blocks.own_hints[block] & _ENDS_A_TEXT)

    def _parent(self, mail: _Mail) -> str | None:
        block = mail.parent_block
        if block is None:
            return None
        links = _other_pages(self._parsed, self._outline.links_in(range(block, block + 1)))
        named = (url for label, url in links if label and label in mail.headers["parent"])
        return next(named, None)


def _other_pages(parsed: ParsedPage, links: Iterable[LexborNode]) -> Iterator[tuple[str, str]]:
    """The label and the URL of each link that leads to another page of the site."""
    for link in links:
        url = parsed.resolve(link.attrs.sget("href"))
        if url and url != parsed.url and parsed.is_on_its_site(url):
            yield " ".join(link.text().split()), url


def pages_of_the_thread(parsed: ParsedPage, mail: Document) -> list[str]:
    """For a mail on a page of its own: its parent, or else the mails linked under its subject."""
    if mail.reply_to:
        return [str(mail.reply_to)]
    subject = without_prefixes(mail.title or "")
    if not subject or "in-reply-to" in parsed.tree.text().lower():
        return []
    links = _other_pages(parsed, parsed.tree.css("a[href]"))
    return list(dict.fromkeys(url for label, url in links if without_prefixes(label) == subject))


def name_of_sender(sender: str) -> str | None:
    """Or else the first part of the address."""
    sender = _TRANSLATED_AT.sub(r"\1@", sender[:_LONGEST_SENDER].strip())
    old_form = _ADDRESS_THEN_NAME.fullmatch(sender)
    named = _TRANSLATED_AT.sub(r"\1@", old_form[1]) if old_form else sender
    name = _VIA_THE_LIST.sub("", _ADDRESS.sub("", named)).strip(" \n\"'<>@,-")
    if tidy := tidy_name(_IN_BRACKETS.sub(r"\1", name)):
        return None if "|" in tidy and "@" in tidy else tidy  # An address that was scrambled.
    address = _ADDRESS.search(sender)
    return address[1] if address else None


def is_a_reply(subject: str) -> bool:
    return bool(_REPLY.match(subject))


def without_prefixes(subject: str) -> str:
    """Such as "Re:" and the list's name."""
    return _PREFIXES.sub("", subject)


def _header_at(lines: Sequence[_PageLine], start: int) -> tuple[_Mail, int]:
    """The run of header lines that begins there, and where it ends. Any other line is passed."""
    mail = _Mail(lines[start].block)
    at = start
    name = ""
    while at < len(lines):
        if match := _HEADER.match(lines[at].text.strip()):
            if mail.has_header(match[1]):
                break
            value = lines[at]._replace(text=match[2] or "")
            if not value.text and _has_its_value_in_the_next_cell(lines, at):
                at += 1
                value = lines[at]
            name = mail.add_header(match[1], value)
        elif name and _continues(lines[at], lines[at - 1]):
            mail.headers[name] += f" {lines[at].text.strip()}"
        else:
            break
        at += 1
    return mail, max(at, start + 1)


def _has_its_value_in_the_next_cell(lines: Sequence[_PageLine], at: int) -> bool:
    following = lines[min(at + 1, len(lines) - 1)]
    return following.block != lines[at].block and not _HEADER.match(following.text)


def _continues(line: _PageLine, header: _PageLine) -> bool:
    return line.block == header.block and line.text[:1] in " \t" and bool(line.text.strip())


def _is_announced_in(mail: _Mail, lines: Sequence[_PageLine], at: int) -> bool:
    """Header lines within a text, below a rule or a colon, are those of a forwarded mail."""
    is_in_its_text = any(line.block == lines[at].block and line.text for line in mail.lines[-3:])
    above = lines[max(at - 2, 0) : at]
    return is_in_its_text and any(line.text.strip().endswith(("--", "__", ":")) for line in above)
