"""How well a trained model does on examples that it did not learn from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from corpusmith.language.custom.varieties import VarietyGroup
from corpusmith.language.guess import Guess, best
from corpusmith.values.page import UNKNOWN

LEAST_USEFUL = 0.75
"""The precision and the recall below which a model is too poor to crawl with."""


@dataclass(frozen=True)
class Assessment:
    """The scores of one trained language, and what it is confused with."""

    language: str
    group: VarietyGroup
    examples: int
    precision: float
    recall: float
    taken_for: Counter[str]
    """What its missed sentences were taken for."""
    taken_from: Counter[str]
    """The languages of the other sentences that were taken for it."""

    @property
    def is_usable(self) -> bool:
        return min(self.precision, self.recall) >= LEAST_USEFUL


def assess(
    groups: Sequence[VarietyGroup], truths: Sequence[str], guesses: Sequence[Guess]
) -> list[Assessment]:
    """A sentence counts as found where a crawl would keep it."""
    answers = (label if p >= 0.5 else UNKNOWN for label, p in map(best, guesses))
    pairs = Counter(zip(truths, answers, strict=True))
    sizes = {member: truths.count(member) for group in groups for member in group.members}

    def of(language: str, group: VarietyGroup) -> Assessment:
        right = pairs[language, language]
        missed = Counter(
            {answer: n for (truth, answer), n in pairs.items() if truth == language != answer}
        )
        strays = Counter(
            {truth: n for (truth, answer), n in pairs.items() if answer == language != truth}
        )
        examples = right + missed.total()
        # Precision is as if the user's languages all had as many examples as this one.
        wrong = sum(n * examples / sizes.get(truth, examples) for truth, n in strays.items())
        precision = right / max(right + wrong, 1)
        return Assessment(language, group, examples, precision, right / examples, missed, strays)

    assessments = [of(member, group) for group in groups for member in group.members]
    return sorted(assessments, key=lambda assessment: assessment.language)
