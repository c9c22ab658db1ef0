"""Read the training file of `corpusmith train`."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sized
from pathlib import Path

from corpusmith.errors import CorpusError
from corpusmith.files.tables import Form, read_table
from corpusmith.language.codes import parse_tag
from corpusmith.text.identity import sentence_key
from corpusmith.text.normalizer import DefaultNormalizer

FEWEST = 50
_CODE = re.compile(r"\s*[A-Za-z]{2,3}(?:[-_][A-Za-z]{2,8})?\s*")
_FORM = Form(
    {
        "language": ("language", "lang", "code", "label", "iso", "sprache"),
        "text": ("text", "sentence", "sentences", "example", "satz"),
    },
    is_row=lambda cells: len(cells) > 1 and any(map(_CODE.fullmatch, cells[:2])),
)


def read_examples(path: Path) -> dict[str, list[str]]:
    """Return the distinct sentences of each language, normalized as in a crawl."""
    examples = defaultdict[str, dict[bytes, str]](dict)
    normalize = DefaultNormalizer().normalize
    table = read_table(path, _FORM)
    if table.rows and not table.places:
        is_code_first = _CODE.fullmatch(table.rows[0].cells[0])
        table = table.with_header(
            *(("language", "text") if is_code_first else ("text", "language"))
        )
    for row in table.rows:
        code, sentence = (normalize(table.cell(row, name)) for name in _FORM.columns)
        if not (_CODE.fullmatch(code) and sentence):
            raise table.error(
                row, f"expected a language code, a tab and a sentence, not {row.text[:60]!r}"
            )
        try:
            examples[parse_tag(code).label].setdefault(sentence_key(sentence), sentence)
        except CorpusError as error:
            raise table.error(row, str(error)) from None
    _check_that_they_are_enough(path, examples)
    return {code: list(sentences.values()) for code, sentences in examples.items()}


def _check_that_they_are_enough(path: Path, examples: Mapping[str, Sized]) -> None:
    if not examples:
        raise CorpusError(f"{path} has no lines of a language code, a tab and a sentence.")
    for code, sentences in examples.items():
        if len(sentences) < FEWEST:
            raise CorpusError(
                f"{path} has {len(sentences)} distinct sentences of {code}. "
                f"It takes {FEWEST} at least, and 200 for a good model."
            )
