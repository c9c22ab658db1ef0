"""The charts of the report and the workbench. Each is a data URL, or empty if it has no data."""

import heapq
import time
from base64 import b64encode
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

import pygal
from pygal.style import Style

from corpusmith.reports.drift import Drift, drift_of
from corpusmith.stores.base import Store
from corpusmith.stores.rows import SentenceRow, VersionRow
from corpusmith.values.dates import iso

_BINS = 20
_MOST_POINTS = 60
# These colours can be read on a light page and on a dark one.
_GREY = "#7b8794"
_STYLE = Style(
    background="transparent", plot_background="transparent", font_family="sans-serif", opacity=0.9,
    foreground=_GREY, foreground_strong=_GREY, foreground_subtle=_GREY,
    guide_stroke_color="#7b879440", major_guide_stroke_color="#7b879440",
    label_font_size=15, major_label_font_size=15, legend_font_size=15,
    colors=("#3d87b3", "#d1603d", "#4c956c", "#8f6bb3", "#c9a227", "#7b8794"),
)  # fmt: skip


def _chart(
    kind: Any, labels: Sequence[str], series: Mapping[str, Sequence[Any]], **options: Any
) -> str:
    """As an image, the SVG can neither run a script nor load anything."""
    chart = kind(
        style=_STYLE, width=560, height=280, js=[], show_legend=any(series), legend_at_bottom=True,
        x_labels_major_count=min(len(labels), 5), show_minor_x_labels=False, truncate_label=-1,
        include_x_axis=True, max_scale=5, margin_right=40, value_formatter="{:,.0f}".format,
        **options,
    )  # fmt: skip
    chart.x_labels = labels
    highest = max(value or 0 for values in series.values() for value in values)
    if highest < 5:
        chart.y_labels = range(int(highest) + 2)  # pygal would mark halves, and round them.
    for name, values in series.items():
        chart.add(name, values)
    return f"data:image/svg+xml;base64,{b64encode(chart.render()).decode()}"


def bars(counts: Mapping[str, int]) -> str:
    return _chart(pygal.Bar, list(counts), {"": list(counts.values())}) if counts else ""


def growth(store: Store) -> tuple[str, str]:
    """Sentences, and words, over the date on which their pages were first read."""
    sentences = Counter[float]()
    words = Counter[float]()
    now = time.time()
    by_page = store.totals(SentenceRow, ["page"], ["words"], {})
    seen = store.totals(
        VersionRow, ["page", "first_seen"], [], {"page": [row[0] for row in by_page]}
    )
    dates = {page: date for page, date, _ in sorted(seen, reverse=True)}
    for page, count, total in by_page:
        second = min(dates.get(page, now), now) // 1
        sentences[second] += count
        words[second] += total
    return _running_total(sentences), _running_total(words)


def probabilities(store: Store) -> str:
    spread = Counter[int]()
    for probability, count in store.totals(SentenceRow, ["probability"], [], {}):
        spread[min(int(probability * _BINS), _BINS - 1)] += count
    bins = range(min([*spread, _BINS // 2]), _BINS) if spread else ()
    return bars({f"{n / _BINS:.2f}": spread[n] for n in bins})


def _running_total(counts: Counter[float]) -> str:
    if not counts:
        return ""
    start = min(counts)
    span = max(counts) - min(counts) + 1
    steps = int(min(span, _MOST_POINTS))
    added = [0] * (steps + 1)
    for moment, count in counts.items():
        added[int((moment - start) / span * steps) + 1] += count
    shown = slice(0, 10) if span > 3 * 86_400 else slice(11, 19)
    labels = [iso(start + span * step / steps)[shown] for step in range(steps + 1)]
    return _chart(pygal.Line, labels, {"": list(accumulate(added))}, fill=True, show_dots=False)


def health(store: Store) -> str:
    """The share of valid pages for the busiest extractors."""
    drifts = heapq.nlargest(
        6, drift_of(store), lambda drift: sum(period.pages for period in drift.periods)
    )
    if not drifts:
        return ""
    width = min(len(drift.periods[0].name) for drift in drifts)
    labels = sorted({period.name[:width] for drift in drifts for period in drift.periods})
    series = {drift.extractor: _valid_shares(drift, labels) for drift in drifts}
    return _chart(pygal.Line if len(labels) > 1 else pygal.Bar, labels, series, range=(0, 100))


def _valid_shares(drift: Drift, labels: Sequence[str]) -> list[float | None]:
    """In percent, for each of these days, months or years."""
    pages = Counter[str]()
    valid = Counter[str]()
    width = len(labels[0])
    for period in drift.periods:
        pages[period.name[:width]] += period.pages
        valid[period.name[:width]] += period.valid
    return [100 * valid[name] / pages[name] if pages[name] else None for name in labels]
