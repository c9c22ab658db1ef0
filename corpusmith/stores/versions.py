"""A version of a document with its text and sentences, and how those are laid out in its row."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import accumulate
from operator import attrgetter, sub
from typing import Any, Self

import rapidjson

from corpusmith.encoding.compression import compress, decompress
from corpusmith.encoding.hashing import digest
from corpusmith.identity.evidence import Evidence
from corpusmith.stores.rows import OccurrenceRow, VersionRow
from corpusmith.text.identity import sentence_key
from corpusmith.values.dates import period_of
from corpusmith.values.documents import PLAIN_FIELDS, Document
from corpusmith.values.page import UNKNOWN, Sentence

_FARTHEST = 3000
"""In characters, between two sentences."""
_evidence_values = attrgetter(*(field.name for field in fields(Evidence)))

Verdict = tuple[str, float, str]
"""A language, its probability, and the rule that drops the sentence, if any."""


@dataclass
class Version:
    """A document as one page showed it."""

    row: VersionRow
    text: str
    sentences: list[Sentence]
    """The kept and the dropped ones, as the pipelines left them. Places count in the document."""
    quoted: list[str] = field(default_factory=list)
    signature: str = ""
    as_extracted: str = ""
    """Its text as the page has it, if the pipelines changed its words."""
    overruled: dict[int, Verdict] = field(default_factory=dict)
    """What labels say, by the sentence's place in `sentences`."""
    starts: list[int] = field(default_factory=list)
    """Where each sentence begins in the text. It is -1 for one that a pipeline rewrote."""

    @property
    def page_text(self) -> str:
        """Its text as the page has it."""
        return self.as_extracted or self.text

    def judged(self) -> list[Sentence]:
        """The sentences as they stand with the labels."""
        sentences = list(self.sentences)
        for place, verdict in self.overruled.items():
            sentences[place] = Sentence(*sentences[place][:3], *verdict)
        return sentences

    @cached_property
    def kept(self) -> dict[bytes, Sentence]:
        """By key. Of two that are the same, the first."""
        kept: dict[bytes, Sentence] = {}
        for sentence in self.judged():
            if not sentence.rule:
                kept.setdefault(sentence_key(sentence.text), sentence)
        return kept

    def keys(self) -> list[bytes]:
        return [sentence_key(sentence.text) for sentence in self.sentences]

    def tallies(self) -> Counter[str]:
        rules = (sentence.rule for sentence in self.judged() if self.row.is_current)
        return Counter(f"dropped/{rule}" if rule else "kept" for rule in rules)

    def paragraphs(self) -> list[list[Sentence | str]]:
        """Each has its sentences, and whatever stands between them."""
        paragraphs = [list[Sentence | str]()]
        end = 0
        for start, sentence in [
            *zip(self.starts, self.judged(), strict=True),
            (len(self.text), None),
        ]:
            if start >= 0:
                same, *later = self.text[end:start].split("\n")
                paragraphs[-1] += filter(None, [same])
                paragraphs += ([line] if line else [] for line in later)
                end = start + len(sentence.text if sentence else "")
            paragraphs[-1] += filter(None, [sentence])
        return [paragraph for paragraph in paragraphs if paragraph]

    def pack(self) -> Self:
        """Write it into its row. Call this after any change.

        The sentences go column by column, as places in the text.
        """
        vars(self).pop("kept", None)
        texts, *columns = zip(*self.sentences, strict=True) if self.sentences else [()]
        self.starts, places = _places(self.text, texts)
        # The numbers of paragraphs and positions grow, and the steps between them compress well.
        steps = [list(map(sub, column, (0, *column))) for column in columns[:2]]
        overruled = [[place, *verdict] for place, verdict in sorted(self.overruled.items())]
        sentences = [places, *steps, *columns[2:5]]
        parts = [self.text, self.quoted, self.signature, self.as_extracted, overruled, sentences]
        self.row.compressed = _packed(parts)
        self.row.language = main_language(self.judged())
        return self

    @classmethod
    def of(cls, row: VersionRow) -> Self:
        text, quoted, signature, extracted, overruled, (places, *columns) = json.loads(
            decompress(row.compressed)
        )
        columns[:2] = map(accumulate, columns[:2])
        placed = list(_sentences_at(text, places))
        texts = (sentence for _, sentence in placed)
        sentences = [Sentence(*values) for values in zip(texts, *columns, strict=True)]
        verdicts = {place: tuple(verdict) for place, *verdict in overruled}
        starts = [start for start, _ in placed]
        return cls(row, text, sentences, quoted, signature, extracted, verdicts, starts)


