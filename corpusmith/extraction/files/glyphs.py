"""Rebuild the lines of a PDF page from the places of its glyphs.

A PDF draws glyphs, in any order and often with no spaces. PDFium guesses the text well for plain
alphabets. It goes wrong where marks stand apart from their letters, or text runs from the right.
"""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise, takewhile
from statistics import median

import playa
import regex
from playa.content import GlyphObject, TextObject
from playa.font import Font, Type1Font, Type3Font
from playa.utils import decode_text

from corpusmith.extraction.files.page_layout import PrintedLine
from corpusmith.extraction.files.right_to_left import TATWEEL, in_reading_order, runs_from_the_right
from corpusmith.text.garbling import UNREADABLE

# TeX's default fonts have no accented letters. It draws an accent over a plain letter.
_ACCENTS = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
# It makes ș with a comma and ģ with a quotation mark. The stroke of ł has the code of a space.
_STAND_INS = {",": "\u0326", "‘": "\u0327", " ": "\u0337"}
_WITH_A_STROKE = {"l\u0337": "ł", "L\u0337": "Ł"}
_LATIN_LETTER = regex.compile(r"\p{Latin}")
_DOTTED = str.maketrans("ıȷ", "ij")
_NEEDS_PLACES = regex.compile(
    r"[\p{M}\u0530-\u17ff\u2d30-\u2d7f\ufb1d-\ufdff\ufe70-\ufefc´ˆ˜¯ˉ˘˙¨˚˝ˇ¸˛]|`[aeiıouAEIOU]"
)
_NO_CHARACTER = regex.compile(r"[\p{Cc}\p{Co}\uffff\ufffe]")
_ARABIC = regex.compile(r"\p{Arabic}")
_NON_JOINER = "\u200c"
_MARK = regex.compile(r"\p{M}")
_ONLY_MARKS = regex.compile(r"[\p{Mn}\p{Cf}]+")
_SHAPED_FORMS = re.compile("[\ufb00-\ufdf9\ufe70-\ufefc]+")
# Fonts draw the vowel AM of Thai and Lao in two parts, with any tone mark between them.
_SPLIT_AM = re.compile("[\u0e4d\u0ecd]([\u0e48-\u0e4b\u0ec8-\u0ecb]?)([\u0e32\u0eb2])")
_RAISED_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_NOTE_MARK = regex.compile(r"(?:^|(?<=[\p{L}\p{M}]{3}|[.,;:!?)”“»«\"،؟۔।])) ?[⁰¹²³⁴-⁹]{1,3}")
# Distances, in font sizes.
_WORD_GAP = 0.14
_GAP_AMONG_DRAWN_SPACES = 0.9
_OTHER_BASELINE = 0.7
_HIGHEST_WORD = 2.5
_RAISED = 0.2
_SMALLER = 0.9
_WELL_INSIDE = 0.08
_NO_WIDTH = 0.02
_OVERPRINTED = 0.15


@dataclass(slots=True)
class Cluster:
    """A glyph, or several for which the file states the text as a whole."""

    text: str
    left: float
    right: float
    down: float
    size: float
    nameless: tuple[Font, int] | None = None
    """The font and the number of a glyph that stands for no known character."""

    @property
    def has_width(self) -> bool:
        return self.right - self.left > _NO_WIDTH * self.size

    @property
    def is_mark(self) -> bool:
        is_unknown_mark = self.text == UNREADABLE and not self.has_width
        return is_unknown_mark or bool(_ONLY_MARKS.fullmatch(self.text))

    @property
    def is_loose(self) -> bool:
        return self.text in _ACCENTS or self.is_mark

    def distance_to(self, other: "Cluster") -> float:
        """From the other's middle to this one's nearer edge, and below 0 inside it."""
        middle = (other.left + other.right) / 2
        return max(self.left - middle, middle - self.right)


def needs_places(text: str) -> bool:
    return bool(_NEEDS_PLACES.search(text))


