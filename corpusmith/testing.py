"""Replay the fixtures that `corpusmith extract --save` writes, under pytest."""

from pathlib import Path

import pytest

from corpusmith.config.settings import load_settings
from corpusmith.corpus.runs.job import Job
from corpusmith.extraction.trial import SavedPage


def fixtures(folder: str | Path, name: str = "fixture") -> pytest.MarkDecorator:
    """Run a test once for each fixture in a folder, with its path as the argument `name`."""
    paths = sorted(Path(folder).rglob("*.json"))
    if not paths:
        raise FileNotFoundError(
            f"{folder} holds no fixture. Save one with `corpusmith extract --save`."
        )
    return pytest.mark.parametrize(name, paths, ids=[path.stem for path in paths])


def replay(fixture: Path, config: str | Path | None = None) -> tuple[object, object]:
    """Return what the extractors give for a saved page now, and what they gave then."""
    saved, expected = SavedPage.load(fixture)
    settings = load_settings(config=config and str(config))
    trial = Job.resolve(settings, None).trial(settings)
    return trial.run(saved)[1], expected
