"""Hashes under the store's secret, which no list of names or addresses can undo."""

import hmac

from corpusmith.stores.base import Store, recall


class Secret:
    """It stays in the store and its copies, so each release of a dataset has the same hashes."""

    def __init__(self, store: Store) -> None:
        self._key = str(recall(store, "secret")).encode()

    def pseudonym(self, host: str, name: str) -> str:
        """One name on two sites is two people. `name` is as `authors_of` gives it."""
        return f"author-{self._hash(f'{host} {name}')[:12]}"

    def keyed(self, plain_id: str) -> str:
        """The id of a document or a thread is a hash of names and addresses."""
        return self._hash(plain_id)[:32]

    def _hash(self, text: str) -> str:
        return hmac.digest(self._key, text.encode(errors="replace"), "sha256").hex()
