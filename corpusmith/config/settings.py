"""Load the settings, check them, and read those that need more than a look-up."""

import math
import os
import pickle
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from scrapy.settings import BaseSettings, Settings, default_settings
from scrapy.utils.project import get_project_settings

from corpusmith.config.defaults import DEFAULTS, SCRAPY_DEFAULTS, opt_out_kinds
from corpusmith.errors import CorpusError, describe, suggest

_READERS: Mapping[type, tuple[Callable[[BaseSettings, str], Any], str]] = {
    bool: (BaseSettings.getbool, "True or False"),
    int: (BaseSettings.getint, "a whole number, 0 or more"),
    float: (BaseSettings.getfloat, "a number, 0 or more"),
    dict: (BaseSettings.getdict, "a JSON object"),
}
_KINDS = dict.fromkeys(
    ("CORPUS_IP_DELAY", "CORPUS_REVISIT_DAYS", "DOWNLOAD_TIMEOUT", "DNS_TIMEOUT"), float
)
_MAY_BE_NEGATIVE = ("PRIORITY", "PRIORITY_ADJUST", "INDENT")


def load_settings(pairs: list[str] | None = None, **options: Any) -> Settings:
    """Those of the surrounding Scrapy project or the ready one. `options` are CORPUS_ settings."""
    had_module = "SCRAPY_SETTINGS_MODULE" in os.environ
    try:
        settings = get_project_settings()
    except Exception as error:
        raise CorpusError(f"Cannot load the Scrapy project's settings. {describe(error)}") from None
    finally:
        if not had_module:  # Scrapy sets it, which would tie a notebook to this project for good.
            os.environ.pop("SCRAPY_SETTINGS_MODULE", None)
    for pair in pairs or ():
        name, equals, value = pair.partition("=")
        if not equals:
            raise CorpusError(f"Write -s {pair} as -s NAME=VALUE.")
        settings.set(name.strip(), value, "cmdline")
    for name, value in options.items():
        if value is not None:
            settings.set(f"CORPUS_{name.upper()}", value, "cmdline")
    complete(settings)
    return settings


def complete(settings: BaseSettings) -> None:
    """Add Corpusmith's defaults, then refuse settings that are misspelt or make no sense."""
    for name in settings:
        if str(name).startswith("CORPUS_") and name not in DEFAULTS:
            raise CorpusError(f"There is no setting {name}.{suggest(str(name), DEFAULTS)}")
    settings.setdict(dict(DEFAULTS), "default")
    for name, default in (vars(default_settings) | dict(SCRAPY_DEFAULTS) | dict(DEFAULTS)).items():
        kind = _KINDS.get(name, type(default))
        if name.isupper() and kind in _READERS and settings.getpriority(name):
            _check(settings, name, kind)
    if settings.getfloat("CORPUS_MIN_PROBABILITY") > 1:
        raise CorpusError("CORPUS_MIN_PROBABILITY must lie between 0 and 1.")
    opt_out_kinds(settings)


def _check(settings: BaseSettings, name: str, kind: type) -> None:
    if settings[name] is None or name == "TELNETCONSOLE_ENABLED":
        return
    read, wanted = _READERS[kind]
    try:
        value = read(settings, name)
        if kind not in (int, float) or name.endswith(_MAY_BE_NEGATIVE) or 0 <= value < math.inf:
            return
    except (TypeError, ValueError):
        pass
    raise CorpusError(f"The setting {name} must be {wanted}, not {settings[name]!r}.")


def ip_delay(settings: BaseSettings) -> float:
    """The seconds between two requests to one IP address."""
    if settings["CORPUS_IP_DELAY"] is None:
        return min(settings.getfloat("DOWNLOAD_DELAY"), 1) / 8
    return settings.getfloat("CORPUS_IP_DELAY")


def agent_of(settings: BaseSettings) -> str:
    """The name by which robots.txt and robots meta tags address this crawler."""
    agent = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or "corpusmith"
    return str(agent).split("/")[0].split(" ")[0].lower()


def plain_values(settings: BaseSettings) -> dict[str, Any]:
    """The changed settings that can be sent to a worker process."""
    values = {}
    for name, value in settings.copy_to_dict().items():
        if name != "CORPUS_STORE" and (name in DEFAULTS or settings.getpriority(name)):
            with suppress(pickle.PicklingError, TypeError, AttributeError):
                if b"__main__" not in pickle.dumps(value):
                    values[str(name)] = value
            if name in DEFAULTS and name not in values:
                raise CorpusError(
                    f"{name} must name a class that workers can import from a module."
                )
    return values
