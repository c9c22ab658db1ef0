"""Write the corpus as a dataset folder, with splits and a data card."""

import json
import platform
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from corpusmith.corpus.edit.tallies import one_state, sentence_counts
from corpusmith.corpus.labels.precision import Estimate, estimate_precision
from corpusmith.corpus.runs.remembered import (
    REMEMBERED,
    earlier_settings,
    languages_held,
    opt_outs_honoured,
    remembered_value,
)
from corpusmith.errors import CorpusError
from corpusmith.exports.arrow import ParquetFile
from corpusmith.exports.columns import ExportRow
from corpusmith.exports.datasets import CARD, Publication, note_publication
from corpusmith.exports.document_rows import document_rows, sentence_rows
from corpusmith.exports.leaks import Leaks
from corpusmith.exports.masking import masked
from corpusmith.exports.pseudonyms import Pseudonyms, distinct
from corpusmith.exports.rows import TABLES
from corpusmith.exports.selection import Selection
from corpusmith.exports.splits import SPLITS, TRAIN, Splits
from corpusmith.exports.target import NamelessFile
from corpusmith.language.codes import bcp47
from corpusmith.language.wanted import Wanted
from corpusmith.reports.audit import warnings_about
from corpusmith.reports.status import opt_out_counts
from corpusmith.reports.templates import fill
from corpusmith.stores.base import Store, recall
from corpusmith.stores.rows import LabelRow
from corpusmith.text.rules import count_words
from corpusmith.urls.parsing import site_of
from corpusmith.values.dates import iso
from corpusmith.values.documents import licence_name
from corpusmith.values.page import OPT_OUT_KINDS
from corpusmith.version import __version__

_WRITTEN_FILES = [
    CARD,
    *(f"{table}/{split}.parquet" for table in ("data", "documents") for split in SPLITS),
]
_NEARLY_ALL = 0.9


@dataclass
class Summary:
    """What a dataset holds, for its data card."""

    splits: Counter[str] = field(default_factory=Counter)
    documents: Counter[str] = field(default_factory=Counter)
    """By split."""
    licences: Counter[str] = field(default_factory=Counter)
    """The documents under each."""
    pseudonyms: bool = True
    languages: Counter[str] = field(default_factory=Counter)
    hosts: Counter[str] = field(default_factory=Counter)
    hosts_of_documents: set[str] = field(default_factory=set)
    words: int = 0
    masked: int | None = None
    renamed: int = 0
    """The sentences in which a name was replaced."""
    labels: int = 0
    """The sentences that a person judged."""
    estimate: Estimate | None = None
    why_no_estimate: str = ""
    moved_threads: int = 0
    """Those that fill a split which their hash would have left empty."""
    cut: int = 0
    """The copies of text that were cut out of documents, since it is in another split."""
    first_date: str = "9999"
    last_date: str = ""
    edited_card: Path | None = None
    """Where the user's own data card was put, when the dataset was written anew."""

    def add(self, row: ExportRow, split: str) -> None:
        self.splits[split] += 1
        self.languages[row["language"]] += 1
        self.hosts[site_of(row["url"])] += 1
        self.words += round(count_words(row["text"]))
        date = row["crawl_date"][:10]
        self.first_date = min(self.first_date, date)
        self.last_date = max(self.last_date, date)


class _Files:
    """The Parquet files of one table, which get their names only when all is written."""

    def __init__(self, stack: ExitStack, folder: Path, table: str) -> None:
        self._stack = stack
        self._folder = folder
        self._columns = TABLES[table].columns
        self._files: dict[str, tuple[NamelessFile, ParquetFile]] = {}

    def add(self, split: str, row: ExportRow) -> None:
        if split not in self._files:
            target = self._stack.enter_context(closing(NamelessFile(self._folder.parent.parent)))
            file = self._stack.enter_context(closing(ParquetFile(target.file, self._columns)))
            self._files[split] = target, file
        self._files[split][1].add(row)

    def finish(self) -> None:
        for _, file in self._files.values():
            file.close()
        self._folder.mkdir(parents=True)
        for split, (target, _) in self._files.items():
            target.name_as(self._folder / f"{split}.parquet")


def publish(
    store: Store, folder: Path, selection: Selection, masking: bool, pseudonyms: bool = True
) -> Summary:
    """Write a new folder, and note it in the store."""
    refuse_a_taken(folder)
    summary = _write(store, folder, selection, masking, pseudonyms)
    _note(store, folder, selection, summary)
    return summary


