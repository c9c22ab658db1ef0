"""A person's label overrides what the pipelines make of a sentence, on every page that has it."""

from collections.abc import Sequence
from dataclasses import replace

from corpusmith.corpus.commit.entries import Entry
from corpusmith.corpus.keeping import Keeping
from corpusmith.corpus.packing import Content
from corpusmith.language.wanted import is_within
from corpusmith.page import JUNK, UNKNOWN, Sentence
from corpusmith.stores.base import Store, first
from corpusmith.stores.rows import LabelRow
from corpusmith.text.identity import sentence_key

BY_LABEL = "label"
"""The rule of a sentence that is dropped because its label names an unwanted language."""


def overruled(sentence: Sentence, label: LabelRow, keeping: Keeping) -> Sentence:
    """An answer to "Is this X?" says no more than was asked.

    So `und` leaves the other languages open, and a yes for Quechua leaves which Quechua it is.
    """
    if label.label == JUNK:
        return sentence._replace(rule=JUNK)
    if label.asked and is_within(sentence.language, label.asked):
        label = replace(label, label=sentence.language) if label.label == label.asked else label
    elif label.asked and label.label == UNKNOWN:
        return sentence
    is_named = label.label != UNKNOWN or UNKNOWN in keeping.languages
    is_kept = is_named and keeping.is_wanted(label.label, 1, sentence.text)
    return sentence._replace(
        language=label.label, probability=1.0, rule="" if is_kept else BY_LABEL
    )


def unlabelled(sentence: Sentence, label: LabelRow) -> Sentence:
    """The sentence as the pipelines had it."""
    return sentence._replace(
        language=label.language, probability=label.probability, rule=label.rule
    )


def heed_labels(store: Store, entries: Sequence[Entry], keeping: Keeping) -> None:
    """This runs within the commit, so that it sees a label that was given a moment ago."""
    entries = [entry for entry in entries if entry.content]
    if not (entries and first(store, LabelRow, {})):
        return
    pages = [entry.unlabelled or entry.page.sentences + entry.page.rejected for entry in entries]
    keys = {sentence.text: sentence_key(sentence.text) for page in pages for sentence in page}
    labels = {row.key: row for row in store.find(LabelRow, {"key": list(set(keys.values()))})}
    for entry, sentences in zip(entries, pages, strict=True):
        found = {s: labels[keys[s.text]] for s in sentences if keys[s.text] in labels}
        if not (found or entry.unlabelled):
            continue
        for sentence, label in found.items():
            if label.page == entry.row.id and unlabelled(sentence, label) != sentence:
                values = {n: getattr(sentence, n) for n in ("language", "probability", "rule")}
                store.update(LabelRow, {"key": label.key}, values)
        entry.unlabelled = sentences
        judged = [overruled(s, found[s], keeping) if s in found else s for s in sentences]
        content = Content.of("", sorted(judged, key=lambda sentence: sentence.position))
        entry.page.sentences, entry.page.rejected = content.sentences, content.rejected
        entry.pack_sentences()
