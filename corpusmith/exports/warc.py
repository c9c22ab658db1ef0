"""Write the stored bodies as a WARC file."""

import json
import logging
from io import BytesIO
from typing import IO

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from corpusmith.encoding.compression import decompress
from corpusmith.errors import CorpusError
from corpusmith.exports.export import Export
from corpusmith.exports.rows import selected_pages
from corpusmith.stores.base import Store, first
from corpusmith.stores.rows import BodyRow
from corpusmith.values.dates import iso
from corpusmith.version import __version__

logger = logging.getLogger(__name__)


def write_warc(export: Export, store: Store, file: IO[bytes]) -> None:
    writer = WARCWriter(file, gzip=export.gzips_records)
    selection = export.selection
    written = left_out = 0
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
    if not written:
        raise CorpusError(
            f"{store.name} holds no such bodies. A replay leaves them in their archives."
        )
    if left_out:
        logger.warning("Left out %d captures, whose bodies are only in their archives.", left_out)
