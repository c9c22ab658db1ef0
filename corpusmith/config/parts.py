"""Build the replaceable parts that settings name by dotted path."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from corpusmith.errors import CorpusError, describe

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings


def load_class(origin: str, path: Any) -> Any:
    """Import a class. `origin` tells the user where its path came from."""
    if not isinstance(path, str):
        return path
    module, _, name = path.rpartition(".")
    try:
        return getattr(import_module(module), name)
    except CorpusError:
        raise
    except Exception as error:
        raise CorpusError(f"{origin}: cannot load {path!r}. {describe(error)}") from None


def check_components(settings: "BaseSettings") -> None:
    """Name a component that cannot be imported, before Scrapy fails on it with a traceback."""
    for name in ("DOWNLOADER_MIDDLEWARES", "ITEM_PIPELINES", "SPIDER_MIDDLEWARES"):
        load_enabled(settings, name)


def load_enabled(settings: "BaseSettings", name: str) -> None:
    for path, order in settings.getdict(name).items():
        if order is not None:
            load_class(name, path)


def build_part(settings: "BaseSettings", setting: str, *members: str) -> Any:
    """Call the class's `from_settings` if it has one, and check that the part has `members`."""
    cls = load_class(setting, settings[setting])
    try:
        part = cls.from_settings(settings) if hasattr(cls, "from_settings") else cls()
    except CorpusError:
        raise
    except Exception as error:
        raise CorpusError(
            f"{setting}: cannot build {settings[setting]}. {describe(error)}"
        ) from None
    if missing := [member for member in members if not hasattr(part, member)]:
        raise CorpusError(f"{setting}: {settings[setting]} lacks {' and '.join(missing)}.")
    return part
