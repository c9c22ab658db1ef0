"""The dates that a part of a page shows, in its markup or in its words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from corpusmith.extraction.documents.written_dates import DateReader, Written, machine_date
from corpusmith.extraction.html.blocks import Outline
from corpusmith.extraction.html.inline import Attributes

LONGEST_BYLINE = 160
"""In characters. A longer line is prose, and its dates are those of other things."""
BYLINE_BLOCKS = 4
"""A byline within a text is in so many of its first or last blocks."""
_LONGEST_LABEL = 45
_MAY_BE_A_DATE = re.compile(
    r"\d(?:[./-] ?\d\d?[./-]|[:h]\d\d|[.(]? ?[^\W\d])|[^\W\d]{3}\.?[ -]\d\d?(?!\d)"
    r"|\d ?[\u0900-\u0eff]|元年"
)
_YEAR_OR_TIME = re.compile(r"\d{4}|\d:\d")
_AFTER_THE_LAST_NUMBER = re.compile(r"(?:\D|\d(?!\d{3}|[:.]))*$")
_DIGIT = re.compile(r"\d")
_WITHOUT_A_DIGIT = re.compile(r"ago$|^(?:vor|il y a|hace|há) ")
_FOR_MACHINES = ("datetime", "data-time", "data-timestamp")
_TOOLTIPS = ("title", "data-original-title", "data-title", "data-date", "aria-label")
_DATE_ATTRIBUTES = frozenset([*_FOR_MACHINES, *_TOOLTIPS, "itemprop", "property"])
_OF_AN_EDIT = re.compile(
    r"(?<!cr)edit(?!or|ion)|modif|updat|revis|aktualis|actualiz|atualiz|aggiorn|bijgewerkt"
    r"|bearbeit|ändert|änderung|mise? à jour|uppdater|oppdater|opdater|aktualiz|päivit|güncel"
    r"|обновл|редакт|измен|更新|修改|編集|编辑|수정|تحديث|به.?روز"
    r"|archived|archiviert|archivé|generated|retrieved",
    re.I,
)
_OF_A_MEMBER = re.compile(
    r"join|regist|since|member|last |seit\b|anmeld|dabei|zuletzt|inscri|derni|iscritt|ingreso"
    r"|lid sinds|регистр|dołącz|注册",
    re.I,
)


class DateMark(NamedTuple):
    """A date, and where it stands."""

    value: str | None
    """None if it can be read in two ways."""
    block: int
    node: LexborNode | None
    """The element that states it. None for a date in words."""
    label: str = ""
    """The words before it."""

    @property
    def is_of_an_edit(self) -> bool:
        """Or of the day on which the page was made or copied."""
        return bool(_OF_AN_EDIT.search(self.label))

    @property
    def is_of_another_event(self) -> bool:
        """Such as an edit, or the day on which the author joined."""
        return self.is_of_an_edit or bool(_OF_A_MEMBER.search(self.label))


class DateFinder:
    """Finds the dates of one page. It reads each text once."""

    def __init__(self, reader: DateReader, title: str = "") -> None:
        self.reader = reader
        self._written: dict[str, Written | None] = {}
        self._title_words = set(title.casefold().split())

    def find(self, text: str) -> Written | None:
        """The first date in a text that is short enough for a byline."""
        if not 3 < len(text) <= LONGEST_BYLINE:
            return None
        if text not in self._written:
            self._written[text] = self.reader.find(text) if _may_be_a_date(text) else None
        return self._written[text]

    def marks(self, outline: Outline, blocks: range | None = None) -> Iterator[DateMark]:
        """Of these blocks or of all. Those that markup states come first, as the more exact."""
        elements = outline.elements if blocks is None else outline.elements_in(blocks)
        for node, _, attributes, block, _ in elements:
            if value := self.stated(node, attributes):
                yield DateMark(value, block, node, self._label_of(outline, node, block))
        for block in range(len(outline.texts)) if blocks is None else blocks:
            for line in outline.texts[block].split("\n", 8)[:8]:
                while written := self.find(line):
                    label = self._label(line[: written.start])
                    yield DateMark(written.value, block, None, label)
                    line = line[max(written.end, 1) :]

    def _label_of(self, outline: Outline, node: LexborNode, block: int) -> str:
        """The words of its line since the last year or time."""
        shown = " ".join(node.text().split())
        has_a_line = shown and block < len(outline.texts)
        before = outline.texts[block].partition(shown)[0] if has_a_line else ""
        label = _AFTER_THE_LAST_NUMBER.search(before[-_LONGEST_LABEL:])
        return self._label(label[0] if label else "")

    def _label(self, before: str) -> str:
        """A post's subject may speak of members or of an update, and is no label."""
        words = before[-_LONGEST_LABEL:].casefold().split()
        return "".join(f"{word} " for word in words if word not in self._title_words)

    def stated(self, node: LexborNode, attributes: Attributes) -> str | None:
        """The date in an element's attributes."""
        if _DATE_ATTRIBUTES.isdisjoint(attributes):
            return None
        role = attributes.get("itemprop") or (attributes.get("property") or "").removeprefix("dc:")
        if role == "dateModified":
            return None
        names = (*_FOR_MACHINES, "content") if role.startswith("date") else _FOR_MACHINES
        values = filter(None, map(attributes.get, names))
        return next(filter(None, map(self.whole, values)), None) or self._tooltip(node, attributes)

    def _tooltip(self, node: LexborNode, attributes: Attributes) -> str | None:
        """That of "16 years ago" may have any words around the exact date."""
        for text in filter(None, map(attributes.get, _TOOLTIPS)):
            if _YEAR_OR_TIME.search(text) and len(text) > len("2020-01"):
                if whole := self.whole(text):
                    return whole
                exact = self.find(text)
                shown = self.find(" ".join(node.text()[:200].split()))
                if exact and not exact.is_relative and shown and shown.is_relative:
                    return exact.value
        return None

    def whole(self, text: str) -> str | None:
        """The date, if the text is one and little else."""
        if exact := machine_date(text):
            return exact
        written = self.find(text)
        if written is None or written.is_relative:
            return None
        return written.value if len(text) - (written.end - written.start) < 18 else None


def _may_be_a_date(text: str) -> bool:
    if digit := _DIGIT.search(text):
        return bool(_MAY_BE_A_DATE.search(text, max(digit.start() - 5, 0)))
    return len(text) < 30 and bool(_WITHOUT_A_DIGIT.search(text))
