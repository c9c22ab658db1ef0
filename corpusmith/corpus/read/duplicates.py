"""Find texts that are nearly the same as an earlier one, such as syndicated articles."""

import sqlite3
from array import array
from contextlib import AbstractContextManager

from rensa import RMinHash

from corpusmith.text.words import words_of

_PERMUTATIONS = 96
_BAND = 4
_SHINGLE = 3
_FEWEST_WORDS = 25
_LEAST_SIMILARITY = 0.7
_MOST_CANDIDATES = 50


class NearDuplicates(AbstractContextManager["NearDuplicates"]):
    """MinHash with banding. The bands lie in a temporary file, so that memory stays flat."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE originals (name, signature)")
        self._db.execute(
            "CREATE TABLE bands (band, original, PRIMARY KEY (band, original)) WITHOUT ROWID"
        )

    def original_of(self, name: str, text: str) -> str | None:
        """Return the name of an earlier text like this one. If there is none, note this one."""
        words = words_of(text)
        if len(words) < _FEWEST_WORDS:
            return None
        minhash = RMinHash(num_perm=_PERMUTATIONS, seed=1)
        minhash.update(
            [" ".join(words[at : at + _SHINGLE]) for at in range(len(words) - _SHINGLE + 1)]
        )
        signature = array("I", minhash.digest())
        bands = [hash((at, *signature[at : at + _BAND])) for at in range(0, _PERMUTATIONS, _BAND)]
        candidates = self._db.execute(
            "SELECT name, signature FROM originals WHERE rowid IN "
            f"(SELECT original FROM bands WHERE band IN ({','.join('?' * len(bands))}) LIMIT 1000)"
            f" LIMIT {_MOST_CANDIDATES}",
            bands,
        )
        for original, theirs in candidates:
            agreeing = sum(
                one == other for one, other in zip(signature, array("I", theirs), strict=True)
            )
            if agreeing >= _LEAST_SIMILARITY * _PERMUTATIONS:
                return str(original)
        number = self._db.execute(
            "INSERT INTO originals VALUES (?, ?)", (name, signature.tobytes())
        ).lastrowid
        self._db.executemany(
            "INSERT OR IGNORE INTO bands VALUES (?, ?)", [(band, number) for band in bands]
        )
        return None

    def __exit__(self, *details: object) -> None:
        self._db.close()
