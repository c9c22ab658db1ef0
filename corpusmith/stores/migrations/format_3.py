"""The migration from format 3 to format 4.

Format 3 noted a site's template as slots, named threads by the spelling of their URLs alone, and
kept some states only in a page's `reason`. Documents and threads keep their ids.
"""

import json
import re
from dataclasses import replace

from corpusmith.encoding.hashing import short_hash
from corpusmith.identity.evidence import is_alias, mark_post, series_of, thread_aliases, thread_name
from corpusmith.stores.base import Store, Where
from corpusmith.stores.migrations import format_2_rows as old
from corpusmith.stores.migrations.steps import Migration, Rewrite
from corpusmith.stores.rows import BanRow, PageRow, TemplateRow, ThreadRow, VersionRow
from corpusmith.stores.versions import Version
from corpusmith.urls.threads import place_of

_SLOT = re.compile(r"([\w-]+)\.([^>]*)", re.A)


def _selector(slot: str) -> str:
    """A slot was "div.box>p.by". Its class might be empty, or have "#" in place of a number."""
    steps = (
        tag + (f".{name}" if re.fullmatch(r"[A-Za-z_][\w-]*", name, re.A) else "")
        for tag, name in _SLOT.findall(slot)
    )
    return " > ".join(steps)


def _as_layouts(votes: str) -> str:
    """The layout of a listing's items lacked their link, so that is learnt anew."""
    forms, day_first, month_first = json.loads(votes)
    boxes = []
    for count, kind, body, author, date, around_the_name, _ in forms:
        fields = {"text": body, "date": date, "author": "" if around_the_name else author}
        selectors = {name: [css] for name, slot in fields.items() if (css := _selector(slot))}
        if kind != "copy" and "text" in selectors:
            boxes.append([count, {"kind": kind, **selectors}])
    orders = [[day_first, "guessed", True], [month_first, "guessed", False]]
    return json.dumps([boxes, [order for order in orders if order[0]], []])


def _rewrite_votes(store: Store, where: Where) -> None:
    rows = [row for row in store.find(TemplateRow, where) if row.votes]
    store.put([replace(row, votes=_as_layouts(row.votes)) for row in rows])


def _pages(store: Store, where: Where) -> None:
    reasons = store.select(PageRow, ["id", "reason"], where)
    missing = [number for number, reason in reasons if reason.startswith("HTTP 404")]
    unread = [number for number, reason in reasons if reason.startswith("a first look found no ")]
    store.update(PageRow, {"id": missing}, {"http_status": 404})
    store.update(PageRow, {"id": unread}, {"passed_over": True, "route": ""})


def _bans(store: Store, where: Where) -> None:
    store.update(BanRow, where, {"id_format": 3})
    store.update(BanRow, {**where, "is_of_format_2": True}, {"id_format": 2})


def _versions(store: Store, where: Where) -> None:
    """Give each the hashes under which a new version of its document looks for it."""
    rows = store.find(VersionRow, where)
    homes = {"home_of": list({row.document for row in rows})}
    articles = {home.document for home in store.find(VersionRow, homes) if home.is_page}
    for row in rows:
        url = row.link if row.is_copy and row.link else row.url
        number = row.number if isinstance(row.number, int) else None
        row.series = series_of(place_of(url, number, row.kind == "post"), row.title)
        if row.is_page:
            row.by_place = short_hash(row.name) if row.document in articles else None
        else:
            mark_post(row, len(Version.of(row).text), has_own_byline=True)
    store.put(rows)
    _lead_to_their_threads(store, [row for row in rows if row.thread and row.opens_its_page])


def _lead_to_their_threads(store: Store, homes: list[VersionRow]) -> None:
    """The names that their pages have now stand for the threads that they are in.

    Only a thread's first title does, so that a rebuild parts what was wrongly merged.
    """
    known = store.find(ThreadRow, {"thread": [home.thread for home in homes]})
    series = {row.thread: row.name for row in known if is_alias(row.name)}
    rows = []
    for home in sorted(homes, key=lambda home: home.page_number):
        thread = str(home.thread)
        [alias] = thread_aliases(home)
        if series.setdefault(thread, alias) == alias:
            rows += [ThreadRow(name, thread) for name in (alias, thread_name(home.url))]
    store.put(list({row.name: row for row in rows}.values()))


MIGRATION = Migration(
    rewrites=[
        Rewrite(TemplateRow, _rewrite_votes),
        Rewrite(PageRow, _pages, size=20_000),
        Rewrite(BanRow, _bans),
        Rewrite(VersionRow, _versions),
    ],
    earlier=[old.BanRow],
)
