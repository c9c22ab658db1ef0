"""Read the training file of `corpusmith train`."""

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
_HEADER = re.compile(
    r'[^\t;,|]*[\t;,|][ "]*(?:text|sentences?|example|satz)[ "]*(?:$|[\t;,|](.*))', re.I
)
_MOST_TITLE_LINES = 5


def read_examples(path: Path) -> dict[str, list[str]]:
    """Return the distinct sentences of each language, normalized as in a crawl."""
    examples = defaultdict[str, dict[bytes, str]](dict)
    normalize, titles, is_table = DefaultNormalizer().normalize, 0, False
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip('\t;,| "') or line.lstrip().startswith("#"):
            continue
        match = _LINE.fullmatch(line)
        sentence = normalize(_cell(match[3], match[2], is_table)) if match else ""
        header = None if examples else _HEADER.match(line)
        if not examples and (header or not match) and titles < _MOST_TITLE_LINES:
            titles += 1
            # Commas belong to the sentence, unless the header names further columns.
            is_table = bool(header and header[1])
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


def _cell(rest: str, delimiter: str, is_table: bool) -> str:
    """Undo a spreadsheet's quoting, and leave out the columns after the sentence."""
    rest = rest.strip().strip(delimiter)
    ends = "\t" + delimiter * is_table
    if quoted := re.match(rf'"((?:[^"]|"")*)"(?:$|[{ends}])', rest):
        return quoted[1].replace('""', '"')
    return re.split(f"[{ends}]", rest)[0]
