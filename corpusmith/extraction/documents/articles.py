"""A page's article: its main text without the byline, and what the page states about it."""

import re
from functools import lru_cache

import numpy as np

from corpusmith.documents import Document
from corpusmith.extraction.documents.article_facts import ArticleFacts
from corpusmith.extraction.documents.marks import Marks, name_strength
from corpusmith.extraction.documents.post_text import mark_cut
from corpusmith.extraction.documents.typed_text import unwrapped
from corpusmith.extraction.html.hints import mask
from corpusmith.extraction.html.main_text import Choice, MainText
from corpusmith.text.words import words_of

_ASIDE = mask("<nav>", "<aside>", "sidebar", "related", "comment", "navigation")
_PUBLISHED_CLASS = re.compile(r"publish|posted|(?:post|entry|article)[-_]+(?:date|time)", re.I)
_EDGE = 3
"""A byline among the text is in so many of its first or last blocks."""
_BLOCKS_ABOVE, _BLOCKS_BELOW = 12, 8
"""How far from the text its byline may be."""


class ArticleReader:
    def __init__(self, main: MainText, marks: Marks, facts: ArticleFacts) -> None:
        self._blocks, self._layout, self._marks, self._facts = (
            main.blocks,
            main.layout,
            marks,
            facts,
        )

    def read(self, chosen: Choice, end: int | None) -> Document | None:
        """Its byline lies before the block `end`. None is for text that has no byline."""
        facts, numbers = self._facts, np.flatnonzero(chosen & ~self._bylines()).tolist()
        edges = sorted({*numbers[:_EDGE], *numbers[-_EDGE:]})
        bylines = {
            n: found for n in edges if (found := self._marks.byline_in(self._layout.texts[n]))
        }
        numbers = [number for number in numbers if number not in bylines]
        if not numbers:
            return None
        text = "\n".join(map(self._line, numbers))
        document = Document(text, "article", facts.title, licence=facts.licence)
        if end is not None:
            document.author, document.published = facts.author, facts.published
            if facts.may_name_the_site or not (facts.author and facts.published):
                last = min(numbers[-1] + _BLOCKS_BELOW, end)
                near = self._elements(numbers[0] - _BLOCKS_ABOVE, last)
                document.author = self._author(near)
                document.published = facts.published or self._visible_date(near, numbers[0])
            above = self._layout.texts[max(numbers[0] - _EDGE, 0) : numbers[0]]
            for author, mark in [
                *bylines.values(),
                *filter(None, map(self._marks.byline_in, above)),
            ]:
                if not mark.is_of_an_edit:
                    document.author = document.author or author
                    document.published = document.published or mark.value
        return document

    def _bylines(self) -> Choice:
        blocks = self._blocks
        is_hinted = (blocks.own_hints & mask("byline")) | (
            blocks.near_hints & mask("<footer>", "respond")
        )
        is_text = blocks.own_hints & mask("<h1>", "<h2-6>", "content")
        found: Choice = (
            (is_hinted > 0) & (is_text == 0) & (blocks.size < 120) & ~blocks.ends_sentence
        )
        return found

    def _line(self, block: int) -> str:
        text, linked = self._layout.texts[block], self._layout.linked[block]
        if self._layout.tags[self._layout.owners[block]] == "pre":
            return "\n".join(unwrapped(self._layout.lines(block)))
        if "…" not in text[-70:] and "..." not in text[-70:]:
            return text
        return mark_cut(text, text[-linked:] if 0 < linked < 60 else "", is_excerpt=False)

    def _elements(self, start: int, end: int) -> list[int]:
        """Those with attributes among these blocks, unless they are in a sidebar."""
        elements, is_aside = self._layout.elements, (self._blocks.local_hints & _ASIDE).tolist()
        return [
            number
            for number in self._layout.elements_in(range(start, end))
            if (elements[number][2] or elements[number][1] == "time")
            and (block := elements[number][3]) < len(is_aside)
            if not is_aside[block]
        ]

    def _author(self, near: list[int]) -> str | None:
        """A byline that is marked up beyond doubt beats a meta tag that names someone else."""
        if not (stated := self._facts.author):
            return self._visible_author(near, 1.5)
        shown = self._facts.may_name_the_site and self._visible_author(near, 3)
        return shown if shown and set(words_of(shown)).isdisjoint(words_of(stated)) else stated

    def _visible_author(self, near: list[int], least_strength: float) -> str | None:
        layout = self._layout
        for number in near:
            _, tag, attributes, _, container = layout.elements[number]
            role = f"{attributes.get('itemprop')} {attributes.get('rel')} {attributes.get('class')}"
            if "author" in role.lower() and name_strength(tag, attributes) >= 1.5:
                is_container = number == layout.first_elements[container]
                if is_container and layout.ends[container] - layout.starts[container] > 6:
                    continue
                inner = range(
                    number, layout.end_elements[container] if is_container else number + 1
                )
                marks = [
                    mark for mark in self._marks.names(inner) if mark.strength >= least_strength
                ]
                if marks:
                    return max(reversed(marks), key=lambda mark: mark.strength).name
        return None

    def _visible_date(self, near: list[int], first_block: int) -> str | None:
        layout = self._layout
        for number in near:
            _, tag, attributes, block, container = layout.elements[number]
            names, role = attributes.get("class") or "", attributes.get("itemprop") or ""
            is_stated = "datePublished" in role or bool(
                _says_published(names)
                or (tag == "time" and _says_published(layout.names[container]))
            )
            if not (is_stated or (tag == "time" and block <= first_block + 3)):
                continue
            if (
                "updated" in names and "published" not in names
            ) or "modif" in f"{names}{role}".lower():
                continue
            # What the element itself states comes first, and then what its line says.
            marks = list(self._marks.dates(range(0), range(number, number + 1)))
            marks = marks or list(self._marks.dates(range(block, block + 1), range(0)))
            mark = next((each for each in marks if not each.is_of_an_edit), None)
            if mark and mark.value and (is_stated or not self._facts.is_fetch_time(mark.value)):
                return mark.value
        return None


@lru_cache(maxsize=5000)
def _says_published(names: str) -> bool:
    return bool(_PUBLISHED_CLASS.search(names.replace("status-publish", "")))
