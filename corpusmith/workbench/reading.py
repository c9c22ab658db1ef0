"""A document within its thread, with what became of each sentence."""

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from corpusmith.corpus.marking import marked
from corpusmith.corpus.read.reading_order import positions_in
from corpusmith.corpus.tallies import one_state
from corpusmith.review.label_files import parse_id
from corpusmith.stores.base import first
from corpusmith.stores.document_rows import unpack_text
from corpusmith.stores.rows import DocumentRow
from corpusmith.workbench.bench import bench

pages = Blueprint("read", __name__)

_A_PAGE = 30


@pages.get("/documents/<name>")
def show(name: str) -> ResponseReturnValue:
    store = bench().store
    with one_state(store):
        if (document := first(store, DocumentRow, {"key": parse_id(name)})) is None:
            abort(404, "The store has no such document. It may have been forgotten.")
        positions = positions_in(store, [document.thread])
        own_page = positions[document.id] // _A_PAGE * _A_PAGE
        start = max(request.args.get("start", own_page, int), 0)
        shown = [n for n, position in positions.items() if start <= position < start + _A_PAGE]
        rows = sorted(store.find(DocumentRow, {"id": shown}), key=lambda row: positions[row.id])
        thread = [(each, unpack_text(each.document)[1]) for each in marked(store, rows)]
    return render_template(
        "read.html",
        document=document,
        title=next(filter(None, (row.title for row in (*rows, document))), "Untitled"),
        thread=thread,
        chosen=request.args.get("sentence", ""),
        start=start,
        size=_A_PAGE,
        total=len(positions),
    )
