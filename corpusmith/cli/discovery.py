"""queries, search and seeds."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from corpusmith.cli.options import LanguageOption, SetOption, StoreOption, settings_of, store_of
from corpusmith.errors import CorpusError
from corpusmith.reports.terminal import plural, print_lines, tell

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from corpusmith.stores.base import Store

SearxngOption = Annotated[
    str | None, Option("--searxng", metavar="URL", help="A SearXNG instance to search with.")
]


def queries(
    count: Annotated[int, Option("--count", "-n", min=1)] = 10,
    sentences: Annotated[
        Path | None,
        Option(
            "--from", metavar="FILE", help="Use these sentences, one a line, and not the corpus."
        ),
    ] = None,
    language: LanguageOption = None,
    store: StoreOption = None,
    setting: SetOption = None,
) -> None:
    """Make search queries from the corpus, store them and print them."""
    made = _make_queries(settings_of(setting, store=store, language=language), count, sentences)
    if not made:
        raise CorpusError(
            "These sentences give no new query. Crawl more, or give sentences with --from FILE."
        )
    print_lines(made)


def _with_language(settings: "Settings", store: "Store") -> "Settings":
    from corpusmith.language.codes import language_codes
    from corpusmith.stores.base import recall

    settings = settings.copy()
    given = settings["CORPUS_LANGUAGE"] or recall(store, "job", {}).get("languages", [])
    settings.set("CORPUS_LANGUAGE", language_codes(given), "cmdline")
    return settings


def _make_queries(settings: "Settings", count: int, file: Path | None = None) -> list[str]:
    from corpusmith.config.parts import build_part
    from corpusmith.discovery.queries import make_queries, newest_sentences
    from corpusmith.files.reading import read_text
    from corpusmith.text.normalizer import DefaultNormalizer

    lines = list(map(DefaultNormalizer().normalize, read_text(file).split("\n"))) if file else None
    with store_of(settings, create=bool(file)) as store:
        settings = _with_language(settings, store)
        creator = build_part(settings, "CORPUS_SEED_CREATOR", "queries")
        return make_queries(store, creator, lines or newest_sentences(store), count)


def search(
    queries: Annotated[
        list[str] | None, Argument(help="By default, the stored queries not used yet.")
    ] = None,
    searxng: SearxngOption = None,
    store: StoreOption = None,
    setting: SetOption = None,
) -> None:
    """Search the web, and queue the results as seeds."""
    if not _search(settings_of(setting, store=store, searxng_url=searxng), queries):
        raise CorpusError("There are no unused queries. Make some with `corpusmith queries`.")


def _search(settings: "Settings", given: list[str] | None = None) -> int:
    from corpusmith.discovery import search as searching
    from corpusmith.discovery.engines import search_engine

    search_engine(settings)  # A mistake in its settings must not leave an empty store behind.
    with store_of(settings, create=bool(given)) as store:
        engine = search_engine(_with_language(settings, store))
        texts = given or searching.unused_queries(store)
        for query, urls, queued in searching.search(store, engine, texts, settings):
            tell(f"{query}: {plural(urls, 'URL')}, {queued} queued")
        return len(texts)


def find_seeds(settings: "Settings", count: int) -> None:
    _make_queries(settings, count)
    _search(settings)


def seeds(
    min_sentences: Annotated[
        int, Option(min=1, help="Only the hosts that gave at least this many.")
    ] = 1,
    store: StoreOption = None,
    setting: SetOption = None,
) -> None:
    """Queue the hosts that gave sentences in a replay as seeds, and list them."""
    from corpusmith.discovery.yielded import queue_hosts, yielding_hosts

    with store_of(settings_of(setting, store=store)) as opened:
        hosts = yielding_hosts(opened, min_sentences)
        if not hosts:
            enough = plural(min_sentences, "sentence")
            raise CorpusError(f"No host has given {enough} in a replay into {opened.name}.")
        queued = queue_hosts(opened, hosts)
    print_lines(f"{host.host}\t{host.sentences}" for host in hosts)
    tell(f"{plural(queued, 'URL')} of {plural(len(hosts), 'host')} queued. Run `corpusmith crawl`.")


COMMANDS = (queries, search, seeds)
