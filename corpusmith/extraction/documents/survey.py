"""What the general method knows of a page: its main text, and how much of that lies in boxes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from selectolax.lexbor import LexborNode

from corpusmith.extraction.documents.article_facts import ArticleFacts
from corpusmith.extraction.html.hints import mask
from corpusmith.extraction.html.main_text import Choice, MainText
from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.extraction.layouts.reader import LayoutReader, PageEntry
from corpusmith.values.layouts import GUESSED, Layout

_LEAST_LEFT = 0.25
"""Of the main text. If a layout would drop more, the theme uses its names for other things."""


class Survey:
    """One page, with its main text and a reader for the layouts that are guessed for it."""

    def __init__(
        self, parsed: ParsedPage, main: MainText, facts: ArticleFacts, program: Layout
    ) -> None:
        """`program` is the layout of the software that it is from, as far as that is known."""
        self.parsed = parsed
        self.main = main
        self.facts = facts
        self.title = facts.title or ""
        self.reader = LayoutReader(parsed, facts, Layout(GUESSED, day_first=program.day_first))
        self.dates = self.reader.fields.dates
        self.dropped = self._blocks_of(parsed.tree.css(program.drop) if program.drop else [])
        """The blocks that the program's layout knows to be no text."""
        if self.prose(main.chosen & ~self.dropped) < _LEAST_LEFT * self.prose(main.chosen):
            self.dropped[:] = False
        self.main = replace(main, chosen=main.chosen & ~self.dropped)

    def prose(self, blocks: Choice) -> float:
        """In bytes."""
        return float(self.main.blocks.prose[blocks].sum())

    def share_in(self, entries: Sequence[PageEntry]) -> float:
        """How much of the main text lies in their boxes."""
        whole = self.prose(self.main.chosen)
        return self.prose(self.main.chosen & self.blocks_in(entries)) / whole if whole else 1

    def holds_the_title(self, entries: Sequence[PageEntry]) -> bool:
        return bool((self.main.blocks.own_hints[self.blocks_in(entries)] & mask("<h1>")).any())

    def blocks_in(self, entries: Sequence[PageEntry]) -> Choice:
        return self._blocks_of(part for entry in entries if entry.box for part in entry.box.parts)

    def _blocks_of(self, nodes: Iterable[LexborNode]) -> Choice:
        outline = self.main.outline
        inside = np.zeros(len(outline.texts), np.bool_)
        for container in filter(None, (outline.containers.get(node.mem_id) for node in nodes)):
            inside[outline.starts[container] : outline.ends[container]] = True
        return inside
