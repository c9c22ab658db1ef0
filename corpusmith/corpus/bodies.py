"""The bodies that the store keeps."""

import json

from corpusmith.compression import decompress
from corpusmith.dates import moment_of
from corpusmith.sources.capture import Capture
from corpusmith.stores.rows import BodyRow, PageRow


def stored_capture(page: PageRow, body: BodyRow) -> Capture:
    headers = [(name, value) for name, value in json.loads(body.headers)]
    return Capture(
        page.url,
        moment_of(body.date),
        "",
        page.place,
        body.status,
        headers,
        decompress(body.compressed),
    )
