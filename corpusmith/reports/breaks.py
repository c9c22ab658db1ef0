"""Find the stretches of days on which a rate has collapsed."""

import math
from collections.abc import Sequence
from itertools import groupby

Trials = tuple[float, float]
"""A day's successes, and its pages."""

_BEST_RATE = 0.98
_RATE_WHEN_BROKEN = 0.05
"""As a share of the usual rate."""
_FEWEST_FAILURES = 2
_MARGIN_OVER_CHANCE = 2.5


def broken_stretches(days: Sequence[Trials]) -> list[range]:
    """An extractor that is also sent index pages never reaches 100%, so its own best is the bar."""
    usual = _peak_rate(days)
    if not usual:
        return []
    is_broken = _likeliest_states(days, usual)
    working = [day for day, broken in zip(days, is_broken, strict=True) if not broken]
    if working and (usual := _rate(working)):
        is_broken = _likeliest_states(days, usual)
    stretches = []
    for broken, run in groupby(range(len(days)), is_broken.__getitem__):
        places = list(run)
        if broken and sum(days[n][1] - days[n][0] for n in places) >= _FEWEST_FAILURES:
            stretches.append(range(places[0], places[-1] + 1))
    return stretches


def is_beyond_chance(days: Sequence[Trials], stretches: Sequence[range]) -> bool:
    """Whether these stretches explain the days far better than one rate throughout.

    A field that only some pages have shows long gaps by chance. The more days and stretches there
    are, the more ways chance has of making them.
    """
    inside = {place for stretch in stretches for place in stretch}
    parts = (
        [day for n, day in enumerate(days) if (n in inside) == is_in] for is_in in (True, False)
    )
    changes = sum((span.start > 0) + (span.stop < len(days)) for span in stretches)
    gain = sum(map(_log_likelihood, parts)) - _log_likelihood(days)
    return gain > changes * math.log(len(days)) + _MARGIN_OVER_CHANCE


def _log_likelihood(days: Sequence[Trials]) -> float:
    good = sum(good for good, _ in days)
    pages = sum(pages for _, pages in days)
    return sum(count * math.log(count / pages) for count in (good, pages - good) if count > 0)


def _peak_rate(days: Sequence[Trials]) -> float:
    size = min(max(len(days) // 4, 1), 20)
    windows = (days[at : at + size] for at in range(len(days) - size + 1))
    return max(map(_rate, windows), default=0)


def _rate(days: Sequence[Trials]) -> float:
    return sum(good for good, _ in days) / sum(pages for _, pages in days)


def _likeliest_states(days: Sequence[Trials], usual: float) -> list[bool]:
    """Viterbi over "working" and "broken". With more days, a change needs more evidence."""
    rates = [min(usual, _BEST_RATE), usual * _RATE_WHEN_BROKEN]
    change = 1.5 + math.log(len(days))
    costs = [0.0, 0.0]
    came_from = []
    for good, pages in days:
        before = [
            state if costs[state] <= costs[1 - state] + change else 1 - state for state in (0, 1)
        ]
        costs = [
            costs[earlier]
            + change * (earlier != state)
            - good * math.log(rate)
            - (pages - good) * math.log(1 - rate)
            for state, (earlier, rate) in enumerate(zip(before, rates, strict=True))
        ]
        came_from.append(before)
    state = int(costs[1] < costs[0])
    states = []
    for before in reversed(came_from):
        states.append(bool(state))
        state = before[state]
    return states[::-1]
