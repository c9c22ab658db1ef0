"""What the workbench's pages share."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from flask import current_app, request
from scrapy.settings import Settings

from corpusmith.config.project import store_location
from corpusmith.corpus.edit.tallies import sentence_counts
from corpusmith.corpus.opening import open_configured
from corpusmith.corpus.runs.crawlers import running
from corpusmith.errors import CorpusError
from corpusmith.search.index import Index, open_index
from corpusmith.search.updating import update_index
from corpusmith.sources.stored import refuse_without_bodies
from corpusmith.stores.base import Store
from corpusmith.stores.rows import LabelRow
from corpusmith.workbench.tasks import BackgroundTask

_WAIT_FOR_THE_INDEX = 3.0


class Busy(Exception):
    """A page has to wait for a task."""

    def __init__(self, title: str, task: BackgroundTask) -> None:
        self.title = title
        self.task = task


class Notice(NamedTuple):
    """A message for the next page that is shown."""

    text: str
    is_refusal: bool


class Step(NamedTuple):
    """A verdict, with the label that its sentence had before, if any."""

    key: bytes
    page: int
    asked: str
    text: str
    label: str
    earlier: str
    removed: LabelRow | None = None
    """The label as it was, if this step has removed it."""


class BeforeRebuild(NamedTuple):
    """What is needed to tell what a rebuild has changed."""

    time: float
    sentences: int


class Bench:
    """The store, the running tasks and the verdicts of one workbench."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.tasks: dict[str, BackgroundTask] = {}
        """The latest of each name."""
        self.notice: Notice | None = None
        """For the next page to show."""
        self._shown_notice: Notice | None = None
        self.before_rebuild = BeforeRebuild(0, 0)
        self.publish_form: dict[str, str] = {}
        """As it was last sent."""
        self.steps = defaultdict[str, list[Step]](list)
        """The verdicts that can be undone, by queue."""
        self.judging = threading.Lock()
        self._local = threading.local()
        self._lock = threading.Lock()

    @property
    def store(self) -> Store:
        """Each of the server's threads has a connection of its own."""
        if not hasattr(self._local, "store"):
            self._local.store = open_configured(self.settings)
        store: Store = self._local.store
        return store

    def running(self, name: str) -> BackgroundTask | None:
        task = self.tasks.get(name)
        return task if task and task.is_running() else None

    def start(self, name: str, work: Callable[[Store, BackgroundTask], Any]) -> BackgroundTask:
        """If a task of this name is running, return that instead."""

        def with_store(task: BackgroundTask) -> Any:
            with closing(open_configured(self.settings)) as store:
                return work(store, task)

        return self._start(name, with_store)

    def start_command(self, *arguments: str) -> BackgroundTask:
        location = store_location(self.settings)
        return self._start(arguments[0], lambda task: task.run_command(location, arguments))

    def _start(self, name: str, work: Callable[[BackgroundTask], Any]) -> BackgroundTask:
        with self._lock:
            task = self.tasks[name] = self.running(name) or BackgroundTask(work)
        return task

    def start_indexing(self) -> BackgroundTask:
        return self.start("index", lambda store, task: update_index(store, task.report))

    @contextmanager
    def index(self) -> Iterator[Index]:
        """Up to date with the store, or else `Busy` is raised."""
        # One that is under way may have begun before the latest change, so another follows it.
        task = self.running("index")
        if not (task and task.is_running(_WAIT_FOR_THE_INDEX)):
            task = self.start_indexing()
            task.is_running(_WAIT_FOR_THE_INDEX)
        if task.is_running():
            raise Busy("Bringing the search index up to date", task)
        if task.error:
            raise CorpusError(task.error)
        with open_index(self.store) as index:
            yield index

    def tell(self, text: str) -> None:
        self.notice = Notice(text, is_refusal=False)

    def refuse(self, reason: object) -> None:
        self.notice = Notice(str(reason), is_refusal=True)

    def take_notice(self) -> Notice | None:
        notice = self.notice
        self.notice = None
        self._shown_notice = notice or self._shown_notice
        return notice

    def repeat_notice(self) -> None:
        self.notice = self.notice or self._shown_notice

    def clear_notice(self) -> None:
        self.notice = self._shown_notice = None

    def is_crawling(self) -> bool:
        """A rebuild counts too, and so does a crawl that the workbench did not start."""
        return bool(running(self.store) or self.running("crawl") or self.running("rebuild"))

    def start_rebuild(self, *options: str) -> None:
        if self.is_crawling():
            raise CorpusError(
                "A rebuild cannot run beside a crawl or another one. Stop that first."
            )
        refuse_without_bodies(self.store)
        self.tasks.pop("teach", None)
        self.before_rebuild = BeforeRebuild(time.time(), sum(sentence_counts(self.store).values()))
        self.start_command("rebuild", *options)

    def close(self) -> None:
        for task in list(self.tasks.values()):
            task.stop()


def here(anchor: str = "") -> str:
    """This page's address within the workbench, for a link that is to lead back to it."""
    return request.full_path.removeprefix("/") + (anchor and f"#{anchor}")


def back_address() -> str | None:
    """Of the page that the user came from. `back` is relative, so it cannot lead elsewhere."""
    back = request.values.get("back")
    return back and f"{request.script_root}/{back}"


def bench() -> Bench:
    """That of the request's app."""
    shared: Bench = current_app.extensions["bench"]
    return shared
