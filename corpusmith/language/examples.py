"""Read the training file of `corpusmith train`."""

import csv
import re
from collections import defaultdict
from pathlib import Path

from corpusmith.errors import CorpusError
from corpusmith.files import read_text
from corpusmith.language.codes import language_code
from corpusmith.text.identity import sentence_key
from corpusmith.text.normalizer import DefaultNormalizer

FEWEST = 50
_LINE = re.compile(r"""\s*"?([A-Za-z]{2,3}(?:[-_][A-Za-z]{2,4})?)"?[ ]*([\t;,|])(.*)""")
_COLUMN_NAMES = {"text", "sentence", "sentences", "example", "satz"}
_MOST_TITLE_LINES = 5


def read_examples(path: Path) -> dict[str, list[str]]:
    """Return the distinct sentences of each language, normalized as in a crawl."""
    examples = defaultdict[str, dict[bytes, str]](dict)
    normalize, titles = DefaultNormalizer().normalize, 0
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip('\t;,| "') or line.lstrip().startswith("#"):
            continue
        match = _LINE.fullmatch(line)
        sentence = normalize(_cell(match[3], match[2])) if match else ""
        if (
            not examples
            and (not match or sentence.lower() in _COLUMN_NAMES)
            and titles < _MOST_TITLE_LINES
        ):
            titles += 1
        elif not (match and sentence):
            raise CorpusError(
                f"{path}, line {number}: expected a language code, a tab and a sentence, "
                f"not {line[:60]!r}."
            )
        else:
            try:
                examples[language_code(match[1])].setdefault(sentence_key(sentence), sentence)
            except CorpusError as error:
                raise CorpusError(f"{path}, line {number}: {error}") from None
    if not examples:
        raise CorpusError(f"{path} has no lines of a language code, a tab and a sentence.")
    for code, sentences in examples.items():
        if len(sentences) < FEWEST:
            raise CorpusError(
                f"{path} has {len(sentences)} distinct sentences of {code}. "
                f"It takes {FEWEST} at least, and 200 for a good model."
            )
    return {code: list(sentences.values()) for code, sentences in examples.items()}


def _cell(rest: str, delimiter: str) -> str:
    """Undo a spreadsheet's quoting and its empty columns."""
    rest = rest.strip().strip(delimiter)
    if re.fullmatch(r'"(?:[^"]|"")*"', rest):
        return next(csv.reader([rest]))[0]
    return rest.split("\t")[0]
