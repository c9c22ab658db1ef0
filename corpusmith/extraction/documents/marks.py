"""The places on a page that may give a post's date, its author or its link."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from corpusmith.extraction.documents.written_dates import DateReader, Written, machine_date
from corpusmith.extraction.html.blocks import Element, Layout
from corpusmith.extraction.html.inline import Attributes

LONGEST_BYLINE = 160
_MAY_BE_A_DATE = re.compile(
    r"\d(?:[./-] ?\d\d?[./-]|[:h]\d\d|\.? ?[^\W\d])|[^\W\d]{3}\.?[ -]\d\d?(?!\d)"
    r"|\d ?[\u0900-\u0eff]|元年"
)
_YEAR_OR_TIME = re.compile(r"\d{4}|\d:\d")
_AFTER_THE_LAST_NUMBER = re.compile(r"(?:\D|\d(?!\d{3}|[:.]))*$")
_DIGIT = re.compile(r"\d")
_WITHOUT_A_DIGIT = re.compile(r"ago$|^(?:vor|il y a|hace|há) ")
_MACHINE_ATTRIBUTES = frozenset(
    ["datetime", "data-time", "data-timestamp", "data-xutime", "itemprop"]
)
_TOOLTIPS = (
    "title",
    "data-original-title",
    "data-bs-title",
    "data-title",
    "data-date",
    "aria-label",
)
_DATE_ATTRIBUTES = _MACHINE_ATTRIBUTES.union(_TOOLTIPS)
_OF_AN_EDIT = re.compile(
    r"(?<!cr)edit(?!or|ion)|modif|updat|revis|aktualis|actualiz|atualiz|aggiorn|bijgewerkt"
    r"|bearbeit|ändert|änderung|mise? à jour|uppdater|oppdater|opdater|aktualiz|päivit|güncel"
    r"|обновл|редакт|измен|更新|修改|編集|编辑|수정|تحديث|به.?روز",
    re.I,
)
_LONGEST_LABEL = 45
_PROFILE = re.compile(
    r"(?:^|[/=])(?:members?|users?|u|profiles?|profil|people|authors?|benutzer|mitglied(?:er)?|membres?"
    r"|memberlist|showuser|usuarios?|utente|utilisateur)(?:[/.=:]|$)|[?&;](?:u|uid|user_?id|member_?id)=\d",
    re.I,
)
_AUTHOR_CLASS = re.compile(
    r"author|user-?_?name|nick|poster|creator|\bfn\b|\bname\b|-name\b|byline|pseudo", re.I
)
_USER_CLASS = re.compile(r"user|member|profile", re.I)
_NOT_AUTHOR_CLASS = re.compile(
    r"avatar|title(?!.*author)|rank|badge|count|status|date|time|edit|like|reaction|mention|quote|signature"
    r"|location|says|bio|desc|role|group|stats",
    re.I,
)
_BEFORE_A_NAME = re.compile(
    r"^(?:(?:[\w ]{0,12}posts|posted|written|submitted|geschrieben|verfasst|écrit|publié"
    r"|publicado)\s)?(?:by|von|par|por|autor|author|auteur)(?::\s*|\s+|$)",
    re.I,
)
_AFTER_A_NAME = re.compile(
    r"\s(?:says?|said|wrote|sagte?|schrieb|schreibt|meinte?|dit|dice|diz|zegt)\s?:?$|\s?:$", re.I
)
_BY_NAME = re.compile(
    r"(?:(?:zuletzt |last )?(?:ge\w+|\w+(?:ed|ellt|fasst|licht|eitet|ié|ado|ato|itto|en|et)|écrit)"
    r" (?:by|von|vo|vu|par|por|da|door|av|af)|by|autor:|author:):? ",
    re.I,
)
_BEFORE_A_DATE = re.compile(
    r"(?:[\s,|·•»:-]+(?:am|on|at|le|el|em|il|op|den|vom|[^\W\d]{2,10},))*[\s,|·•»:-]*$"
)
_GOES_ON = re.compile(r"[^\W\d]{4}[.!?]$")
_WORDS_OF_A_NAME, _WORDS_AFTER = 3, 2
_LONGEST_NAME = 50


class DateMark(NamedTuple):
    value: str | None
    block: int
    container: int
    label: str = ""
    """The words before it."""
    is_relative: bool = False

    @property
    def is_of_an_edit(self) -> bool:
        return bool(_OF_AN_EDIT.search(self.label))


class NameMark(NamedTuple):
    name: str
    strength: float
    """How strongly its markup says that it names an author."""
    element: Element


class Marks:
    def __init__(
        self, layout: Layout, language: str, now: datetime, day_first: bool | None = None
    ) -> None:
        self.layout, self.reader = layout, DateReader(language, now, layout.texts, day_first)
        self._written: dict[str, Written | None] = {}

    def written_in(self, block: int) -> Written | None:
        """The date in a block that is short enough for a byline."""
        return self._find(self.layout.texts[block])

    def _find(self, text: str) -> Written | None:
        if not 3 < len(text) <= LONGEST_BYLINE:
            return None
        if text not in self._written:
            self._written[text] = self.reader.find(text) if _may_be_a_date(text) else None
        return self._written[text]

    def dates(self, blocks: range, elements: range) -> Iterator[DateMark]:
        """Those that markup states come first, since they are the more exact."""
        for node, _, attributes, block, container in self.layout.elements[
            elements.start : elements.stop
        ]:
            if not _DATE_ATTRIBUTES.isdisjoint(attributes) and (
                value := self._stated(node, attributes)
            ):
                yield DateMark(value, block, container, self._label_of(node, block))
        for block in blocks:
            text, owner = self.layout.texts[block], self.layout.owners[block]
            if len(text) > LONGEST_BYLINE and "\n" in text:  # Facts about a member, one a line.
                text = next((line for line in text.split("\n", 2)[:2] if len(line) < 60), "")
            while written := self._find(text):
                label = text[: written.start].rpartition("\n")[2][-_LONGEST_LABEL:]
                yield DateMark(written.value, block, owner, label, written.is_relative)
                text = text[max(written.end, 1) :]

    def byline_in(self, text: str) -> tuple[str, DateMark] | None:
        """The name and the date, if the line is no more than "Posted by NAME on DATE"."""
        if len(text) > LONGEST_BYLINE or not (said := _BY_NAME.match(text)):
            return None
        if not (written := self._find(text)) or len(text[written.end :].split()) > _WORDS_AFTER:
            return None
        name = _BEFORE_A_DATE.sub("", text[said.end() : written.start]).partition(" in ")[0]
        if not 0 < len(name.split()) <= _WORDS_OF_A_NAME or _GOES_ON.search(text, written.end):
            return None
        return name, DateMark(written.value, 0, 0, said[0])

    def _label_of(self, node: LexborNode, block: int) -> str:
        """The words of its line since the last year or time."""
        texts, own = self.layout.texts, " ".join(node.text().split())
        before = texts[block].partition(own)[0] if own and block < len(texts) else ""
        label = _AFTER_THE_LAST_NUMBER.search(before[-_LONGEST_LABEL:])
        return label[0] if label else ""

    def _stated(self, node: LexborNode, attributes: Attributes) -> str | None:
        if _MACHINE_ATTRIBUTES.isdisjoint(attributes):
            return self._in_a_tooltip(node, attributes)
        role = attributes.get("itemprop") or ""
        if "Modified" in role and "Published" not in role:
            return None
        stated = attributes.get("datetime") or (
            role.startswith("date") and attributes.get("content")
        )
        for value in (stated, *map(attributes.get, ("data-time", "data-timestamp", "data-xutime"))):
            if value and (found := machine_date(value) or self._whole_date(value)):
                return found
        return self._in_a_tooltip(node, attributes)

    def _in_a_tooltip(self, node: LexborNode, attributes: Attributes) -> str | None:
        """That of "16 years ago" may have any words around the exact date."""
        for text in filter(None, map(attributes.get, _TOOLTIPS)):
            if 7 < len(text) < 100 and _YEAR_OR_TIME.search(text):
                if found := machine_date(text) or self._whole_date(text):
                    return found
                exact, shown = self._find(text), self._find(" ".join(node.text()[:200].split()))
                if exact and not exact.is_relative and shown and shown.is_relative:
                    return exact.value
        return None

    def _whole_date(self, text: str) -> str | None:
        written = self._find(text)
        is_whole = (
            written and not written.is_relative and written.end - written.start > len(text) - 18
        )
        return written.value if written and is_whole else None

    def names(
        self, elements: range, wanted: Callable[[int], bool] | None = None
    ) -> Iterator[NameMark]:
        """`wanted` picks the containers to look in."""
        layout = self.layout
        for element in layout.elements[elements.start : elements.stop]:
            node, tag, attributes, _, container = element
            is_container = tag == layout.tags[container]
            if is_container and layout.ends[container] - layout.starts[container] != 1:
                continue
            if wanted and not wanted(container):
                continue
            strength = name_strength(tag, attributes)
            if not is_container:
                around = max(
                    _class_strength(layout.names[container]),
                    _class_strength(layout.names[layout.parents[container]]),
                )
                strength += around / 2 + (
                    0.4 if tag == "a" else 0.3 if tag in ("b", "strong") else 0
                )
            if strength > 0:
                text = self._name_in(container) if is_container else node.text()
                if (name := tidy_name(text[:300])) and not self._whole_date(name):
                    yield NameMark(name, strength, element)

    def _name_in(self, container: int) -> str:
        """What follows a link or bold text at its start is a rank or a date."""
        layout = self.layout
        text, inner = layout.texts[layout.starts[container]], layout.first_elements[container] + 1
        for node, tag, *_ in layout.elements[
            inner : min(inner + 3, layout.end_elements[container])
        ]:
            first = " ".join(node.text().split()) if tag in ("a", "b", "strong") else ""
            if len(first) > 2 and text.startswith(first) and tidy_name(first):
                return first
        return text.partition("\n")[0]


def _may_be_a_date(text: str) -> bool:
    if digit := _DIGIT.search(text):
        return bool(_MAY_BE_A_DATE.search(text, max(digit.start() - 5, 0)))
    return len(text) < 30 and bool(_WITHOUT_A_DIGIT.search(text))


def name_strength(tag: str, attributes: Attributes) -> float:
    strength = _class_strength(attributes.get("class") or "")
    if "itemprop" in attributes or "rel" in attributes:
        role = f"{attributes.get('itemprop') or ''} {attributes.get('rel') or ''}".split()
        strength += 1.5 * ("author" in role or "name" in role or "creator" in role)
    if tag == "a" and _PROFILE.search(attributes.get("href") or ""):
        strength += 1.5
    return strength


@lru_cache(maxsize=5000)
def _class_strength(names: str) -> float:
    words = [word for word in names.split() if not _NOT_AUTHOR_CLASS.search(word)]
    if any(map(_AUTHOR_CLASS.search, words)):
        return 1.5
    if len(words) < len(names.split()):
        return -1.5
    return 0.6 if _USER_CLASS.search(names) else 0


@lru_cache(maxsize=2000)
def tidy_name(text: str) -> str | None:
    name = _AFTER_A_NAME.sub("", _BEFORE_A_NAME.sub("", " ".join(text.split()))).strip()
    name = re.sub(r"^(.+) \(\1\)$", r"\1", name[:100])
    is_name = (
        len(name) <= _LONGEST_NAME and name.count(" ") < 6 and re.search(r"[^\W\d_]|\d{4}", name)
    )
    is_an_id = re.fullmatch(r"(?=.*\d)[0-9a-f]{10,}", name)
    return name if is_name and not (is_an_id or name.startswith(("#", "http", "Re:"))) else None
