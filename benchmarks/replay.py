"""Replay a 100 MB and a 1 GB WARC file, uncompressed."""

import os
import tempfile
from io import BytesIO
from pathlib import Path

from harness import measure, usual_page, verdict
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter


def write_archive(path: Path, size: int) -> int:
    pages = 0
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=False)
        while file.tell() < size:
            pages += 1
            headers = StatusAndHeaders(
                "200 OK", [("Content-Type", "text/html; charset=utf-8")], "HTTP/1.1"
            )
            body = BytesIO(usual_page(pages).encode())
            writer.write_record(
                writer.create_warc_record(
                    f"http://a.example/{pages}", "response", body, http_headers=headers
                )
            )
    return pages


def main() -> None:
    uses = []
    for size in (10**8, 10**9):
        with tempfile.TemporaryDirectory() as folder:
            pages = write_archive(Path(folder, "pages.warc"), size)
            uses.append(measure(folder, "replay", "pages.warc", "--language", "eng"))
    small, large = uses
    cores = os.cpu_count() or 1
    busy = large.cpu / large.wall
    verdict(
        (
            f"{busy:.2f} of {cores} cores busy, {pages / large.wall:.0f} pages a second",
            busy > 0.85 * cores,
        ),
        (
            f"all processes: {small.megabytes:.0f} MB for 100 MB, "
            f"{large.megabytes:.0f} MB for 1 GB",
            large.megabytes < 1.1 * small.megabytes,
        ),
    )


if __name__ == "__main__":
    main()
