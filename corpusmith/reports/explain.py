"""Why a page or a sentence is in the corpus, or is not."""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from corpusmith.corpus.commit.site_knowledge import knowledge_of
from corpusmith.corpus.read.documents import homes_of, positions_in
from corpusmith.corpus.read.lookup import UrlFix, pages_at, redirect_targets
from corpusmith.corpus.read.pages import contents_of
from corpusmith.corpus.read.sentences import Owners
from corpusmith.corpus.runs.first_look import widest_looks
from corpusmith.errors import CorpusError
from corpusmith.frontier.blacklist import Blacklist
from corpusmith.frontier.placing import RULE, is_guessed
from corpusmith.frontier.url_rules import MEANINGS
from corpusmith.identity.evidence import Rank
from corpusmith.stores.base import Store, first
from corpusmith.stores.rows import (
    ArchiveRow,
    HitRow,
    LabelRow,
    OccurrenceRow,
    OutputRow,
    PageRow,
    SentenceRow,
    VersionRow,
    VisitRow,
)
from corpusmith.stores.versions import Version
from corpusmith.text.identity import sentence_key
from corpusmith.urls.parsing import redact, resolve, without_noise
from corpusmith.values.dates import iso
from corpusmith.values.layouts import GUESSED, SiteKnowledge
from corpusmith.values.page import ANNOUNCED, NAMED, Sentence, Status, Via

_WAYS = {
    Via.SEED: "as a seed",
    Via.SEARCH: "as a search result",
    Via.REPLAY: "on a host that gave sentences in a replay",
    Via.LINK: "by a link on",
    Via.REDIRECT: "by a redirect from",
    Via.NEXT_PAGE: "as the next page after",
    Via.SITEMAP: "as a sitemap of",
    Via.FEED: "as a feed of",
    Via.ARCHIVE: "in an archive",
    Via.ITEM: "as an item of the project's spider",
}
_LONGEST_TRAIL = 10
_MOST_FILES = 20


def explain(store: Store, subject: str, fix: UrlFix = without_noise) -> Iterator[str]:
    url = resolve(subject) if len(subject.split()) == 1 else None
    # `Path.expanduser` raises on a sentence that begins with a tilde.
    path = Path(os.path.expanduser(subject))  # noqa: PTH111
    file = url or str(path.resolve()) if len(subject) < 250 else ""
    if mined := [row for row in widest_looks(store) if row.file.partition("!/")[0] == file]:
        return map(_mining_line, mined)
    return _explain_url(store, url, fix) if url else _explain_sentence(store, subject)


def _explain_url(store: Store, url: str, fix: UrlFix) -> Iterator[str]:
    urls = (url, *redirect_targets(store, url, fix))
    pages = {page.id: page for url in urls for page in pages_at(store, url, fix)}
    if not pages:
        is_forgotten = Blacklist(store).covered([url])
        if not is_forgotten and (mined := widest_looks(store)):
            yield f"{store.name} has no page {url}. If these files hold it, it was passed over:"
            yield from (f"  {_mining_line(row)}" for row in mined[:_MOST_FILES])
            yield from [f"  And {len(mined) - _MOST_FILES:,} more."] * (len(mined) > _MOST_FILES)
            return
        why = (
            "It is on the blacklist."
            if is_forgotten
            else "No seed, link or capture in scope led to it."
        )
        raise CorpusError(f"{store.name} does not know {url}. {why}")
    for page in pages.values():
        yield from _explain_page(store, page)
        yield ""


def _mining_line(row: ArchiveRow) -> str:
    state = "" if row.place is None else ", so far"
    return (
        f"{redact(row.file)}: a first look found no {row.sought} in {row.passed_over:,} of its "
        f"captures{state}."
    )


def _explain_page(store: Store, page: PageRow) -> Iterator[str]:
    yield page.url
    facts = chain(_how_it_came(store, page), _how_it_was_read(store, page))
    yield from (f"  {name:11}{value}" for name, value in facts if value)
    yield from _explain_documents(store, page)
    for content in contents_of(store, [page.id]).values():
        yield f"  Sentences  {len(content.sentences)} kept, {len(content.rejected)} dropped"
        for sentence in content.in_order:
            yield f"    {fate_of(sentence):32} {sentence.text}"


def _how_it_came(store: Store, page: PageRow) -> Iterator[tuple[str, str | None]]:
    yield "Title", page.title
    yield "Status", f"{page.status}: {page.reason}" if page.reason else page.status
    yield "Found", ", which was found ".join(_trail(store, page))
    yield "Followed", _why_followed(page)
    for (query,) in store.select(HitRow, ["query"], {"page": page.id}):
        yield "Query", query
    if page.capture_of is None:
        yield "Depth", str(page.depth)
    else:
        yield "Captured", iso(page.crawl_date or 0)
        yield "Place", page.place
    for visit in store.find(VisitRow, {"page": page.id}, "date"):
        parts = visit.status, visit.http_status and f"HTTP {visit.http_status}", visit.reason
        result = ", ".join(map(str, filter(None, parts)))
        yield "Visit", f"{iso(visit.date)} {result}, {visit.gained} new sentences"


