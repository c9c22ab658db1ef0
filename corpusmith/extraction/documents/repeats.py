"""Find the containers that hold a page's posts, by their repeated structure.

A post is a stretch of prose with a date beside it. So the bodies of the posts are the containers of
one style that each hold prose, and that each have a date between them and the next.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, islice, pairwise, starmap
from math import sqrt

import numpy as np

from corpusmith.extraction.documents.marks import Marks
from corpusmith.extraction.html.hints import mask
from corpusmith.extraction.html.main_text import Choice, MainText, barred
from corpusmith.templates import Form

_STATE = re.compile(r"\d+")
_NOT_A_BODY = mask(
    "signature", "byline", "navigation", "social", "quotation", "title", "respond", "note"
)
_SIGNATURE = mask("signature")
_MAY_BE_A_BODY = mask("content", "post", "comment")
_BODY_WORD = re.compile(r"content|body|text|message|msg|entry|cooked|inhalt|excerpt|summary", re.I)
_PARAGRAPHS = frozenset(
    ["p", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "ul", "ol", "dt", "figure", "figcaption"]
)
_MOST_STYLES = 9
_LEAST_SHARE = 0.15
"""Of the page's text, in the bodies of a thread."""
_SAMPLE = 8
"""The first posts of a series speak for the others."""
_MOST_SINGLE_BODIES = 2
_LONGEST_BYLINE = 45
"""In blocks: some forums show dozens of facts about each author."""


@dataclass(frozen=True, slots=True)
class Region:
    """One post with all that belongs to it."""

    body: int
    """The container of its text."""
    wrapper: int
    blocks: range
    elements: range


@dataclass(frozen=True)
class Series:
    regions: list[Region]
    score: float
    weight: float
    """How much main text its bodies hold."""
    dated: float
    """The share of its regions that have a date."""


@lru_cache(maxsize=20_000)
def _styles(tag: str, names: str) -> tuple[str, ...]:
    """One for each class, and one for all of them: a signature may share a class with the text."""
    classes = _STATE.sub("", names).split()[:8]
    whole = [f"{tag}={' '.join(classes)}"] if classes else []
    return (*dict.fromkeys(f"{tag}.{name}" for name in classes), *whole)


def _up_to(region: Region, following: Region) -> Region:
    blocks = range(region.blocks.start, min(region.blocks.stop, following.blocks.start))
    elements = range(region.elements.start, min(region.elements.stop, following.elements.start))
    return replace(region, blocks=blocks, elements=elements)


