"""Read the lines of a PDF file, with their places on the page."""

import logging
import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing, suppress
from ctypes import c_double
from itertools import groupby
from typing import Any, NamedTuple

import playa
import pypdfium2
from defusedxml import ElementTree
from playa.exceptions import PDFException
from playa.pdftypes import stream_value
from pypdfium2 import raw

from corpusmith.errors import CorpusError
from corpusmith.extraction.files.glyphs import lines_from_glyphs, needs_places
from corpusmith.extraction.files.legibility import as_unreadable, legible
from corpusmith.extraction.files.page_layout import PrintedLine, paragraphs_of_pages
from corpusmith.extraction.files.plain_text import NoText
from corpusmith.extraction.files.wrapped import SOFT_HYPHEN
from corpusmith.text.garbling import UNREADABLE

# PDFium marks a hyphen that it takes for the end of a line, and gives no line break there.
_LINE = re.compile("[^\r\n\x02\ufffe]+[\x02\ufffe]?")
_CHARACTERS = str.maketrans(
    dict.fromkeys("\x02\ufffe", SOFT_HYPHEN)
    | {"\0": ""}
    # TeX's bitmap fonts name no characters, and have their ligatures at these codes.
    | dict.fromkeys("\x1b\x1c\x1d\x1e\x1f", UNREADABLE)
    | {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"}
)
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_MAYBE_NOTE_MARK = re.compile(r"(?:^|(?<=[^\W\d]{3})|(?<=[.,;:!?)”“»«\"])) ?(\d{1,3})(?!\d)")
_FILE_NAME = re.compile(r"\.\w{2,4}$|^Microsoft \w+ - |^untitled", re.I)
_MAY_COPY = 1 << 4
_LETTERS_A_PAGE_OF_A_SCAN = 25
_LEAST_REBUILT = 0.7
"""The share of PDFium's letters that the glyphs must give, since playa cannot read every font."""
_TDM = "{http://www.w3.org/ns/tdmrep/}reservation"
# playa is stricter than PDFium, and reports a malformed file in all these ways.
_MALFORMED = (PDFException, ValueError, TypeError, LookupError, AssertionError, SyntaxError)

logging.getLogger("playa").setLevel(logging.CRITICAL)  # It warns of each oddity of each font.


class Reading(NamedTuple):
    """What a PDF file says."""

    title: str
    text: str
    """With one paragraph a line."""
    left_out: str
    """Why some of the text is missing, if any is."""


def read_pdf(data: bytes) -> Reading:
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            if not raw.FPDF_GetDocPermissions(document) & _MAY_COPY:
                raise NoText("it is encrypted, and forbids copying its text")
            pages = [_lines_of(page) for page in document]
            title = document.get_metadata_value("Title").strip()
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise NoText("it is encrypted") from None
        raise CorpusError("it is a damaged PDF file") from None
    if sum(len(line.text) for page in pages for line in page) < _LETTERS_A_PAGE_OF_A_SCAN * len(
        pages
    ):
        raise NoText("it is a scan or has only pictures, and holds no text")
    pages, left_out = legible(_with_hard_pages_rebuilt(pages, data))
    if not any(pages):
        raise NoText(left_out)
    text = "\n".join(paragraphs_of_pages(pages))
    return Reading("" if _FILE_NAME.search(title) else title, text, left_out)


def tdm_reservations(data: bytes) -> list[str]:
    """The values of `tdm:reservation` in the file's XMP metadata."""
    with suppress(*_MALFORMED), playa.parse(data) as document:
        metadata = stream_value(document.catalog["Metadata"]).buffer
        elements = list(ElementTree.fromstring(metadata.rstrip(b"\0")).iter())
        values = [
            element.text if element.tag == _TDM else element.get(_TDM) for element in elements
        ]
        return list(filter(None, values))
    return []


def _with_hard_pages_rebuilt(
    pages: list[list[PrintedLine]], data: bytes
) -> list[list[PrintedLine]]:
    """PDFium is ten times as fast, so it reads all the pages that it can."""
    hard = [n for n, lines in enumerate(pages) if any(needs_places(line.text) for line in lines)]
    rebuilt = {number: list(map(as_unreadable, pages[number])) for number in hard}
    if hard:
        with suppress(*_MALFORMED), playa.parse(data, space="default") as document:
            for number in hard:
                with suppress(*_MALFORMED):
                    lines = lines_from_glyphs(document.pages[number])
                    if _letters(lines) > _LEAST_REBUILT * _letters(pages[number]):
                        rebuilt[number] = lines
    return [rebuilt.get(number, lines) for number, lines in enumerate(pages)]


def _letters(lines: list[PrintedLine]) -> int:
    """A run of one letter counts once, since PDFium may give a letter's shadow too."""
    return sum(letter.isalpha() for line in lines for letter, _ in groupby(line.text))


def _lines_of(page: Any) -> list[PrintedLine]:
    with closing(page), closing(page.get_textpage()) as characters:
        return list(_PageText(characters).lines())


class _PageText:
    def __init__(self, characters: Any) -> None:
        self._characters = characters
        # PDFium counts in UTF-16, so the rare characters beyond it get a second place here.
        self._text = _ASTRAL.sub("\\g<0>\0", characters.get_text_range())

    def lines(self) -> Iterator[PrintedLine]:
        for match in _LINE.finditer(self._text):
            start = match.start() + len(match[0]) - len(match[0].lstrip())
            end = match.start() + len(match[0].rstrip())
            if start < end and (line := self._line(start, end)).text:
                yield line

    def _line(self, start: int, end: int) -> PrintedLine:
        # Spaces are often PDFium's own, and have no font. The median passes over a raised letter.
        places = [at for at in range(start, end) if self._text[at] not in " \0"] or [start]
        samples = sorted((self._font(places[len(places) * n // 6]), n) for n in (1, 3, 5))
        (size, (cosine, sine)), sample = samples[1]

        def along_and_down(at: int) -> tuple[float, float]:
            x, y = self._origin(at)
            return x * cosine + y * sine, x * sine - y * cosine

        left, right = sorted(along_and_down(at)[0] for at in (places[0], places[-1]))
        down = along_and_down(places[len(places) * sample // 6])[1]
        is_upright = cosine > 0.99
        text = (
            self._without_note_marks(start, end, -down, size)
            if is_upright
            else self._text[start:end]
        )
        return PrintedLine(
            " ".join(text.translate(_CHARACTERS).split()), left, right + size / 2, down, size
        )

    def _without_note_marks(self, start: int, end: int, baseline: float, size: float) -> str:
        def kept(mark: re.Match[str]) -> str:
            bottom = self._characters.get_charbox(self._index(start + mark.start(1)))[1]
            return "" if bottom > baseline + 0.2 * size else mark[0]

        return _MAYBE_NOTE_MARK.sub(kept, self._text[start:end])

    def _index(self, at: int) -> int:
        return int(raw.FPDFText_GetCharIndexFromTextIndex(self._characters, at))

    def _origin(self, at: int) -> tuple[float, float]:
        x = c_double()
        y = c_double()
        raw.FPDFText_GetCharOrigin(self._characters, self._index(at), x, y)
        return x.value, y.value

    def _font(self, at: int) -> tuple[float, tuple[float, float]]:
        """Its size on the page, and the direction of the writing."""
        index = self._index(at)
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._characters, index, matrix)
        size = raw.FPDFText_GetFontSize(self._characters, index) * math.hypot(matrix.c, matrix.d)
        angle = math.atan2(matrix.b, matrix.a)
        return max(size, 0.1), (math.cos(angle), math.sin(angle))
