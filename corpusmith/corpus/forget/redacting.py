"""Take documents and sentences out of all the places in which a page's text is kept."""

import html
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from corpusmith.compression import compress, decompress
from corpusmith.corpus.editing import Edit
from corpusmith.corpus.forget.scissors import Scissors, texts_in, without_spans
from corpusmith.corpus.forget.traces import Matches, is_telling
from corpusmith.corpus.outputs import count_outputs
from corpusmith.http.headers import encoding_of
from corpusmith.json_values import map_strings
from corpusmith.page import Body
from corpusmith.stores.rows import (
    BodyRow,
    CargoRow,
    OutputRow,
    PageRow,
    PastOutputRow,
    TextRow,
    VersionRow,
)
from corpusmith.stores.versions import Version, pack_text, unpack_text

_OUTPUTS = (OutputRow, PastOutputRow)
_ESCAPED_SPACE = re.compile(r"\\[nrt]")


@dataclass
class Holdings:
    """What the store has, or is about to have, of one page."""

    url: str
    title: str
    text: str
    versions: list[Version]
    outputs: list[OutputRow]
    body: Body | None
    pager: Sequence[str] = ()
    matches: Matches | None = None
    """Its forgotten sentences, if a worker has looked for them."""
    is_redacted: bool = False

    def texts(self) -> Iterator[str]:
        """All but the body."""
        yield from (self.title, self.text)
        for version in self.versions:
            yield from (version.text, version.row.title or "", version.signature, *version.quoted)
            yield from (sentence.text for sentence in version.sentences)
        for output in self.outputs:
            yield from _strings(json.loads(output.records))
            yield from map(_literal, output.statements.split("\n"))

    def texts_in_body(self) -> Iterator[str]:
        return texts_in(self._markup()[0])

    def _markup(self) -> tuple[str, str]:
        """The body's text and its encoding."""
        if self.body is None:
            return "", "utf-8"
        data = decompress(self.body.compressed)
        encoding = encoding_of(data, self.body.headers, self.url, self.body.encoding)
        return data.decode(encoding, "ignore"), encoding

    def redact(
        self,
        gone: Sequence[Version],
        own: Mapping[int, Collection[str]] | None = None,
        loose: Collection[str] = (),
    ) -> None:
        """Take out whole documents, sentences of the others, and `loose` ones wherever they stand.

        `own` has the sentences by the `id()` of their version. The others' words stay, even where
        they are the same.
        """
        own, unwanted = own or {}, set(map(id, gone))
        left = [version for version in self.versions if id(version) not in unwanted]
        for version in left:
            if sentences := own.get(id(version)):
                _cut_sentences(version, sentences)
        kept = [each.as_extracted or each.text for each in left if not each.row.is_unfiled]
        if loose:
            self._cut_loose(left, Scissors(loose, (), kept))
        self.versions = [version for version in left if version.text or version.quoted]
        self.is_redacted = True
        if gone and not self.versions:
            self.title, self.text, self.body = "", "", None
        passages = [
            text for each in gone for text in (each.as_extracted or each.text, each.signature)
        ]
        passages += [*loose, *(sentence for sentences in own.values() for sentence in sentences)]
        for each in self.versions:
            kept += filter(None, [each.row.author, each.row.title, each.signature, *each.quoted])
        names = {each.row.author or "" for each in gone if each.row.kind != "article"}
        self._cut_page(Scissors(passages, names, kept))

    def _cut_loose(self, versions: Sequence[Version], scissors: Scissors) -> None:
        self.title = scissors.cut_text(self.title)
        for version in versions:
            version.quoted = list(filter(None, map(scissors.cut_text, version.quoted)))
            version.signature = scissors.cut_text(version.signature)
            version.row.title = scissors.cut_text(version.row.title or "") or None
            version.pack()

    def _cut_page(self, scissors: Scissors) -> None:
        cut = [self.text[start:end] for start, end in scissors.spans(self.text)]
        self.text = scissors.cut_text(self.text)
        for version in (each for each in self.versions if each.row.is_unfiled):
            _cut_sentences(version, [version.text[a:b] for a, b in scissors.spans(version.text)])
        self.outputs = [_cut_output(row, scissors.cut_text) for row in self.outputs]
        if self.body:
            markup, encoding = self._markup()
            left = scissors.cut_markup(markup)
            if (left == markup and any(map(is_telling, cut))) or _is_misread(markup, cut):
                self.body = None  # The text is in there in a form that cannot be cut, as in a PDF.
            elif left != markup:
                data = left.encode(encoding, "xmlcharrefreplace")
                self.body = self.body._replace(compressed=compress(data))


