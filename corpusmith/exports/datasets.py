"""The datasets that were published from a store, so that a takedown can name them."""

import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from corpusmith.encoding.hashing import digest
from corpusmith.errors import StoreError
from corpusmith.stores.base import Range, Store, recall, remember
from corpusmith.stores.rows import BanRow

CARD = "README.md"
_MOST_HOSTS_NOTED = 5000


@dataclass(frozen=True)
class Publication:
    """One dataset folder, and how it was written."""

    folder: str
    date: float
    sentences: int
    has_pseudonyms: bool
    is_masked: bool
    filters: dict[str, Any]
    hosts: list[str]
    """Empty if they are too many to note."""
    card_digest: str
    """It shows whether the user has edited the data card since."""

    @property
    def name(self) -> str:
        return Path(self.folder).name

    def may_hold(self, host: str) -> bool:
        """An empty host stands for any."""
        return not (host and self.hosts) or host in self.hosts

    def has_forgotten_text(self, store: Store) -> bool:
        """Whether something that it may hold was forgotten after it was written."""
        later = store.select(BanRow, ["host"], {"date": Range(above=self.date)})
        return any(self.may_hold(host) for (host,) in later)

    @property
    def card_was_edited(self) -> bool:
        return _card_digest(Path(self.folder)) != self.card_digest


def _card_digest(folder: Path) -> str:
    card = folder / CARD
    return digest(card.read_text("utf-8", "replace")).hex() if card.is_file() else ""


def publications(store: Store) -> list[Publication]:
    """Those that are still in their folders, the newest first."""
    noted = (Publication(**values) for values in reversed(recall(store, "datasets", [])))
    return [dataset for dataset in noted if Path(dataset.folder, "data").is_dir()]


def with_forgotten_text(store: Store) -> list[Publication]:
    return [dataset for dataset in publications(store) if dataset.has_forgotten_text(store)]


def note_publication(store: Store, folder: Path, hosts: list[str], **facts: Any) -> None:
    """A store that is read-only can be published all the same."""
    hosts = hosts if len(hosts) <= _MOST_HOSTS_NOTED else []
    path = str(folder.absolute())
    card = _card_digest(folder)
    new = Publication(path, time.time(), hosts=hosts, card_digest=card, **facts)

    def note() -> None:
        others = [noted for noted in recall(store, "datasets", []) if noted["folder"] != path]
        remember(store, datasets=[*others, asdict(new)])

    with suppress(StoreError):
        store.transact(note)
