"""The language, scope and config of a run: as given, or as the store remembers them."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from corpusmith.config import Config, load_config
from corpusmith.errors import CorpusError
from corpusmith.language.codes import language_codes
from corpusmith.stores import recall, remember
from corpusmith.stores.base import Store, first
from corpusmith.stores.rows import ContentRow

logger = logging.getLogger(__name__)

_RECORDED = (
    "BOILERPLATE_PAGES DECIDER HOPS LANGUAGE_DETECTOR MIN_PROBABILITY NORMALIZER REMOVE_EMOJI "
    "SENTENCE_FILTER SENTENCE_RULES SPLITTER STRAIGHTEN_QUOTES URL_FILTER"
)


@dataclass(frozen=True)
class Job:
    languages: list[str]
    scope: str
    model: str | None
    config: Config
    config_path: str | None
    folder: Path
    """What the config's relative paths start from."""
    config_given: bool

    @classmethod
    def resolve(cls, settings: BaseSettings, store: Store | None, rebuilding: bool = False) -> Self:
        """Without a store, only the settings count."""
        past = recall(store, "job", {}) if store else {}
        languages = past.get("languages", [])
        if given := settings["CORPUS_LANGUAGE"]:
            wanted = language_codes(given)
            if store and past and wanted != languages and not rebuilding:
                _refuse_another_language(store, languages, wanted)
            languages = wanted
        scope = str(settings["CORPUS_SCOPE"] or past.get("scope", "site")).strip().lower()
        if scope not in ("site", "web"):
            raise CorpusError(f"The scope must be site or web, not {scope!r}.")
        model = settings["CORPUS_LANGUAGE_MODEL"]
        model = past.get("model") if model is None else _absolute(model)
        path, folder = _absolute(settings["CORPUS_CONFIG"]), Path.cwd()
        explicit = (settings.getpriority("CORPUS_CONFIG") or 0) > SETTINGS_PRIORITIES["project"]
        if not explicit and past.get("config"):
            path, folder, explicit = past["config"], Path(past["folder"]), True
            if not Path(past["config"]).exists() and ".egg/" not in past["config"]:
                raise CorpusError(
                    f"The store remembers the config file {path}, which is gone. "
                    "Give its new place with --config, or --config '' to go on without one."
                )
        return cls(languages, scope, model, load_config(path), path, folder, explicit)

    @property
    def extractors_folder(self) -> str | None:
        path = self.config.extractors_path
        return None if path is None else self.locate(path)

    def locate(self, path: str) -> str:
        """A path in the config is relative to the working directory, or else to the config file."""
        relative = Path(path).expanduser()
        if not (self.folder / relative).exists() and self.config_path:
            beside = Path(self.config_path).parent / relative
            if beside.exists() or ".egg/" in self.config_path:
                return str(beside)
        return str(self.folder / relative)

    def remember(self, store: Store, settings: BaseSettings, rebuilding: bool) -> None:
        if rebuilding and self.languages != recall(store, "job", {}).get("languages"):
            remember(store, unfinished_rebuild=True)
        config = self.config_path if self.config_given else None
        job = {"languages": self.languages, "scope": self.scope, "model": self.model}
        names = [f"CORPUS_{name}" for name in _RECORDED.split()]
        values = settings.copy_to_dict()
        recorded = {name: str(values[name]) for name in names}
        for name, earlier in recall(store, "settings", {}).items():
            if recorded.get(name) != earlier and not settings.getpriority(name):
                logger.warning("%s is back at its default. The last run had %s.", name, earlier)
        remember(
            store,
            job=job | {"config": config, "folder": str(self.folder)},
            settings=recorded,
        )


def _absolute(path: object) -> str | None:
    text = str(path or "")
    return (text if "://" in text else str(Path(text).expanduser().absolute())) if text else None


def _refuse_another_language(store: Store, languages: list[str], wanted: list[str]) -> None:
    if first(store, ContentRow, {}):
        raise CorpusError(
            f"{store.name} keeps {', '.join(languages) or 'every language'}. To change that, run: "
            f"corpusmith rebuild --language {','.join(wanted) or 'all'}"
        )
