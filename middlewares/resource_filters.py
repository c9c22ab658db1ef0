"""Run the config's resource filters."""

import asyncio
import atexit
import json
import pickle
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, NotConfigured
from scrapy.http import Response

from corpusmith.config.file import FilterEntry
from corpusmith.config.parts import load_class
from corpusmith.corpus.runs.job import Job
from corpusmith.crawl.checkpoints import Checkpoints
from corpusmith.crawl.services import service
from corpusmith.crawl.shutdown import Shutdown
from corpusmith.errors import CorpusError, describe
from corpusmith.frontier.tickets import Ticket
from corpusmith.stores.rows import PageRow
from corpusmith.stores.thread import StoreThread
from corpusmith.urls.parsing import resolve, url_key
from corpusmith.values.page import PLAIN_LINK, Outcome, Page, Record
from corpusmith.values.resource_filters import Resource, ResourceFilter

_BUILT: dict[str, ResourceFilter] = {}


@dataclass(frozen=True)
class LoadedFilter:
    """A filter with a thread of its own, so that it need not be thread-safe."""

    name: str
    parallel: bool
    filter: ResourceFilter
    thread: ThreadPoolExecutor

    @classmethod
    def build(cls, entry: FilterEntry, place: str) -> Self:
        name = entry.name or entry.path.rpartition(".")[2]
        key = json.dumps([entry.path, place, name, entry.options], sort_keys=True)
        if key not in _BUILT:
            filter_class = load_class(place, entry.path)
            if not (isinstance(filter_class, type) and issubclass(filter_class, ResourceFilter)):
                raise CorpusError(f"{place}: {entry.path} is not a corpusmith.ResourceFilter.")
            try:
                _BUILT[key] = filter_class(entry.options)
            except Exception as error:
                raise CorpusError(f"{place}: cannot build {name}. {describe(error)}") from None
            atexit.register(_BUILT[key].shutdown)
        return cls(name, entry.parallel, _BUILT[key], ThreadPoolExecutor(1, name))

    def call(self, method: str, *arguments: Any) -> asyncio.Future[Any]:
        def work() -> Any:
            try:
                result = getattr(self.filter, method)(*arguments)
                pickle.dumps(result)  # It has to reach a worker.
            except Exception as error:
                raise CorpusError(f"resource filter {self.name}: {describe(error)}") from error
            return result

        return asyncio.get_running_loop().run_in_executor(self.thread, work)


class ResourceFilterMiddleware:
    """Calls each filter before a request, and again with the page."""

    def __init__(
        self,
        members: list[LoadedFilter],
        text_fields: list[str],
        store: StoreThread,
        shutdown: Shutdown,
    ) -> None:
        self.members = members
        self.text_fields = text_fields
        self.store = store
        self.shutdown = shutdown
        self._set_up: list[LoadedFilter] = []

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        job = service(crawler, Job)
        entries = job.config.resource_filters
        if not entries:
            raise NotConfigured
        places = (f"{job.config_path}, resource_filters[{n}]" for n in range(len(entries)))
        members = list(map(LoadedFilter.build, entries, places))
        fields = job.config.text_fields
        middleware = cls(members, fields, service(crawler, StoreThread), service(crawler, Shutdown))
        crawler.signals.connect(middleware.spider_opened, signals.spider_opened)
        crawler.signals.connect(middleware.spider_closed, signals.spider_closed)
        service(crawler, Checkpoints).gates.append(middleware)
        return middleware

    async def spider_opened(self) -> None:
        try:
            for member in self.members:
                await member.call("setup")
                self._set_up.append(member)
        except CorpusError as error:
            self.shutdown.report(str(error))
            raise CloseSpider("error") from None

    async def spider_closed(self) -> None:
        for member in self._set_up:
            try:
                await member.call("finish")
            except CorpusError as error:
                self.shutdown.report(str(error))

    async def approve(self, ticket: Ticket, request: Request) -> None:
        resource = request.meta["resource"] = Resource(ticket.row.url)
        request.meta["filters"] = await self._run_all("apply", resource)

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for item in result:
            if isinstance(item, Page) and item.outcome is not Outcome.UNCHANGED:
                request = getattr(response, "request", None)
                if resource := request and request.meta.get("resource"):
                    await self._call_back(item, resource)
            yield item

    async def _call_back(self, page: Page, resource: Resource) -> None:
        keys = {"key": [url_key(url) for url in page.links]}
        known = {
            key
            for (key,) in await self.store.run(lambda store: store.select(PageRow, ["key"], keys))
        }
        new = {url: page.links.pop(url) for url in list(page.links) if url_key(url) not in known}
        resource.records = page.records
        resource.links = list(new)
        resource.extra["original"] = deepcopy(
            {"records": resource.records, "links": resource.links}
        )
        texts = self._texts(page.records)
        try:
            await self._run_all("callback", resource)
        except CorpusError as error:
            page.fail(str(error))
            page.links |= new
            return
        page.records = [
            record if isinstance(record, Record) else Record(page.extractor, record)
            for record in resource.records
        ]
        links = filter(None, (resolve(link, page.url) for link in resource.links))
        page.links |= {link: new.get(link, PLAIN_LINK) for link in links}
        self._follow_the_records(page, texts)

    def _follow_the_records(self, page: Page, texts: Sequence[str]) -> None:
        """What a filter takes out of a record's `texts` must not reach the corpus as sentences."""
        changed = self._texts(page.records)
        if changed != texts:
            for text in texts:
                page.text = page.text.replace(text, "", 1)
            page.text = "\n".join([page.text, *changed]).strip()

    def _texts(self, records: list[Record]) -> list[str]:
        return [text for record in records for text in record.texts(self.text_fields)]

    async def _run_all(self, method: str, resource: Resource) -> dict[str, Any]:
        results = {}
        beside = []
        try:
            for member in self.members:
                if member.parallel:
                    beside.append(member.call(method, deepcopy(resource)))
                else:
                    results[member.name] = await member.call(method, resource)
        finally:
            outcomes = await asyncio.gather(*beside, return_exceptions=True)
        for outcome in outcomes:
            if isinstance(outcome, CorpusError):
                raise outcome
        return results
