"""Write the corpus as a dataset folder, with splits and a data card."""

import platform
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, fields
from importlib.metadata import version
from pathlib import Path
from typing import Any

from corpusmith.corpus.remembered import (
    REMEMBERED,
    earlier_settings,
    languages_held,
    opt_outs_honoured,
    remembered_value,
)
from corpusmith.corpus.status import opt_out_counts
from corpusmith.corpus.tallies import one_state
from corpusmith.dates import iso
from corpusmith.errors import CorpusError
from corpusmith.exports.formats import ParquetFile
from corpusmith.exports.masking import mask
from corpusmith.exports.rows import TABLES, ExportRow, Selection, sentence_rows
from corpusmith.exports.target import NamelessFile
from corpusmith.exports.templates import fill
from corpusmith.page import OPT_OUT_KINDS
from corpusmith.stores.base import Store
from corpusmith.stores.notes import recall
from corpusmith.text.identity import sentence_key
from corpusmith.text.rules import count_words
from corpusmith.urls import site_of
from corpusmith.version import __version__

_SPLITS = ("train", "validation", "test")
_HELD_OUT = 20
"""One sentence in this many goes to validation, and one to test."""


@dataclass
class Summary:
    splits: Counter[str] = field(default_factory=Counter)
    languages: Counter[str] = field(default_factory=Counter)
    hosts: Counter[str] = field(default_factory=Counter)
    words: int = 0
    masked: int | None = None
    first_date: str = "9999"
    last_date: str = ""

    def add(self, row: ExportRow, split: str) -> None:
        self.splits[split] += 1
        self.languages[row["language"]] += 1
        self.hosts[site_of(row["url"])] += 1
        self.words += round(count_words(row["text"]))
        date = row["crawl_date"][:10]
        self.first_date, self.last_date = min(self.first_date, date), max(self.last_date, date)


def publish(store: Store, folder: Path, selection: Selection, masking: bool) -> Summary:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CorpusError(f"{folder} is not empty. Publish into a new folder.")
    summary = Summary(masked=0 if masking else None)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack, one_state(store):
            files = {s: stack.enter_context(closing(NamelessFile(folder.parent))) for s in _SPLITS}
            rows = selection.draw(sentence_rows(store, selection), lambda row: row["id"])
            _write_splits(_masked(rows, summary) if masking else rows, files, summary)
            if not summary.splits:
                raise CorpusError(
                    f"{store.name} holds no such sentences, so there is nothing to publish."
                )
            card = _card(store, selection, summary)
            (folder / "data").mkdir(parents=True)
            for split in summary.splits:
                files[split].name_as(folder / "data" / f"{split}.parquet")
            (folder / "README.md").write_text(card, encoding="utf-8")
    except OSError as error:
        raise CorpusError(f"Cannot write {folder}: {error.strerror}.") from None
    return summary


def _masked(rows: Iterable[ExportRow], summary: Summary) -> Iterator[ExportRow]:
    """Masking can make two sentences the same. The id is a hash, so it has to change too."""
    seen: set[bytes] = set()
    for row in rows:
        text = mask(row["text"])
        if "[email]" in text or "[phone]" in text:
            if (key := sentence_key(text)) in seen:
                continue
            seen.add(key)
            summary.masked = (summary.masked or 0) + (text != row["text"])
            row |= {"text": text, "id": key.hex()}
        yield row


def _write_splits(
    rows: Iterable[ExportRow], targets: Mapping[str, NamelessFile], summary: Summary
) -> None:
    files: dict[str, ParquetFile] = {}
    with ExitStack() as stack:
        for number, row in enumerate(rows):
            lot = int(row["id"][:8], 16) % _HELD_OUT
            # The first three go one to each split, because `datasets` refuses an empty one.
            split = _SPLITS[number if number < len(_SPLITS) else lot if lot < len(_SPLITS) else 0]
            if split not in files:
                file = ParquetFile(targets[split].file, TABLES["sentences"].columns)
                files[split] = stack.enter_context(closing(file))
            files[split].add(row)
            summary.add(row, split)


def _card(store: Store, selection: Selection, summary: Summary) -> str:
    job = recall(store, "job", {})
    settings = {"language": ",".join(languages_held(store)) or "all", "scope": job.get("scope")}
    settings |= _shown({name: remembered_value(store, name) for name in REMEMBERED})
    for option in fields(selection):
        value, default = (getattr(each, option.name) for each in (selection, Selection()))
        if (value or None) != (default or None):
            settings[f"selection: {option.name}"] = value
    versions = {"Corpusmith": __version__, "Python": platform.python_version()}
    versions |= {
        name: version(name)
        for name in ("Scrapy", "py3langid", "ftfy", "selectolax", "phonenumbers")
    }
    return fill(
        "card.md.jinja",
        **vars(summary),
        settings=settings,
        earlier=[_shown(values) for values in earlier_settings(store)],
        honoured=opt_outs_honoured(store),
        kinds=OPT_OUT_KINDS,
        opted_out=opt_out_counts(store),
        versions=versions,
        today=iso(time.time())[:10],
    )


def _shown(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The card names a model's file, and not the folder on the publisher's machine."""
    shown = dict(settings)
    if "CORPUS_LANGUAGE_MODEL" in shown:
        shown["CORPUS_LANGUAGE_MODEL"] = Path(shown["CORPUS_LANGUAGE_MODEL"] or "bundled").name
    return shown
