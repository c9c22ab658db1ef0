"""A page's documents, each with its sentences, as they come out of the text pipelines."""

from collections import defaultdict
from dataclasses import replace
from operator import attrgetter

from corpusmith.documents import Document
from corpusmith.identity import evidence_on
from corpusmith.lines import storable
from corpusmith.page import Page, Sentence
from corpusmith.paragraphs import NO_DOCUMENT
from corpusmith.stores.versions import Version, version_row
from corpusmith.text.identity import sentence_key

_BY_A_PIPELINE = "pipeline"
"""The rule of a sentence that a user's pipeline has rejected without naming one."""


def versions_on(page: Page, item: str | None = None) -> list[Version]:
    """`item` tells an item of the project's own spider from the others of its URL."""
    draft, documents = page.draft(), dict(enumerate(map(_storable, page.documents)))
    lines, sentences = defaultdict[int, list[str]](list), defaultdict[int, list[Sentence]](list)
    unplaced = 0 if len(documents) == 1 else NO_DOCUMENT
    for text, owner in draft.owned():
        lines[owner if owner in documents else unplaced].append(text)
    kept = (s._replace(rule="") if s.rule else s for s in draft.sentences)
    dropped = (s if s.rule else s._replace(rule=_BY_A_PIPELINE) for s in draft.rejected)
    for sentence in sorted([*kept, *dropped], key=attrgetter("position")):
        sentences[sentence.document if sentence.document in documents else unplaced].append(
            sentence
        )
    rest = "\n".join(lines[NO_DOCUMENT])
    documents[NO_DOCUMENT] = Document(rest, title=page.title or None)
    if item:
        documents = {n: replace(each, part=each.part or item) for n, each in documents.items()}
    shown = {n: each for n, each in documents.items() if lines[n] or sentences[n] or each.quoted}

    versions = []
    thread = page.findings.thread_id if page.findings else None
    evidence = evidence_on(page.url, list(shown.values()), page.canonical, thread)
    for (place, document), own in zip(shown.items(), evidence, strict=True):
        row = version_row(own, page.crawl_date.timestamp(), document.licence)
        text, quoted = "\n".join(lines[place]), list(document.quoted)
        version = Version(row, text, _counted_anew(sentences[place]), quoted, document.signature)
        if text != document.text and sentence_key(text) != sentence_key(document.text):
            version.as_extracted = document.text
        versions.append(version.pack())
    _put_the_article_first(versions)
    return versions


def _storable(document: Document) -> Document:
    fields = document.title, document.author, document.licence, document.link
    if all(value is None or value.isascii() for value in fields):
        return document
    title, author, licence, link = (value and storable(value) for value in fields)
    return replace(document, title=title, author=author, licence=licence, link=link)


def _counted_anew(sentences: list[Sentence]) -> list[Sentence]:
    """With their places in the document, and not on the page."""
    _, above, earlier, *_ = sentences[0] if sentences else Sentence("")
    return [
        Sentence(text, paragraph - above, position - earlier, language, probability, rule)
        for text, paragraph, position, language, probability, rule, _ in sentences
    ]


def _put_the_article_first(versions: list[Version]) -> None:
    """It was written before its comments, however vague its own date is."""
    if len(versions) > 1 and versions[0].row.kind == "article":
        replies = [each.row.written for each in versions if each.row.kind != "article"]
        versions[0].row.written = min([versions[0].row.written, *(each - 1 for each in replies)])
