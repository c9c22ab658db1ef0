"""Options that several commands have, and the settings and store that they lead to."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from corpusmith.errors import CorpusError, describe

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from corpusmith.stores.base import Store

StoreOption = Annotated[
    str | None, Option("--store", help="A SQLite file or a mongodb:// URI. [default: corpus.db]")
]
LanguageOption = Annotated[
    str | None, Option("--language", "-l", help="ISO 639 codes, such as gsw or de,fr.")
]
ConfigOption = Annotated[str | None, Option("--config", "-c", help="A config file in JSON.")]
SetOption = Annotated[
    list[str] | None,
    Option("--set", "-s", metavar="NAME=VALUE", help="Set a Scrapy or Corpusmith setting."),
]
SinceOption = Annotated[
    str | None, Option("--since", metavar="DATE", help="Only from this crawl date on.")
]
BeforeOption = Annotated[
    str | None, Option("--before", metavar="DATE", help="Only before this crawl date.")
]


def load_settings(pairs: list[str] | None = None, **options: Any) -> "Settings":
    """Those of the surrounding Scrapy project or the ready one. `options` are CORPUS_ settings."""
    from scrapy.settings import Settings
    from scrapy.utils.project import get_project_settings, inside_project

    from corpusmith.settings import complete

    try:
        settings = get_project_settings() if inside_project() else Settings()
    except Exception as error:
        raise CorpusError(f"Cannot load the Scrapy project's settings. {describe(error)}") from None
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


@contextmanager
def store_of(settings: "Settings", create: bool = False) -> Iterator["Store"]:
    from corpusmith.settings import store_location
    from corpusmith.stores import open_store

    location, store_class = store_location(settings), settings["CORPUS_STORE_CLASS"]
    with closing(open_store(location, create=create, store_class=store_class)) as store:
        yield store


def plural(count: int, noun: str) -> str:
    several = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else several}"
