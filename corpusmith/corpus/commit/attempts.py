"""Note how each extractor fared on a page, for `drift`."""

import json
import re
from collections.abc import Iterable
from typing import Any

from corpusmith.encoding.hashing import digest
from corpusmith.stores.rows import AttemptRow, PageRow
from corpusmith.values.dates import DAY
from corpusmith.values.page import Page, Status

# Longer keys are likely to be the page's own text, which does not belong in this table.
_FIELD = re.compile(r"(?=.{1,40}$)\S+(?: \S+){0,2}")
_MOST_FIELDS = 60
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}|\D*\d\d?\D+(?:19|20)\d\d$")


def attempts_of(page: Page, page_row: PageRow) -> list[AttemptRow]:
    date = page.crawl_date.timestamp()
    rows = []
    for name, status in page.results.items():
        row = AttemptRow(page_row.id, date, name, int(date // DAY), status, host=page_row.host)
        rows.append(row)
        if status == Status.EXTRACTED:
            records = [record.data for record in page.records if record.extractor == name]
            row.gave = name not in page.fruitless
            row.records = len(records)
            if filled := _filled_fields(records):
                row.filled = json.dumps(filled)
                row.hashes = _hashes(page.url, records, filter(filled.get, filled))
    return rows


def _filled_fields(records: list[dict[str, Any]]) -> dict[str, int]:
    """For each field, the number of records that have a value in it."""
    fields = sorted(filter(_FIELD.fullmatch, set[str]().union(*records)))[:_MOST_FIELDS]
    return {field: sum(_has_value(data.get(field)) for data in records) for field in fields}


def _hashes(url: str, records: list[dict[str, Any]], fields: Iterable[str]) -> str:
    values = {field: sorted({str(data.get(field)) for data in records}) for field in fields}
    # All the news of one day has one date, and that is no fault.
    values = {field: texts for field, texts in values.items() if not _DATE.match(texts[0])}
    return json.dumps(
        {name: digest(str(value)).hex()[:4] for name, value in (values | {"": [url]}).items()}
    )


def _has_value(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_has_value, value.values() if isinstance(value, dict) else value))
    return value is not None and bool(str(value).strip())
