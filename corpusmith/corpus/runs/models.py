"""A store holds a copy of its language model, so that the model moves with it."""

from base64 import b64decode, b64encode
from pathlib import Path

from corpusmith.encoding.hashing import digest
from corpusmith.errors import CorpusError
from corpusmith.files.reading import cache_folder
from corpusmith.stores.base import Store, recall, remember

MODEL = "CORPUS_LANGUAGE_MODEL"
_LARGEST = 10_000_000
"""In bytes. As text, that is about all that a row of MongoDB takes."""


def keep_copy(store: Store, path: str | None) -> None:
    if path and (file := Path(path)).is_file() and file.stat().st_size <= _LARGEST:
        content = b64encode(file.read_bytes()).decode()
        if recall(store, f"model {path}") != content:
            remember(store, **{f"model {path}": content})


def stand_in_for(store: Store, path: str | None) -> str | None:
    """If the model's file is gone, one in the cache that has the store's copy."""
    if not path or Path(path).exists() or not (content := recall(store, f"model {path}")):
        return None
    file = cache_folder() / f"{digest(content).hex()}{Path(path).suffix}"
    try:
        if not (file.is_file() and file.read_bytes() == b64decode(content)):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(b64decode(content))
    except OSError as error:
        raise CorpusError(f"Cannot write the store's model to {file}: {error.strerror}.") from None
    return str(file)
