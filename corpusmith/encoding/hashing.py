"""The hash behind keys and ids."""

from hashlib import blake2b


def digest(text: str) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=16).digest()


def short_hash(key: bytes) -> int:
    """The first 64 bits of a digest, as an integer that both stores can hold."""
    return int.from_bytes(key[:8], signed=True)
