"""A page for each item of a project's own spiders."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from itemadapter import ItemAdapter, is_item

from corpusmith.extraction.records import plain_data
from corpusmith.hashing import digest
from corpusmith.json_values import map_strings
from corpusmith.page import Page, Record, Status, Via
from corpusmith.sources.capture import capture_row
from corpusmith.stores.rows import PageRow
from corpusmith.urls.parsing import resolve, without_passwords


class ItemPages:
    """Keeps each item's sentences beside it, so that the item itself stays as it is."""

    def __init__(self, text_fields: Sequence[str]) -> None:
        self._text_fields = text_fields
        self._pages: dict[int, tuple[Any, Page]] = {}

    def page_of(self, item: Any) -> Page | None:
        """The item if it is a page, else a page with its text fields, or None for no item."""
        if isinstance(item, Page):
            return item
        if id(item) not in self._pages and is_item(item):
            fields = ItemAdapter(item)
            texts = Record("", {name: fields.get(name) for name in self._text_fields})
            page = Page("", datetime.now(UTC), text="\n".join(texts.texts(self._text_fields)))
            self._pages[id(item)] = item, page
        return self._pages.get(id(item), (None, None))[1]

    def forget(self, item: Any) -> None:
        self._pages.pop(id(item), None)

    def finish(self, item: Any, spider: str, source: str | None) -> tuple[Page, PageRow] | None:
        """For an item that has passed all pipelines. `source` is the URL of its response."""
        if isinstance(item, Page) or (page := self.page_of(item)) is None:
            return None
        self.forget(item)
        data = map_strings(without_passwords, plain_data(ItemAdapter(item).asdict()))
        url, source = data.get("url"), source and without_passwords(source)
        own = resolve(url, source) if url and isinstance(url, str) else None
        page.url = own or source or f"spider:{spider}"
        page.extractor, page.results = spider, {spider: Status.EXTRACTED}
        page.records = [Record(spider, data)]
        row = capture_row(page.url, page.crawl_date, "", Via.ITEM)
        # The same item again is no new page, and the same text no new document.
        row.key = digest(f"item {page.url} {json.dumps(data, sort_keys=True)}")
        row.digest = digest(page.text).hex()
        return page, row
