"""Take forgotten text out of the pages and documents that repeat or quote it."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from corpusmith.compression import compress, decompress
from corpusmith.corpus.forget.markup import texts_in, without_sentences
from corpusmith.corpus.forget.traces import Redactor
from corpusmith.corpus.packing import Content, storable
from corpusmith.json_values import map_strings
from corpusmith.lines import paragraphs_of
from corpusmith.page import Sentence
from corpusmith.stores.document_rows import pack_text, unpack_text
from corpusmith.stores.rows import DocumentRow, OutputRow
from corpusmith.text.identity import sentence_key

_ESCAPED_SPACE = re.compile(r"\\[nrt]")


@dataclass
class Holdings:
    """All the places in which one page's text is kept."""

    title: str
    content: Content | None
    outputs: list[OutputRow]
    documents: list[DocumentRow]
    body: bytes | None
    """Compressed."""

    def texts(self) -> Iterator[str]:
        yield self.title
        if content := self.content:
            yield content.text
            yield from (sentence.text for sentence in content.sentences + content.rejected)
        for row in self.documents:
            text, quoted = unpack_text(row)
            yield from (row.title or "", row.edited_out or "", text, *quoted)
        for output in self.outputs:
            yield from _strings(json.loads(output.records))
            yield from map(_literal, output.statements.split("\n"))
        yield from texts_in(self._markup())

    def _markup(self) -> str:
        return decompress(self.body).decode(errors="surrogateescape") if self.body else ""

    def redact(self, redactor: Redactor, keys: Collection[bytes]) -> bool:
        """Return whether anything changed. `keys` are those of forgotten sentences."""
        before = replace(self)
        sentences = self.content.sentences + self.content.rejected if self.content else []
        named = [s.text for s in sentences if keys and sentence_key(s.text) in keys]

        def cleaned(text: str) -> str:
            for sentence in named:
                if sentence in text:
                    text = "\n".join(map(str.strip, paragraphs_of(text.replace(sentence, ""))))
            return redactor.cleaned(text)

        def left(sentences: Iterable[Sentence]) -> list[Sentence]:
            return [s for s in sentences if s.text not in named and not redactor.finds(s.text)]

        self.title = cleaned(self.title)
        if old := self.content:
            self.content = Content(cleaned(old.text), left(old.sentences), left(old.rejected))
        self.documents = [_cleaned_document(row, cleaned) for row in self.documents]
        self.outputs = [_cleaned_output(row, redactor) for row in self.outputs]
        markup = self._markup()
        remaining = without_sentences(markup, cleaned)
        if self != before and (remaining == markup or storable(markup) != markup):
            self.body = None  # The text is in there in a form or an encoding that went unnoticed.
        elif remaining != markup:
            self.body = compress(remaining.encode(errors="surrogateescape"))
        return self != before


def _cleaned_document(row: DocumentRow, cleaned: Callable[[str], str]) -> DocumentRow:
    text, quoted = unpack_text(row)
    left = cleaned(text), list(filter(None, map(cleaned, quoted)))
    compressed = row.compressed if left == (text, quoted) else pack_text(*left)
    title, edited_out = (cleaned(part or "") or None for part in (row.title, row.edited_out))
    return replace(row, title=title, edited_out=edited_out, compressed=compressed)


def _cleaned_output(row: OutputRow, redactor: Redactor) -> OutputRow:
    """Records lose the sentence, and a statement that holds it goes as a whole."""
    records = json.loads(row.records)
    if any(map(redactor.finds, _strings(records))):
        row = replace(
            row, records=json.dumps(map_strings(redactor.cleaned, records), ensure_ascii=False)
        )
    lines = [f"{line}\n" for line in row.statements.split("\n") if line]
    left = [line for line in lines if not redactor.finds(_literal(line[:-1]))]
    return replace(row, statements="".join(left), statement_count=len(left))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _literal(statement: str) -> str:
    return _ESCAPED_SPACE.sub("\n", statement.partition('"')[2].rpartition('"')[0])
