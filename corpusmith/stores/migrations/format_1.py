"""How format 1 differs from format 2, and the migration between them."""

import ast
import json
import re
import time
from collections import Counter
from contextlib import suppress
from dataclasses import asdict, dataclass
from secrets import token_hex

from corpusmith.encoding.compression import compress, decompress
from corpusmith.encoding.hashing import digest
from corpusmith.identity.evidence import Rank
from corpusmith.stores.base import Store, Where, first, recall, remember
from corpusmith.stores.migrations.format_2_names import place_of
from corpusmith.stores.migrations.format_2_rows import (
    ContentRow,
    DocumentRow,
    OccurrenceRow,
    SentenceRow,
    SetAsideRow,
)
from corpusmith.stores.migrations.steps import Migration, Rewrite
from corpusmith.stores.rows import (
    ArchiveRow,
    BanRow,
    LaneRow,
    NoteRow,
    OptOutRow,
    OutputRow,
    PageRow,
    PayloadRow,
    Row,
    VisitRow,
)
from corpusmith.stores.versions import main_language
from corpusmith.urls.parsing import site_of, url_hash, url_key, without_passwords
from corpusmith.values.dates import DAY
from corpusmith.values.lines import paragraphs_of
from corpusmith.values.page import Sentence, Via


@dataclass(slots=True)
class SourceRow(Row):
    TABLE = "sources"
    KEY = ("sentence", "site", "address", "page")
    sentence: int
    site: int
    address: int
    page: int


@dataclass(slots=True)
class ShelfRow(Row):
    TABLE = "shelf"
    KEY = ("page", "key")
    page: int
    key: bytes
    text: str
    language: str
    probability: float
    crawl_date: float


def _pages(store: Store, where: Where) -> None:
    credited = dict(store.select(PageRow, ["id", "vouched"], where))
    rows = store.find(PageRow, where)
    opt_outs = []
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
    row.reason = without_passwords(row.reason)
    row.place = row.place and without_passwords(row.place)
    url = without_passwords(row.url)
    if url == row.url:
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


def _documents(store: Store, where: Where) -> None:
    """Each URL that gave text becomes one document, with the text of its latest version."""
    pages = store.find(PageRow, where)
    ids = [page.id for page in pages]
    contents = {row.id: row for row in store.find(ContentRow, {"id": ids})}
    with_sentences = {
        group[0]
        for table in (SourceRow, ShelfRow)
        for group in store.totals(table, ["page"], [], {"page": ids})
    }
    rows = []
    for page in pages:
        text = ""
        labelled = []
        date = page.crawl_date or 0
        if content := contents.get(page.id):
            text, kept, rejected = json.loads(decompress(content.compressed))
            labelled = [Sentence(*sentence) for sentence in kept + rejected]
            date = content.date
        if text.strip() or page.id in with_sentences:
            row = _document_of(page, text, date)
            rows.append(row)
            row.language = main_language(labelled)
    latest = {row.key: row for row in store.find(DocumentRow, {"key": [row.key for row in rows]})}
    for row in rows:
        known = latest.setdefault(row.key, row)
        row.id = known.id
        row.written = min(row.written, known.written)
        known.written = row.written
        latest[row.key] = max(known, row, key=lambda each: (each.rank, each.crawl_date))
    store.put(list(latest.values()))


def _document_of(page: PageRow, text: str = "", date: float = 0) -> DocumentRow:
    place = place_of(page.url)
    host = site_of(page.url)
    is_item = page.via == Via.ITEM
    key = digest(f"{place.thread} {page.digest}" if is_item else place.article)
    is_view = place.is_permalink or (place.is_comment_page and not is_item)
    packed = compress("\n".join(paragraphs_of(text)).replace("\0", "").encode(errors="replace"))
    where = f"{host} {place.thread}", host, page.id, page.url
    rank = int(Rank.VIEW if is_view else Rank.HOME)
    row = DocumentRow(page.id, key, *where, date, date, rank, "article", packed, place.page)
    row.title = page.title or None
    return row


def _documents_by_page(store: Store, ids: set[int]) -> dict[int, tuple[int, float]]:
    """The id of each page's document, and when that was written."""
    pages = store.find(PageRow, {"id": list(ids)})
    keys = {page.id: _document_of(page).key for page in pages}
    found = store.select(DocumentRow, ["key", "id", "written"], {"key": list(set(keys.values()))})
    documents = {key: (number, written) for key, number, written in found}
    return {page: documents[key] for page, key in keys.items()}


def _occurrences(store: Store, where: Where) -> None:
    """A batch holds all sources of its sentences."""
    sources = store.find(SourceRow, where)
    documents = _documents_by_page(store, {row.page for row in sources})
    rows = [OccurrenceRow(r.sentence, r.site, documents[r.page][0], r.page) for r in sources]
    counts = Counter(sentence for sentence, _ in {(row.sentence, row.document) for row in rows})
    sentences = store.find(SentenceRow, {"id": list(counts)})
    positions = _positions(store, {row.page for row in sentences})
    for row in sentences:
        row.occurrences, row.position = counts[row.id], positions.get((row.page, row.text), 0)
        row.document, row.written = documents[row.page]
    store.put(rows)
    store.put(sentences)


def _positions(store: Store, pages: set[int]) -> dict[tuple[int, str], int]:
    return {
        (row.id, text): position
        for row in store.find(ContentRow, {"id": list(pages)})
        for text, _, position, *_ in reversed(json.loads(decompress(row.compressed))[1])
    }


def _set_aside(store: Store, where: Where) -> None:
    rows = store.find(ShelfRow, where)
    documents = _documents_by_page(store, {row.page for row in rows})
    store.put([SetAsideRow(**asdict(row), document=documents[row.page][0]) for row in rows])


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
        name = without_passwords(row.name)
        if name != row.name:
            store.delete(ArchiveRow, {"name": row.name})
            store.put([ArchiveRow(name, row.place and without_passwords(row.place))])


def _payloads(store: Store, where: Where) -> None:
    rows = [row for row in store.find(PayloadRow, where) if "@" in row.place]
    store.put([PayloadRow(row.reference, without_passwords(row.place)) for row in rows])


def _notes(store: Store, where: Where) -> None:
    """Format 1 kept the last run's settings as `str()` shows them, for the data card only."""
    remember(store, secret=recall(store, "secret") or token_hex())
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
        Rewrite(PageRow, _documents, size=200),
        Rewrite(SourceRow, _occurrences, size=5000),
        Rewrite(ShelfRow, _set_aside),
        Rewrite(LaneRow, _lanes),
        Rewrite(BanRow, _bans),
        Rewrite(ArchiveRow, _archives),
        Rewrite(PayloadRow, _payloads),
        Rewrite(NoteRow, _notes),
    ],
    retired=[SourceRow, ShelfRow],
    earlier=[SentenceRow],
)
