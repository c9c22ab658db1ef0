"""The migration from format 3, which noted a site's template as slots, to layouts."""

import json
import re
from dataclasses import replace

from corpusmith.stores.base import Store, Where
from corpusmith.stores.migrations.steps import Migration, Rewrite
from corpusmith.stores.rows import TemplateRow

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


MIGRATION = Migration([Rewrite(TemplateRow, _rewrite_votes)])
