"""Sentences that differ only in case, spacing or punctuation are one sentence."""

import re
import unicodedata
from hashlib import blake2b

_SEPARATOR_IN_A_NUMBER = re.compile(r"[.,:/–%-](?:(?<=\d.)(?=\d)|(?<=\d%)|(?<=\s-)(?=\d))")
_ASCII_IGNORED = bytes(c for c in range(128) if unicodedata.category(chr(c))[0] in "PZC" and c != 1)


class _Ignored(dict[int, int | None]):
    def __missing__(self, code: int) -> int | None:
        character = chr(code)
        ignored = code != 1 and (unicodedata.category(character)[0] in "PZC" or character in "´`")
        self[code] = None if ignored else code
        return self[code]


_IGNORED = _Ignored()


def sentence_key(text: str) -> bytes:
    """A 128-bit hash. It tells 3,5 from 35 and -5 from 5, where punctuation changes the meaning."""
    text = _SEPARATOR_IN_A_NUMBER.sub("\1", text.casefold())
    if text.isascii():
        essence = text.encode().translate(None, _ASCII_IGNORED + b"`")
    else:
        essence = unicodedata.normalize("NFC", text).translate(_IGNORED).encode(errors="replace")
    return blake2b(essence, digest_size=16).digest()