def lines_from_glyphs(page: playa.Page) -> list[PrintedLine]:
    rows = list(_rows(list(_clusters(page))))
    whole = "".join(cluster.text for row in rows for cluster in row)
    lines = (_line(row, runs_from_the_right(whole)) for row in rows)
    return [line for line in lines if line.text]


def _clusters(page: playa.Page) -> Iterator[Cluster]:
    """In the order in which they are drawn."""
    fonts = _Fonts()
    # A text object changes with the page's state, so it is read before the next one is asked for.
    texts = ((_stated_text(text), list(fonts.glyphs(text))) for text in page.texts)
    for _, (*group,) in groupby(list(texts), key=lambda pair: id(pair[0])):
        stated = group[0][0]
        glyphs = [glyph for _, drawn in group for glyph in drawn]
        if isinstance(stated, bytes) and glyphs:
            yield _as_one(glyphs, _characters(decode_text(stated)))
        else:
            yield from map(fonts.named, glyphs)


def _as_one(glyphs: list[Cluster], text: str) -> Cluster:
    widest = max(glyphs, key=lambda glyph: glyph.right - glyph.left)
    left, right = _extent([glyph for glyph in glyphs if glyph.has_width] or glyphs)
    return Cluster(text, left, right, widest.down, widest.size)


def _extent(clusters: Sequence[Cluster]) -> tuple[float, float]:
    return min(cluster.left for cluster in clusters), max(cluster.right for cluster in clusters)


def _stated_text(text: TextObject) -> object:
    spans = (span.props["ActualText"] for span in text.mcstack if "ActualText" in span.props)
    return next(spans, None)


class _Fonts:
    """Which glyphs of a page's fonts stand for no character."""

    def __init__(self) -> None:
        self._named: dict[Font, set[str]] = {}
        self._last: Cluster | None = None
        self._stretches: set[tuple[Font, int] | None] = set()

    def glyphs(self, text: TextObject) -> Iterator[Cluster]:
        a, b, c, d, _, _ = text.matrix
        angle = math.atan2(b, a)
        size = max(math.hypot(c, d), 0.1)
        cosine = math.cos(angle)
        sine = math.sin(angle)
        for glyph in text:
            x, y = glyph.origin
            dx, dy = glyph.displacement
            left = x * cosine + y * sine
            down = x * sine - y * cosine
            cluster = Cluster(self._text(glyph), left, left + dx * cosine + dy * sine, down, size)
            if cluster.text == UNREADABLE:
                cluster.nameless = (glyph.font, glyph.cid)
                before = self._last
                # LibreOffice justifies Arabic by drawing a nameless stroke over itself.
                if (
                    before
                    and before.nameless == cluster.nameless
                    and before.left < cluster.left < before.right
                ):
                    self._stretches.add(cluster.nameless)
            self._last = cluster
            yield cluster

    def _text(self, glyph: GlyphObject) -> str:
        font = glyph.font
        text = glyph.text or UNREADABLE
        if _is_only_numbered(glyph):
            return _characters(chr(glyph.cid))
        # Where the font's table of characters lacks a glyph, playa takes its number for one.
        table = getattr(font, "tounicode", None)
        if table and text == chr(glyph.cid) and not _is_named_by_its_font(glyph):
            if font not in self._named:
                self._named[font] = set(table.bytes2unicode.values())
            text = text if text in self._named[font] else UNREADABLE
        return _characters(text)

    def named(self, glyph: Cluster) -> Cluster:
        return replace(glyph, text=TATWEEL) if glyph.nameless in self._stretches else glyph


def _is_only_numbered(glyph: GlyphObject) -> bool:
    """TeX's bitmap fonts only number their glyphs. Beyond ASCII, most are those of Latin-1."""
    font = glyph.font
    number = glyph.cid
    if not isinstance(font, Type3Font) or font.tounicode:
        return False
    return number > 127 and font.encoding.get(number) == f"a{number}"


