"""Sentences that differ only in case, spacing or punctuation are one sentence."""

import re
import unicodedata
from functools import cache
from hashlib import blake2b

_SEPARATOR_IN_A_NUMBER = re.compile(r"[.,:/–%-](?:(?<=\d.)(?=\d)|(?<=\d%)|(?<=\s-)(?=\d))")
_ASCII = bytes(range(128))
_ASCII_IGNORED = bytes(c for c in range(128) if unicodedata.category(chr(c))[0] in "PZC" and c != 1)
_ASCII_IGNORED += b"`"


@cache
def _is_ignored(character: str) -> bool:
    return unicodedata.category(character)[0] in "PZC" or character == "´"


def sentence_key(text: str) -> bytes:
    """A 128-bit hash. It tells 3,5 from 35 and -5 from 5, where punctuation changes the meaning."""
    text = text.casefold()
    essence = _without_ascii_signs(text)
    if not essence.decode(errors="surrogatepass").isalpha():  # Most sentences are done by now.
        essence = _without_ascii_signs(_SEPARATOR_IN_A_NUMBER.sub("\1", text))
        for character in set(essence.translate(None, _ASCII).decode(errors="surrogatepass")):
            if _is_ignored(character):
                essence = essence.replace(character.encode(errors="surrogatepass"), b"")
    return blake2b(essence, digest_size=16).digest()


def _without_ascii_signs(text: str) -> bytes:
    packed = unicodedata.normalize("NFC", text).encode(errors="surrogatepass")
    return packed.translate(None, _ASCII_IGNORED)
