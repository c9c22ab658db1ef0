"""Replay web archives, or rebuild a corpus from the pages in its store."""

import asyncio
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import replace

from scrapy import Request
from scrapy.http import Response

from corpusmith import signals
from corpusmith.corpus.commit.committer import Receipt
from corpusmith.corpus.runs.job import Job
from corpusmith.corpus.runs.remembered import finish_rebuild
from corpusmith.crawl import stats
from corpusmith.crawl.first_look.planning import plan_mining
from corpusmith.crawl.policies import Policies
from corpusmith.crawl.presence import Presence
from corpusmith.crawl.scrapy_internals import process_item
from corpusmith.crawl.services import service
from corpusmith.crawl.shortcut import Shortcut, is_watched
from corpusmith.crawl.spider import CorpusSpider
from corpusmith.crawl.threads import in_thread
from corpusmith.errors import CorpusError, describe
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.policies import LARGEST_POLICY
from corpusmith.frontier.replan import unplan
from corpusmith.frontier.tickets import Purpose, Ticket
from corpusmith.http.client import Client
from corpusmith.http.headers import headers_of, may_be_text, media_type, values_of, worth_keeping
from corpusmith.sources.capture import Capture, ReplayTask, Step, StoredItem, in_batches
from corpusmith.sources.cdx import INDEXES
from corpusmith.sources.formats.columns import parse_columns
from corpusmith.sources.inputs import Source, find_inputs, with_listed_files
from corpusmith.sources.places import FilePlace
from corpusmith.sources.replay import Options, Replay
from corpusmith.sources.stored import NOT_AT_HAND, mined_sources, rebuild_tasks
from corpusmith.stores.base import Store
from corpusmith.stores.rows import ArchiveRow, Hold
from corpusmith.urls.logins import Logins
from corpusmith.urls.parsing import origin_of, resolve, without_passwords
from corpusmith.values.dates import Span, parse_date
from corpusmith.values.page import Page, Status, status_named


