"""Train the bundled language models: the lexicon, the ranker and the dialect model.

    pip install ".[training]"
    python training/language.py WORDS.tsv.xz SENTENCES.tsv PAGES

WORDS has `tag<TAB>word<TAB>count` lines. SENTENCES has `code<TAB>sentence` lines, each language's
sources one after another. PAGES is the folder that main_text.py takes. NOTICE credits the data.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from pathlib import Path

import dialects
import lexicon
import numpy as np
import ranker
import ranker_examples
import word_lists
from word_lists import Lists

from corpusmith.language.bundled.array_cache import Arrays
from corpusmith.language.bundled.lexicon import Lexicon
from corpusmith.language.bundled.ranker import Ranker
from corpusmith.language.ngrams import words_of

FOLDER = Path(__file__).parents[1] / "corpusmith/language/bundled"
FOLDS = 3
# A language with less counted text than this takes the words of its sentences too.
ENOUGH_TOKENS = 200_000
Rows = list[tuple[str, str]]


def parted(rows: Rows, fold: int) -> tuple[Rows, Rows]:
    """One fold and the rest. Folds are contiguous, so that each is mostly from its own source."""
    sizes, seen = Counter(code for code, _ in rows), Counter[str]()
    held_out, rest = [], []
    for code, text in rows:
        (held_out if seen[code] * FOLDS // sizes[code] == fold else rest).append((code, text))
        seen[code] += 1
    return held_out, rest


class Lexicons:
    """The lexicon, with or without the words of the sentences that it is to be tried on."""

    def __init__(self, lists: Lists, rows: Rows) -> None:
        self._lists, self.columns = lists, lexicon.columns_of(lists)
        self.needy = {
            code
            for code, _ in rows
            if sum(found.tokens for found in lists.get(code, [])) < ENOUGH_TOKENS
        }

    def packed(self, rows: Rows, *spare: str) -> Arrays:
        own = word_lists.from_sentences([row for row in rows if row[0] in self.needy])
        lists = {code: self._lists.get(code, []) + found for code, found in own.items()}
        empty = {tag: lexicon.empty_column(tag) for tag in spare}
        return lexicon.packed(self.columns | lexicon.columns_of(lists) | empty)


def train_ranker(lexicons: Lexicons, rows: Rows, web: Rows) -> Ranker:
    loans, parts = ranker_examples.Loans(rows + web), []
    for fold in range(FOLDS):
        held_out, rest = parted(rows, fold)
        examples = list(ranker_examples.from_real(held_out, loans))
        if fold == 0:
            examples += [ranker_examples.Example(text, code, 1.5) for code, text in web]
            examples += ranker_examples.made_up(lexicons.columns, loans, {c for c, _ in rows})
            examples += ranker_examples.in_no_language(rows + web, loans, lexicons.columns)
        parts.append(ranker.prepared(Lexicon.unpack(lexicons.packed(rest, ranker.SPARE)), examples))
    return ranker.fit(*map(np.concatenate, zip(*parts, strict=True)))


def train_dialects(lexicons: Lexicons, network: Ranker, rows: Rows, web: Rows) -> Arrays:
    sentences = [
        dialects.Example(code, text, fold, is_whole=True)
        for fold in range(FOLDS)
        for code, text in parted(rows, fold)[0] + parted(web, fold)[0]
    ]
    examples = dialects.examples_of(sentences, lexicons.columns, ranker_examples.Loans(rows + web))
    partial = [Lexicon.unpack(lexicons.packed(parted(rows, fold)[1])) for fold in range(FOLDS)]
    return dialects.train(examples, partial, network)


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("words", "sentences", "pages"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    rows = word_lists.read_sentences(arguments.sentences)
    web = ranker_examples.web_sentences(arguments.pages)
    lists = word_lists.joined(
        word_lists.unilex(arguments.words),
        word_lists.from_wordfreq(),
        word_lists.from_justext(),
        word_lists.model_written(),
    )
    lexicons = Lexicons(lists, rows)
    np.savez_compressed(FOLDER / "background.npz", **background(rows))
    np.savez_compressed(FOLDER / "lexicon.npz", **lexicons.packed(rows))
    network = train_ranker(lexicons, rows, web)
    np.savez(FOLDER / "ranker.npz", *(array for layer in network.layers for array in layer))
    np.savez_compressed(FOLDER / "dialects.npz", **train_dialects(lexicons, network, rows, web))


if __name__ == "__main__":
    main()
