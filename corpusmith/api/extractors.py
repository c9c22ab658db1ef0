"""Learn an extractor from a store's pages, or repair one."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings

from corpusmith.config.sites import Sites
from corpusmith.corpus.runs.job import Job
from corpusmith.errors import CorpusError
from corpusmith.extraction.extract import extraction_of
from corpusmith.extraction.loader import load_extractors, load_file
from corpusmith.extraction.router import Router
from corpusmith.extraction.trial import SavedPage, Trial
from corpusmith.learning import learn as learning
from corpusmith.learning import repair as repairing
from corpusmith.learning.examples import examples_of, read_examples
from corpusmith.learning.learn import Learnt
from corpusmith.learning.pages import StoredPages
from corpusmith.stores.base import Store

Examples = str | PathLike[str] | Iterable[Mapping[str, Any]]


class Workshop:
    """Learns and repairs extractors from the pages of one store."""

    def __init__(self, store: Store, settings: BaseSettings) -> None:
        self._settings = settings
        self._job = Job.resolve(settings, store)
        self._pages = StoredPages(store, settings, Sites(self._job.config.sites))

    def learn(
        self, examples: Examples, path: Path, fixtures: Path | None, overwrite: bool
    ) -> Learnt:
        learning.check_target(path, overwrite)
        if isinstance(examples, str | PathLike):
            records = read_examples(Path(examples))
        else:
            records = examples_of(examples, "examples")
        learnt = learning.learn(self._pages, records)
        learnt.save(path, overwrite)
        if fixtures and path.suffix == ".py":
            self._save_fixtures(learnt, path, fixtures)
        return learnt

    def repair(self, name: str, path: Path, fixtures: Path | None) -> Learnt:
        learning.check_target(path, overwrite=False)
        packages = self._settings.getlist("CORPUS_EXTRACTOR_MODULES")
        old = load_extractors(self._job.extractors_folder, packages).get(name)
        learnt = repairing.repair(self._pages, name, old)
        learnt.save(path)
        if fixtures:
            self._save_fixtures(learnt, path, fixtures)
        return learnt

    def _save_fixtures(self, learnt: Learnt, path: Path, folder: Path) -> None:
        extractor = load_file(path)
        config = self._job.config
        extractors = {extractor.name: extractor}
        unrouted = type(config)(sites=[], fallback=None)
        extraction = extraction_of(
            self._settings, extractors, config.text_fields, self._job.extractors_folder
        )
        trial = Trial(Router(unrouted, extractors), extraction)
        for page in learnt.pages[:2] if learnt.since else learnt.pages:
            kind = f"text/html; charset={page.encoding}"
            saved = SavedPage(page.url, page.meta["crawl_date"], kind, page.body, extractor.name)
            try:
                saved.save(folder, trial.run(saved)[1])
            except OSError as error:
                raise CorpusError(f"Cannot write to {folder}: {error.strerror}.") from None
