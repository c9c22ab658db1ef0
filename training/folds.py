"""Lexicons that lack some of the sentences, so that those can stand for text never seen.

The detector mostly meets kinds of text that it has no samples of. So most folds leave out whole
sources. Each fold also lacks some languages, whose text then shows what an unknown one looks like.
"""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import lexicon
import word_lists
from ranker_examples import FAMILY
from sentences import MEDIAWIKI, NEWS, Line
from word_lists import Lists

from corpusmith.language.bundled.lexicon import Lexicon
from corpusmith.language.bundled.world import world_model
from corpusmith.values.page import UNKNOWN

KINDS = ("messages", "edited prose", "everyday text")
# A language that has nothing but sentences needs so many words of them. With fewer, py3langid
# does better alone.
FEWEST_TOKENS = 2000
HIDDEN_SHARE = 0.08
chance = random.Random(0)


def kind_of(source: str) -> int:
    """Its place in `KINDS`."""
    return 0 if source == MEDIAWIKI else 1 if source in (NEWS, "seed") else 2


@dataclass
class Fold:
    lexicon: Lexicon
    held_out: list[Line]


class Lexicons:
    def __init__(self, lists: Lists, lines: list[Line]) -> None:
        self._lists = lists
        self._lines = lines
        self._of_sentences = word_lists.from_sentences(lines)
        self._plain = lexicon.columns_of(lists)
        self.columns = self._columns(self._of_sentences)

    def _columns(self, of_sentences: Lists) -> dict[str, lexicon.Column]:
        lists = {
            code: self._lists.get(code, []) + found
            for code, found in of_sentences.items()
            if found
            and (code in self._lists or sum(each.tokens for each in found) >= FEWEST_TOKENS)
        }
        return self._plain | lexicon.columns_of(lists)

    def _fold(self, of_sentences: Lists, held_out: list[Line]) -> Fold:
        columns = self._columns(of_sentences)
        kept = {*world_model().languages, *FAMILY, UNKNOWN}
        shown = {
            tag: column
            for tag, column in columns.items()
            if tag in kept or chance.random() > HIDDEN_SHARE
        }
        return Fold(Lexicon.unpack(lexicon.packed(shown)), held_out)

    def _without(self, left_out: set[tuple[str, str]]) -> Fold:
        """`left_out` has pairs of a language and a source."""
        rest = {
            code: [each for each in found if (code, each.source) not in left_out]
            for code, found in self._of_sentences.items()
        }
        return self._fold(rest, [line for line in self._lines if line[:2] in left_out])

    def folds(self) -> list[Fold]:
        """The first ones each lack one of `KINDS`."""
        return [
            *self._without_each_kind(),
            *self._without_one_source_each(2),
            self._with_some_on_a_bible_alone(),
            self._without_some_lines(),
        ]

    def _without_each_kind(self) -> list[Fold]:
        pairs = {line[:2] for line in self._lines}
        kinds = range(len(KINDS))
        return [self._without({p for p in pairs if kind_of(p[1]) == kind}) for kind in kinds]

    def _without_one_source_each(self, count: int) -> Iterator[Fold]:
        """A language's neighbours may keep the kind of text that it lacks, and it theirs."""
        for number in range(count):
            pairs = set()
            for code, found in self._of_sentences.items():
                own = sorted({each.source for each in found})
                prose = [source for source in own if source != MEDIAWIKI]
                if prose and (len(own) > 1 or code in self._lists) and chance.random() < 0.7:
                    pairs.add((code, prose[(number + sum(code.encode())) % len(prose)]))
            yield self._without(pairs)

    def _with_some_on_a_bible_alone(self) -> Fold:
        """Most languages have no sentences, while a close neighbour of theirs may have many."""
        chosen = {code for code in self._lists if chance.random() < 0.5}
        chosen -= set(world_model().languages)
        return self._without({line[:2] for line in self._lines if line.language in chosen})

    def _without_some_lines(self) -> Fold:
        """The last fifth of each source, which stands for more text of a known kind."""
        by_source = defaultdict(list)
        for line in self._lines:
            by_source[line[:2]].append(line)
        rest = []
        held_out = []
        for own in by_source.values():
            rest += own[: len(own) * 4 // 5]
            held_out += own[len(own) * 4 // 5 :]
        return self._fold(word_lists.from_sentences(rest), held_out)