def _how_it_was_read(store: Store, page: PageRow) -> Iterator[tuple[str, str | None]]:
    yield "Route", _route_of(page)
    yield "Verdict", page.verdict
    if page.layout:
        how = "the general method" if page.layout == GUESSED else f"the layout {page.layout}"
        yield "Read", f"by {how}, which took it for: {page.kind}"
    for line in _learnt_lines(knowledge_of(store, page.host)):
        yield "Learnt", line
    if page.due:
        yield "Next visit" if page.crawl_date else "Held until", iso(page.due)
    for output in store.find(OutputRow, {"page": page.id}):
        counts = f"{output.record_count} records and {output.statement_count} statements"
        yield "Output", f"{counts} from {output.extractor}"


def _learnt_lines(site: SiteKnowledge) -> Iterator[str]:
    for box in site.layout.boxes:
        places = {"text": box.text or (box.box,), "author": box.author, "date": box.date}
        parts = (f"its {name} in {css[0]}" for name, css in places.items() if css)
        yield f"a {box.kind} has {', '.join(parts)}"
    for layout, day_first in site.day_first.items():
        yield f"the {layout} dates have the {'day' if day_first else 'month'} first"


def _why_followed(page: PageRow) -> str:
    """Whether the links to a live page were, and why."""
    if page.capture_of is not None or page.seed:
        return ""
    if page.status == Status.HELD:
        return f"no: {MEANINGS.get(page.reason.removeprefix(RULE), page.reason)}"
    if is_guessed(page.lane):
        return "yes, to test a URL rule that may be wrong about this site"
    reasons = {
        NAMED: "a layout or a pager names it as a list, a thread or a further page",
        ANNOUNCED: "a feed or a sitemap announced it",
    }
    return f"yes: {reasons.get(page.link_rule or '', 'no rule holds it')}"


def _route_of(page: PageRow) -> str:
    if page.passed_over:
        return "none, so it was not extracted. `corpusmith rebuild --language` looks at it again"
    return page.route and f"{page.extractor or 'no extractor'}, because {page.route}"


def _explain_documents(store: Store, page: PageRow) -> Iterator[str]:
    shown = store.select(VersionRow, ["document"], {"page": page.id})
    homes = homes_of(store, (document for (document,) in shown)).values()
    positions = positions_in(store, list({str(row.thread) for row in homes}))
    if homes:
        yield f"  Documents  {len(homes)}"
    for row in sorted(homes, key=lambda row: (row.thread, positions[row.document])):
        text = " ".join(Version.of(row).text.split())
        yield f"    {_described(row)}: {text[:60]}{'…' * (len(text) > 60)}"


def _described(row: VersionRow) -> str:
    parts = [row.kind, row.author and f"by {row.author}", row.published and f"of {row.published}"]
    note = f" (a copy of {row.link})" if row.rank == Rank.COPY else ""
    return f"{row.document_id}  {' '.join(filter(None, parts))}{note}"


def fate_of(sentence: Sentence) -> str:
    language = f" {sentence.language} {sentence.probability:.2f}" if sentence.is_identified else ""
    return f"dropped: {sentence.rule}{language}" if sentence.rule else f"kept:{language}"


def _trail(store: Store, page: PageRow) -> Iterator[str]:
    for _ in range(_LONGEST_TRAIL):
        parent = first(store, PageRow, {"id": page.parent}) if page.parent else None
        yield f"{_WAYS[Via(page.via)]} {parent.url if parent else ''}".strip()
        if parent is None:
            return
        page = parent
    yield "…"


def _explain_sentence(store: Store, text: str) -> Iterator[str]:
    is_id = len(text) == 32 and set(text) <= set("0123456789abcdef")
    key = bytes.fromhex(text) if is_id else sentence_key(text)
    row = first(store, SentenceRow, {"key": key})
    label = first(store, LabelRow, {"key": key})
    if row is None and label:
        yield f"That sentence is not in the corpus. It is labelled {label.label}."
        return
    if row is None:
        raise CorpusError(
            "That sentence is not in the corpus. "
            "`corpusmith explain URL` shows what a page lost, and why."
        )
    yield row.text
    yield f"  Id         {row.key.hex()}"
    yield f"  Language   {row.language} {row.probability:.2f}{' by a label' if label else ''}"
    yield f"  Added      {iso(row.added)}"
    [kept] = Owners(store).of([row])
    note = ", so many on one site that it is boilerplate" if kept.boilerplate else ""
    yield f"  Document   {_described(kept.home)}"
    yield f"  Sources    {kept.occurrences} distinct documents{note}"
    yield from _pages_with(store, row)


def _pages_with(store: Store, sentence: SentenceRow) -> list[str]:
    ids = {page for (page,) in store.select(OccurrenceRow, ["page"], {"sentence": sentence.id})}
    pages = store.select(PageRow, ["crawl_date", "url"], {"id": list(ids)})
    return sorted(f"    {iso(date or 0)}  {url}" for date, url in pages)
