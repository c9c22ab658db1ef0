"""Print the milliseconds of CPU that each stage takes for a page, and for a row.

    python benchmarks/stages.py [ARCHIVE]...

Without archives it makes up its pages. Real ones tell more. All runs in one process, so Scrapy's
engine and the trips to the workers are left out: `page_cost.py` has those.
"""

import json
import os
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from harness import sentences, usual_page, warc_record

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # As in a crawl. NumPy reads it as it is imported.

from corpusmith.config.memory import expect_many_pages
from corpusmith.config.settings import load_settings, plain_values
from corpusmith.corpus.commit.committer import Committer
from corpusmith.corpus.commit.entries import pack
from corpusmith.corpus.commit.novelty import NoveltyCheck
from corpusmith.corpus.runs.keep_settings import KeepSettings
from corpusmith.crawl.addon import TEXT_PIPELINES
from corpusmith.crawl.workers.toolbox import Toolbox
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.router import Routing
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.tickets import Purpose, Ticket
from corpusmith.sources.capture import Capture
from corpusmith.sources.formats.files import Origin
from corpusmith.sources.places import FilePlace
from corpusmith.sources.reading import Reader
from corpusmith.stores.base import Store
from corpusmith.stores.locations import open_store

ROUTING = Routing(("text",), "", by_fallback=True)


class Stopwatch(Counter[str]):
    """The CPU seconds by stage."""

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        began = time.process_time()
        yield
        self[stage] += time.process_time() - began


def read(path: str) -> list[Capture]:
    reader = Reader(None, 0)
    items = reader.captures(reader.kind_of(path), FilePlace(path), Origin(path))
    return [item for item in items if isinstance(item, Capture) and item.body]


def process(batch: Sequence[Capture], tool: Toolbox, store: Store, watch: Stopwatch) -> None:
    with watch.timing("Parse and extract"):
        bodies = (Fetched(c.url, c.headers, c.body, c.date, ROUTING, facts=c.facts) for c in batch)
        pages = list(map(tool.extraction.page_of, bodies))
        drafts = [page.draft() for page in pages]
    for number, stage in enumerate(tool.stages):
        with watch.timing(type(stage).__name__.removesuffix("Pipeline")):
            drafts = tool.through_stages(drafts, range(number, number + 1))
    entries = []
    with watch.timing("Cut into versions"):
        for capture, page, draft in zip(batch, pages, drafts, strict=True):
            page.take(draft)
            entries.append(pack(page, Ticket(0, Purpose.CAPTURE, capture.row()), store.largest_row))
    with watch.timing("Commit"):
        committer = Committer(Plan(time.time()), KeepSettings(), NoveltyCheck(lambda visits: []))
        store.transact(partial(committer.commit, store, entries))


def milliseconds(paths: Sequence[str], batch_size: int, folder: Path) -> dict[str, float]:
    tool = Toolbox(plain_values(load_settings()), None, ["text"], list(TEXT_PIPELINES))
    watch = Stopwatch()
    with watch.timing("Read the file"):
        captures = [capture for path in paths for capture in read(path)]
    with closing(open_store(str(folder / f"{batch_size}.db"), create=True)) as store:
        for start in range(0, len(captures), batch_size):
            process(captures[start : start + batch_size], tool, store, watch)
    watch["All"] = watch.total()
    return {stage: 1000 * seconds / len(captures) for stage, seconds in watch.items()}


def main() -> None:
    expect_many_pages()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        archive = folder / "pages.warc"
        dump = folder / "rows.jsonl"
        records = (
            warc_record(f"http://site{n}.example/", usual_page(n).encode(), "text/html")
            for n in range(300)
        )
        archive.write_bytes(b"".join(records))
        dump.write_text("".join(json.dumps({"text": s}) + "\n" for s in sentences(0, 20_000)))
        pages = milliseconds(sys.argv[1:] or [str(archive)], 25, folder)
        rows = milliseconds([str(dump)], 250, folder)
    print(f"{'ms of CPU':20}{'A page':>8}{'A row':>8}")
    for stage, cost in pages.items():
        print(f"{stage:20}{cost:8.2f}{rows[stage]:8.3f}")


if __name__ == "__main__":
    main()