def _is_named_by_its_font(glyph: GlyphObject) -> bool:
    """A Type 1 font names its glyphs, and its table often leaves the plain signs out."""
    is_embedded = isinstance(glyph.font, Type1Font) and "FontFile" in glyph.font.descriptor
    return is_embedded and getattr(glyph.font, "encoding", {}).get(glyph.cid, "").isalpha()


def _characters(text: str) -> str:
    """Ligatures and the positional forms of Arabic become plain letters."""
    if text.isspace():
        return " "
    text = _NO_CHARACTER.sub(UNREADABLE, text)
    return _SHAPED_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]).strip(), text)


def _rows(clusters: Sequence[Cluster]) -> Iterator[list[Cluster]]:
    """The clusters that are drawn one after another on a baseline. A mark may stand off it."""
    row: list[Cluster] = []
    first = last = None
    for cluster in clusters:
        if not cluster.is_loose:
            if first and last and not _goes_on(first, last, cluster):
                # Marks and accents may be drawn before their letter.
                loose = takewhile(lambda mark: mark.is_loose, reversed(row[-4:]))
                early = [mark for mark in loose if _is_nearer(mark, cluster, last)][::-1]
                yield row[: len(row) - len(early)]
                row = early
                first = None
            first = first or cluster
            last = cluster
        row.append(cluster)
    if row:
        yield row


def _goes_on(first: Cluster, last: Cluster, cluster: Cluster) -> bool:
    """Whether a cluster belongs to the row that has this first and this last one so far."""
    size = max(last.size, cluster.size)
    if min(abs(cluster.down - end.down) for end in (first, last)) < _OTHER_BASELINE * size:
        return True
    # In Nastaliq, the style of Urdu, a word starts high up and slopes down to the baseline.
    is_above = 0 < first.down - cluster.down < _HIGHEST_WORD * size
    return is_above and last.distance_to(cluster) < size and bool(_ARABIC.search(cluster.text))


def _is_nearer(mark: Cluster, following: Cluster, before: Cluster) -> bool:
    def distance(letter: Cluster) -> float:
        return max(letter.distance_to(mark), 0) + abs(letter.down - mark.down)

    return distance(following) < distance(before)


def _line(row: list[Cluster], is_on_a_page_from_the_right: bool) -> PrintedLine:
    row = list(_drawn_once(row))
    size = median(cluster.size for cluster in row)
    down = median(cluster.down for cluster in row)
    _raise_digits(row, size, down)
    row, drawn = _with_accents(row), "".join(cluster.text for cluster in row)
    _find_non_joiners(row, size)
    text = _in_written_order(row, drawn, is_on_a_page_from_the_right)
    text = _SPLIT_AM.sub(_whole_am, unicodedata.normalize("NFC", text))
    text = " ".join(_NOTE_MARK.sub("", text).split())
    left, right = _extent([cluster for cluster in row if cluster.text != " "] or row)
    return PrintedLine(text, left, right, down, size, ends_in_space=row[-1].text == " ")


def _raise_digits(row: list[Cluster], size: float, baseline: float) -> None:
    for cluster in row:
        if cluster.size < _SMALLER * size and cluster.down < baseline - _RAISED * size:
            cluster.text = cluster.text.translate(_RAISED_DIGITS)


def _find_non_joiners(row: list[Cluster], size: float) -> None:
    """Fonts draw the zero-width non-joiner as a space that takes no room."""
    for space, following in pairwise(row):
        if space.text == " " and abs(following.left - space.left) < _NO_WIDTH * size:
            space.text = _NON_JOINER if _ARABIC.match(following.text) else ""


def _in_written_order(row: list[Cluster], drawn: str, is_on_a_page_from_the_right: bool) -> str:
    if is_on_a_page_from_the_right or runs_from_the_right(drawn, at_all=True):
        visual = list(_spaced(_from_the_left(row)))
        return in_reading_order(visual, is_on_a_page_from_the_right or runs_from_the_right(drawn))
    return "".join(_spaced(_syllables_from_the_left(row)))


