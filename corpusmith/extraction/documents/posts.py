"""Work out the layout of posts or comments on a page of unknown software.

A post is a stretch of prose with a date beside it. So the texts of the posts are the elements of
one style that each hold prose, and that each have a date in their box.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from math import sqrt
from typing import NamedTuple

import numpy as np

from corpusmith.extraction.documents.bylines import SAMPLE, SURE, name_strength
from corpusmith.extraction.documents.date_marks import BYLINE_BLOCKS, DateFinder
from corpusmith.extraction.documents.styles import class_styles, path_to, style_of
from corpusmith.extraction.html.hints import mask
from corpusmith.extraction.html.main_text import Choice, MainText, barred
from corpusmith.extraction.html.selectors import ancestors, outermost
from corpusmith.extraction.layouts.boxes import Box, boxes_around
from corpusmith.values.layouts import BoxLayout

# Besides <blockquote>, a quotation has one of these tags and such a part in its class.
QUOTATION_TAGS = ("div", "table", "td", "p")
QUOTATION_CLASSES = ("quot", "citation", "zitat")
_CALLED_A_QUOTATION = ", ".join(f"[class*={part} i]" for part in QUOTATION_CLASSES)
USUAL = BoxLayout(
    "post",
    quote=f"blockquote, :is({', '.join(QUOTATION_TAGS)}):is({_CALLED_A_QUOTATION})",
    drop="footer, fieldset, blockquote > [class*=title i], [class*=quot i] > [class*=author i], "
    "[class*=signat i], .sig, [class*=edited i], [class*=lastedit i], [class*=attach i], "
    "[class*=reactions i], [class*=likes i], [class*=share i], [class*=toolbar i], "
    "[class*=controls i], [class*=reply-to i], [class*=reply_to i], .reply, .rating, .ad, .ads",
)
"""What most programs call their quotations, and what they add to a post."""

_NOT_A_TEXT = mask(
    "signature", "byline", "navigation", "social", "quotation", "title", "respond", "note"
)
_SIGNATURE = mask("signature")
_COMMENT = mask("comment")
_TEXT_WORD = re.compile(r"content|body|text|message|msg|entry|inhalt|excerpt|summary", re.I)
_PARAGRAPHS = frozenset(
    ["p", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "ul", "ol", "dt", "figure", "figcaption"]
)
_MOST_STYLES = 9
"""Only the heaviest styles are searched for dates."""
_LEAST_SHARE = 0.15
"""Of the page's text, in the posts of a thread."""
_MOST_BLOCKS_BESIDE = 45
"""Some forums show dozens of facts about each author. More than that is no byline."""
_BYLINE_WITHIN = 0.7
"""A date within the text counts for less than one beside it."""
_ONLY_A_NAME = 0.3
"""So any style with dates wins over one whose bylines have none."""
_CALLED_A_TEXT = 1.3
_MOST_OF_A_TEXT = 0.75
"""An inner element that has so much of a post's prose is its text, and the rest a byline."""
_ALL_OF_A_TEXT = 0.95
_LEVELS_OF_A_BOX = 4
_NEARLY_ALL = 0.8


class Proposal(NamedTuple):
    """A layout that may be that of a page's posts."""

    layout: BoxLayout
    texts: Sequence[int]
    """The containers that hold the texts, in the page's outline."""
    score: float