def version_row(evidence: Evidence, crawl_date: float, document: Document) -> VersionRow:
    """The caller sets the ids. Without a date, a document counts from when it was first seen."""
    written = period_of(evidence.published)[1] if evidence.published else crawl_date
    # Of documents with one date, the first on a page is the earlier, and then the name decides.
    by_name = 0.25 + int.from_bytes(evidence.name[:2]) / 2**17
    written += (min(evidence.place_on_page, 999) + by_name) / 1e3
    return VersionRow(  # type: ignore[misc]
        *_evidence_values(evidence),
        id=0,
        document=0,
        page=0,
        crawl_date=crawl_date,
        first_seen=crawl_date,
        written=written,
        compressed=b"",
        is_current=True,
        **{name: getattr(document, name) for name in PLAIN_FIELDS},
    )


def is_earlier(written: float, other: float) -> bool:
    """By date and place alone. The name only keeps two documents from having the same `written`."""
    return written < other and written * 1000 // 1 != other * 1000 // 1


def occurrences_in(
    row: VersionRow, sentences: Iterable[tuple[int, Sentence]], version: int
) -> list[OccurrenceRow]:
    """Of sentences that were first seen in `row`, and that read as in `version`.

    Each comes with its id.
    """
    site = int.from_bytes(digest(row.host)[:4], signed=True)
    # Of two pages from one second, it is always the same one that counts as the earlier.
    seen = row.first_seen + digest(row.url)[0] / 2**18
    place = site, row.document, seen, version, row.written, row.page
    return [OccurrenceRow(number, *place, sentence.position) for number, sentence in sentences]


def pack_text(text: str) -> bytes:
    """A page's text, for its `TextRow`."""
    return compress(text.encode(errors="replace"))


def unpack_text(packed: bytes) -> str:
    return decompress(packed).decode()


def _packed(parts: object) -> bytes:
    try:
        return compress(rapidjson.dumps(parts, ensure_ascii=False).encode())
    except UnicodeError:  # No database takes a lone surrogate.
        return compress(json.dumps(parts, ensure_ascii=False).encode(errors="replace"))


def _places(text: str, sentences: Sequence[str]) -> tuple[list[int], list[Any]]:
    """Their starts, and each one's distance from the last with its length, or else its text."""
    starts = []
    places: list[Any] = []
    end = 0
    for sentence in sentences:
        start = text.find(sentence, end, end + len(sentence) + _FARTHEST)
        starts.append(start)
        places.append([start - end, len(sentence)] if start >= 0 else sentence)
        end = start + len(sentence) if start >= 0 else end
    return starts, places


def _sentences_at(text: str, places: Sequence[Any]) -> Iterator[tuple[int, str]]:
    end = 0
    for place in places:
        if isinstance(place, str):
            yield -1, place
        else:
            start = end + place[0]
            end = end + sum(place)
            yield start, text[start:end]


def main_language(sentences: Sequence[Sentence]) -> str | None:
    sizes = defaultdict[str, int](int)
    for sentence in sentences:
        sizes[sentence.language] += len(sentence.text)
    sizes.pop(UNKNOWN, None)
    return max(sizes, key=sizes.__getitem__, default=None)
