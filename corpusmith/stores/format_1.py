"""How format 1 differs from format 2, and the migration between them."""

import ast
import json
import re
import time
from contextlib import suppress
from dataclasses import dataclass

from corpusmith.dates import DAY
from corpusmith.stores.base import Store, Where, first
from corpusmith.stores.notes import recall, remember
from corpusmith.stores.rows import (
    ArchiveRow,
    BanRow,
    ContentRow,
    LaneRow,
    NoteRow,
    OccurrenceRow,
    OptOutRow,
    OutputRow,
    PageRow,
    PayloadRow,
    Row,
    SetAsideRow,
    VisitRow,
)
from corpusmith.stores.steps import Migration, Rewrite
from corpusmith.urls import url_hash, url_key, without_passwords


@dataclass(slots=True)
class SourceRow(Row):
    TABLE, KEY = "sources", ("sentence", "site", "address", "page")
    sentence: int
    site: int
    address: int
    page: int


@dataclass(slots=True)
class ShelfRow(SetAsideRow):
    TABLE = "shelf"


def _pages(store: Store, where: Where) -> None:
    credited = dict(store.select(PageRow, ["id", "vouched"], where))
    rows, opt_outs = store.find(PageRow, where), []
    for row in rows:
        row.credited_lanes = credited[row.id]
        if row.status == "queued" and row.due is not None:
            row.due = 0.0  # It held the number of attempts.
        _drop_passwords(store, row)
        if match := re.fullmatch(r"it redirects to (\S+)", row.reason):
            row.redirects_to = match[1]
        if match := re.fullmatch(r"it opts out with (\w+)", row.reason):
            row.opt_out = "noai" if match[1] == "noai" else "noindex"
            opt_outs.append(
                OptOutRow(url_hash(row.url), row.crawl_date or 0, row.opt_out, match[1])
            )
    store.put(rows)
    store.put(sorted(opt_outs, key=lambda opt_out: opt_out.date))


def _drop_passwords(store: Store, row: PageRow) -> None:
    row.reason, row.place = (
        without_passwords(row.reason),
        row.place and without_passwords(row.place),
    )
    if (url := without_passwords(row.url)) == row.url:
        return
    credentials = row.url[: row.url.index("@") + 1].partition("//")[2]
    row.url, row.reason = url, row.reason.replace(credentials, "")
    if row.capture_of is not None:
        row.capture_of = url_hash(url)
    elif first(store, PageRow, {"key": url_key(url)}) is None:
        row.key = url_key(url)
        store.update(PageRow, {"id": row.id}, {"key": row.key})
    outputs = store.find(OutputRow, {"page": row.id})
    visits = store.find(VisitRow, {"page": row.id})
    for output in outputs:
        output.records = output.records.replace(f"//{credentials}", "//")
        output.statements = output.statements.replace(f"//{credentials}", "//")
    for visit in visits:
        visit.reason = visit.reason.replace(credentials, "")
    store.put(outputs)
    store.put(visits)


def _occurrences(store: Store, where: Where) -> None:
    rows = store.find(SourceRow, where)
    urls = store.select(PageRow, ["id", "url"], {"id": list({row.page for row in rows})})
    hashes = {page: url_hash(url) for page, url in urls}
    store.put([OccurrenceRow(r.sentence, r.site, hashes[r.page], r.page) for r in rows])


def _set_aside(store: Store, where: Where) -> None:
    store.put([SetAsideRow(*row) for row in store.select(ShelfRow, ShelfRow.columns(), where)])


def _lanes(store: Store, where: Where) -> None:
    columns = ["host", "lane", "due", "requests", "score", "paid", "strikes", "held"]
    rows = []
    for *kept, held in store.select(LaneRow, columns, where):
        rows.append(LaneRow(*kept))
        rows[-1].held_until = time.time() + 30 * DAY if held else None
    store.put(rows)


def _bans(store: Store, where: Where) -> None:
    """Format 1 could leave traces of a forgotten URL, so each is erased once more."""
    rows = store.find(BanRow, where)
    for row in rows:
        authority = row.target.partition("/")[0] if "/" in row.target else ""
        row.host = re.sub(r":\d+$", "", authority).strip("[]") or row.target
    store.put(rows)


def _archives(store: Store, where: Where) -> None:
    for row in store.find(ArchiveRow, where):
        if (name := without_passwords(row.name)) != row.name:
            store.delete(ArchiveRow, {"name": row.name})
            store.put([ArchiveRow(name, row.place and without_passwords(row.place))])


def _payloads(store: Store, where: Where) -> None:
    rows = [row for row in store.find(PayloadRow, where) if "@" in row.place]
    store.put([PayloadRow(row.reference, without_passwords(row.place)) for row in rows])


def _notes(store: Store, where: Where) -> None:
    """Format 1 kept the last run's settings as `str()` shows them, for the data card only."""
    settings = recall(store, "settings", {})
    if "values" in settings:
        return
    if model := recall(store, "job", {}).get("model"):
        settings["CORPUS_LANGUAGE_MODEL"] = model
    values = {name: _parsed(text) for name, text in settings.items()}
    remember(store, settings={"values": values, "given": []})
    if store.select(ContentRow, ["id"], {}, limit=1):
        remember(store, earlier_settings=[{"CORPUS_OPT_OUTS": ["noindex"]}])


def _parsed(text: str) -> object:
    if match := re.fullmatch(r"<class '(.*)'>", text):
        return match[1]
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError):
            return parse(text)
    return text


MIGRATION = Migration(
    rewrites=[
        Rewrite(PageRow, _pages),
        Rewrite(SourceRow, _occurrences, size=5000),
        Rewrite(ShelfRow, _set_aside),
        Rewrite(LaneRow, _lanes),
        Rewrite(BanRow, _bans),
        Rewrite(ArchiveRow, _archives),
        Rewrite(PayloadRow, _payloads),
        Rewrite(NoteRow, _notes),
    ],
    retired=[SourceRow, ShelfRow],
)
