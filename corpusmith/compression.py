"""How the store compresses bodies and text."""

import threading

import zstandard


class _Compressors(threading.local):
    def __init__(self) -> None:
        self.own = zstandard.ZstdCompressor(level=1)


_COMPRESSORS = _Compressors()


def compress(data: bytes) -> bytes:
    return _COMPRESSORS.own.compress(data)


def decompress(data: bytes) -> bytes:
    return zstandard.decompress(data)
