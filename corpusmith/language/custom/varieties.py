"""Find out which of a user's languages are varieties of one and the same."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from corpusmith.language.detector import DefaultDetector
from corpusmith.language.guess import best
from corpusmith.language.ngrams import ngram_totals, overlap
from corpusmith.values.page import UNKNOWN

# Two Swiss German dialects overlap by 0.9, and German and Dutch by 0.7.
_OVERLAP_OF_VARIETIES = 0.78


@dataclass
class VarietyGroup:
    """Varieties of one language, and the bundled language that they belong to, if any."""

    members: list[str]
    known_as: str
    """What the bundled detector takes most of the examples for."""

    @property
    def host(self) -> str:
        """The bundled language that the members divide among them. One alone cannot."""
        return self.known_as if len(self.members) > 1 and self.known_as != UNKNOWN else ""


def groups_of(examples: Mapping[str, Sequence[str]]) -> list[VarietyGroup]:
    groups: list[VarietyGroup] = []
    detector = DefaultDetector()
    totals = {code: ngram_totals(sentences) for code, sentences in examples.items()}

    def is_variety_of(group: VarietyGroup, code: str, known_as: str) -> bool:
        if known_as != UNKNOWN:
            return group.known_as == known_as
        likeness = overlap(totals[code], totals[group.members[0]])
        return group.known_as == UNKNOWN and likeness >= _OVERLAP_OF_VARIETIES

    for code, sentences in examples.items():
        answers = Counter(label for label, _ in map(best, detector.detect(sentences)))
        label, count = answers.most_common(1)[0]
        known_as = label if count > len(sentences) / 2 else UNKNOWN
        if group := next((group for group in groups if is_variety_of(group, code, known_as)), None):
            group.members.append(code)
        else:
            groups.append(VarietyGroup([code], known_as))
    return groups
