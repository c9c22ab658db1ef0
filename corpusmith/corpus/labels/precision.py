"""How many of the kept sentences are right, going by a random sample that a person judged."""

import math
from dataclasses import dataclass

from corpusmith.corpus.remembered import languages_held, remembered_values
from corpusmith.hashing import digest
from corpusmith.language.wanted import is_within
from corpusmith.stores.base import Store, first
from corpusmith.stores.rows import LabelRow

RANDOM, DOUBTFUL = "random", "doubtful"
"""The two queues."""
FEWEST_TO_PUBLISH = 20
_Z = 1.959964


@dataclass(frozen=True)
class Estimate:
    right: int
    sample: int
    is_current: bool = True
    """False if the model, the languages or another setting has changed since."""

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
        share, weight = self.precision, _Z**2 / self.sample
        centre = (share + weight / 2) / (1 + weight)
        margin = math.sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight)
        return max(centre - margin, 0), min(centre + margin, 1)

    def __str__(self) -> str:
        low, high = self.interval
        return (
            f"{self.precision:.1%} (95% interval {low:.1%} to {high:.1%}), "
            f"from a random sample of {self.sample:,}"
            f"{'' if self.is_current else ', judged under an earlier model or earlier settings'}"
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
    sample = {"queue": RANDOM, "settings": latest.settings}
    groups = store.totals(LabelRow, ["label", "asked"], [], sample)
    right = sum(n for label, asked, n in groups if is_within(label, asked))
    return Estimate(right, sum(n for _, _, n in groups), latest.settings == current)