def revise_pages(edit: Edit, ids: list[int], change: Callable[[list[Holdings]], object]) -> int:
    """Let `change` redact these stored pages. Return how many it did."""
    store, where = edit.store, {"id": ids}
    pages, texts = store.find(PageRow, where), {row.id: row for row in store.find(TextRow, where)}
    holdings = {row.id: Holdings(row.url, row.title, "", [], [], None) for row in pages}
    stored = defaultdict[int, list[VersionRow]](list)
    outputs = [row for table in _OUTPUTS for row in store.find(table, {"page": ids})]
    for row in store.find(VersionRow, {"page": ids}):
        if not edit.is_removed(row):
            stored[row.page].append(row)
            holdings[row.page].versions.append(edit.pending(row))
    for number, text in texts.items():
        holdings[number].text = unpack_text(text.compressed)
    for output in outputs:
        holdings[output.page].outputs.append(output)
    for body in store.find(BodyRow, where):
        holdings[body.id].body = Body(
            body.status, json.loads(body.headers), body.compressed, body.encoding
        )
    change(list(holdings.values()))
    redacted = {number: each for number, each in holdings.items() if each.is_redacted}
    for number, each in redacted.items():
        edit.remove(stored[number])
        for version in each.versions:
            edit.put(version)
        store.update(PageRow, {"id": number}, {"title": each.title, "redacted": True})
        store.update(TextRow, {"id": number}, {"compressed": pack_text(each.text)})
        store.delete(CargoRow, [{"page": number}, {"source": number}])
        for table in _OUTPUTS:
            store.put([row for row in each.outputs if type(row) is table])
        if each.body:
            store.update(BodyRow, {"id": number}, {"compressed": each.body.compressed})
        else:
            store.delete(BodyRow, {"id": number})
    new = [output for each in redacted.values() for output in each.outputs]
    count_outputs(edit.tallies, [output for output in outputs if output.page in redacted], new)
    return len(redacted)


def _is_misread(markup: str, passages: Sequence[str]) -> bool:
    """Whether it lacks some of their letters, and so was once read in another encoding."""
    letters = {letter for text in passages for letter in text if letter.isalpha()}
    return not letters <= set(unicodedata.normalize("NFC", html.unescape(markup)))


def _cut_sentences(version: Version, unwanted: Collection[str]) -> None:
    """A sentence of the splitter's that overlaps one of these goes as a whole."""
    is_cut = bytearray(len(version.text) + 1)
    for text in unwanted:
        at = version.text.find(text)
        while at >= 0:
            is_cut[at : at + len(text)] = b"\1" * len(text)
            at = version.text.find(text, at + len(text))
    sentences = []
    for start, sentence in zip(version.starts, version.sentences, strict=True):
        if start >= 0 and any(is_cut[start : (end := start + len(sentence.text))]):
            is_cut[start:end] = b"\1" * len(sentence.text)
        elif start >= 0 or not any(text in sentence.text for text in unwanted):
            sentences.append(sentence)
    version.text = without_spans(version.text, [run.span() for run in re.finditer(b"\1+", is_cut)])
    version.as_extracted = Scissors(unwanted, (), ()).cut_text(version.as_extracted)
    version.sentences, version.overruled = sentences, {}
    version.pack()


def _cut_output(row: OutputRow, cut: Callable[[str], str]) -> OutputRow:
    """Records lose the sentence, and a statement that holds it goes as a whole."""
    records = json.dumps(map_strings(cut, json.loads(row.records)), ensure_ascii=False)
    lines = [line for line in row.statements.split("\n") if line]
    left = [f"{line}\n" for line in lines if cut(_literal(line)) == _literal(line)]
    return replace(row, records=records, statements="".join(left), statement_count=len(left))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _literal(statement: str) -> str:
    return _ESCAPED_SPACE.sub("\n", statement.partition('"')[2].rpartition('"')[0])
