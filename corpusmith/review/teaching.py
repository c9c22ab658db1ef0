"""Train a correction on a store's labels, and measure it on labels that it has not seen."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from scrapy.settings import BaseSettings

from corpusmith.corpus.edit.tallies import CHANGES, read_tallies
from corpusmith.corpus.labels.precision import settings_hash
from corpusmith.corpus.runs.models import MODEL, keep_copy
from corpusmith.corpus.runs.remembered import remembered_value
from corpusmith.errors import CorpusError
from corpusmith.exports.target import opened
from corpusmith.language.custom.added import AddedLanguages
from corpusmith.language.custom.correction import Correction
from corpusmith.language.custom.model_file import save_model
from corpusmith.review.material import Labelled, Material
from corpusmith.review.preview import Preview, preview
from corpusmith.sources.stored import refuse_without_bodies
from corpusmith.stores.base import Store, count, recall, remember
from corpusmith.stores.rows import LabelRow
from corpusmith.values.page import Sentence

FEWEST_LABELS = 20
_FOLDS = 4


@dataclass
class Score:
    """How many labelled sentences a model keeps rightly, keeps wrongly and misses."""

    right: int = 0
    """Kept, in the language of its label."""
    strays: int = 0
    misses: int = 0

    def add(self, labelled: Labelled, sentence: Sentence) -> bool:
        """Return whether the sentence fared as its label asks."""
        is_kept = not sentence.rule
        is_right = is_kept and labelled.allows(sentence.language)
        self.right += is_right
        self.strays += is_kept and not is_right
        self.misses += labelled.is_wanted and not is_right
        return is_right or not (is_kept or labelled.is_wanted)

    @property
    def errors(self) -> int:
        return self.strays + self.misses

    @property
    def f1(self) -> float:
        return 2 * self.right / max(2 * self.right + self.errors, 1)


@dataclass(frozen=True)
class Change:
    """One language's score before and after teaching."""

    label: str
    before: Sentence
    after: Sentence
    is_better: bool


@dataclass
class Lesson:
    """A newly taught model, and how it compares with the present one."""

    added: AddedLanguages | None
    correction: Correction
    labels: int
    state: object
    """Of the store, when the lesson began."""
    name: str = field(default_factory=lambda: f"{datetime.now(UTC):%Y%m%d-%H%M%S}")
    before: Score = field(default_factory=Score)
    after: Score = field(default_factory=Score)
    changes: list[Change] = field(default_factory=list)
    preview: Preview | None = None
    """Only a better model has one."""

    @property
    def is_better(self) -> bool:
        return self.after.errors < self.before.errors and self.after.f1 >= self.before.f1

    def is_current(self, store: Store) -> bool:
        return self.state == _state_of(store)

    def save(self, store: Store) -> Path:
        """Beside a SQLite store, or else in the working directory."""
        if not self.is_current(store):
            raise CorpusError("The labels or the corpus have changed since. Train again.")
        if not self.is_better:
            raise CorpusError(
                "The new model is no better than the present one, so it is not applied."
            )
        refuse_without_bodies(store)
        file = Path(store.name).expanduser()
        stem = file.with_suffix("") if file.is_file() else "corpus"
        path = Path(f"{stem}-taught-{self.name}.model").absolute()
        with opened(path, compress=False) as output:
            save_model(self.added, output, self.correction)
        store.transact(partial(_note_model, store, str(path)))
        return path


def _state_of(store: Store) -> object:
    newest = store.select(LabelRow, ["date"], {}, "-date", 1)
    return read_tallies(store)[CHANGES], settings_hash(store), count(store, LabelRow, {}), newest


def _note_model(store: Store, path: str) -> None:
    earlier = remembered_value(store, MODEL) or ""
    remember(store, taught=recall(store, "taught", {}) | {path: earlier})
    keep_copy(store, path)


def earlier_model(store: Store) -> str | None:
    """That which the store had before its present one was taught. The bundled one is empty."""
    earlier: str | None = recall(store, "taught", {}).get(remembered_value(store, MODEL))
    return earlier


def teach(
    store: Store, settings: BaseSettings, progress: Callable[[float], None] = lambda share: None
) -> Lesson:
    refuse_without_bodies(store)
    state = _state_of(store)
    material = Material(store, settings, lambda share: progress(share / 4))
    labels = material.labelled
    if len(labels) < FEWEST_LABELS:
        raise CorpusError(
            f"Teaching takes {FEWEST_LABELS} labels at least, and 100 do much better. "
            f"There are {len(labels)} that the detector can learn from."
        )
    correction = material.fit(labels)
    if correction is None:
        raise CorpusError("No language that the store keeps has enough labels to learn from.")
    lesson = Lesson(material.added, correction, len(labels), state)
    for number, held_out in enumerate(_folds(labels)):
        keys = {labelled.row.key for labelled in held_out}
        rest = [label for label in labels if label.row.key not in keys]
        _compare(lesson, material, held_out, _present(material, rest), material.fit(rest))
        progress((1 + (number + 1) / _FOLDS) / 4)
    if lesson.is_better:
        lesson.preview = preview(store, material, correction, lambda done: progress((1 + done) / 2))
    return lesson


def _folds(labels: Sequence[Labelled]) -> Iterable[Sequence[Labelled]]:
    """Labels of one page are held out together, as far as the sizes allow."""
    ordered = sorted(labels, key=lambda labelled: (labelled.page, labelled.row.key))
    size = len(ordered)
    return (ordered[size * n // _FOLDS : size * (n + 1) // _FOLDS] for n in range(_FOLDS))


def _present(material: Material, labels: Sequence[Labelled]) -> Correction | None:
    """The present model as it would be without the held-out labels, which it may have learnt."""
    present = material.correction
    if present is None or all(labelled.row.date > present.date for labelled in material.labelled):
        return present
    return material.fit([label for label in labels if label.row.date <= present.date])


def _compare(
    lesson: Lesson,
    material: Material,
    held_out: Sequence[Labelled],
    *models: Correction | None,
) -> None:
    for page in sorted({labelled.page for labelled in held_out}):
        before, after = (material.verdicts(page, model) for model in models)
        of_the_fold = [labelled for labelled in held_out if labelled.page == page]
        for judged in of_the_fold:
            old = before[judged.text]
            new = after[judged.text]
            was_good = lesson.before.add(judged, old)
            is_good = lesson.after.add(judged, new)
            if was_good != is_good:
                lesson.changes.append(Change(judged.row.label, old, new, is_good))
