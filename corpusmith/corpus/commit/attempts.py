"""Note how each extractor fared on a page, for `drift`."""

import json
import re
from collections import Counter
from typing import Any

from corpusmith.dates import DAY
from corpusmith.page import Page, Status
from corpusmith.stores.rows import AttemptRow

# Other keys are likely to be the page's own text, which does not belong in this table.
_FIELD = re.compile(r"[\w-]{1,40}")
_MOST_FIELDS = 60


def attempts_of(page: Page, number: int) -> list[AttemptRow]:
    date, rows = page.crawl_date.timestamp(), []
    for name, status in page.results.items():
        rows.append(row := AttemptRow(number, date, name, int(date // DAY), status))
        if status == Status.EXTRACTED:
            records = [record.data for record in page.records if record.extractor == name]
            filled = Counter(field for data in records for field in data if _has_value(data[field]))
            fields = sorted({f for data in records for f in data if _FIELD.fullmatch(f)})
            row.gave, row.records = name not in page.fruitless, len(records)
            if fields:
                row.filled = json.dumps({field: filled[field] for field in fields[:_MOST_FIELDS]})
    return rows


def _has_value(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_has_value, value.values() if isinstance(value, dict) else value))
    return value is not None and bool(str(value).strip())
