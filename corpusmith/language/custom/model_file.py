"""The file that `corpusmith train` and `teach` write."""

import zipfile
from dataclasses import fields
from io import BytesIO
from pathlib import Path
from typing import IO, TypeVar

import numpy as np

from corpusmith.errors import CorpusError
from corpusmith.files.reading import read_bytes
from corpusmith.language.bundled.array_cache import Arrays
from corpusmith.language.custom.added import AddedLanguages
from corpusmith.language.custom.correction import Correction

FORMAT = 2

P = TypeVar("P", AddedLanguages, Correction)


def save_model(
    added: AddedLanguages | None, file: IO[bytes], correction: Correction | None = None
) -> None:
    parts: list[AddedLanguages | Correction] = [part for part in (added, correction) if part]
    arrays = {field.name: getattr(part, field.name) for part in parts for field in fields(part)}
    np.savez_compressed(file, format=FORMAT, **arrays)


def load_model(path: str | Path) -> tuple[AddedLanguages | None, Correction | None]:
    try:
        arrays = dict(np.load(BytesIO(read_bytes(path)), allow_pickle=False))
        if arrays["format"] > FORMAT:
            raise CorpusError(f"{path} was made by a newer Corpusmith. Upgrade to use it.")
        if arrays["format"] == 1:
            arrays = _from_format_1(arrays)
        if "taught" not in arrays:
            return _part(AddedLanguages, arrays), None
        added = _part(AddedLanguages, arrays) if "members" in arrays else None
        return added, _part(Correction, arrays)
    except (ValueError, TypeError, LookupError, EOFError, zipfile.BadZipFile):
        raise CorpusError(f"{path} is not a model made by `corpusmith train`.") from None


def _part(kind: type[P], arrays: Arrays) -> P:
    return kind(*(arrays[field.name] for field in fields(kind)))


def _from_format_1(arrays: Arrays) -> Arrays:
    """It has no varieties and no words."""
    count = len(arrays["languages"])
    return arrays | {
        "members": arrays["languages"],
        "groups": np.arange(count),
        "hosts": np.full(count, ""),
        "member_table": np.zeros((0, count), np.float32),
        "words": np.zeros(0, np.str_),
        "word_frequencies": np.zeros((0, count), np.float32),
    }
