"""How a page's text, sentences, records and statements are laid out in rows."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import rapidjson

from corpusmith.compression import compress, decompress
from corpusmith.lines import paragraphs_of
from corpusmith.page import Page, Sentence, Status
from corpusmith.stores.rows import OutputRow


def storable(text: str) -> str:
    """Replace lone surrogates, which no database takes."""
    return text if text.isascii() else text.encode(errors="replace").decode()


@dataclass(frozen=True, slots=True)
class Content:
    text: str
    sentences: list[Sentence]
    rejected: list[Sentence]

    def pack(self) -> bytes:
        parts = self.text, self.sentences, self.rejected
        try:
            return compress(rapidjson.dumps(parts, ensure_ascii=False).encode())
        except UnicodeError:
            return compress(json.dumps(parts, ensure_ascii=False).encode(errors="replace"))

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        text, kept, rejected = json.loads(decompress(data))
        return cls(text, [Sentence(*row) for row in kept], [Sentence(*row) for row in rejected])

    def without(self, texts: Iterable[str]) -> Self:
        """Without the paragraphs of these documents, and without their sentences."""
        lines = {line for text in texts for line in paragraphs_of(text)}
        text = "\n".join(line for line in paragraphs_of(self.text) if line not in lines)
        gone = "\n".join(lines)
        kept, rejected = (
            [s for s in part if s.text not in gone or s.text in text]
            for part in (self.sentences, self.rejected)
        )
        return type(self)(text, kept, rejected)

    def tallies(self) -> Counter[str]:
        tallies = Counter(f"dropped/{sentence.rule}" for sentence in self.rejected)
        tallies["kept"] = len(self.sentences)
        return tallies


def output_rows(page: Page) -> Iterator[OutputRow]:
    """One row for each extractor that gave something. The caller sets the page's id."""
    if page.status != Status.EXTRACTED:
        return
    for name in dict.fromkeys(
        [*(r.extractor for r in page.records), *(s.extractor for s in page.statements)]
    ):
        records = [record.data for record in page.records if record.extractor == name]
        lines = dict.fromkeys(f"{s} {p} {o} .\n" for e, s, p, o in page.statements if e == name)
        data = json.dumps(records, ensure_ascii=False, allow_nan=False)
        date = page.crawl_date.timestamp()
        yield OutputRow(0, name, date, len(records), len(lines), storable(data), "".join(lines))


def output_tallies(rows: list[OutputRow]) -> Counter[str]:
    tallies = Counter[str]()
    for row in rows:
        tallies[f"records/{row.extractor}"] += row.record_count
        tallies["statements"] += row.statement_count
    return tallies
