"""How many of the kept sentences are right, going by a random sample that a person judged."""

import math
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass

from corpusmith.corpus.runs.remembered import languages_held, remembered_values
from corpusmith.encoding.hashing import digest
from corpusmith.language.wanted import is_within
from corpusmith.stores.base import Range, Store, first
from corpusmith.stores.rows import LabelRow, SentenceRow, TextRow

# The two queues.
RANDOM = "random"
DOUBTFUL = "doubtful"
FEWEST_TO_PUBLISH = 20
_GAPS_A_VERDICT = 0.1
_Z = 1.959964


@dataclass(frozen=True)
class Estimate:
    """How many of a sample were judged to be right."""

    right: int
    sample: int
    outdated: str = ""
    """Why it is not of the corpus as that is now, if it is not."""

    @property
    def is_current(self) -> bool:
        return not self.outdated

    @property
    def precision(self) -> float:
        return self.right / self.sample

    @property
    def is_telling(self) -> bool:
        """A smaller sample says too little to be published."""
        return self.sample >= FEWEST_TO_PUBLISH

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%. Unlike the textbook's, it holds near 100% and for a small sample."""
        share = self.precision
        weight = _Z**2 / self.sample
        centre = (share + weight / 2) / (1 + weight)
        margin = math.sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight)
        return max(centre - margin, 0), min(centre + margin, 1)

    def __str__(self) -> str:
        low, high = self.interval
        return (
            f"{self.precision:.1%} (95% interval {low:.1%} to {high:.1%}), "
            f"from a random sample of {self.sample:,}"
            f"{self.outdated and f', {self.outdated}'}"
        )


def settings_hash(store: Store) -> str:
    """Other settings keep other sentences, so each has a sample of its own."""
    return digest(repr((languages_held(store), sorted(remembered_values(store).items())))).hex()


def estimate_precision(store: Store) -> Estimate | None:
    """Under the present settings, or else under the last that have a sample."""
    current = settings_hash(store)
    latest = first(store, LabelRow, {"queue": RANDOM, "settings": current}) or first(
        store, LabelRow, {"queue": RANDOM}, "-date"
    )
    if latest is None:
        return None
    judged = store.find(LabelRow, {"queue": RANDOM, "settings": latest.settings}, "key")
    if latest.settings != current:
        return _estimate_from(judged, "judged under an earlier model or earlier settings")
    present = _still_in_the_store(store, judged)
    sample = _without_gaps(store, present)
    if len(sample) >= min(len(judged), FEWEST_TO_PUBLISH):
        return _estimate_from(sample)
    change = "grew" if len(sample) < len(present) else "lost those sentences"
    return _estimate_from(judged, f"judged before the corpus {change}")


def _estimate_from(labels: Sequence[LabelRow], outdated: str = "") -> Estimate:
    right = sum(is_within(label.label, label.asked) for label in labels)
    return Estimate(right, len(labels), outdated)


def _still_in_the_store(store: Store, labels: Sequence[LabelRow]) -> list[LabelRow]:
    """A wrong sentence has left the corpus by its label, so its page counts for it."""
    kept = store.select(SentenceRow, ["key"], {"key": [label.key for label in labels]})
    pages = store.select(TextRow, ["id"], {"id": list({label.page for label in labels})})
    present = {name for (name,) in (*kept, *pages)}
    return [label for label in labels if label.key in present or label.page in present]


def _without_gaps(store: Store, labels: list[LabelRow]) -> list[LabelRow]:
    """The sample is drawn in the order of the keys, so new sentences leave gaps in it.

    Those labels count that come before the gaps have become too many.
    """
    if not labels:
        return []
    drawn = {"key": Range(at_most=labels[-1].key)}
    labelled = {key for (key,) in store.select(LabelRow, ["key"], drawn)}
    keys = store.select(SentenceRow, ["key"], drawn, "key", 2 * len(labelled))
    gaps = [key for (key,) in keys if key not in labelled]
    sizes = range(len(labels), 0, -1)
    fitting = (n for n in sizes if bisect(gaps, labels[n - 1].key) <= _GAPS_A_VERDICT * n)
    return labels[: next(fitting, 0)]
