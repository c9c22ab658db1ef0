"""crawl, replay and rebuild."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from corpusmith.cli.discovery import SearxngOption
from corpusmith.cli.options import (
    BeforeOption,
    ConfigOption,
    LanguageOption,
    SetOption,
    SinceOption,
    StoreOption,
    settings_of,
    store_of,
)
from corpusmith.errors import CorpusError
from corpusmith.reports.terminal import counted, plural, tell

if TYPE_CHECKING:
    from scrapy.settings import Settings

_LIVE = "corpusmith.spiders.live.LiveSpider"
_REPLAY = "corpusmith.spiders.replay.ReplaySpider"
ScopeOption = Annotated[
    str | None, Option(help="site: stay on the seeds' hosts. web: follow links anywhere.")
]


def crawl(
    seeds: Annotated[
        list[str] | None, Argument(help="URLs, or files of URLs. Without any, carry on.")
    ] = None,
    language: LanguageOption = None,
    config: ConfigOption = None,
    store: StoreOption = None,
    scope: ScopeOption = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="REGEX", help="Do not fetch URLs that contain this.")
    ] = None,
    include: Annotated[
        list[str] | None, Option(metavar="REGEX", help="Fetch only URLs that contain this.")
    ] = None,
    rounds: Annotated[
        int, Option(min=1, help="Crawl this many times, searching for new seeds in between.")
    ] = 1,
    queries: Annotated[int, Option(min=1, help="The number of queries a round.")] = 10,
    searxng: SearxngOption = None,
    setting: SetOption = None,
) -> None:
    """Crawl live sites into the store."""
    import asyncio

    from corpusmith.cli.discovery import find_seeds
    from corpusmith.cli.runner import Runner

    settings = settings_of(
        setting, language=language, config=config, store=store, scope=scope, searxng_url=searxng,
        exclude=exclude or None, include=include or None,
    )  # fmt: skip
    if rounds > 1:
        from corpusmith.discovery.engines import search_engine

        search_engine(settings)
    runner = Runner(settings)

    async def work() -> None:
        went_well = await runner.crawl(_LIVE, seeds=seeds)
        for _ in range(rounds - 1):
            if went_well:
                await asyncio.to_thread(find_seeds, settings, queries)
                went_well = await runner.crawl(_LIVE)

    runner.run(work)


def replay(
    sources: Annotated[
        list[str] | None,
        Argument(help="Archives, datasets, PDF, text or HTML files; folders, globs or URLs."),
    ] = None,
    index: Annotated[
        str | None, Option(help="commoncrawl, wayback, or the URL of a CDX API.")
    ] = None,
    url: Annotated[
        str | None, Option(help="A pattern for the index, or where the files came from.")
    ] = None,
    date: Annotated[
        str | None, Option(help="The date of files that state none. [default: each file's time]")
    ] = None,
    columns: Annotated[
        str | None, Option(help="A dataset's columns, as text=NAME,author=NAME,published=NAME.")
    ] = None,
    since: SinceOption = None,
    before: BeforeOption = None,
    language: LanguageOption = None,
    config: ConfigOption = None,
    store: StoreOption = None,
    scope: ScopeOption = None,
    dask: Annotated[
        str | None, Option(metavar="ADDRESS", help="Spread the files over a Dask cluster.")
    ] = None,
    setting: SetOption = None,
) -> None:
    """Replay web archives, datasets and files into the store."""
    from corpusmith.cli.runner import Runner

    settings = settings_of(setting, language=language, config=config, store=store, scope=scope)
    options = {"url": url, "date": date, "columns": columns, "since": since, "before": before}
    if dask:
        options |= {"language": language, "config": config, "scope": scope}
        arguments = [f"--{name}={value}" for name, value in options.items() if value is not None]
        if index or not sources:
            raise CorpusError("--dask spreads files, so it needs files and no --index.")
        pairs = [
            "CORPUS_WORKERS=1",
            *(pair for pair in setting or () if not pair.startswith("CORPUS_STORE=")),
        ]
        _replay_on_cluster(dask, sources, arguments + [f"--set={pair}" for pair in pairs], settings)
    else:
        runner = Runner(settings)
        runner.run(lambda: runner.crawl(_REPLAY, source=sources, index=index, **options))


def _replay_on_cluster(
    address: str, names: list[str], arguments: list[str], settings: "Settings"
) -> None:
    from pathlib import Path

    from corpusmith.config.project import store_location
    from corpusmith.corpus.runs.job import Job
    from corpusmith.http.client import Client
    from corpusmith.sources.cluster import FileReplay, replay_on_cluster
    from corpusmith.sources.inputs import find_inputs, with_listed_files
    from corpusmith.stores.locations import is_mongodb

    location = store_location(settings)
    if not (is_mongodb(location) or settings["CORPUS_STORE_CLASS"]):
        raise CorpusError("--dask needs a store that all workers can reach. Give a mongodb:// URI.")
    inputs = find_inputs(names)
    data_url = settings["CORPUS_COMMON_CRAWL_DATA"]
    if any(source.is_saved_page for source in inputs.files):
        raise CorpusError("--dask takes no saved HTML. Replay that without it.")
    sources = list(with_listed_files(inputs.files, Client.for_archives(settings), data_url))
    if inputs.left_out:
        tell(f"Left out: {counted(inputs.left_out)}")
    with store_of(settings, create=True) as store:
        Job.resolve(settings, store)
    files = [source.location for source in sources]
    task = FileReplay(arguments, str(Path.cwd()), location)
    _report_on_the_files(replay_on_cluster(address, files, task), len(files))


def _report_on_the_files(results: Iterable[tuple[str, int, str]], total: int) -> None:
    """Each result has a file, an exit code and the messages."""
    from corpusmith.urls.parsing import redact

    failures = []
    for number, (file, code, messages) in enumerate(results, 1):
        tell(
            f"[{number}/{total}] {redact(file)}: "
            f"{'failed' if code else messages.partition(chr(10))[0]}"
        )
        if code:
            failures.append(f"{redact(file)}: {messages.rpartition('Error: ')[2]}")
    if failures:
        raise CorpusError(
            "\n".join(
                [f"{plural(len(failures), 'file')} could not be replayed in full.", *failures]
            )
        )


def rebuild(
    language: LanguageOption = None,
    config: ConfigOption = None,
    status: Annotated[str | None, Option(help="Only the pages with this status.")] = None,
    store: StoreOption = None,
    setting: SetOption = None,
) -> None:
    """Run extraction and the pipelines over the stored pages again, offline."""
    from corpusmith.cli.runner import Runner

    runner = Runner(settings_of(setting, language=language, config=config, store=store))
    runner.run(lambda: runner.crawl(_REPLAY, rebuild=status or "all"))


COMMANDS = (crawl, replay, rebuild)
