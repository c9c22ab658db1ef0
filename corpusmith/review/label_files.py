"""Read the file of `corpusmith label`."""

import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from corpusmith.corpus.edit.tallies import sentence_counts
from corpusmith.corpus.forget.bans import ID
from corpusmith.corpus.labels.labelling import new_label, parse_label
from corpusmith.corpus.read.finding import find_sentences, search_dropped
from corpusmith.corpus.runs.keep_settings import keep_settings_of
from corpusmith.errors import CorpusError
from corpusmith.files.reading import read_text
from corpusmith.files.tables import Form, read_table
from corpusmith.language.codes import name_of
from corpusmith.stores.base import Store
from corpusmith.stores.rows import LabelRow

_FORM = Form(
    {"id": ("id", "sentence id", "sentence_id", "sent_id"), "label": ("label", "verdict")},
    is_row=lambda cells: any(ID.fullmatch(cell.strip().lower()) for cell in cells),
    takes_any_encoding=True,
)
_MOST_NAMED = 10
# What people type for right, wrong or nothing, and what is also a language's code.
_VERDICT = re.compile(
    "yes|yea|yup|no|nay|nop|not|ja|nee|nei|nej|net|nie|oui|non|si|sim|nao|da|tak|ne|ano|hai|oke"
    "|bon|gut|mal|pos|neg|del|mix|new|old|na|nan|nil|tbd|unk"
)


def parse_id(text: str) -> bytes:
    if not ID.fullmatch(text.strip().lower()):
        raise CorpusError(f"{text[:60]!r} is not a sentence's id, which has 32 digits and letters.")
    return bytes.fromhex(text.strip())


def read_labels(store: Store, path: Path) -> list[LabelRow]:
    """A row without a label is left out, so that an export with a new column can be given."""
    wanted, faults = _labels_in(store, path)
    rows = {row.key: row for row in store.find(LabelRow, {"key": list(wanted)})}
    sentences = find_sentences(store, wanted.keys() - rows.keys())
    missing = wanted.keys() - rows.keys() - sentences.keys()
    if missing and not faults:
        sentences |= search_dropped(store, missing)
        faults = {
            wanted[unknown][1]: f"no sentence has the id {unknown.hex()}."
            for unknown in missing - sentences.keys()
        }
    if faults:
        named = [f"{path}, line {line}: {faults[line]}" for line in sorted(faults)[:_MOST_NAMED]]
        raise CorpusError("\n".join([*named, "No label of the file was applied."]))
    if not wanted:
        raise CorpusError(f"{path} holds no label. It needs the columns id and label.")
    for key, row in rows.items():
        row.label = wanted[key][0]
    return [
        *rows.values(),
        *(new_label(key, wanted[key][0], sentence) for key, sentence in sentences.items()),
    ]


def labelled_ids(path: Path) -> list[bytes]:
    return [parse_id(name) for _, name, text in _rows(path) if text.strip()]


def own_languages(store: Store) -> set[str]:
    return {*keep_settings_of(store).languages, *sentence_counts(store)}


def typed_label(text: str, languages: Collection[str]) -> str:
    """For the store's own `languages`, any code will do."""
    label = parse_label(text)
    if _VERDICT.fullmatch(text.strip().lower()) and label not in languages:
        raise CorpusError(
            f"{text.strip()!r} may be a verdict, or mean {name_of(label)}. Write the name of the "
            "sentence's language, und for another language, or junk."
        )
    return label


def _rows(path: Path) -> Iterator[tuple[int, str, str]]:
    """Each line's number, id and label."""
    if path.suffix.lower() in (".jsonl", ".ndjson"):
        for number, line in enumerate(read_text(path).split("\n"), 1):
            try:
                if line.strip():
                    data = json.loads(line)
                    yield number, str(data["id"]), str(data["label"] or "")
            except (ValueError, LookupError, TypeError):
                raise CorpusError(
                    f"{path}, line {number}: not JSON with an id and a label."
                ) from None
        return
    table = read_table(path, _FORM)
    if not table.places:
        if any(len(row.cells) > 2 for row in table.rows):
            raise CorpusError(f"{path} needs a header that names the columns id and label.")
        table = table.with_header("id", "label")
    for row in table.rows:
        yield row.line, table.cell(row, "id"), table.cell(row, "label")


def _labels_in(store: Store, path: Path) -> tuple[dict[bytes, tuple[str, int]], dict[int, str]]:
    """Each sentence's label with its line, and the faults by line."""
    labels: dict[bytes, tuple[str, int]] = {}
    faults: dict[int, str] = {}
    languages = own_languages(store)
    for line, name, text in _rows(path):
        try:
            key = parse_id(name)
            if text.strip():
                label = typed_label(text, languages)
                earlier, first_line = labels.setdefault(key, (label, line))
                if label != earlier:
                    faults[line] = f"line {first_line} gives that sentence another label."
        except CorpusError as error:
            faults[line] = str(error)
    return labels, faults
