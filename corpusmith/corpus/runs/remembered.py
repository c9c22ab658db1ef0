"""The store remembers the settings that decide what it keeps, so that no run undoes a cleaning."""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from corpusmith.config.defaults import DEFAULTS, opt_out_kinds
from corpusmith.config.project import COMMAND_LINE
from corpusmith.stores.base import Store, first, recall, remember
from corpusmith.stores.rows import TextRow

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

logger = logging.getLogger(__name__)

Values = dict[str, Any]
Reader = Callable[["BaseSettings", str], Any]


def _read_with(method: str) -> Reader:
    return lambda settings, name: getattr(settings, method)(name)


def _dotted(value: object) -> str:
    return f"{value.__module__}.{value.__qualname__}" if isinstance(value, type) else str(value)


def _part(settings: "BaseSettings", name: str) -> str:
    return _dotted(settings[name])


def _components(settings: "BaseSettings", name: str) -> Values:
    return {_dotted(path): order for path, order in settings.getdict(name).items()}


def absolute(path: object) -> str | None:
    if not path:
        return None
    text = str(path)
    return text if "://" in text else str(Path(text).expanduser().absolute())


REMEMBERED: Mapping[str, Reader] = {
    "CORPUS_BOILERPLATE_PAGES": _read_with("getint"),
    "CORPUS_EXTRACTOR_MODULES": _read_with("getlist"),
    "CORPUS_LANGUAGE_DETECTOR": _part,
    "CORPUS_LANGUAGE_MODEL": lambda settings, name: absolute(settings[name]),
    "CORPUS_LAYOUTS": _read_with("getbool"),
    "CORPUS_MIN_PROBABILITY": _read_with("getfloat"),
    "CORPUS_NORMALIZER": _part,
    "CORPUS_OPT_OUTS": lambda settings, _: opt_out_kinds(settings),
    "CORPUS_REMOVE_EMOJI": _read_with("getbool"),
    "CORPUS_SENTENCE_FILTER": _part,
    "CORPUS_SENTENCE_RULES": _read_with("getdict"),
    "CORPUS_SPLITTER": _part,
    "CORPUS_STRAIGHTEN_QUOTES": _read_with("getbool"),
    "CORPUS_URL_FILTER": _part,
    "ITEM_PIPELINES": _components,
}
"""Each setting, and how to read it as JSON."""
_OF_THE_PROJECT = ("CORPUS_EXTRACTOR_MODULES", "ITEM_PIPELINES")
"""These name a project's own code, and are remembered only when a command gives them."""
_DEFAULTS = {**DEFAULTS, "ITEM_PIPELINES": {}}


class Remembered:
    """A value from the command line comes first, then one that an earlier command gave, then the
    project's, and then the one of the last run."""

    def __init__(self, settings: "BaseSettings", store: Store | None) -> None:
        past = recall(store, "settings", {}) if store else {}
        self._before: Values = _changed(past.get("values", {}))
        self._given = set(past.get("given", ()))
        self.recalled: Values = {}
        """The values that the settings lacked."""
        self.values: Values = {}
        """All that differ from their defaults."""
        for name, read in REMEMBERED.items():
            priority = settings.getpriority(name) or 0
            if priority >= COMMAND_LINE:
                self._given.add(name)
                self.values[name] = read(settings, name)
            elif name in self._given or (name in self._before and not priority):
                self.values[name] = self.recalled[name] = self._before.get(name, _DEFAULTS[name])
                _warn_if_overridden(settings, name, self.values[name])
            elif name not in _OF_THE_PROJECT:
                self.values[name] = read(settings, name)
        self.values = _changed(self.values)
        self.recalled = _changed(self.recalled)
        self._given &= self.values.keys()

    def save(self, store: Store, languages_before: list[str] | None) -> bool:
        """Return whether the stored pages were made under other settings.

        `languages_before` is None if the languages stay the same.
        """
        names = self._before.keys() | self.values.keys()
        before, now = (
            {name: values.get(name, _DEFAULTS[name]) for name in names}
            for values in (self._before, self.values)
        )
        earlier = {name: value for name, value in before.items() if value != now[name]}
        if languages_before is not None:
            earlier["CORPUS_LANGUAGE"] = languages_before
        remember(store, settings={"values": self.values, "given": sorted(self._given)})
        if not (earlier and first(store, TextRow, {})):
            return False
        known = earlier_settings(store)
        if earlier not in known:
            remember(store, earlier_settings=[*known, earlier])
        return True


def _warn_if_overridden(settings: "BaseSettings", name: str, value: object) -> None:
    is_set = settings.getpriority(name) and name not in _OF_THE_PROJECT
    if is_set and REMEMBERED[name](settings, name) != value:
        logger.warning("%s is %s, as an earlier command set it.", name, value)


def _changed(values: Values) -> Values:
    return {
        name: value
        for name, value in values.items()
        if name in REMEMBERED and value != _DEFAULTS[name]
    }


def remembered_values(store: Store) -> Values:
    """Those that differ from their defaults."""
    return _changed(recall(store, "settings", {}).get("values", {}))


def remembered_value(store: Store, name: str) -> Any:
    return remembered_values(store).get(name, _DEFAULTS[name])


def earlier_settings(store: Store) -> list[Values]:
    """Other values under which some pages were made. A rebuild that reaches all pages ends them."""
    values: list[Values] = recall(store, "earlier_settings", [])
    return values


def languages_held(store: Store) -> list[str]:
    """The languages that the stored pages were filtered for. An empty list means all."""
    lists = [recall(store, "job", {}).get("languages", [])]
    lists += [
        earlier["CORPUS_LANGUAGE"]
        for earlier in earlier_settings(store)
        if "CORPUS_LANGUAGE" in earlier
    ]
    return sorted(set().union(*lists)) if all(lists) else []


def opt_outs_honoured(store: Store) -> list[str]:
    """The kinds that were honoured for every stored page."""
    kinds: list[str] = remembered_value(store, "CORPUS_OPT_OUTS")
    earlier = [values.get("CORPUS_OPT_OUTS", kinds) for values in earlier_settings(store)]
    return [kind for kind in kinds if all(kind in others for others in earlier)]


def finish_rebuild(store: Store) -> None:
    """Note that every page was made under the present settings."""
    # A rebuild does not fetch the sites' policy files, so it cannot make up for a waived opt-out.
    kinds = opt_outs_honoured(store)
    is_short = kinds != remembered_value(store, "CORPUS_OPT_OUTS")
    earlier = [{"CORPUS_OPT_OUTS": kinds}] if is_short else []
    remember(store, unfinished_rebuild=False, earlier_settings=earlier)
