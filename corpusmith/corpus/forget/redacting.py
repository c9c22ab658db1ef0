"""Take documents and sentences out of all the places in which a page's text is kept."""

import html
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, filterfalse
from typing import Any

from corpusmith.corpus.edit.editing import Edit
from corpusmith.corpus.edit.outputs import count_outputs
from corpusmith.corpus.forget.cutter import PassageCutter, texts_in, without_spans
from corpusmith.corpus.forget.traces import Matches, is_telling
from corpusmith.encoding.compression import compress, decompress
from corpusmith.encoding.json_values import map_strings
from corpusmith.http.headers import encoding_of
from corpusmith.stores.base import Store
from corpusmith.stores.rows import (
    BodyRow,
    LinkDataRow,
    OutputRow,
    PageRow,
    PastOutputRow,
    TextRow,
    VersionRow,
)
from corpusmith.stores.versions import Version, pack_text, unpack_text
from corpusmith.values.page import Body

_OUTPUTS = (OutputRow, PastOutputRow)
_ESCAPED_SPACE = re.compile(r"\\[nrt]")


@dataclass
class PageTexts:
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
        copied: Mapping[int, Collection[str]] | None = None,
        loose: Collection[str] = (),
    ) -> None:
        """Take out whole documents, sentences of the others, and `loose` ones wherever they stand.

        `copied` has the sentences by the `id()` of their version. The others' words stay, even
        where they are the same.
        """
        copied = copied or {}
        unwanted = set(map(id, gone))
        left = [version for version in self.versions if id(version) not in unwanted]
        for version in left:
            if sentences := copied.get(id(version)):
                _cut_sentences(version, sentences)
        self.versions = left
        self.is_redacted = True
        self._cut_everywhere(gone, loose, list(chain(*copied.values())))

    def _cut_everywhere(
        self, gone: Sequence[Version], loose: Collection[str], sentences: Sequence[str]
    ) -> None:
        """From the title, the page's text, the records and the body. What is left stays there."""
        kept = [version.page_text for version in self.versions if not version.row.is_unfiled]
        if loose:
            self._cut_loose(self.versions, PassageCutter(loose, (), kept))
        self.versions = [version for version in self.versions if version.text or version.quoted]
        if gone and not self.versions:
            self.title = ""
            self.text = ""
            self.body = None
        kept += chain.from_iterable(map(_beside_its_text, self.versions))
        self._cut_page(
            PassageCutter([*_passages_of(gone), *loose, *sentences], _names_in(gone), kept)
        )

    def _cut_loose(self, versions: Sequence[Version], cutter: PassageCutter) -> None:
        self.title = cutter.cut_text(self.title)
        for version in versions:
            version.quoted = list(filter(None, map(cutter.cut_text, version.quoted)))
            version.signature = cutter.cut_text(version.signature)
            version.row.title = cutter.cut_text(version.row.title or "") or None
            version.pack()

    def _cut_page(self, cutter: PassageCutter) -> None:
        cut = [self.text[start:end] for start, end in cutter.spans(self.text)]
        self.text = cutter.cut_text(self.text)
        for version in self.versions:
            if version.row.is_unfiled:
                _cut_sentences(
                    version, [version.text[start:end] for start, end in cutter.spans(version.text)]
                )
        self.outputs = [_cut_output(row, cutter.cut_text) for row in self.outputs]
        if self.body:
            self.body = self._cut_body(self.body, cutter, cut)

    def _cut_body(self, body: Body, cutter: PassageCutter, cut: Sequence[str]) -> Body | None:
        """None if it has the text that was `cut` in a form that cannot be found, as a PDF has."""
        markup, encoding = self._markup()
        left = cutter.cut_markup(markup)
        if (left == markup and any(map(is_telling, cut))) or _is_misread(markup, cut):
            return None
        if left == markup:
            return body
        return body._replace(compressed=compress(left.encode(encoding, "xmlcharrefreplace")))


def _beside_its_text(version: Version) -> Iterator[str]:
    return filter(None, [version.row.author, version.row.title, version.signature, *version.quoted])


def _passages_of(versions: Sequence[Version]) -> list[str]:
    return [text for version in versions for text in (version.page_text, version.signature)]


def _names_in(versions: Sequence[Version]) -> set[str]:
    return {version.row.author or "" for version in versions if version.row.kind != "article"}


def revise_pages(edit: Edit, ids: list[int], change: Callable[[list[PageTexts]], object]) -> None:
    """Let `change` redact these stored pages."""
    stored = defaultdict[int, list[VersionRow]](list)
    for row in filterfalse(edit.is_removed, edit.store.find(VersionRow, {"page": ids})):
        stored[row.page].append(row)
    pages = _read_pages(edit.store, ids)
    outputs = {number: list(page.outputs) for number, page in pages.items()}
    for number, page in pages.items():
        page.versions = list(map(edit.pending, stored[number]))
    change(list(pages.values()))
    for number, page in pages.items():
        if page.is_redacted:
            edit.remove(stored[number])
            _write_page(edit, number, page)
            count_outputs(edit.tallies, outputs[number], page.outputs)


def _read_pages(store: Store, ids: list[int]) -> dict[int, PageTexts]:
    """All but their versions."""
    where = {"id": ids}
    pages = {
        row.id: PageTexts(row.url, row.title, "", [], [], None)
        for row in store.find(PageRow, where)
    }
    for text in store.find(TextRow, where):
        pages[text.id].text = unpack_text(text.compressed)
    for table in _OUTPUTS:
        for output in store.find(table, {"page": ids}):
            pages[output.page].outputs.append(output)
    for body in store.find(BodyRow, where):
        pages[body.id].body = Body(
            body.status, json.loads(body.headers), body.compressed, body.encoding
        )
    return pages


def _write_page(edit: Edit, number: int, page: PageTexts) -> None:
    store = edit.store
    where = {"id": number}
    for version in page.versions:
        edit.put(version)
    store.update(PageRow, where, {"title": page.title, "redacted": True})
    store.update(TextRow, where, {"compressed": pack_text(page.text)})
    store.delete(LinkDataRow, [{"page": number}, {"source": number}])
    for table in _OUTPUTS:
        store.put([row for row in page.outputs if type(row) is table])
    if page.body:
        store.update(BodyRow, where, {"compressed": page.body.compressed})
    else:
        store.delete(BodyRow, where)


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
    version.as_extracted = PassageCutter(unwanted, (), ()).cut_text(version.as_extracted)
    version.sentences = sentences
    version.overruled = {}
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
