"""Turn the lines of printed pages into paragraphs, without running headers and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from corpusmith.extraction.files.wrapped import (
    Joiner,
    begins_list_item,
    first_word,
    is_finished,
    is_hyphenated,
)

_MARGIN_LINES = 3
_PAGES_APART = 4
_NUMBER = re.compile(r"\d+|\b[ivxlc]+\b")
_PAGE_NUMBER = re.compile(
    r"(?:\W*(?:[^\W\d]{1,7}\.? )?|.{0,80}[,|–-] (?:page|seite|pagina|página) )"
    r"#(?: ?(?:/|[^\W\d]{1,3}) ?#)?\W*"
)
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
_NEIGHBOURS = 4
_NARROWEST_COLUMN = 11
"""In font sizes. The lines of a narrower block are items, and are not wrapped."""
_OTHER_SIZE = 1.12
_SMALL_PRINT = 0.93
_PARAGRAPH_GAP = 1.3
_LONGEST_FLOAT = 40
"""In lines. The next two are in font sizes."""
_INSET = 1.5
_BELOW_A_FLOAT = 2


class PrintedLine(NamedTuple):
    """One line of a printed page, and where it stands."""

    text: str
    left: float
    right: float
    down: float
    """Its baseline. This grows towards the foot of the page."""
    size: float
    ends_in_space: bool = False


def paragraphs_of_pages(pages: Sequence[Sequence[PrintedLine]]) -> list[str]:
    lines = list(chain.from_iterable(_without_margins(list(map(_whole_lines, pages)))))
    paragraphs: list[tuple[int, list[str]]] = []
    for places in _strands(lines):
        for span in _paragraph_spans([lines[place] for place in places]):
            paragraphs.append((places[span[0]], [_as_drawn(lines[places[n]]) for n in span]))
    joiner = Joiner(line.text for line in lines)
    return [joiner.join(texts) for _, texts in sorted(paragraphs)]


def _strands(lines: Sequence[PrintedLine]) -> list[list[int]]:
    """The places of the running text, of the small print and of each float.

    A footnote or a caption may stand in the middle of a sentence, so each is read apart.
    """
    sizes = Counter[float]()
    for line in lines:
        sizes[round(line.size, 1)] += len(line.text)
    usual = max(sizes, key=sizes.__getitem__, default=0)
    body = [place for place, line in enumerate(lines) if line.size >= _SMALL_PRINT * usual]
    small = sorted(set(range(len(lines))).difference(body))
    floats = [body[span] for span in _floats([lines[place] for place in body])]
    return [sorted(set(body).difference(*floats)), small, *floats]


def _floats(lines: Sequence[PrintedLine]) -> Iterator[slice]:
    """The centred tables and captions that head a column in the middle of a sentence."""
    for start, (before, line) in enumerate(pairwise(lines), 1):
        if line.down < before.down and not is_finished(before.text):
            length = _length_of_a_float(lines[start : start + _LONGEST_FLOAT], before)
            if length:
                yield slice(start, start + length)


def _length_of_a_float(lines: Sequence[PrintedLine], before: PrintedLine) -> int:
    """How many of these are inset, above a gap and a line as wide as the one `before` them."""
    for length, (above, line) in enumerate(pairwise(lines), 1):
        gap = line.down - above.down
        margin = _INSET * line.size
        if gap < 0:
            break
        is_as_wide = abs(line.right - line.left - (before.right - before.left)) < margin
        if is_as_wide and gap > _BELOW_A_FLOAT * line.size:
            left = line.left + margin
            right = line.right - margin
            return length * all(
                left < inner.left and inner.right < right for inner in lines[:length]
            )
    return 0


def _as_drawn(line: PrintedLine) -> str:
    """In a script without spaces between words, a line's end does not imply one."""
    return f"{line.text} " if line.ends_in_space and not is_hyphenated(line.text) else line.text


def _without_margins(pages: Sequence[Sequence[PrintedLine]]) -> Iterator[list[PrintedLine]]:
    """The pages without their running headers and page numbers."""
    margins = list(map(_margin_lines, pages))
    running = _running_headers(margins)
    heights = _heights_of_headers(pages, running)
    for number, (page, margin) in enumerate(zip(pages, margins, strict=True)):
        dropped = {
            line
            for line in margin
            if (number, line.down, _outline(line)) in running
            or round(line.down) in heights
            or _is_a_page_number(line, margin)
        }
        yield [line for line in page if line not in dropped]


def _running_headers(margins: Sequence[Sequence[PrintedLine]]) -> set[tuple[int, float, str]]:
    """Each stands at one height on nearby pages, and differs only in its numbers."""
    seen: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
    for number, margin in enumerate(margins):
        for line in margin:
            seen[_outline(line)].append((number, line.down))
    return {
        (number, down, outline)
        for outline, places in seen.items()
        for place, (number, down) in enumerate(places)
        for other, height in places[max(place - _PAGES_APART, 0) : place + _PAGES_APART + 1]
        if 0 < abs(other - number) <= _PAGES_APART and abs(height - down) < 3
    }


