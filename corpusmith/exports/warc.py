"""Write the stored bodies as a WARC file."""

import logging
from io import BytesIO
from typing import IO

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from corpusmith.corpus.bodies import stored_capture
from corpusmith.dates import iso
from corpusmith.exports.rows import Selection, selected_pages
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
            capture = stored_capture(page, body)
            headers = [*capture.headers, ("Content-Length", str(len(capture.body)))]
            record = writer.create_warc_record(
                page.url,
                "response",
                payload=BytesIO(capture.body),
                length=len(capture.body),
                warc_headers_dict={"WARC-Date": iso(capture.date)},
                http_headers=StatusAndHeaders(f"{capture.status} OK", headers, "HTTP/1.1"),
            )
            writer.write_record(record)
            written += 1
        else:
            left_out += page.place is not None and bool(page.extractor)
    if written and left_out:
        logger.warning("Left out %d captures, whose bodies are only in their archives.", left_out)
    return written
