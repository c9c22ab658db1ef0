"""Find sentences by their keys, whether they are kept, set aside or dropped."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from corpusmith.corpus.packing import Content, contents_of
from corpusmith.page import Sentence
from corpusmith.stores.base import Store, chunks, first
from corpusmith.stores.rows import ContentRow, DocumentRow, LabelRow, SentenceRow, SetAsideRow
from corpusmith.text.identity import sentence_key


class Found(NamedTuple):
    sentence: Sentence
    page: int


def find_sentences(
    store: Store, keys: Collection[bytes], pages: Iterable[int] = ()
) -> dict[bytes, Found]:
    """No index knows a dropped sentence, so it is looked for only on these pages."""
    found = {
        row.key: Found(
            Sentence(row.text, 0, 0, row.language, row.probability, "language"), row.page
        )
        for row in store.find(SetAsideRow, {"key": list(keys)})
    }
    for page, content in contents_of(store, [*pages, *(f.page for f in found.values())]).items():
        found |= _dropped_in(content, page, keys)
    for row in store.find(SentenceRow, {"key": list(keys)}):
        found[row.key] = Found(Sentence(row.text, 0, 0, row.language, row.probability), row.page)
    return found


def find_labelled(store: Store, labels: Collection[LabelRow]) -> dict[bytes, Found]:
    """Those that were forgotten, or dropped from a page that has changed since, are missing."""
    return find_sentences(store, {row.key for row in labels}, (row.page for row in labels))


def search_dropped(store: Store, keys: Collection[bytes]) -> dict[bytes, Found]:
    """Read all pages, until each sentence is found on one that is home to a document."""
    found: dict[bytes, Found] = {}
    wanted = set(keys)
    for rows in chunks(store, ContentRow, {}, 200):
        for row in rows:
            if not wanted:
                return found
            found |= (here := _dropped_in(Content.unpack(row.compressed), row.id, wanted))
            if here and first(store, DocumentRow, {"page": row.id}):
                wanted -= here.keys()
    return found


def _dropped_in(content: Content, page: int, keys: Collection[bytes]) -> dict[bytes, Found]:
    pairs = ((sentence_key(sentence.text), sentence) for sentence in content.rejected)
    return {key: Found(sentence, page) for key, sentence in pairs if key in keys}