class PostSearch:
    """Proposes layouts for the posts among the `wanted` blocks."""

    def __init__(
        self, main: MainText, dates: DateFinder, wanted: Choice, in_comments: bool = False
    ) -> None:
        self._outline = main.outline
        self._dates = dates
        blocks = main.blocks
        self._in_comments = (blocks.local_hints & _COMMENT > 0).tolist() if in_comments else None
        likelihood = np.where(main.chosen, np.maximum(main.scores, 0.8), 0.1 + main.scores)
        is_aside = barred(blocks) | (blocks.local_hints & _SIGNATURE > 0)
        weights = blocks.size * (1 - blocks.link_density) * likelihood * ~is_aside
        self._weights: list[float] = np.maximum(self._sums(weights), 0).tolist()
        self._wanted: list[int] = self._sums(wanted).tolist()
        # Menus are most of a page's containers.
        self._with_text = np.flatnonzero(self._sums(blocks.link_density < 0.9)[1:]) + 1

    def _sums(self, values: np.ndarray) -> np.ndarray:
        """For each container, the sum over its blocks."""
        before = np.concatenate(([0], np.cumsum(values)))
        sums: np.ndarray = before[self._outline.ends] - before[self._outline.starts]
        return sums

    def proposals(self) -> Iterator[BoxLayout]:
        """The likeliest style of several posts, and after it the likeliest lone post."""
        groups = self._groups()
        several = {tuple(members): style for style, members in groups if len(members) > 1}
        if best := self._likeliest(several):
            yield self._tightened(best, several).layout
        yield from self._lone({members[0] for _, members in groups if len(members) == 1})

    def _likeliest(self, styles: dict[tuple[int, ...], str]) -> Proposal | None:
        least = 0 if self._in_comments else _LEAST_SHARE * self._weights[0]
        heavy = [members for members in styles if self._weight(members) >= least]
        heavy.sort(key=lambda members: (-self._promise(members), members))
        best = None
        best_score = 0.0
        for members in heavy[:_MOST_STYLES]:
            if _CALLED_A_TEXT * self._promise(members) < best_score:
                break
            proposal = self._judged(styles[members], members)
            if proposal.score > best_score:
                best = proposal
                best_score = proposal.score
        return best

    def _groups(self) -> list[tuple[str, list[int]]]:
        """The outermost containers of each style that holds some wanted text."""
        outline = self._outline
        groups = defaultdict[str, list[int]](list)
        for container in filter(self._may_be_a_text, self._with_text.tolist()):
            for style in self._styles(container):
                members = groups[style]
                if not members or not self._is_within(container, members[-1]):
                    members.append(container)
        wanted = (group for group in groups.items() if any(self._wanted[n] for n in group[1]))
        # Of two styles with the same members, the one with fewer classes lasts longer.
        return sorted(wanted, key=lambda group: (-group[0].count("."), outline.starts[group[1][0]]))

    def _may_be_a_text(self, container: int) -> bool:
        outline = self._outline
        if outline.tags[container] in _PARAGRAPHS and not outline.names[container]:
            return False
        if outline.hints[container] & _SIGNATURE:
            return False
        first = outline.starts[container]
        last = outline.ends[container] - 1
        return not self._in_comments or (self._in_comments[first] and self._in_comments[last])

    def _styles(self, container: int) -> Sequence[str]:
        outline = self._outline
        styles = class_styles(outline.tags[container], outline.names[container])
        return styles or [path_to(outline.node(container))]

    def _is_within(self, inner: int, outer: int) -> bool:
        first = self._outline.first_elements
        return first[outer] < first[inner] < self._outline.end_elements[outer]

    def _weight(self, members: Sequence[int]) -> float:
        return sum(self._weights[member] for member in members)

    def _promise(self, members: Sequence[int]) -> float:
        """The root keeps one long text from outweighing many posts."""
        return sum(sqrt(self._weights[member]) for member in members)

    def _is_called_a_text(self, container: int) -> bool:
        attributes = self._outline.node(container).attributes
        words = " ".join(attributes.get(name) or "" for name in ("class", "id", "itemprop"))
        return bool(_TEXT_WORD.search(words)) and not self._outline.hints[container] & _NOT_A_TEXT

    def _judged(self, style: str, members: Sequence[int]) -> Proposal:
        """Its score grows with its prose, and with the share of its boxes that have a date."""
        outline = self._outline
        css = self._selector(style, members)
        sample = members[:SAMPLE]
        layout = replace(USUAL, text=(css,))
        boxes = boxes_around([outline.node(member) for member in members[: SAMPLE + 1]], layout)
        beside = sum(map(self._byline_strength, boxes[:SAMPLE])) / len(sample)
        within = sum(map(self._opens_or_closes_with_a_date, sample)) / len(sample)
        score = self._promise(members) * beside**2
        if within * _BYLINE_WITHIN > beside:
            score = self._promise(members) * within**2 * _BYLINE_WITHIN
            layout = replace(layout, byline_in_text=True)
            matches = boxes[0].parts[0].parser.css(css)
            if len(outermost(matches)) < len(matches):
                layout = replace(USUAL, box=css)  # Each holds the boxes of its replies.
        typical = members[len(members) // 2]
        if self._is_called_a_text(typical):
            score *= _CALLED_A_TEXT
        return Proposal(layout, members, score)

    def _selector(self, style: str, members: Sequence[int]) -> str:
        """Comments may share their style with the article, and posts with their signatures."""
        outline = self._outline
        scope = ""
        holder = outline.parents[members[0]]
        while holder and self._in_comments:
            if (
                outline.hints[holder] & _COMMENT
                and outline.ends[holder] >= outline.ends[members[-1]]
            ):
                scope = f"{path_to(outline.node(holder))} "
            holder = outline.parents[holder] if self._in_comments[outline.starts[holder]] else 0
        is_shared = any(
            "signat" in node.attrs.sget("class").lower()
            for node in islice(outline.node(members[0]).parser.css(style), 4 * SAMPLE)
        )
        return f"{scope}{style}:not([class*=signat i])" if is_shared else scope + style

    def _byline_strength(self, box: Box) -> float:
        """1 for a date beside its text. Some sites show only names, above all with comments."""
        if len(box.beside.texts) > _MOST_BLOCKS_BESIDE:
            return 0
        if any(self._dates.marks(box.beside)):
            return 1
        has_a_name = any(name_strength(node) >= SURE for node, *_ in box.beside.elements)
        return has_a_name * (1 if self._in_comments else _ONLY_A_NAME)

    def _opens_or_closes_with_a_date(self, container: int) -> bool:
        blocks = self._outline.blocks_of(container)
        edges = (blocks[:BYLINE_BLOCKS], blocks[-BYLINE_BLOCKS:]) if len(blocks) > 1 else ()
        return any(any(self._dates.marks(self._outline, edge)) for edge in edges)

    def _tightened(self, best: Proposal, styles: dict[tuple[int, ...], str]) -> Proposal:
        """Go down to the element that holds just the text, without byline and signature."""
        for members in sorted(styles, key=lambda members: members[0]):
            if self._hold_the_texts_of(best, members):
                tighter = self._judged(styles[members], members)
                best = tighter if tighter.score >= best.score / 2 else best
        return best

    def _hold_the_texts_of(self, best: Proposal, members: Sequence[int]) -> bool:
        inner = self._one_in_each(best.texts, members)
        if not inner:
            return False
        share = self._promise(list(inner.values())) / (self._promise(list(inner)) or 1)
        if share > _ALL_OF_A_TEXT and len(inner) == len(best.texts):
            return True
        has_its_byline = best.layout.byline_in_text or not best.layout.text
        return share >= _MOST_OF_A_TEXT and (has_its_byline or self._is_called_a_text(members[0]))

    def _one_in_each(self, outer: Sequence[int], members: Sequence[int]) -> dict[int, int]:
        """The member within each outer container. Empty unless nearly all pair up so."""
        if len(members) < _NEARLY_ALL * len(outer) or self._outline.tags[members[0]] in _PARAGRAPHS:
            return {}
        pairs = ((outer[bisect_right(outer, member) - 1], member) for member in members)
        inner = {around: member for around, member in pairs if self._is_within(member, around)}
        return inner if len(inner) >= len(members) - 1 else {}

    def _lone(self, containers: set[int]) -> Iterator[BoxLayout]:
        """An element that is called a text, in the narrowest box that has a date."""
        texts = list(filter(self._is_called_a_text, containers))
        heaviest = max((self._weights[text] for text in texts), default=0)
        innermost = sorted(
            (text for text in texts if self._weights[text] >= heaviest / 2), reverse=True
        )
        for text in innermost[:2]:
            node = self._outline.node(text)
            for outer in islice(ancestors(node), _LEVELS_OF_A_BOX):
                layout = replace(USUAL, box=style_of(outer) or "", text=(path_to(node),))
                if layout.box and self._byline_strength(Box(layout, [outer], [node])) == 1:
                    yield layout
                    break