def refuse_a_taken(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CorpusError(f"{folder} is not empty. Publish into a new folder.")


def publish_anew(store: Store, old: Publication) -> Summary:
    """Replace the files that were written, and no others. An edited data card is put aside."""
    folder = Path(old.folder)
    selection = Selection(**old.filters)
    with TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        new = Path(scratch, "new")
        summary = _write(store, new, selection, old.is_masked, old.has_pseudonyms)
        if old.card_was_edited and (folder / CARD).exists():
            summary.edited_card = folder.with_name(f"{folder.name}-{old.date:.0f}-{CARD}")
            (folder / CARD).rename(summary.edited_card)
        for name in _WRITTEN_FILES:
            (folder / name).unlink(missing_ok=True)
            if (new / name).exists():
                (folder / name).parent.mkdir(exist_ok=True)
                (new / name).rename(folder / name)
    _note(store, folder, selection, summary)
    return summary


def _note(store: Store, folder: Path, selection: Selection, summary: Summary) -> None:
    note_publication(
        store,
        folder,
        sorted(summary.hosts.keys() | summary.hosts_of_documents),
        sentences=summary.splits.total(),
        has_pseudonyms=summary.pseudonyms,
        is_masked=summary.masked is not None,
        filters=json.loads(json.dumps(selection.given, default=str)),
    )


def _why_not_of_the_dataset(estimate: Estimate | None, store: Store, summary: Summary) -> str:
    """Empty if the estimate can stand in the data card."""
    if not (estimate and estimate.is_telling):
        return "No random sample of a useful size was judged"
    if estimate.outdated:
        return f"The random sample was {estimate.outdated}"
    if summary.splits.total() < _NEARLY_ALL * sum(sentence_counts(store).values()):
        return "The random sample is of the whole corpus, and this dataset is only a part of it"
    return ""


def _write(
    store: Store, folder: Path, selection: Selection, masking: bool, pseudonyms: bool
) -> Summary:
    summary = Summary(pseudonyms=pseudonyms, masked=0 if masking else None)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack, one_state(store):
            sentences = _Files(stack, folder / "data", "sentences")
            documents = _Files(stack, folder / "documents", "documents")
            _Dealer(store, selection, summary).deal(sentences, documents)
            estimate = estimate_precision(store)
            summary.why_no_estimate = _why_not_of_the_dataset(estimate, store, summary)
            summary.estimate = None if summary.why_no_estimate else estimate
            card = _card(store, selection, summary)
            sentences.finish()
            documents.finish()
            (folder / CARD).write_text(card, encoding="utf-8")
    except OSError as error:
        raise CorpusError(f"Cannot write {folder}: {error.strerror}.") from None
    return summary


class _Dealer:
    """Cleans the rows, and deals them out to the splits."""

    def __init__(self, store: Store, selection: Selection, summary: Summary) -> None:
        self._store = store
        self._selection = selection
        self._summary = summary
        self._pseudonyms = Pseudonyms(store) if summary.pseudonyms else None
        self._splits = Splits(row["of"]["thread"] for row in _sentences(store, selection))
        summary.moved_threads = len(self._splits.moved)

    def deal(self, sentences: _Files, documents: _Files) -> None:
        summary = self._summary
        sampled: set[str] = set()
        leaks = Leaks(self._cleaned(row) for row, split in self._documents() if split != TRAIN)
        for row in distinct(self._sentences(sampled)):
            split = row.pop("split")
            leaks.note_sentence(row["text"], split, is_held_out=split != TRAIN)
            sentences.add(split, row)
            summary.add(row, split)
        if not summary.splits:
            raise CorpusError(
                f"{self._store.name} holds no such sentences, so there is nothing to publish."
            )
        self._deal_documents(documents, leaks, sampled)

    def _deal_documents(self, documents: _Files, leaks: Leaks, sampled: set[str]) -> None:
        summary = self._summary
        for row, split in self._documents():
            if not self._selection["sample"] or row["id"] in sampled:
                row = leaks.without_copies(self._cleaned(row), split)
                if row["text"] or row["quoted"]:
                    documents.add(split, row)
                    summary.documents[split] += 1
                    summary.hosts_of_documents.add(site_of(row["url"]))
                    summary.licences[licence_name(row["licence"] or "")] += 1
        summary.cut = leaks.cut

    def _sentences(self, sampled: set[str]) -> Iterator[ExportRow]:
        summary = self._summary
        labelled = {key.hex() for (key,) in self._store.select(LabelRow, ["key"], {})}
        for row in _sentences(self._store, self._selection):
            row["split"] = self._splits.of(row.pop("of")["thread"])
            summary.labels += row["id"] in labelled
            if self._selection["sample"]:
                sampled.add(row["document"])
            plain = row if summary.masked is None else masked(row)
            named = self._pseudonyms.row(plain) if self._pseudonyms else plain
            if summary.masked is not None:
                summary.masked += plain["text"] != row["text"]
            summary.renamed += named["text"] != plain["text"]
            yield named

    def _documents(self) -> Iterator[tuple[ExportRow, str]]:
        wanted = self._selection["language"] or Wanted(languages_held(self._store))
        for row in document_rows(self._store, self._selection, mostly_in=wanted):
            yield row, self._splits.of(row["thread"])

    def _cleaned(self, document: ExportRow) -> ExportRow:
        if self._summary.masked is not None:
            document = masked(document)
        return self._pseudonyms.row(document) if self._pseudonyms else document


def _sentences(store: Store, selection: Selection) -> Iterable[ExportRow]:
    return selection.draw(sentence_rows(store, selection, True), lambda row: row["id"])


def _settings_to_state(store: Store, selection: Selection, summary: Summary) -> dict[str, Any]:
    job = recall(store, "job", {})
    settings = {"language": ",".join(languages_held(store)) or "all", "scope": job.get("scope")}
    settings |= _shown({name: remembered_value(store, name) for name in REMEMBERED})
    for name, value in selection.given.items():
        is_secret = name == "author" and summary.pseudonyms
        settings[f"selection: {name}"] = "not shown" if is_secret else value
    return settings


def _card(store: Store, selection: Selection, summary: Summary) -> str:
    versions = {"Corpusmith": __version__, "Python": platform.python_version()}
    versions |= {
        name: version(name)
        for name in ("Scrapy", "py3langid", "ftfy", "selectolax", "phonenumbers")
    }
    return fill(
        "card.md.jinja",
        **vars(summary),
        # The Hugging Face Hub refuses a card with anything but plain codes under `language`.
        codes=list(dict.fromkeys(label.partition("-")[0] for label in summary.languages)),
        tags=[bcp47(label) for label in summary.languages if "-" in label],
        settings=_settings_to_state(store, selection, summary),
        warnings=warnings_about(store, (host for host, _ in summary.hosts.most_common(50))),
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
