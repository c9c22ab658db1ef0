"""A page's documents, each with its sentences, as they come out of the text pipelines."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

from corpusmith.identity.evidence import Evidence, evidence_on
from corpusmith.stores.versions import Version, version_row
from corpusmith.text.identity import sentence_key
from corpusmith.values.documents import PLAIN_FIELDS, Document
from corpusmith.values.lines import storable
from corpusmith.values.page import Draft, Page, Sentence

_BY_A_PIPELINE = "pipeline"
"""The rule of a sentence that a user's pipeline has rejected without naming one."""
_STORED_AS_TEXT = ("title", "author", "link", *PLAIN_FIELDS)


def versions_on(page: Page, item: str | None = None) -> list[Version]:
    """`item` tells an item of the project's own spider from the others of its URL."""
    shown = list(_parts_of(page))
    documents = [part.document for part in shown]
    if item:
        documents = [replace(document, part=document.part or item) for document in documents]
    thread = page.findings.thread_id if page.findings else None
    evidence = evidence_on(page.url, documents, page.canonical, thread)
    versions = list(map(partial(_version, page.crawl_date.timestamp()), shown, evidence))
    _put_the_article_first(versions)
    return versions


class _Part(NamedTuple):
    """A document, with its paragraphs and sentences as the pipelines left them."""

    document: Document
    lines: list[str]
    sentences: list[Sentence]


def _parts_of(page: Page) -> Iterator[_Part]:
    """What belongs to none of several documents makes one more."""
    draft = page.draft()
    parts = {
        place: _Part(_storable(document), [], []) for place, document in enumerate(page.documents)
    }
    rest = _Part(Document("", title=page.title or None), [], [])
    unplaced = parts[0] if len(parts) == 1 else rest
    for text, owner in draft.owned():
        parts.get(owner, unplaced).lines.append(text)
    for sentence in _in_order(draft):
        parts.get(sentence.document, unplaced).sentences.append(sentence)
    rest.document.text = "\n".join(rest.lines)
    for part in (*parts.values(), rest):
        if part.lines or part.sentences or part.document.quoted:
            yield part


def _in_order(draft: Draft) -> list[Sentence]:
    """The kept sentences and the dropped ones. Just those that are dropped have a rule."""
    kept = (
        sentence._replace(rule="") if sentence.rule else sentence for sentence in draft.sentences
    )
    dropped = (
        sentence if sentence.rule else sentence._replace(rule=_BY_A_PIPELINE)
        for sentence in draft.rejected
    )
    return sorted([*kept, *dropped], key=attrgetter("position"))


def _version(crawl_date: float, part: _Part, evidence: Evidence) -> Version:
    document = part.document
    text = "\n".join(part.lines)
    row = version_row(evidence, crawl_date, document)
    sentences = _counted_anew(part.sentences)
    version = Version(row, text, sentences, list(document.quoted), document.signature)
    if text != document.text and sentence_key(text) != sentence_key(document.text):
        version.as_extracted = document.text
    return version.pack()


def _storable(document: Document) -> Document:
    values = {name: getattr(document, name) or "" for name in _STORED_AS_TEXT}
    if "".join(values.values()).isascii():
        return document
    changes: dict[str, Any] = {name: storable(value) for name, value in values.items() if value}
    return replace(document, **changes)


def _counted_anew(sentences: list[Sentence]) -> list[Sentence]:
    """With their places in the document, and not on the page."""
    _, above, earlier, *_ = sentences[0] if sentences else Sentence("")
    return [
        Sentence(text, paragraph - above, position - earlier, language, probability, rule)
        for text, paragraph, position, language, probability, rule, _ in sentences
    ]


def _put_the_article_first(versions: list[Version]) -> None:
    """It was written before its comments, however vague its own date is."""
    if len(versions) > 1 and (article := versions[0].row).kind == "article":
        replies = (version.row for version in versions if version.row.kind != "article")
        article.written = min([article.written, *(reply.written - 1 for reply in replies)])
