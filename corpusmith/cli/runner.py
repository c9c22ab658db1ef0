"""Run spiders with a progress display and a closing summary."""

import asyncio
import gc
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from typing import Any

import typer
from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import SETTINGS_PRIORITIES, Settings
from scrapy.utils.misc import load_object
from twisted.internet.task import LoopingCall

from corpusmith.cli.options import store_of
from corpusmith.crawl.handover import HANDED_OVER, HANDED_OVER_STAT
from corpusmith.crawl.shutdown import ERROR_STAT
from corpusmith.encoding.controls import printable
from corpusmith.errors import CorpusError
from corpusmith.reports.summary import closing_lines
from corpusmith.reports.terminal import counted, plural

_INTERRUPTED = 130

_REDRAW_SECONDS = 0.25


class _ConsoleHandler(logging.Handler):
    """Prints warnings above the progress line. Reported errors come once, at the end."""

    def __init__(self, console: Console) -> None:
        super().__init__(logging.WARNING)
        self._console = console

    def emit(self, record: logging.LogRecord) -> None:
        if not hasattr(record, "reported"):
            self._console.print(Text(printable(self.format(record)), "yellow"))


class Runner:
    """Runs the crawls of one command in this process."""

    def __init__(self, settings: Settings) -> None:
        gc.freeze()  # The modules that are loaded by now need not be searched for garbage.
        self.settings = settings
        self.console = Console(
            stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True
        )
        self._crawlers: list[Crawler] = []
        self._began = time.monotonic()
        chosen_level = (settings.getpriority("LOG_LEVEL") or 0) > SETTINGS_PRIORITIES["project"]
        self._logs_to_terminal = chosen_level and not settings["LOG_FILE"]
        if not self._logs_to_terminal:
            logging.root.addHandler(_ConsoleHandler(self.console))
        if quiet := not (chosen_level or settings["LOG_FILE"]):
            settings.setdict({"LOG_INSTALL_ROOT_HANDLER": False, "LOG_VERSIONS": []}, "cmdline")
        self._process = AsyncCrawlerProcess(settings)
        if quiet:
            for name in ("", "scrapy"):
                logging.getLogger(name).setLevel(logging.WARNING)

    async def crawl(self, spider: str, **arguments: Any) -> bool:
        """Return whether the crawl ended by itself and without an error."""
        crawler = Crawler(load_object(spider), self.settings)
        given = {name: value for name, value in arguments.items() if value}
        self._crawlers.append(crawler)
        await self._process.crawl(crawler, **given)
        return crawler.stats.get_value("finish_reason") not in ("shutdown", "error", HANDED_OVER)

    def run(self, work: Callable[[], Awaitable[object]]) -> None:
        from twisted.internet import reactor

        spinner = Spinner("dots")
        console = Console(quiet=True) if self._logs_to_terminal else self.console
        # Without a thread to redraw it, the workers can start as copies of this process.
        with Live(
            console=console,
            transient=True,
            auto_refresh=False,
            get_renderable=lambda: self._progress(spinner),
        ) as live:
            LoopingCall(live.refresh).start(_REDRAW_SECONDS, now=False)
            task = asyncio.ensure_future(work())
            task.add_done_callback(lambda _: _stop(reactor))
            self._process.start(stop_after_crawl=False)
        self._close(task.exception() if task.done() else None, interrupted=not task.done())

    def _stats(self) -> Iterator[dict[str, Any]]:
        for crawler in self._crawlers:
            with suppress(RuntimeError):  # It has not started.
                yield dict(crawler.stats.get_stats())

    def _counts(self, prefix: str) -> Counter[str]:
        counts = Counter[str]()
        for stats in self._stats():
            for name, value in stats.items():
                if name.startswith(prefix) and value:
                    counts[name.removeprefix(prefix)] += value
        return counts

    def _headline(self) -> str:
        gains = {"new sentence": "sentences/new", "record": "records", "statement": "statements"}
        totals = {noun: self._counts(f"corpus/{name}").total() for noun, name in gains.items()}
        parts = [plural(n, noun) for noun, n in totals.items() if n or noun == "new sentence"]
        pages = self._counts("corpus/pages/").total()
        return (
            f"{plural(pages, 'page')} in {time.monotonic() - self._began:,.0f} s: "
            f"{', '.join(parts)}"
        )

    def _progress(self, spinner: Spinner) -> Spinner:
        activity = ""
        with suppress(AttributeError, IndexError, RuntimeError):
            activity = f"; {self._crawlers[-1].spider.activity()}"  # type: ignore[union-attr]
        spinner.text = Text(
            printable(self._headline() + activity), no_wrap=True, overflow="ellipsis"
        )
        return spinner

    def _close(self, error: BaseException | None, interrupted: bool) -> None:
        if error and not isinstance(error, CorpusError):
            raise error
        errors = [message for stats in self._stats() for message in stats.get(ERROR_STAT, ())]
        if error:
            errors.append(str(error))
        self._print_the_summary(has_failed=bool(errors))
        if errors:
            raise CorpusError(printable("\n".join(errors)))
        if interrupted or any(stats.get("finish_reason") == "shutdown" for stats in self._stats()):
            self.console.print("Stopped. The same command carries on from here.")
            raise typer.Exit(_INTERRUPTED)

    def _print_the_summary(self, has_failed: bool) -> None:
        if seeds := self._counts(HANDED_OVER_STAT).total():
            self.console.print(
                f"A crawl is running on this store. It takes {plural(seeds, 'seed')} more, "
                "under its own settings."
            )
        elif self._counts("corpus/pages/") or not has_failed:
            for line in self._summary():
                self.console.print(printable(line))

    def _summary(self) -> Iterator[str]:
        yield f"{self._headline()}."
        for title, prefix in (
            ("Pages", "pages"),
            ("Sentences dropped", "sentences/dropped"),
            ("Left out", "replay"),
            ("Hosts", "hosts"),
        ):
            if counts := self._counts(f"corpus/{prefix}/"):
                yield f"  {title}: {counted(dict(counts.most_common()))}"
        if requests := self._counts("corpus/requests/"):
            made = requests["all"]
            useful = requests["with new text"]
            yield f"  Requests: {made:,}, of which {useful:,} gave new text"
        if opt_outs := self._counts("corpus/opt_outs/"):
            yield f"  Pages that opted out: {counted(opt_outs)} (see CORPUS_OPT_OUTS)"
        if removed := self._counts("corpus/sentences/removed").total():
            yield f"  Sentences removed: {removed:,}"
        with suppress(CorpusError), store_of(self.settings) as store:
            yield from closing_lines(
                store, self._counts("corpus/pages/"), self._crawlers[-1].spidercls.name == "live"
            )


def _stop(reactor: Any) -> None:
    with suppress(RuntimeError):  # Ctrl-C has stopped it already.
        reactor.stop()
