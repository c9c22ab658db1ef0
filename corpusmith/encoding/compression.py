"""How the store compresses bodies and text."""

import sys
import threading

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

_LARGE = 40_000
"""In bytes. Speed counts for a body. Text is smaller, and stays when bodies are not kept."""


class _Compressors(threading.local):
    def __init__(self) -> None:
        self.fast = zstd.ZstdCompressor(level=1)
        self.small = zstd.ZstdCompressor(level=3)


_COMPRESSORS = _Compressors()


def compress(data: bytes) -> bytes:
    compressor = _COMPRESSORS.fast if len(data) > _LARGE else _COMPRESSORS.small
    return compressor.compress(data, compressor.FLUSH_FRAME)


def decompress(data: bytes) -> bytes:
    return zstd.decompress(data)
