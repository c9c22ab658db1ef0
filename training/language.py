"""Train the bundled language models: the lexicon and the ranker.

    pip install ".[training]"
    python training/language.py WORDS.tsv.xz SENTENCES.tsv EVERYDAY.tsv.xz MEDIAWIKI PAGES \\
        TEST.tsv EVERYDAY_TEST.tsv

WORDS has `tag<TAB>word<TAB>count` lines, and sentences.py describes the tables of sentences.
MEDIAWIKI is the folder of a MediaWiki release, and PAGES the one that main_text.py takes. The last
two are laid out as SENTENCES and EVERYDAY, and serve only to measure the result for `corpusmith
languages`. NOTICE credits the data.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from zipfile import ZIP_LZMA, ZipFile

import lexicon
import measuring
import numpy as np
import ranker
import ranker_examples
import sentences
import word_lists
from folds import KINDS, Fold, Lexicons
from ranker_examples import Example, Loans

from corpusmith.language.bundled.array_cache import Arrays
from corpusmith.language.bundled.ranker import Ranker
from corpusmith.language.ngrams import words_of

FOLDER = Path(__file__).parents[1] / "corpusmith/language/bundled"
LINES_A_SOURCE = 120
# Text of a language that a fold lacks is often as like a neighbour as the neighbour's own.
UNKNOWN_WEIGHT = 0.8
Rows = list[tuple[str, str]]


def examples_of(lexicons: Lexicons, folds: list[Fold], rows: Rows, web: Rows) -> list[ranker.Chunk]:
    loans = Loans(rows + web)
    real = {code for code, _ in rows}
    big = {code for code, column in lexicons.columns.items() if "wordfreq" in column.entry.sources}
    others = [Example(text, code, ranker_examples.BIG_WEIGHT) for code, text in web]
    others += ranker_examples.in_no_language(rows + web, loans, lexicons.columns)
    chunks = []
    for number, fold in enumerate(folds):
        examples = others[number :: len(folds)]
        examples += ranker_examples.made_up(lexicons.columns, loans, real, 1 / len(folds))
        for example in ranker_examples.from_real(fold.held_out, loans, LINES_A_SOURCE, big):
            is_known = example.language in fold.lexicon.columns
            examples.append(example if is_known else example._replace(weight=UNKNOWN_WEIGHT))
        chunks += ranker.prepared(fold.lexicon, examples)
    return chunks


def background(rows: Rows) -> Arrays:
    """The word frequencies that `corpusmith train` draws its counter-examples from."""
    counts = defaultdict(Counter[str])
    for code, sentence in rows:
        # In scripts without spaces a "word" is a clause, which is cut into short runs.
        for word in words_of(sentence):
            counts[code].update(re.findall(".{1,3}", word) if max(word) >= "\u0e00" else [word])
    tables = {code: dict(sorted(words.most_common(8000))) for code, words in counts.items()}
    data = json.dumps(tables, ensure_ascii=False, sort_keys=True).encode()
    return {"words": np.frombuffer(data, np.uint8)}


def save_tightly(path: Path, arrays: Arrays) -> None:
    """As `np.savez_compressed`, but with LZMA, which makes the lexicon a sixth smaller."""
    with ZipFile(path, "w", ZIP_LZMA) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as file:
                np.save(file, array)


def save_measures(tests: list[sentences.Line], folds: list[Fold], network: Ranker) -> None:
    measures = measuring.measured(tests, folds, network).items()
    rows = ",\n".join(f"{json.dumps(code)}: {json.dumps(measure)}" for code, measure in measures)
    (FOLDER / "measured.json").write_text(f"{{\n{rows}\n}}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("words", "sentences", "everyday", "mediawiki", "pages", "test", "everyday_test"):
        parser.add_argument(name, type=Path)
    paths = parser.parse_args()
    first = list(sentences.with_sources(paths.sentences))
    lines = sentences.cleaned(
        [*first, *sentences.everyday(paths.everyday), *sentences.mediawiki(paths.mediawiki)]
    )
    rows = [(code, text) for code, source, text in lines if source != sentences.MEDIAWIKI]
    web = ranker_examples.web_sentences(paths.pages)
    lists = word_lists.joined(
        word_lists.unilex(paths.words),
        word_lists.from_wordfreq(),
        word_lists.from_justext(),
        word_lists.model_written(),
    )
    lexicons = Lexicons(lists, lines)
    counted = [(code, text) for code, _, text in first if code in lexicons.columns]
    np.savez_compressed(FOLDER.parent / "custom/background.npz", **background(counted))
    save_tightly(FOLDER / "lexicon.npz", lexicon.packed(lexicons.columns))
    folds = lexicons.folds()
    network = ranker.fit(examples_of(lexicons, folds, rows, web))
    np.savez(FOLDER / "ranker.npz", **vars(network))
    # The news of the first test file is of the same source as that of the training files.
    tests = [line for line in sentences.with_sources(paths.test) if line.source != sentences.NEWS]
    save_measures([*tests, *sentences.everyday(paths.everyday_test)], folds[: len(KINDS)], network)


if __name__ == "__main__":
    main()
