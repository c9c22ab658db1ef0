"""Mine 100 MB and 1 GB of text in each kind of file that streams, and compare the memory.

    python benchmarks/streaming.py [FILE NAME]...

The sizes are those before compression. One text in a hundred has a German sentence to be found.
"""

import gzip
import json
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pyarrow
from harness import measure, sentences, small_page, verdict, warc_record
from pyarrow.parquet import ParquetWriter

from corpusmith.encoding.compression import zstd

Texts = Iterator[tuple[str, str]]


def texts(size: int) -> Texts:
    """URLs and texts of 30 kB."""
    usual = sentences(0, 5000)
    for number in range(size // 30_000):
        start = number * 7 % 4700
        needle = sentences(number, 1, "deu") if number % 100 == 0 else []
        yield f"http://site{number}.example/", "\n".join([*usual[start : start + 300], *needle])


def pages(found: Texts) -> Iterator[bytes]:
    for url, text in found:
        yield warc_record(url, small_page(text.split("\n"), []).encode(), "text/html")


def write_parts(path: Path, parts: Iterator[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(parts)


def write_wacz(path: Path, found: Texts) -> None:
    with zipfile.ZipFile(path, "w") as bundle, bundle.open("archive/a.warc.gz", "w") as file:
        file.writelines(gzip.compress(page, 1) for page in pages(found))


def write_json_lines(path: Path, found: Texts) -> None:
    with gzip.open(path, "wt", 1) as file:
        file.writelines(json.dumps({"url": url, "text": text}) + "\n" for url, text in found)


def write_parquet(path: Path, found: Texts) -> None:
    schema = pyarrow.schema({"url": pyarrow.string(), "text": pyarrow.string()})
    with ParquetWriter(path, schema) as writer:
        while rows := list(islice(found, 1000)):
            writer.write_table(pyarrow.table(list(zip(*rows, strict=True)), schema=schema))


WRITERS = {
    "a.warc.wet.gz": lambda path, found: write_parts(
        path, (gzip.compress(warc_record(u, t.encode(), "text/plain"), 1) for u, t in found)
    ),
    "a.warc.zst": lambda path, found: write_parts(path, map(zstd.compress, pages(found))),
    "a.wacz": write_wacz,
    "a.jsonl.gz": write_json_lines,
    "a.parquet": write_parquet,
    "a.txt": lambda path, found: write_parts(path, (f"{text}\n".encode() for _, text in found)),
}


def compare(name: str) -> tuple[str, bool]:
    megabytes = []
    for size in (10**8, 10**9):
        with tempfile.TemporaryDirectory() as folder:
            WRITERS[name](Path(folder, name), texts(size))
            megabytes.append(measure(folder, "replay", name, "--language", "deu").megabytes)
    small, large = megabytes
    return f"{name}: {small:.0f} MB for 100 MB, {large:.0f} MB for 1 GB", large < 1.1 * small


if __name__ == "__main__":
    verdict(*map(compare, sys.argv[1:] or WRITERS))
