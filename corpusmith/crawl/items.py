"""A page for each item of a project's own spiders."""

from datetime import UTC, datetime
from typing import Any

from itemadapter import ItemAdapter, is_item

from corpusmith.page import Page, Record


class ItemPages:
    """Keeps each item's sentences beside it, so that the item itself stays as it is."""

    def __init__(self) -> None:
        self._pages: dict[int, tuple[Any, Page]] = {}

    def page_of(self, item: Any) -> Page | None:
        """The item if it is a page, else a page with its `text` field, else None."""
        if isinstance(item, Page):
            return item
        if id(item) not in self._pages:
            fields = ItemAdapter(item) if is_item(item) else ItemAdapter({})
            text = "\n".join(Record("", {"text": fields.get("text")}).texts(["text"]))
            if not text:
                return None
            url = fields.get("url")
            page = Page(url if isinstance(url, str) else "", datetime.now(UTC), text=text)
            self._pages[id(item)] = item, page
        return self._pages[id(item)][1]

    def take(self, item: Any) -> Page | None:
        return self._pages.pop(id(item), (None, None))[1]
