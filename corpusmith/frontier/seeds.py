"""Seeds: reading them as users give them, and adding them to the frontier."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from corpusmith.errors import CorpusError
from corpusmith.files import read_text
from corpusmith.frontier.decider import Verdict
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.schedule import Offer, Schedule
from corpusmith.page import Outlink, Status, Via
from corpusmith.stores.base import Store
from corpusmith.stores.rows import Hold, PageRow
from corpusmith.urls import resolve, site_of, url_key

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://", re.I)
_BARE_HOST = re.compile(r"[\w-]+(\.[\w-]+)+(:\d+)?(/\S*)?")
_TRY_AGAIN = (Status.HELD, Status.FAILED, Status.BLOCKED, Status.BLACKLISTED)


def read_seeds(seeds: str | Iterable[str]) -> list[str]:
    """Expand URLs and files of URLs. One string may hold several URLs, parted by commas."""
    if isinstance(seeds, str):
        seeds = re.split(r"[,\s]+(?=https?://)", seeds.strip(), flags=re.I)
    urls: list[str] = []
    for seed in filter(None, seeds):
        if _SCHEME.match(seed.strip()):
            urls.append(_url(seed, "The seed"))
        elif (path := Path(seed).expanduser()).exists() or ".egg/" in str(path):
            urls += _read_file(path)
        else:
            raise CorpusError(
                f"The seed {seed!r} is neither a file nor a URL with http:// or https://."
            )
    return list(dict.fromkeys(urls))


def _url(text: str, what: str) -> str:
    if url := resolve(text):
        return url
    raise CorpusError(f"{what} {text!r} is not a valid http or https URL.")


def _read_file(path: Path) -> list[str]:
    lines = read_text(path).split("\n")
    urls: list[str] = []
    for number, cells in enumerate(_cells(lines, path), 1):
        if not cells or cells[0].startswith(("#", "//")):
            continue
        if found := [cell for cell in cells if _SCHEME.match(cell)]:
            urls += [_url(cell, f"{path}, line {number}:") for cell in found]
        elif urls or any(
            _BARE_HOST.fullmatch(cell) and not cell[-1].isdigit() for cell in cells[:1]
        ):
            # Lines above the first URL are titles and column names.
            line = lines[number - 1].strip()
            raise CorpusError(
                f"{path}, line {number}: {line!r} is not a URL with http:// or https://."
            )
    if not urls:
        raise CorpusError(f"{path} holds no URL. Put one on each line.")
    return urls


def _cells(lines: Sequence[str], path: Path) -> Iterator[list[str]]:
    """A URL may contain commas, so they part cells only in a file that is a table."""
    sample = [line for line in lines[:50] if line.strip() and not line.lstrip().startswith("#")]
    tables = [
        mark
        for mark in ";,"
        if len(sample) > 1 and all(mark in line for line in sample[:2] + sample[-1:])
    ]
    is_table = path.suffix.lower() == ".csv" or (
        tables and not all("://" in line for line in sample)
    )
    delimiter = max(";,", key="".join(sample).count) if is_table else "\t"
    for line in lines:
        cells = next(csv.reader([line.strip()], delimiter=delimiter), [])
        words = (word.strip("\"'<>,;\u200b\ufeff") for cell in cells for word in _words(cell))
        yield [word for word in words if word]


def _words(cell: str) -> list[str]:
    return re.split(r"\s+|[,;](?=https?://)", re.sub(r"(?<=\S)\s+#.*", "", cell.strip()))


def add_seeds(store: Store, plan: Plan, urls: Sequence[str], via: Via = Via.SEED) -> list[PageRow]:
    """Queue seeds, within a transaction. Only a host that the user named may be private."""
    schedule = Schedule(store, plan)
    by_key = {url_key(url): url for url in urls}
    rows = {row.key: row for row in store.find(PageRow, {"key": list(by_key)})}
    for key, url in by_key.items():
        row = rows.setdefault(key, PageRow(0, key, url, site_of(url), via))
        if row.hold == Hold.USER or (via == Via.SEARCH and row.status == Status.BLACKLISTED):
            continue
        schedule.admit_host(row.host, trusted=via == Via.SEED)
        row.seed, row.depth, row.distance = True, 0, 0
        if row.status in _TRY_AGAIN:
            row.status, row.reason, row.hold, row.failures = Status.QUEUED, "", None, 0
            row.etag = row.last_modified = None
        plan.place(row)
    schedule.save(list(rows.values()))
    schedule.pass_on([row for row in rows.values() if row.crawl_date])
    schedule.finish()
    return list(rows.values())


def add_sitemaps(store: Store, plan: Plan, seed: PageRow, urls: Sequence[str]) -> None:
    schedule = Schedule(store, plan)
    schedule.offer([Offer(seed, dict.fromkeys(urls, Outlink(Via.SITEMAP)), Verdict())])
    schedule.finish()
