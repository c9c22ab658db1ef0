"""Find sentences by their keys, whether they are kept, labelled or dropped."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from corpusmith.corpus.read.pages import versions_shown
from corpusmith.stores.base import Store, chunks, first
from corpusmith.stores.rows import LabelledRow, LabelRow, OccurrenceRow, SentenceRow, VersionRow
from corpusmith.stores.versions import Version
from corpusmith.values.page import Sentence


class FoundSentence(NamedTuple):
    """A sentence, and where it stands."""

    sentence: Sentence
    page: int
    version: Version | None = None
    """One that has it. It is not read for a kept sentence."""


def find_sentences(
    store: Store, keys: Collection[bytes], pages: Iterable[int] = ()
) -> dict[bytes, FoundSentence]:
    """No index knows a dropped sentence, so without a label it is looked for on these pages."""
    kept = {
        row.key: FoundSentence(Sentence(row.text, 0, 0, row.language, row.probability), row.page)
        for row in store.find(SentenceRow, {"key": list(keys)})
    }
    others = set(keys) - kept.keys()
    if not others:
        return kept
    places = store.totals(LabelledRow, ["version"], [], {"key": list(others)})
    labelled = store.find(VersionRow, {"id": [version for version, _ in places]})
    return _among([*map(Version.of, labelled), *versions_shown(store, pages)], others) | kept


def find_labelled(store: Store, labels: Collection[LabelRow]) -> dict[bytes, FoundSentence]:
    """Those that were forgotten are missing."""
    return find_sentences(store, {row.key for row in labels})


def search_dropped(store: Store, keys: Collection[bytes]) -> dict[bytes, FoundSentence]:
    """Read all documents, until each sentence is found at the home of one."""
    sentences: dict[bytes, FoundSentence] = {}
    wanted = set(keys)
    if wanted:
        for rows in chunks(store, VersionRow, {}, 1000):
            here = _among([Version.of(row) for row in rows if row.is_current], wanted)
            sentences |= here
            wanted -= {
                key
                for key, sentence in here.items()
                if sentence.version and sentence.version.row.key
            }
            if not wanted:
                break
    return sentences


def version_with(store: Store, key: bytes, found: FoundSentence) -> Version | None:
    """The text around a sentence: for a kept one, that of the document that it belongs to."""
    row = first(store, SentenceRow, {"key": key})
    if not (
        row and (earliest := first(store, OccurrenceRow, {"sentence": row.id}, "written seen"))
    ):
        return found.version
    return next(map(Version.of, store.find(VersionRow, {"id": earliest.version})), None)


def _among(versions: Iterable[Version], keys: Collection[bytes]) -> dict[bytes, FoundSentence]:
    """A document's home comes last, and so counts."""
    return {
        key: FoundSentence(sentence, version.row.page, version)
        for version in sorted(versions, key=lambda version: version.row.key is not None)
        for key, sentence in zip(version.keys(), version.judged(), strict=True)
        if key in keys
    }
