"""Options that several commands have, and the settings and store that they lead to."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from inspect import Parameter, Signature, signature
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Option

from corpusmith.errors import CorpusError
from corpusmith.exports.filters import FILTERS

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from corpusmith.stores.base import Store

Command = TypeVar("Command", bound=Callable[..., None])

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


def with_filters(kind: str = "", but: str = "") -> Callable[[Command], Command]:
    """Give a command that takes `**filters` an option for each filter that applies to `kind`."""

    def extend(command: Command) -> Command:
        *parameters, _ = signature(command).parameters.values()
        for name, described in FILTERS.items():
            if name not in but.split() and (not kind or kind in described.applies_to.split()):
                details = dict(described.option or {})
                option = Option(*details.pop("names", ()), help=described.help, **details)
                hint = Annotated[described.typed_as, option]  # type: ignore[name-defined]
                parameters.append(
                    Parameter(
                        name, Parameter.KEYWORD_ONLY, default=described.default, annotation=hint
                    )
                )
        # Typer reads a command's options from these two.
        command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return extend


def settings_of(pairs: list[str] | None = None, **options: Any) -> "Settings":
    from corpusmith.config.settings import load_settings

    return load_settings(pairs, **options)


@contextmanager
def store_of(settings: "Settings", create: bool = False) -> Iterator["Store"]:
    from corpusmith.corpus.opening import open_configured

    with closing(open_configured(settings, create)) as store:
        yield store


def url_filter_of(store: "Store", settings: "Settings") -> Callable[[str], str | None]:
    """That of the store's crawls, or the default one if its module is not at hand."""
    from corpusmith.corpus.runs.remembered import Remembered
    from corpusmith.frontier.links import LinkGate
    from corpusmith.urls.parsing import without_noise

    settings = settings.copy()
    settings.setdict(Remembered(settings, store).recalled, "cmdline")
    try:
        return LinkGate.from_settings(settings).fix
    except CorpusError:
        return without_noise
