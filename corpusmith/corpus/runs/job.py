"""The language, scope and config of a run: as given, or as the store remembers them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from corpusmith.config.file import Config, load_config
from corpusmith.corpus.runs.models import MODEL, keep_copy, stand_in_for
from corpusmith.corpus.runs.remembered import Remembered, absolute
from corpusmith.errors import CorpusError
from corpusmith.extraction.extract import extraction_of
from corpusmith.extraction.layouts.files import layouts_of
from corpusmith.extraction.loader import Extractor, load_extractors
from corpusmith.extraction.router import Router
from corpusmith.extraction.trial import Trial
from corpusmith.frontier.url_rules import UrlRules
from corpusmith.language.codes import language_codes
from corpusmith.stores.base import Store, first, recall, remember
from corpusmith.stores.rows import TextRow

_URL_LIMITS = ("CORPUS_URL_RULES", "CORPUS_EXCLUDE", "CORPUS_INCLUDE")


@dataclass(frozen=True)
class Job:
    """What one run is to do."""

    languages: list[str]
    scope: str
    remembered: Remembered
    config: Config
    config_path: str | None
    folder: Path
    """What the config's relative paths start from."""
    config_given: bool
    url_limits: dict[str, Any]
    """The values of the settings that say which URLs are worth a request."""
    model: str | None = None
    """A file with the store's copy of the language model, if that has to stand in."""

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
        scope = _scope(settings, past)
        path, folder, explicit = _config_file(settings, past)
        limits = _url_limits(settings, past.get("url_limits", {}))
        remembered = Remembered(settings, store)
        model = stand_in_for(store, remembered.values.get(MODEL)) if store else None
        config = load_config(path)
        return cls(languages, scope, remembered, config, path, folder, explicit, limits, model)

    @property
    def url_rules(self) -> UrlRules:
        return UrlRules(*map(self.url_limits.__getitem__, _URL_LIMITS))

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

    def apply(self, settings: BaseSettings, with_pipelines: bool) -> None:
        """Complete the settings with what the store remembers."""
        values = {"CORPUS_LANGUAGE": self.languages, **self.remembered.recalled}
        if self.model:
            values[MODEL] = self.model
        if not with_pipelines:
            values.pop("ITEM_PIPELINES", None)
        settings.setdict(values, "cmdline")

    def with_hint(self, message: str) -> str:
        """Add to an error about a setting that its value came from the store."""
        names = [
            name
            for name, value in self.remembered.recalled.items()
            if name in message or str(value) in message
        ]
        hint = "".join(
            f" The store remembers {name}. Change it with -s {name}=VALUE." for name in names
        )
        return message + hint

    def load_routes(self, settings: BaseSettings) -> tuple[dict[str, Extractor], Router]:
        packages = settings.getlist("CORPUS_EXTRACTOR_MODULES")
        extractors = load_extractors(self.extractors_folder, packages)
        layouts_of(settings, self.extractors_folder)  # A faulty one is refused before any request.
        return extractors, Router(self.config, extractors, str(self.config_path))

    def trial(self, settings: BaseSettings) -> Trial:
        extractors, router = self.load_routes(settings)
        fields = self.config.text_fields
        folder = self.extractors_folder
        return Trial(router, extraction_of(settings, extractors, fields, folder))

    def remember(self, store: Store, rebuilding: bool) -> None:
        before = recall(store, "job", {}).get("languages", self.languages)
        changed = self.remembered.save(store, None if before == self.languages else before)
        if rebuilding and changed:
            remember(store, unfinished_rebuild=True)
        keep_copy(store, self.remembered.values.get(MODEL))
        remember(store, job=self.as_remembered())

    def as_remembered(self) -> dict[str, Any]:
        config = self.config_path if self.config_given else None
        job = {"languages": self.languages, "scope": self.scope, "url_limits": self.url_limits}
        return job | {"config": config, "folder": str(self.folder)}


def _scope(settings: BaseSettings, past: dict[str, Any]) -> str:
    scope = str(settings["CORPUS_SCOPE"] or past.get("scope", "site")).strip().lower()
    if scope not in ("site", "web"):
        raise CorpusError(f"The scope must be site or web, not {scope!r}.")
    return scope


def _config_file(settings: BaseSettings, past: dict[str, Any]) -> tuple[str | None, Path, bool]:
    """Its path, the folder that its own paths start from, and whether a command has named it."""
    is_named = (settings.getpriority("CORPUS_CONFIG") or 0) > SETTINGS_PRIORITIES["project"]
    if is_named or not (path := past.get("config")):
        return absolute(settings["CORPUS_CONFIG"]), Path.cwd(), is_named
    if not Path(path).exists() and ".egg/" not in path:
        raise CorpusError(
            f"The store remembers the config file {path}, which is gone. "
            "Give its new place with --config, or --config '' to go on without one."
        )
    return path, Path(past["folder"]), True


def _url_limits(settings: BaseSettings, past: dict[str, Any]) -> dict[str, Any]:
    """As with the other remembered settings, a command's value outlasts the command."""
    limits: dict[str, Any] = {}
    for name in _URL_LIMITS:
        priority = settings.getpriority(name) or 0
        value = settings[name]
        if past.get(name) and priority < SETTINGS_PRIORITIES["cmdline"]:
            limits[name] = past[name]
        elif name == "CORPUS_URL_RULES":
            limits[name] = settings.getdict(name)
        else:  # A comma is part of a regular expression, and does not part a list.
            limits[name] = list(filter(None, [value] if isinstance(value, str) else value or ()))
    return limits


def _refuse_another_language(store: Store, languages: list[str], wanted: list[str]) -> None:
    if first(store, TextRow, {}):
        raise CorpusError(
            f"{store.name} keeps {', '.join(languages) or 'every language'}. To change that, run: "
            f"corpusmith rebuild --language {','.join(wanted) or 'all'}"
        )