class ReplaySpider(CorpusSpider):
    """Feeds captures or stored pages through the same steps as live pages."""

    name = "replay"
    live = False
    ARGUMENTS = ("source", "index", "url", "date", "since", "before", "columns", "rebuild")
    source: str | list[str] = ""
    index = url = date = since = before = columns = ""
    rebuild = ""
    """The status of the pages to rebuild, or "all" for every page."""
    _replay: Replay | None = None

    @property
    def rebuilding(self) -> bool:
        return bool(self.rebuild)

    @property
    def may_change_language(self) -> bool:
        return self.rebuild == "all"

    def read_arguments(self, job: Job, store: Store | None, logins: Logins) -> None:
        names = [self.source] if isinstance(self.source, str) else self.source
        self._inputs = find_inputs(map(logins.take, filter(None, names)))
        self._sources = self._inputs.files
        parse_columns(self.columns)
        self.index = logins.take(self.index)
        self.url = without_passwords(self.url)
        data_url = self.settings["CORPUS_COMMON_CRAWL_DATA"]
        self._data_url = logins.take(data_url) if data_url else None
        since, before, self._date = (
            parse_date(date) if date else None for date in (self.since, self.before, self.date)
        )
        self._span = Span(since, before)
        self._status = None if self.rebuild in ("", "all") else status_named(self.rebuild)
        self._check_the_arguments()

    def _check_the_arguments(self) -> None:
        if not any((self._sources, self.index, self.rebuild)):
            raise CorpusError(
                "There is nothing to replay. Give archive files, or an index and a URL pattern."
            )
        if self.index and not (self.url and (self.index.lower() in INDEXES or resolve(self.index))):
            raise CorpusError(
                "Give the index as commoncrawl, wayback or the URL of a CDX API, "
                "and --url as a pattern such as example.org/*."
            )
        saved = next((source for source in self._sources if source.is_saved_page), None)
        if saved and not resolve(self.url):
            raise CorpusError(
                f"{saved.location} is a saved page, and needs --url: where it came from."
            )

    async def feed(self) -> None:
        self._shortcut = None if is_watched(self.crawler) else Shortcut(self.crawler)
        self._keeps_bodies = self.settings.getbool("CORPUS_KEEP_BODIES")
        self._tasks: dict[int, ReplayTask] = {}
        """Those that wait to be extracted, by their ticket."""
        self._uncommitted: set[int] = set()
        self._order = deque[int | ArchiveRow]()
        self._progress = asyncio.Event()
        self._not_rebuilt = self._passed_over = 0
        self.crawler.signals.connect(self._saved, signals.page_saved)
        self.crawler.signals.connect(self._committed, signals.pages_committed)
        self._mining = await plan_mining(self.crawler)
        left_out = await (self._rebuild() if self.rebuild else self._replay_sources())
        stats.count(self.crawler.stats, "replay/", left_out)
        if self._replay and not self.shutdown.errors:
            self._replay.finish()

    def _new_replay(self, client: Client | None) -> Replay:
        options = Options(self.settings.getint("DOWNLOAD_MAXSIZE"), self._data_url)
        if self._mining:
            options = replace(options, look=self._mining.look, miners=self._mining.miners)
        self._replay = Replay(self._store, client, options)
        return self._replay

    async def _rebuild(self) -> Counter[str]:
        left_out = Counter[str]()
        largest = self.settings.getint("DOWNLOAD_MAXSIZE")
        await self._store.transact(unplan)  # It places URLs under its own settings.
        await self._process(rebuild_tasks(self._store, self._status, largest, left_out))
        if self._status in (None, Status.SKIPPED):
            replay = self._new_replay(None)
            await self._process(replay.of_sources(await self._store.run(mined_sources, left_out)))
            await self._process(replay.of_revisits())
        left_out["failed and left as they were"] = self._not_rebuilt
        if not (self._status or left_out[NOT_AT_HAND] or self._not_rebuilt or self.shutdown.errors):
            await self._store.transact(finish_rebuild)
        return left_out

    async def _replay_sources(self) -> Counter[str]:
        client = Client.for_archives(self.settings)
        url = resolve(self.url) or ""
        client.logins = service(self.crawler, Logins)
        replay = self._new_replay(client)
        files = with_listed_files(self._sources, client, self._data_url)
        sources = (
            Source(file.location, file.name, url, self._date, self.columns, self._span)
            for file in files
        )
        await self._process(replay.of_sources(sources))
        if self.index:
            await self._process(replay.of_index(self.index, self.url, self._span))
        await self._process(replay.of_revisits())
        return replay.counts + self._inputs.left_out

    def activity(self) -> str:
        return f"reading {self._replay.reading if self._replay else 'the store'}"

    async def _process(self, steps: Iterable[Step]) -> None:
        """Return when all that the steps gave is committed."""
        async for batch in in_thread(in_batches(steps), ahead=1):
            for step in batch:
                await self._take(step)
            await self._note_progress()
        await self._drain()
        await self._note_progress()

    async def _take(self, step: Step) -> None:
        if isinstance(step, CorpusError):
            self.shutdown.report(str(step))
        elif isinstance(step, ArchiveRow):
            self._order.append(step)
        elif isinstance(step, StoredItem):
            await self._wait_for_room()
            step.page.ticket = self.ledger.issue(Purpose.REBUILD, step.row).number
            self._uncommitted.add(step.page.ticket)
            await process_item(self.crawler, step.page)
        elif not await self._stays_passed_over(step):
            await self._note_policy(step.capture)
            await self._wait_for_room()
            await self._begin(step)

    async def _wait_for_room(self) -> None:
        """Each worker has a batch, and one more waits for it."""
        batcher = self._processing.batcher
        batches = 2 * self._processing.worker_count
        while len(self.ledger.open) >= batches * (batcher.batch_size + 1):
            self._progress.clear()
            await self._progress.wait()
        await self.ledger.room()

    async def _stays_passed_over(self, task: ReplayTask) -> bool:
        if not (self._mining and task.row.passed_over):
            return False
        return await self._processing.first_look(self._mining.orders, [task.capture]) == [False]

    async def _drain(self) -> None:
        while self._uncommitted:
            self.ledger.commit_soon()
            self._progress.clear()
            await self._progress.wait()

    async def _note_policy(self, capture: Capture) -> None:
        """An archived robots.txt or tdmrep.json also covers the pages that came before it."""
        is_conclusive = capture.status in (200, 404, 410) and not (
            capture.fault or capture.refers_to
        )
        file = capture.policy_file
        if file and is_conclusive and self._replay:
            policies = service(self.crawler, Policies)
            body = capture.body[:LARGEST_POLICY]
            if policies.reserves(file, body):
                await self._drain()
            await policies.note(origin_of(capture.url), file, body, capture.date.timestamp())

    async def _note_progress(self) -> None:
        if self._replay:
            passed = self._replay.passed_over
            counted = self._passed_over
            service(self.crawler, Presence).row.pages += passed - counted
            stats.count(self.crawler.stats, "pages/", {"passed over": passed - counted})
            self._passed_over = passed
        reached = {}
        while self._order and (
            isinstance(self._order[0], ArchiveRow) or self._order[0] not in self._uncommitted
        ):
            step = self._order.popleft()
            if isinstance(step, ArchiveRow):
                reached[step.name] = step
        if reached:
            await self._store.transact(lambda store: store.put(list(reached.values())))

    async def _begin(self, task: ReplayTask) -> None:
        capture = task.capture
        ticket = self.ledger.issue(task.purpose, task.row)
        self._uncommitted.add(ticket.number)
        if task.purpose is Purpose.CAPTURE:
            self._order.append(ticket.number)
        media = media_type(capture.headers)
        if capture.status not in (200, 203) and not (capture.status == 304 and capture.refers_to):
            self.ledger.save(_without_a_page(ticket, capture))
        elif not may_be_text(media):
            self.ledger.save(ticket.bare_page(Status.SKIPPED, f"its media type is {media}"))
        elif capture.refers_to:
            task.row.hold = Hold.ORIGINAL
            self.ledger.save(
                ticket.bare_page(Status.HELD, "a revisit whose original is not among the inputs")
            )
        elif capture.fault:
            self.ledger.save(ticket.bare_page(Status.FAILED, capture.fault))
        else:
            self._tasks[ticket.number] = task
            send = self._send_directly if self._shortcut else self._send_as_a_request
            await send(ticket, capture)

    async def _send_as_a_request(self, ticket: Ticket, capture: Capture) -> None:
        url = ticket.row.url
        flags = ["partial"] if capture.length_unknown else []
        response = Response(url, capture.status, headers_of(capture.headers), capture.body, flags)
        await self.send(
            ticket, Request(url, meta={"capture": response, "crawl_date": capture.date})
        )

    async def _send_directly(self, ticket: Ticket, capture: Capture) -> None:
        assert self._shortcut
        row = ticket.row
        headers = worth_keeping(capture.headers)
        try:
            routing = self._router.route(row.url, capture.date, row.wanted)
        except CorpusError as error:
            self.ledger.save(ticket.bare_page(Status.FAILED, describe(error)))
            return
        fetched = Fetched(row.url, headers, capture.body, capture.date, routing, capture.status)
        fetched.length_unknown = capture.length_unknown
        await self.complete(fetched, ticket)
        self._shortcut.send(ticket.number, fetched)

    async def complete(self, fetched: Fetched, ticket: Ticket) -> None:
        await super().complete(fetched, ticket)
        row = ticket.row
        task = self._tasks[ticket.number]
        fetched.facts = task.capture.facts
        fetched.wants_links = row.capture_of is None
        fetched.keep_body = task.keep_body and self._keeps_bodies
        if row.place and not fetched.facts:
            place = FilePlace.load(row.place)
            fetched.archive = {"filename": place.file, "offset": place.offset, "digest": row.digest}

    def _saved(self, ticket: Ticket) -> None:
        self._tasks.pop(ticket.number, None)
        self._progress.set()

    def _committed(self, pages: Sequence[Page], receipt: Receipt) -> None:
        self._uncommitted -= {page.ticket for page in pages}
        self._not_rebuilt += receipt.not_rebuilt
        self._progress.set()


def _without_a_page(ticket: Ticket, capture: Capture) -> Page:
    page = ticket.bare_page(Status.SKIPPED, f"HTTP {capture.status}")
    if 300 <= capture.status < 400 and (locations := values_of(capture.headers, "location")):
        page.redirects_to = resolve(locations[0], capture.url)
    return page
