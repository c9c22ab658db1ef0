"""One self-contained HTML page about a corpus."""

import heapq
import time
from base64 import b64encode
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import pygal
from pygal.style import Style

from corpusmith.corpus.drift import drift_of
from corpusmith.corpus.explain import fate_of
from corpusmith.corpus.packing import Content
from corpusmith.corpus.status import status_of
from corpusmith.corpus.tallies import one_state, read_tallies
from corpusmith.dates import iso
from corpusmith.exports.templates import fill
from corpusmith.page import Status
from corpusmith.stores.base import Range, Store, chunks
from corpusmith.stores.rows import ContentRow, PageRow, SentenceRow

Sample = tuple[str, str, str]

_SAMPLES = 8
_BINS = 20
_MOST_POINTS = 60
_STYLE = Style(
    background="white", plot_background="white", font_family="sans-serif", opacity=0.9,
    label_font_size=13, major_label_font_size=13, legend_font_size=13, guide_stroke_color="#dde",
    colors=("#2a6f97", "#d1603d", "#4c956c", "#8f6bb3", "#c9a227", "#5a6873"),
)  # fmt: skip


def report(store: Store) -> str:
    with one_state(store):
        return _report(store, time.time())


def _report(store: Store, now: float) -> str:
    status = status_of(store)
    growth, words, spread = Counter[float](), Counter[float](), Counter[int]()
    drawn: list[SentenceRow] = []
    weakest: list[SentenceRow] = []
    for rows in chunks(store, SentenceRow, {}, 5000):
        for row in rows:
            growth[second := min(row.crawl_date, now) // 1] += 1
            words[second] += row.words
            spread[min(int(row.probability * _BINS), _BINS - 1)] += 1
        drawn = heapq.nsmallest(_SAMPLES, drawn + rows, lambda row: row.key)
        weakest = heapq.nsmallest(_SAMPLES // 2, weakest + rows, lambda row: row.probability)
    bins = range(min([*spread, _BINS // 2]), _BINS)
    hosts = store.totals(PageRow, ["host"], ["gained"], {"crawl_date": Range()})
    figures = {name: status[name] for name in ("sentences", "words", "records", "statements")}
    return fill(
        "report.html.jinja",
        name=Path(store.name).name,
        today=iso(now)[:10],
        status=status,
        figures=figures
        | {"pages handled": sum(pages for _, pages, _ in hosts), "hosts": len(hosts)},
        funnel=_funnel(status, read_tallies(store)["kept"]),
        hosts=heapq.nlargest(15, hosts, lambda host: host[2]),
        charts={
            "sentences": _running_total(growth),
            "words": _running_total(words),
            "probabilities": spread
            and _chart(
                pygal.Bar, [f"{n / _BINS:.2f}" for n in bins], {"": [spread[n] for n in bins]}
            ),
            "health": _health(store),
        },
        kept=_samples(store, drawn),
        borderline=_samples(store, weakest) + _near_misses(store),
    )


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
    for name, values in series.items():
        chart.add(name, values)
    return f"data:image/svg+xml;base64,{b64encode(chart.render()).decode()}"


def _running_total(counts: Counter[float]) -> str:
    if not counts:
        return ""
    start, span = min(counts), max(counts) - min(counts) + 1
    steps = int(min(span, _MOST_POINTS))
    added = [0] * (steps + 1)
    for moment, count in counts.items():
        added[int((moment - start) / span * steps) + 1] += count
    shown = slice(0, 10) if span > 3 * 86_400 else slice(11, 19)
    labels = [iso(start + span * step / steps)[shown] for step in range(steps + 1)]
    return _chart(pygal.Line, labels, {"": list(accumulate(added))}, fill=True, show_dots=False)


def _health(store: Store) -> str:
    drifts = heapq.nlargest(6, drift_of(store), lambda drift: sum(p.pages for p in drift.periods))
    if not drifts:
        return ""
    width = min(len(drift.periods[0].name) for drift in drifts)
    labels = sorted({period.name[:width] for drift in drifts for period in drift.periods})
    series = {}
    for drift in drifts:
        pages, valid = Counter[str](), Counter[str]()
        for period in drift.periods:
            pages[period.name[:width]] += period.pages
            valid[period.name[:width]] += period.valid
        series[drift.extractor] = [
            100 * valid[name] / pages[name] if pages[name] else None for name in labels
        ]
    return _chart(pygal.Line if len(labels) > 1 else pygal.Bar, labels, series, range=(0, 100))


def _funnel(status: Mapping[str, Any], kept: int) -> list[tuple[str, int, bool]]:
    """Each row has a label, a count, and whether it is a step rather than a loss."""
    pages, dropped = status["pages"], status["dropped_sentences"]
    rows = [("Pages known", sum(pages.values()), True)]
    rows += [(name, count, False) for name, count in pages.items() if name != Status.EXTRACTED]
    rows.append(("Pages extracted", pages.get(Status.EXTRACTED, 0), True))
    rows.append(("Sentences found", kept + sum(dropped.values()), True))
    rows += [(rule, count, False) for rule, count in dropped.items()]
    if kept > status["sentences"]:
        rows.append(("repeats", kept - status["sentences"], False))
    return [*rows, ("Distinct sentences kept", status["sentences"], True)]


def _samples(store: Store, rows: Sequence[SentenceRow]) -> list[Sample]:
    urls = dict(store.select(PageRow, ["id", "url"], {"id": [row.page for row in rows]}))
    return [
        (row.text, f"kept: {row.language} {row.probability:.2f}", urls[row.page]) for row in rows
    ]


def _near_misses(store: Store) -> list[Sample]:
    """The sentences of the newest pages that came closest to being kept."""
    misses = [
        (sentence, row.id)
        for row in store.find(ContentRow, {}, "-id", 200)
        for sentence in Content.unpack(row.compressed).rejected
        if sentence.rule in ("language", "probability")
    ]
    closest = heapq.nsmallest(_SAMPLES // 2, misses, lambda miss: abs(miss[0].probability - 0.5))
    urls = dict(store.select(PageRow, ["id", "url"], {"id": [page for _, page in closest]}))
    return [(sentence.text, fate_of(sentence), urls[page]) for sentence, page in closest]