def _heights_of_headers(
    pages: Sequence[Sequence[PrintedLine]], running: set[tuple[int, float, str]]
) -> set[int]:
    """A header that names its section may never repeat, but it stands where the others do."""
    heights = Counter(round(down) for _, down, _ in running)
    of_text = Counter(
        round(line.down)
        for number, page in enumerate(pages)
        for line in page
        if (number, line.down, _outline(line)) not in running
    )
    return {height for height, count in heights.items() if count > max(of_text[height], 3)}


def _is_a_page_number(line: PrintedLine, margin: Sequence[PrintedLine]) -> bool:
    is_outermost = line.down in (margin[0].down, margin[-1].down)
    return is_outermost and bool(_PAGE_NUMBER.fullmatch(_outline(line)))


def _margin_lines(page: Sequence[PrintedLine]) -> list[PrintedLine]:
    """Those at the head and the foot that a gap parts from the rest, from the top down."""
    ordered = sorted(page, key=lambda line: line.down)
    return _outermost(ordered) + _outermost(ordered[::-1])[::-1]


def _outermost(lines: Sequence[PrintedLine]) -> list[PrintedLine]:
    gaps = [
        abs(below.down - above.down) / below.size
        for above, below in pairwise(lines[: _MARGIN_LINES + 1])
    ]
    first = next((count for count, gap in enumerate(gaps, 1) if gap > 1.6), 1)
    wide = [count for count, gap in enumerate(gaps, 1) if gap > 2.8]
    return list(lines[: max([first, *wide])])


def _whole_lines(page: Sequence[PrintedLine]) -> list[PrintedLine]:
    """A raised mark or another font may have cut a line into pieces."""
    lines: list[PrintedLine] = []
    for piece in page:
        last = lines[-1] if lines else None
        is_level = last and abs(piece.down - last.down) < 0.6 * last.size
        if last and is_level and -1 < (piece.left - last.right) / last.size < 2:
            space = "" if piece.text[0] in ".,;:)" else " "
            joined = f"{last.text}{space}{piece.text}"
            lines[-1] = piece._replace(text=joined, left=last.left, down=last.down, size=last.size)
        else:
            lines.append(piece)
    return lines


def _outline(line: PrintedLine) -> str:
    return _NUMBER.sub("#", line.text.lower())


def _paragraph_spans(lines: Sequence[PrintedLine]) -> Iterator[range]:
    steps = Counter(
        round((below.down - above.down) / below.size, 1) for above, below in pairwise(lines)
    )
    spacing = max((step for step in steps if 0.8 < step < 3.5), key=steps.__getitem__, default=1.2)
    start = 0
    for place in range(1, len(lines) + 1):
        if place == len(lines) or not _runs_on(lines, place, spacing):
            yield range(start, place)
            start = place


def _runs_on(lines: Sequence[PrintedLine], place: int, spacing: float) -> bool:
    """Whether the line at `place` goes on with the paragraph before it."""
    previous = lines[place - 1]
    line = lines[place]
    if is_hyphenated(previous.text):
        return True
    is_open = not is_finished(previous.text)
    is_full = _is_full(lines, place - 1, len(first_word(line.text)))
    if begins_list_item(previous.text, line.text):
        return False
    if is_open and is_full and line.text[0].islower():
        return True
    if _is_set_apart(line, previous, spacing):
        return False
    if is_open:
        return is_full or (line.text[0].islower() and len(previous.text) > 30)
    is_indented = 0.8 < (line.left - previous.left) / line.size < 5
    return is_full and not is_indented


def _is_set_apart(line: PrintedLine, previous: PrintedLine, spacing: float) -> bool:
    has_other_size = max(previous.size, line.size) > _OTHER_SIZE * min(previous.size, line.size)
    return has_other_size or line.down - previous.down > _PARAGRAPH_GAP * spacing * line.size


def _is_full(lines: Sequence[PrintedLine], place: int, letters: int) -> bool:
    """Whether a word of so many letters would not have fitted on the line."""
    line = lines[place]
    nearby = lines[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS + 1]
    column = [other for other in nearby if abs(other.left - line.left) < 5 * line.size]
    room = _edge([other.right for other in column]) - line.right
    if _RIGHT_TO_LEFT.search(line.text):
        column = [other for other in nearby if abs(other.right - line.right) < 5 * line.size]
        room = line.left + _edge([-other.left for other in column])
    width = line.right - line.left
    needed = (letters + 3) * 1.15 * width / len(line.text)
    return width + room > _NARROWEST_COLUMN * line.size and room < needed


def _edge(ends: list[float]) -> float:
    """One line may stick out of a justified column, as a long URL does."""
    ends = sorted(ends, reverse=True)
    return ends[1] if len(ends) > 3 and ends[1] - ends[3] < 5 else ends[0]
