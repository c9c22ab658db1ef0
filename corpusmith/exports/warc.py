"""Write the stored bodies as a WARC file."""

import json
import logging
from io import BytesIO
from typing import IO

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from corpusmith.compression import decompress
from corpusmith.dates import iso
from corpusmith.exports.rows import selected_pages
from corpusmith.exports.selection import Selection
from corpusmith.stores.base import Store, first
from corpusmith.stores.rows import BodyRow
from corpusmith.version import __version__

logger = logging.getLogger(__name__)


def write_warc(store: Store, selection: Selection, file: IO[bytes], gzip: bool) -> int:
    """Return the number of pages written. With `gzip`, each record is a member of its own."""
    writer, written, left_out = WARCWriter(file, gzip=gzip), 0, 0
    writer.write_record(
        writer.create_warcinfo_record("", {"software": f"Corpusmith {__version__}"})
    )
    pages = (page for rows in selected_pages(store, selection) for page in rows if page.crawl_date)
    for page in selection.draw(pages, lambda page: page.key.hex()):
        if body := first(store, BodyRow, {"id": page.id}):
            data = decompress(body.compressed)
            headers = [*map(tuple, json.loads(body.headers)), ("Content-Length", str(len(data)))]
            record = writer.create_warc_record(
                page.url,
                "response",
                payload=BytesIO(data),
                length=len(data),
                warc_headers_dict={"WARC-Date": iso(body.date)},
                http_headers=StatusAndHeaders(f"{body.status} OK", headers, "HTTP/1.1"),
            )
            writer.write_record(record)
            written += 1
        else:
            left_out += page.place is not None and bool(page.extractor)
    if written and left_out:
        logger.warning("Left out %d captures, whose bodies are only in their archives.", left_out)
    return written
