"""A document within its thread, with what became of each sentence."""

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from corpusmith.corpus.read.documents import homes_of, positions_in
from corpusmith.corpus.tallies import one_state
from corpusmith.review.label_files import parse_id
from corpusmith.stores.base import first
from corpusmith.stores.rows import VersionRow
from corpusmith.stores.versions import Version
from corpusmith.workbench.bench import bench

pages = Blueprint("read", __name__)

_A_PAGE = 30


@pages.get("/documents/<name>")
def show(name: str) -> ResponseReturnValue:
    store = bench().store
    with one_state(store):
        if (document := first(store, VersionRow, {"key": parse_id(name)})) is None:
            abort(404, "The store has no such document. It may have been forgotten.")
        positions = positions_in(store, [str(document.thread)])
        own_page = positions[document.document] // _A_PAGE * _A_PAGE
        last_page = (len(positions) - 1) // _A_PAGE * _A_PAGE
        start = min(max(request.args.get("start", own_page, int), 0), last_page)
        shown = [n for n, position in positions.items() if start <= position < start + _A_PAGE]
        rows = sorted(homes_of(store, shown).values(), key=lambda row: positions[row.document])
    return render_template(
        "read.html",
        document=document,
        title=next(filter(None, (row.title for row in (*rows, document))), "Untitled"),
        thread=list(map(Version.of, rows)),
        chosen=request.args.get("sentence", ""),
        back=request.args.get("back"),
        start=start,
        size=_A_PAGE,
        total=len(positions),
    )
