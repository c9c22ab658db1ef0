"""A resource filter that writes out the links that a crawl finds."""

import csv
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cachetools import LRUCache

from corpusmith.exports.writers import spreadsheet_text
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.seeds import add_seeds
from corpusmith.stores.locations import open_store
from corpusmith.values.page import Via
from corpusmith.values.resource_filters import Resource, ResourceFilter


class SaveResourcesFilter(ResourceFilter):
    """Writes newly found links to the option `to`: a .jsonl or .csv file, or else a store."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        if set(options) != {"to"}:
            raise ValueError('it takes one option, "to": a .jsonl file, a .csv file or a store')
        super().__init__(options)
        self._to = str(options["to"])
        self._format = "" if "://" in self._to else Path(self._to).suffix.lower()
        # A link stays new for all pages that carry it until the first of them is committed.
        self._written = LRUCache[str, None](100_000)

    def setup(self) -> None:
        if self._format in (".csv", ".jsonl", ".ndjson"):
            self._store = None
            self._file = Path(self._to).open("a", encoding="utf-8", newline="")  # noqa: SIM115
            if self._format == ".csv" and not self._file.tell():
                self._file.write("url,parent\r\n")
        else:
            self._store = open_store(self._to, create=True)

    def callback(self, resource: Resource) -> None:
        links = [link for link in resource.links if link not in self._written]
        if store := self._store:
            store.transact(
                lambda: add_seeds(store, Plan(started=0, scope="web"), links, Via.SEARCH)
            )
        else:
            for link in links:
                if self._format == ".csv":
                    csv.writer(self._file).writerow(map(spreadsheet_text, (link, resource.url)))
                else:
                    self._file.write(json.dumps({"url": link, "parent": resource.url}) + "\n")
            self._file.flush()
        for link in links:
            self._written[link] = None

    def finish(self) -> None:
        (self._store or self._file).close()
