"""Which sentence to judge next."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from corpusmith.corpus.labels.labelling import give_labels, new_label, remove_labels
from corpusmith.corpus.labels.precision import DOUBTFUL, RANDOM, settings_hash
from corpusmith.corpus.read.documents import homes_of
from corpusmith.corpus.read.finding import FoundSentence, find_sentences, version_with
from corpusmith.corpus.runs.keep_settings import keep_settings_of
from corpusmith.errors import CorpusError
from corpusmith.language.wanted import Wanted
from corpusmith.search.index import SURE, Index
from corpusmith.stores.base import Range, Store, count, first
from corpusmith.stores.rows import LabelRow, SentenceRow, VersionRow
from corpusmith.stores.versions import Version
from corpusmith.values.page import UNKNOWN

_AT_ONCE = 500

Candidate = tuple[bytes, int, str]
"""A sentence's key, and for a dropped one its page and the language that it may be in."""


@dataclass(frozen=True)
class Question:
    """A sentence to judge, with the language that is asked for and the text around it."""

    key: bytes
    found: FoundSentence
    asked: str
    """The language that it is kept as, or may have been missed as."""
    context: Version
    home: VersionRow
    label: LabelRow | None = None


def question_about(store: Store, key: bytes, page: int = 0, asked: str = "") -> Question | None:
    """None if no document has the sentence. A dropped one needs its `page` or a label."""
    sentence = find_sentences(store, [key], [page]).get(key)
    if not (sentence and (context := version_with(store, key, sentence))):
        return None
    home = homes_of(store, [context.row.document]).get(context.row.document)
    if not home:
        return None
    label = first(store, LabelRow, {"key": key})
    asked = (label and label.asked) or _language_to_ask_for(store, sentence, asked)
    return Question(key, sentence, asked, context, home, label)


def _language_to_ask_for(store: Store, sentence: FoundSentence, asked: str) -> str:
    is_kept = sentence.version is None
    wanted = Wanted(keep_settings_of(store).languages)
    language = sentence.sentence.language
    if is_kept or not asked:
        is_own = is_kept or (language != UNKNOWN and wanted.takes(language))
        asked = language if is_own else next((tag.label for tag in wanted.tags), "")
    if asked and wanted.tags:  # Who wants Quechua is not asked to tell its varieties apart.
        asked = wanted.pools([asked]).get(asked, asked)
    return asked


def answer(store: Store, question: Question, label: str, queue: str = "") -> None:
    """Only a sentence that is still kept can be part of the random sample.

    The one that is drawn next joins it wherever it is judged. Otherwise the sample would lose just
    the suspect sentences, which people look up in their thread.
    """
    if queue not in (RANDOM, DOUBTFUL) and (drawn := next_random(store)):
        queue = RANDOM if drawn.key == question.key else queue
    is_drawn = queue == DOUBTFUL or (queue == RANDOM and not question.found.sentence.rule)
    row = replace(new_label(question.key, label, question.found), asked=question.asked)
    if is_drawn:
        row.queue = queue
        row.settings = settings_hash(store)
    give_labels(store, [row])


def relabel(store: Store, key: bytes, seen: str, label: str) -> None:
    """An empty label is none. The sentence must still have the one that was `seen`."""
    row = first(store, LabelRow, {"key": key})
    refuse_if_changed(row, seen)
    if row and label:
        give_labels(store, [replace(row, label=label)])
    elif row:
        remove_labels(store, [key])


def refuse_if_changed(row: LabelRow | None, seen: str) -> None:
    if (row.label if row else "") != seen:
        raise CorpusError(
            "Nothing was changed, because this sentence has meanwhile been judged elsewhere, "
            "perhaps in another tab."
        )


def next_random(store: Store) -> Question | None:
    """A key is a hash of the text, so the order of the keys is a random one that nobody chose."""

    def in_key_order() -> Iterator[Candidate]:
        onward = Range(above=b"")
        while keys := store.select(SentenceRow, ["key"], {"key": onward}, "key", _AT_ONCE):
            yield from ((key, 0, "") for (key,) in keys)
            onward = Range(above=keys[-1][0])

    return _first_open(store, in_key_order())


def next_doubtful(store: Store, index: Index) -> Question | None:
    """The least certain kept sentence and the likeliest miss take turns."""
    kept = index.execute(
        f"SELECT key, 0, '' FROM sentences WHERE probability < {SURE} ORDER BY probability"
    )
    dropped = index.execute("SELECT key, page, language FROM near_misses ORDER BY chance DESC")
    turns = (dropped, kept) if count(store, LabelRow, {"queue": DOUBTFUL}) % 2 else (kept, dropped)
    return _first_open(store, chain(*turns))


def _first_open(store: Store, candidates: Iterable[Candidate]) -> Question | None:
    candidates = iter(candidates)
    while batch := list(islice(candidates, _AT_ONCE)):
        keys = {"key": [key for key, _, _ in batch]}
        labelled = {key for (key,) in store.select(LabelRow, ["key"], keys)}
        for candidate in batch:
            if candidate[0] not in labelled and (question := question_about(store, *candidate)):
                return question
    return None
