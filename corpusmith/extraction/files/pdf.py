"""Read the lines of a PDF file, with their places on the page."""

import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from ctypes import c_double
from typing import Any

import pypdfium2
from pypdfium2 import raw

from corpusmith.errors import CorpusError
from corpusmith.extraction.files.page_layout import Line, paragraphs_of_pages
from corpusmith.extraction.files.wrapped import SOFT_HYPHEN

# PDFium marks a hyphen that it takes for the end of a line, and gives no line break there.
_LINE = re.compile("[^\r\n\x02\ufffe]+[\x02\ufffe]?")
_CHARACTERS = str.maketrans(
    dict.fromkeys("\x02\ufffe", SOFT_HYPHEN)
    | {"\0": ""}
    | {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"}
)
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_MAYBE_NOTE_MARK = re.compile(r"(?:^|(?<=[^\W\d]{3})|(?<=[.,;:!?)”“»«\"])) ?(\d{1,3})(?!\d)")
_FILE_NAME = re.compile(r"\.\w{2,4}$|^Microsoft \w+ - |^untitled", re.I)
_MAY_COPY = 1 << 4
_LETTERS_A_PAGE_OF_A_SCAN = 25


class NoText(Exception):
    """A healthy file that has no text for us. The message says why."""


def read_pdf(data: bytes) -> tuple[str, str]:
    """Return its title, and its text with one paragraph a line."""
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            if not raw.FPDF_GetDocPermissions(document) & _MAY_COPY:
                raise NoText("it is encrypted, and forbids copying its text")
            pages = [_lines_of(page) for page in document]
            letters = sum(len(line.text) for lines in pages for line in lines)
            if letters < _LETTERS_A_PAGE_OF_A_SCAN * len(pages):
                raise NoText("it is a scan or has only pictures, and holds no text")
            title = document.get_metadata_value("Title").strip()
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise NoText("it is encrypted") from None
        raise CorpusError("it is a damaged PDF file") from None
    return "" if _FILE_NAME.search(title) else title, "\n".join(paragraphs_of_pages(pages))


def _lines_of(page: Any) -> list[Line]:
    with closing(page), closing(page.get_textpage()) as characters:
        return list(_PageText(characters).lines())


class _PageText:
    def __init__(self, characters: Any) -> None:
        self._characters = characters
        # PDFium counts in UTF-16, so the rare characters beyond it get a second place here.
        self._text = _ASTRAL.sub("\\g<0>\0", characters.get_text_range())

    def lines(self) -> Iterator[Line]:
        for match in _LINE.finditer(self._text):
            start = match.start() + len(match[0]) - len(match[0].lstrip())
            end = match.start() + len(match[0].rstrip())
            if start < end and (line := self._line(start, end)).text:
                yield line

    def _line(self, start: int, end: int) -> Line:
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
        return Line(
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
        x, y = c_double(), c_double()
        raw.FPDFText_GetCharOrigin(self._characters, self._index(at), x, y)
        return x.value, y.value

    def _font(self, at: int) -> tuple[float, tuple[float, float]]:
        """Its size on the page, and the direction of the writing."""
        index, matrix = self._index(at), raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._characters, index, matrix)
        size = raw.FPDFText_GetFontSize(self._characters, index) * math.hypot(matrix.c, matrix.d)
        angle = math.atan2(matrix.b, matrix.a)
        return max(size, 0.1), (math.cos(angle), math.sin(angle))
