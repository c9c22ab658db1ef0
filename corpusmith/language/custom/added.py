"""Languages and varieties that a user has added with `corpusmith train`.

Added varieties of one language form a group, and any other added language is a group of its own.
First a sentence is given to a group, and then to one of its members.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from corpusmith.language.bundled.candidates import word_weights
from corpusmith.language.bundled.lexicon import RAREST_WORD, lexicon
from corpusmith.language.bundled.tokens import Codes, Tokens
from corpusmith.language.bundled.world import Bags, Matrix, WorldEvidence, softmax, world_model
from corpusmith.language.guess import Guess, best
from corpusmith.language.ngrams import ngram_bags
from corpusmith.language.wanted import Wanted
from corpusmith.values.page import UNKNOWN

_WORTH_NAMING = 1e-4


@dataclass(frozen=True)
class AddedLanguages:
    """A sentence is a group's if that beats every rival in two naive Bayes models.

    One model uses py3langid's features, whose large training set protects the languages that
    py3langid knows. The other uses character n-grams, which cover any script and any dialect.
    """

    members: NDArray[np.str_]
    groups: NDArray[np.intp]
    """Each member's group."""
    hosts: NDArray[np.str_]
    """For each group, the bundled language that its members are the varieties of, if any."""
    world_table: Matrix
    """A column of log likelihoods for each group."""
    ngram_table: Matrix
    """The same, followed by columns for their closest rivals."""
    calibration: Matrix
    """For each group and each of the two models, a slope and an intercept."""
    member_table: Matrix
    """A column of n-gram weights for each member, or none if every group has one member."""
    words: NDArray[np.str_]
    word_frequencies: Matrix
    """By word and group."""

    @cached_property
    def labels(self) -> list[str]:
        labels: list[str] = self.members.tolist()
        return labels

    def overlay(
        self, sentences: Sequence[str], guesses: list[Guess], wanted: Wanted
    ) -> list[Guess]:
        """Give the added languages their share of the bundled detector's guesses."""
        ngrams = ngram_bags(sentences)
        claims = calibrated(self.margins(ngrams, WorldEvidence.gather(sentences)), self.calibration)
        claims *= self.outweighs(sentences, guesses)
        return self.shared_out(claims, self.member_scores(ngrams), guesses, wanted)

    def margins(self, ngrams: Bags, evidence: WorldEvidence) -> Matrix:
        """Each group's lead over its best rival, by sentence, group and model."""
        rivals = [code not in self._own for code in world_model().column_languages]
        world = np.hstack([evidence.bags @ self.world_table, evidence.scores[:, rivals]])
        count = len(self.hosts)
        leads = [
            _leads(world, count) / np.sqrt(evidence.bags.totals())[:, None],
            _leads(ngrams @ self.ngram_table, count) / np.sqrt(ngrams.totals())[:, None],
        ]
        return np.stack(leads, axis=2)

    def outweighs(self, sentences: Sequence[str], guesses: Sequence[Guess]) -> NDArray[np.bool_]:
        """Whether a group's words explain the sentence better than its bundled language's alone.

        This protects the languages that have a word list, but that training had no text in.
        """
        verdicts = np.ones((len(sentences), len(self.hosts)), np.bool_)
        if not len(self.words):
            return verdicts
        known = lexicon()
        tokens = Tokens.of(sentences, known.alphabet)
        answers = [label if p >= 0.5 else UNKNOWN for label, p in map(best, guesses)]
        is_contested = np.array(
            [answer != UNKNOWN and answer not in self._own for answer in answers]
        )
        columns = np.array([known.columns[answer.partition("-")[0]] for answer in answers])
        theirs = RAREST_WORD * 2.0 ** known.levels(known.find(tokens.keys), columns[tokens.rows])
        keys, frequencies = self.vocabulary
        places = np.minimum(keys.searchsorted(tokens.keys), len(keys) - 1)
        ours = frequencies[places] * (keys[places] == tokens.keys)[:, None]
        gains = np.log((1 + ours / theirs[:, None]) / 2) * word_weights(tokens)[:, None]
        for group, group_gains in enumerate(gains.T):
            verdicts[is_contested, group] = tokens.per_sentence(group_gains)[is_contested] > 0
        return verdicts

    @cached_property
    def _own(self) -> set[str]:
        return {*self.labels, *self.hosts.tolist()}

    @cached_property
    def vocabulary(self) -> tuple[Codes, Matrix]:
        """The words' keys in order, and their frequencies by group."""
        tokens = Tokens.of(self.words.tolist(), lexicon().alphabet)
        keys, which = np.unique(tokens.keys, return_inverse=True)
        frequencies: Matrix = np.zeros((len(keys), len(self.hosts)), np.float32)
        np.add.at(frequencies, which, self.word_frequencies[tokens.rows])
        return keys, frequencies

    def member_scores(self, ngrams: Bags) -> Matrix:
        if not self.member_table.size:
            return np.zeros((len(ngrams.bounds) - 1, len(self.members)), np.float32)
        scores = ngrams @ self.member_table
        scores /= np.sqrt(ngrams.totals())[:, None]
        return scores

    def _names_for(self, wanted: Wanted) -> list[str]:
        """Someone who asks for the host alone wants all its varieties under its name."""
        if any(map(wanted.takes, self.labels)):
            return list(self.labels)
        hosts = zip(self.labels, self.hosts[self.groups].tolist(), strict=True)
        return [host if host and wanted.takes(host) else label for label, host in hosts]

    def shared_out(
        self, claims: Matrix, scores: Matrix, guesses: Sequence[Guess], wanted: Wanted
    ) -> list[Guess]:
        """A group's members share its claim, and what the bundled detector gives to its host."""
        shares = scores.copy()
        for group in range(len(self.hosts)):
            shares[:, self.groups == group] = softmax(scores[:, self.groups == group])
        hosts = self.hosts.tolist()
        groups = self.groups.tolist()
        names = self._names_for(wanted)
        results: list[Guess] = []
        for guess, its_claims, own_shares in zip(
            guesses, claims.tolist(), shares.tolist(), strict=True
        ):
            rest = 1 - sum(its_claims)
            result = {label: p * rest for label, p in guess.items()}
            totals = [
                claim + result.pop(host, 0) for claim, host in zip(its_claims, hosts, strict=True)
            ]
            for name, group, share in zip(names, groups, own_shares, strict=True):
                result[name] = result.get(name, 0) + totals[group] * share
            results.append({label: p for label, p in result.items() if p > _WORTH_NAMING})
        return results


def _leads(scores: Matrix, count: int) -> Matrix:
    others = [np.delete(scores, column, axis=1).max(axis=1) for column in range(count)]
    leads: Matrix = scores[:, :count] - np.stack(others, axis=1)
    return leads


def calibrated(margins: Matrix, calibration: Matrix) -> Matrix:
    """A probability for each group. The rest of 1 is for all other languages."""
    logits = (margins * calibration[..., 0] + calibration[..., 1]).min(axis=2)
    return softmax(np.pad(logits, ((0, 0), (0, 1))))[:, :-1]