class Repeats:
    def __init__(self, main: MainText, marks: Marks, wanted: Choice, hint: int = 0) -> None:
        """Bodies hold some of the `wanted` blocks. With `hint`, they lie in such a container."""
        self._within = (main.blocks.local_hints & hint > 0).tolist() if hint else None
        self._layout, self._marks, blocks = main.layout, marks, main.blocks
        likelihood = np.where(main.chosen, np.maximum(main.scores, 0.8), 0.1 + main.scores)
        is_aside = barred(blocks) | (blocks.local_hints & mask("signature") > 0)
        weights = blocks.size * (1 - blocks.link_density) * likelihood * ~is_aside
        before = np.concatenate(([0], np.cumsum(weights)))
        self._chosen = [0, *accumulate(wanted.tolist())]
        # Menus are most of a page's containers. A post may be just a link, though.
        unlinked = np.concatenate(([0], np.cumsum(blocks.link_density < 0.9)))
        starts, ends = np.array(self._layout.starts), np.array(self._layout.ends)
        self._weights: list[float] = np.maximum(before[ends] - before[starts], 0).tolist()
        is_named = np.array(self._layout.hints) & _MAY_BE_A_BODY > 0
        is_kept = (unlinked[ends] > unlinked[starts]) | (is_named & (ends > starts))
        self._with_text: list[int] = (np.flatnonzero(is_kept[1:]) + 1).tolist()
        self._dates: dict[tuple[range, range], bool] = {}

    def weight(self, container: int) -> float:
        return self._weights[container]

    def best(self) -> Iterator[Series]:
        """The likeliest series of several posts, and after it the likely single ones."""
        groups = self._groups()
        several = {tuple(members) for members in groups.values() if len(members) > 1}
        promising = sorted(several, key=lambda members: (-self._promise(members), members))
        best: Series | None = None
        least = _LEAST_SHARE * self.weight(0) if self._within is None else 0
        heavy = (members for members in promising if sum(map(self.weight, members)) >= least)
        for members in islice(heavy, _MOST_STYLES):
            if best and 1.3 * self._promise(members) < best.score:
                break
            series = self._series(members)
            best = series if series.score > (best.score if best else 0) else best
        if best:
            yield self._tightened(best, promising)
        single = {m[0] for m in groups.values() if len(m) == 1 and self._looks_like_a_body(m[0])}
        heaviest = max(map(self.weight, single), default=0)
        innermost = sorted((m for m in single if self.weight(m) >= heaviest / 2), reverse=True)
        yield from filter(None, map(self._alone, innermost[:_MOST_SINGLE_BODIES]))

    def in_form(self, form: Form) -> Series | None:
        """The bodies that stand where the site's template has them."""
        layout, slot, members = self._layout, form.body, list[int]()
        tag = slot.rpartition(">")[2].partition(".")[0]
        for container, own in enumerate(layout.tags):
            is_inner = (
                members and layout.first_elements[container] < layout.end_elements[members[-1]]
            )
            if own == tag and not is_inner and layout.slot(container) == slot:
                members += [] if layout.hints[container] & _SIGNATURE else [container]
        if len(members) == 1:
            blocks = range(layout.starts[members[0]], layout.ends[members[0]])
            if form.date in {layout.slot(layout.owners[block]) for block in blocks}:
                return Series([self._region(members[0], members[0])], 1, self.weight(members[0]), 1)
            signed = self._alone(members[0], {form.author, form.date} - {""})
            return signed or self._alone(members[0], {form.date})
        return self._series(members) if members else None

    def with_replies(self, series: Series) -> Series:
        """A comment's box may end in those of its replies, which are in the same style."""
        layout, regions = self._layout, list[Region]()
        for region in series.regions:
            body, style = region.body, layout.style(region.body)
            inside = range(body + 1, bisect_left(layout.first_elements, layout.end_elements[body]))
            replies = [n for n in inside if layout.names[n] and layout.style(n) == style]
            if not replies or layout.ends[body] != max(layout.ends[n] for n in replies):
                regions.append(region)
                continue
            boxes = [region, *(self._region(n, self._box_of(n)) for n in replies)]
            regions += [*starmap(_up_to, pairwise(boxes)), boxes[-1]]
        return replace(series, regions=regions)

    def _box_of(self, body: int) -> int:
        layout, parent = self._layout, self._layout.parents[body]
        is_its_own = (layout.starts[parent], layout.ends[parent]) == (
            layout.starts[body],
            layout.ends[body],
        )
        return parent if is_its_own else body

    def _groups(self) -> dict[str, list[int]]:
        """The outermost containers of each style that holds some main text."""
        layout, chosen = self._layout, self._chosen
        tags, names, parents = layout.tags, layout.names, layout.parents
        starts, ends, first_elements = layout.starts, layout.ends, layout.first_elements
        groups: defaultdict[str, list[int]] = defaultdict(list)
        wanted = set[str]()
        for container in self._with_text:
            tag, start, end = tags[container], starts[container], ends[container]
            if tag in _PARAGRAPHS and not names[container]:
                continue
            if layout.hints[container] & _SIGNATURE and chosen[end] - chosen[start] < 3:
                continue
            if self._within and not (self._within[start] and self._within[end - 1]):
                continue
            styles = _styles(tag, names[container])
            if not styles:
                attributes, parent = (
                    layout.elements[first_elements[container]][2],
                    parents[container],
                )
                own = attributes.get("id") or attributes.get("itemprop")
                around = _styles(tags[parent], names[parent])[:1] or (tags[parent],)
                styles = _styles(tag, own) if own else (f"{around[0]}>{tag}",)
            for style in styles:
                members = groups[style]
                if not members or first_elements[container] >= layout.end_elements[members[-1]]:
                    members.append(container)
            if chosen[end] > chosen[start]:
                wanted.update(styles)
        return {style: groups[style] for style in wanted}

    def _promise(self, members: Sequence[int]) -> float:
        """The root keeps one long text from outweighing many posts."""
        return sum(sqrt(self._weights[member]) for member in members)

    def _looks_like_a_body(self, container: int) -> bool:
        layout = self._layout
        attributes = layout.elements[layout.first_elements[container]][2]
        words = (
            f"{layout.names[container][:100]} {attributes.get('id')} {attributes.get('itemprop')}"
        )
        return bool(_BODY_WORD.search(words)) and not layout.hints[container] & _NOT_A_BODY

    def _series(self, members: Sequence[int]) -> Series:
        layout, regions = self._layout, self._regions(members)
        score = dated = 0.0
        sample = regions[:_SAMPLE]
        for region in sample:
            body = region.body
            beside = any(self.has_date(*part) for part in self.around(region))
            if beside or self._opens_or_closes_with_a_date(body):
                score += sqrt(self.weight(body)) * (1 if beside else 0.7)
                dated += 1 / len(sample)
        score *= self._promise(members) / (self._promise(members[:_SAMPLE]) or 1)
        typical = members[len(members) // 2]
        if layout.hints[typical] & _NOT_A_BODY and not _BODY_WORD.search(layout.names[typical]):
            score /= 2
        score *= dated * (1.3 if self._looks_like_a_body(typical) else 1)
        return Series(regions, score, sum(map(self.weight, members)), dated)

    def around(self, region: Region) -> Iterator[tuple[range, range]]:
        """The blocks and elements before the body, and those after it."""
        layout, body = self._layout, region.body
        blocks, elements = region.blocks, region.elements
        yield (
            range(blocks.start, layout.starts[body]),
            range(elements.start, layout.first_elements[body] + 1),
        )
        yield range(layout.ends[body], blocks.stop), range(layout.end_elements[body], elements.stop)

    def has_date(self, blocks: range, elements: range) -> bool:
        if len(blocks) > _LONGEST_BYLINE:
            return False
        if (blocks, elements) not in self._dates:
            self._dates[blocks, elements] = any(self._marks.dates(blocks, elements))
        return self._dates[blocks, elements]

    def _opens_or_closes_with_a_date(self, body: int) -> bool:
        blocks = range(self._layout.starts[body], self._layout.ends[body])
        edges = {*blocks[:8], *blocks[-3:]} if len(blocks) > 1 else ()
        return any(self._marks.written_in(block) for block in edges)

    def _regions(self, members: Sequence[int]) -> list[Region]:
        layout = self._layout
        firsts, ends = layout.first_elements, layout.end_elements
        wrappers = []
        for number, member in enumerate(members):
            low = ends[members[number - 1]] if number else 0
            high = firsts[members[number + 1]] if number + 1 < len(members) else ends[0]
            wrapper = member
            while (
                (parent := layout.parents[wrapper])
                and firsts[parent] >= low
                and ends[parent] <= high
            ):
                if layout.starts[member] - layout.starts[parent] > _LONGEST_BYLINE:
                    break
                if layout.ends[parent] - layout.ends[member] > _LONGEST_BYLINE:
                    break
                wrapper = parent
            wrappers.append(wrapper)
        regions = [
            self._region(member, wrapper) for member, wrapper in zip(members, wrappers, strict=True)
        ]
        return self._with_rows_above(regions)

    def _region(self, body: int, wrapper: int) -> Region:
        layout = self._layout
        blocks = range(layout.starts[wrapper], layout.ends[wrapper])
        return Region(
            body,
            wrapper,
            blocks,
            range(layout.first_elements[wrapper], layout.end_elements[wrapper]),
        )

    def _with_rows_above(self, regions: list[Region]) -> list[Region]:
        """In a flat layout, such as a table, a post's byline is a sibling before its wrapper."""
        gaps = [
            (range(a.blocks.stop, b.blocks.start), range(a.elements.stop, b.elements.start))
            for a, b in pairwise(regions)
        ]
        if 2 * sum(0 < len(blocks) <= _LONGEST_BYLINE for blocks, _ in gaps) <= len(gaps):
            return regions
        first = regions[0]
        blocks, elements = sorted(gaps, key=lambda gap: len(gap[1]))[len(gaps) // 2]
        gaps.insert(
            0,
            (
                range(max(first.blocks.start - len(blocks), 0), 0),
                range(max(first.elements.start - len(elements), 0), 0),
            ),
        )
        return [
            Region(
                r.body,
                r.wrapper,
                range(blocks.start, r.blocks.stop),
                range(elements.start, r.elements.stop),
            )
            for r, (blocks, elements) in zip(regions, gaps, strict=True)
        ]

    def _tightened(self, series: Series, candidates: Sequence[Sequence[int]]) -> Series:
        """Go down to the container that holds just the text, without byline and signature."""
        layout, regions = self._layout, series.regions
        for members in sorted(candidates, key=lambda members: members[0]):
            if not 0.8 * len(regions) <= len(members) <= len(regions) + 1:
                continue
            bodies = [region.body for region in regions]
            if members[0] <= bodies[0] or layout.tags[members[0]] in _PARAGRAPHS:
                continue
            inner = {}
            for member in members:
                outer = bodies[bisect_right(bodies, member) - 1]
                if layout.first_elements[member] < layout.end_elements[outer]:
                    inner[outer] = member
            is_one_each = len(inner) >= len(members) - 1 and self._looks_like_a_body(members[0])
            if is_one_each and self._promise(list(inner.values())) >= 0.75 * self._promise(
                list(inner)
            ):
                regions = [
                    replace(region, body=inner.get(region.body, region.body)) for region in regions
                ]
        return replace(series, regions=regions)

    def _alone(self, body: int, slots: Set[str] = frozenset()) -> Series | None:
        """The nearest ancestor with a date and these slots beside this body, as a series of one."""
        wrapper, layout = body, self._layout
        while wrapper := layout.parents[wrapper]:
            region = self._region(body, wrapper)
            if any(len(blocks) > _LONGEST_BYLINE for blocks, _ in self.around(region)):
                break
            has_slots = not slots or slots <= {layout.slot(layout.owners[n]) for n in region.blocks}
            if has_slots and any(self.has_date(*part) for part in self.around(region)):
                return Series([region], sqrt(self.weight(body)), self.weight(body), 1)
        return None