def _drawn_once(row: list[Cluster]) -> Iterator[Cluster]:
    """A shadow or a poor man's bold draws each glyph again, a little to one side."""
    step = _OVERPRINTED * max(other.size for other in row)
    seen: dict[tuple[str, int], Cluster] = {}
    for cluster in row:
        place = int(cluster.left // step)
        near = filter(None, (seen.get((cluster.text, place + n)) for n in (-1, 0, 1)))
        reach = min(step, (cluster.right - cluster.left) * 0.7) if cluster.has_width else step
        if cluster.nameless or not any(abs(other.left - cluster.left) < reach for other in near):
            seen[cluster.text, place] = cluster
            yield cluster


def _whole_am(parts: re.Match[str]) -> str:
    return parts[1] + chr(ord(parts[2]) + 1)


def _with_accents(row: list[Cluster]) -> list[Cluster]:
    """Give each loose accent to the letter that it lies over or under."""
    kept = []
    for place, cluster in enumerate(row):
        accent = _ACCENTS.get(cluster.text) or _STAND_INS.get(cluster.text)
        if accent and (letter := _letter_under(cluster, row[max(place - 2, 0) : place + 3])):
            accented = letter.text.translate(_DOTTED) + accent
            letter.text = _WITH_A_STROKE.get(accented, accented)
        else:
            kept.append(cluster)
    return kept


def _letter_under(accent: Cluster, beside: list[Cluster]) -> Cluster | None:
    letters = [cluster for cluster in beside if _LATIN_LETTER.match(cluster.text)]
    letter = min(letters, key=lambda letter: letter.distance_to(accent), default=None)
    if letter is None or letter.distance_to(accent) >= -_WELL_INSIDE * letter.size:
        return None
    return letter if accent.text != " " or letter.text in "lL" else None


def _syllables_from_the_left(row: list[Cluster]) -> list[Cluster]:
    """Sort by place. A writer may draw all of a line's glyphs of one font before the others.

    A syllable stays as it was drawn, since its vowel sign may stand before its letter.
    """
    runs: list[list[Cluster]] = []
    for cluster in row:
        if runs and _MARK.match(cluster.text):
            runs[-1].append(cluster)
        else:
            runs.append([cluster])
    runs.sort(key=lambda run: run[0].left + run[0].right)
    return [cluster for run in runs for cluster in run]


def _from_the_left(row: list[Cluster]) -> list[Cluster]:
    """Sort by place, with each mark behind its letter."""
    letters: list[Cluster] = []
    marks: list[Cluster] = []
    for cluster in [*row, None]:
        if cluster and cluster.is_mark:
            marks.append(cluster)
            continue
        if marks and (beside := list(filter(None, [*letters[-1:], cluster]))):
            _owner_of(marks[0], beside).text += "".join(mark.text for mark in marks)
        if cluster:
            letters.append(cluster)
        marks = []
    return sorted(letters, key=lambda letter: letter.left + letter.right)


def _owner_of(mark: Cluster, beside: list[Cluster]) -> Cluster:
    """Of the letters that are drawn before and after it, the one that is written first."""
    near = [letter for letter in beside if letter.distance_to(mark) < letter.size / 2]
    if not near:
        return min(beside, key=lambda letter: letter.distance_to(mark))
    return max(near, key=lambda letter: letter.left)


def _spaced(row: Sequence[Cluster]) -> Iterator[str]:
    """The clusters' texts, with a space for each gap between words."""
    reached = accumulate((cluster.right for cluster in row), max, initial=-math.inf)
    gaps = [(piece.left - edge) / piece.size for piece, edge in zip(row, reached, strict=False)]
    # Where the spaces are drawn, a small gap is only kerning or justification.
    spaces = sum(cluster.text == " " for cluster in row)
    draws_spaces = spaces > sum(gap > _WORD_GAP for gap in gaps[1:]) / 4
    widest = _GAP_AMONG_DRAWN_SPACES if draws_spaces else _WORD_GAP
    for cluster, gap in zip(row, gaps, strict=True):
        if widest < gap < math.inf and not _MARK.match(cluster.text):
            yield " "
        yield cluster.text
