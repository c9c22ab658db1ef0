"""Call a CmonCrawl extractor the way CmonCrawl does."""

from collections.abc import Callable
from typing import Any

from scrapy.http import TextResponse

from corpusmith.values.dates import iso


def adapt(extractor: Any) -> Callable[[TextResponse], Any]:
    def extract(response: TextResponse) -> Any:
        from cmoncrawl.common.types import DomainRecord, PipeMetadata

        date = response.meta["crawl_date"]
        place = {"filename": "", "offset": 0, "length": len(response.body)} | response.meta[
            "archive"
        ]
        metadata = PipeMetadata(
            DomainRecord(url=response.url, timestamp=date, encoding=response.encoding, **place),
            warc_header={
                "WARC-Type": "response",
                "WARC-Target-URI": response.url,
                "WARC-Date": iso(date),
            },
            http_header={
                name.title().decode("latin-1"): b",".join(values).decode(errors="replace")
                for name, values in response.headers.items()
            },
            rec_type="response",
        )
        # It encodes the text back to bytes, and then decodes those by itself.
        return extractor.extract(response.body.decode(metadata.encoding), metadata)

    return extract
