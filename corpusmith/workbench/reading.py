"""A document within its thread, with what became of each sentence."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from corpusmith.corpus.edit.tallies import one_state
from corpusmith.corpus.read.documents import homes_of, positions_in
from corpusmith.corpus.read.lookup import pages_at
from corpusmith.review.label_files import parse_id
from corpusmith.stores.base import Store, first
from corpusmith.stores.rows import OccurrenceRow, SentenceRow, VersionRow
from corpusmith.stores.versions import Version
from corpusmith.workbench.bench import bench

pages = Blueprint("read", __name__)

_A_PAGE = 30


def _version_with(store: Store, home: VersionRow, sentence: str) -> Version:
    """An article's earlier sentences stay in the corpus when an edit takes them off its page."""
    newest = Version.of(home)
    if not sentence or parse_id(sentence) in newest.keys():  # noqa: SIM118
        return newest
    ids = [number for (number,) in store.select(SentenceRow, ["id"], {"key": parse_id(sentence)})]
    occurrence = first(store, OccurrenceRow, {"sentence": ids, "document": home.document}, "-seen")
    earlier = occurrence and first(store, VersionRow, {"id": occurrence.version})
    return Version.of(earlier) if earlier else newest


@pages.get("/documents")
def of_page() -> ResponseReturnValue:
    """Leads to the first document of a page."""
    store = bench().store
    url = request.args["url"].partition("#")[0]
    shown = {"page": [row.id for row in pages_at(store, url)]}
    version = first(store, VersionRow, shown, "place_on_page")
    home = version and homes_of(store, [version.document]).get(version.document)
    if not home:
        abort(404, "The store has no text of that page.")
    return redirect(url_for(".show", name=home.document_id, back=request.args.get("back")))


@pages.get("/documents/<name>")
def show(name: str) -> ResponseReturnValue:
    store = bench().store
    with one_state(store):
        document = first(store, VersionRow, {"key": parse_id(name)})
        if document is None:
            abort(404, "The store has no such document. It may have been forgotten.")
        positions = positions_in(store, [str(document.thread)])
        own_page = positions[document.document] // _A_PAGE * _A_PAGE
        last_page = (len(positions) - 1) // _A_PAGE * _A_PAGE
        start = min(max(request.args.get("start", own_page, int), 0), last_page)
        shown = [n for n, position in positions.items() if start <= position < start + _A_PAGE]
        rows = sorted(homes_of(store, shown).values(), key=lambda row: positions[row.document])
        version = _version_with(store, document, request.args.get("sentence", ""))
    return render_template(
        "read.html",
        document=document,
        title=next(filter(None, (row.title for row in (*rows, document))), "Untitled"),
        thread=[version if row.id == document.id else Version.of(row) for row in rows],
        chosen=request.args.get("sentence", ""),
        back=request.args.get("back"),
        start=start,
        size=_A_PAGE,
        total=len(positions),
    )
