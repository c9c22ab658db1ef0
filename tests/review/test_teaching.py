"""Labels teach the detector."""

import numpy as np
import pytest
from forum import archive, lookalikes
from support import GERMAN, ROOT, html

from corpusmith.config.settings import load_settings
from corpusmith.language.custom.correction import Correction, LabelledGuess
from corpusmith.language.custom.model_file import load_model, save_model
from corpusmith.review import preview
from corpusmith.review.teaching import teach
from corpusmith.text.identity import sentence_key

pytestmark = pytest.mark.slow


def label(work, labels):
    rows = (f"{sentence_key(text).hex()},{code}" for code, own in labels.items() for text in own)
    work.run("label", work.write("labels.csv", "\n".join(rows)))


def test_a_better_model_is_applied_and_a_second_lesson_must_beat_it(work, fresh):
    good, strays = fresh(60), lookalikes(fresh, 60)
    archive(work, {f"/{n}": html([*good[n::20], *strays[n::20]]) for n in range(20)})
    assert len(work.sentences()) == 120
    label(work, {"eng": good[:9]})
    assert "20 labels at least" in work.refuses("teach")
    label(work, {"eng": good[:20]})
    assert "no better" in work.refuses("teach", "--apply")
    assert list(work.folder.glob("*.model")) == []
    label(work, {"sco": strays[:20]})
    shown = work.run("teach").stdout
    assert (len(work.sentences()), "teach --apply" in shown) == (100, True)
    work.run("teach", "--apply")
    assert f"would remove: {100 - len(work.sentences())}." in shown
    next(work.folder.glob("*.model")).unlink()  # As if the store had moved to another machine.
    later = fresh(10)
    archive(work, {"/later": html([*later, *lookalikes(fresh, 10), GERMAN[0]])})
    assert set(work.sentences()) >= {*good, *later}
    assert sum("ye ken" in text for text in work.sentences()) <= 5
    assert "no better" in work.refuses("teach", "--apply")
    work.run("teach", "--undo")
    assert len(work.sentences()) == 120
    assert "not taught" in work.refuses("teach", "--undo")


def test_a_large_store_is_previewed_on_a_stated_sample(work, fresh, monkeypatch):
    good, strays = fresh(100), lookalikes(fresh, 100)
    archive(work, {f"/{n}": html([*good[n::50], *strays[n::50]]) for n in range(50)})
    label(work, {"eng": good[:20], "junk": strays[:20]})
    monkeypatch.setattr(preview, "MOST_SENTENCES", 10)
    with work.store() as store:
        assert "sample of 20 of the 50 pages" in str(teach(store, load_settings()).preview)


def test_a_correction_finds_what_the_detector_missed_and_leaves_the_rest(fresh):
    missed, others = lookalikes(fresh, 41), fresh(41)
    examples = [
        LabelledGuess(text, {"eng": 0.9, "sco": 0.1}, text in missed)
        for text in missed[1:] + others[1:]
    ]
    correction = Correction.fit({"sco": examples}, 0)
    guesses = [{"eng": 0.9, "sco": 0.1}] * 2 + [{"deu": 0.75, "nld": 0.25}, {}]
    found, other, german, empty = correction.apply([missed[0], others[0], GERMAN[0], ""], guesses)
    assert found["sco"] > 0.8 > 0.2 > other["sco"]
    assert german["deu"] == pytest.approx(3 * german["nld"]) == pytest.approx(0.75, abs=0.01)
    assert max(empty, key=empty.get) == "und"


def test_a_correction_is_saved_beside_the_languages_that_were_trained(tmp_path):
    added, nothing = load_model(ROOT / "tests/stores/formats/language-1.model")
    correction = Correction.fit({"qaa": [LabelledGuess("Tho bukol.", {"qaa": 0.4}, True)]}, 7)
    with (tmp_path / "both.model").open("wb") as file:
        save_model(added, file, correction)
    again, loaded = load_model(tmp_path / "both.model")
    assert (nothing, again.labels, loaded.date) == (None, ["qaa"], 7)
    assert np.array_equal(loaded.weights, correction.weights)


def test_a_store_without_bodies_is_refused_before_anything_changes(work, fresh):
    good, strays = fresh(40), lookalikes(fresh, 40)
    pages = {f"/{n}": html([*good[n::20], *strays[n::20]]) for n in range(20)}
    archive(work, pages, options=("-s", "CORPUS_KEEP_BODIES=False"))
    (work.folder / "0.warc.gz").unlink()
    label(work, {"eng": good[:20], "sco": strays[:20]})
    assert "bodies" in work.refuses("teach", "--apply")
    assert not work.status()["unfinished_rebuild"]
    assert list(work.folder.glob("*.model")) == []
