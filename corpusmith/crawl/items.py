"""A page for each item of a project's own spiders."""

import json
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any
from weakref import WeakKeyDictionary

from itemadapter import ItemAdapter, is_item
from scrapy.http import Response

from corpusmith.encoding.hashing import digest
from corpusmith.encoding.json_values import map_strings
from corpusmith.extraction.documents.markup import is_html, lines_in_html
from corpusmith.extraction.gathering import checked, documents_of_item
from corpusmith.extraction.records import plain_data
from corpusmith.sources.capture import capture_row
from corpusmith.stores.rows import PageRow
from corpusmith.urls.parsing import resolve, without_passwords
from corpusmith.values.documents import Document
from corpusmith.values.page import Page, Record, Status, Via


class ItemPages:
    """Keeps each item's sentences beside it, so that the item itself stays as it is."""

    def __init__(self, text_fields: Sequence[str]) -> None:
        self._text_fields = text_fields
        self._pages: dict[int, tuple[Any, Page]] = {}
        self._started = time.time()
        self._first_items = WeakKeyDictionary[Response, float]()

    def page_of(self, item: Any) -> Page | None:
        """The item if it is a page, else a page with its text fields, or None for no item."""
        if isinstance(item, Page):
            return item
        if id(item) not in self._pages and is_item(item):
            self._pages[id(item)] = item, self._new_page(item)
        return self._pages.get(id(item), (None, None))[1]

    def _new_page(self, item: Any) -> Page:
        if isinstance(item, Document):
            document = checked(item, lambda link: None)  # Its links wait for its response.
            return Page("", datetime.now(UTC), text=document.text, documents=[document])
        fields = ItemAdapter(item)
        texts = Record("", {name: fields.get(name) for name in self._text_fields})
        text = "\n".join(map(_without_markup, texts.texts(self._text_fields)))
        return Page("", datetime.now(UTC), text=text)

    def forget(self, item: Any) -> None:
        self._pages.pop(id(item), None)

    def finish(
        self, item: Any, spider: str, response: Response | None
    ) -> tuple[Page, PageRow] | None:
        """For an item that has passed all pipelines."""
        if isinstance(item, Page) or (page := self.page_of(item)) is None:
            return None
        self.forget(item)
        data = map_strings(without_passwords, plain_data(ItemAdapter(item).asdict()))
        url = data.get("url")
        source = without_passwords(response.url) if response else None
        stated_url = resolve(url, source) if url and isinstance(url, str) else None
        page.url = stated_url or source or f"spider:{spider}"
        page.extractor = spider
        page.results = {spider: Status.EXTRACTED}
        page.records = [Record(spider, data)]
        page.documents = documents_of_item(data, page.text, page.url)
        page.visit_began = self._visit_began(page, response, is_named=bool(stated_url))
        row = capture_row(page.url, page.crawl_date, "", Via.ITEM)
        # The same item again is no new page, and the same text no new document.
        row.key = digest(f"item {page.url} {json.dumps(data, sort_keys=True)}")
        row.digest = digest(page.text).hex()
        return page, row

    def _visit_began(self, page: Page, response: Response | None, is_named: bool) -> float | None:
        """A run visits a URL once, unless it asks for it with `dont_filter`.

        None if the URL does not say what the item is about, as that of a search form does not.
        """
        request = response.request if response else None
        if not (response and request and request.method == "GET"):
            return self._started if is_named else None
        if request.dont_filter and page.url == response.url:
            # The pipelines may let the items of one response finish in any order.
            return self._first_items.setdefault(response, self._oldest_under_way(page))
        return self._started

    def _oldest_under_way(self, page: Page) -> float:
        oldest = next(iter(self._pages.values()), (None, page))[1]
        return min(oldest.crawl_date, page.crawl_date).timestamp()


def _without_markup(text: str) -> str:
    return "\n".join(line.text for line in lines_in_html(text)) if is_html(text) else text
