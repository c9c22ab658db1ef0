"""Try the extractors on one page, in this process, and save the result as a fixture."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from corpusmith.encoding.hashing import digest
from corpusmith.errors import CorpusError, suggest
from corpusmith.extraction.extract import Extraction
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.router import Router
from corpusmith.values.dates import iso, parse_date
from corpusmith.values.page import PLAIN_LINK, Page, Via


@dataclass(frozen=True)
class SavedPage:
    """A page as a fixture has it."""

    url: str
    date: datetime
    content_type: str
    body: bytes
    extractor: str | None = None
    """The one to use, whatever the routes say."""

    def save(self, folder: Path, output: dict[str, Any]) -> Path:
        """Write NAME.html with the body and NAME.json with all else, and return the latter."""
        words = "-".join(re.findall(r"\w+", self.url.partition("//")[2]))[:60]
        path = folder / f"{words}-{self.date:%Y%m%d}-{digest(self.url).hex()[:6]}.json"
        folder.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".html").write_bytes(self.body)
        fixture = {
            "url": self.url,
            "date": iso(self.date),
            "content_type": self.content_type,
            "extractor": self.extractor,
            "output": output,
        }
        path.write_text(json.dumps(fixture, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
        return path

    @classmethod
    def load(cls, path: Path) -> tuple[Self, dict[str, Any]]:
        fixture = json.loads(path.read_bytes())
        body = path.with_suffix(".html").read_bytes()
        return cls(
            fixture["url"],
            parse_date(fixture["date"]),
            fixture["content_type"],
            body,
            fixture["extractor"],
        ), fixture["output"]


class Trial:
    """Runs the extractors on single pages, outside any crawl."""

    def __init__(self, router: Router, extraction: Extraction) -> None:
        self._router = router
        self._extraction = extraction
        self.extractors = extraction.extractors

    def run(self, saved: SavedPage) -> tuple[str, dict[str, Any]]:
        """Return why the page went to its extractors, and what came out."""
        why, page = self.read(saved)
        return why, output_of(page)

    def read(self, saved: SavedPage) -> tuple[str, Page]:
        if saved.extractor and saved.extractor not in self.extractors:
            raise CorpusError(
                "There is no extractor "
                f"{saved.extractor!r}.{suggest(saved.extractor, self.extractors)}"
            )
        routing = self._router.route(saved.url, saved.date, saved.extractor)
        headers = [("Content-Type", saved.content_type)]
        charset = self._router.charset(saved.url)
        page = self._extraction.page_of(
            Fetched(saved.url, headers, saved.body, saved.date, routing, charset=charset)
        )
        return "you named it" if saved.extractor else routing.why, page


def output_of(page: Page) -> dict[str, Any]:
    """What a fixture keeps of a page."""
    return {
        "extractor": page.extractor,
        "status": str(page.status),
        "reason": page.reason,
        "records": [record.data for record in page.records],
        "statements": [
            f"{subject} {predicate} {value} ." for _, subject, predicate, value in page.statements
        ],
        "links": [
            {"url": url, "via": str(link.via), "extractor": link.extractor}
            | ({"carries": list(map(json.loads, link.link_data))} if link.link_data else {})
            for url, link in page.links.items()
            if link != PLAIN_LINK and link.via != Via.FEED and not link.rule
        ],
        "text": page.text,
    }


def reading_of(page: Page) -> dict[str, Any]:
    """How the page was cut into documents, for someone who tries a layout."""
    findings = page.findings
    if not findings or "text" not in page.results:
        return {}
    shown = ("kind", "title", "author", "published", "id", "reply_to", "link", "text", "quoted")
    return {
        "layout": findings.layout,
        "kind": findings.kind,
        "thread_id": findings.thread_id,
        "next_page": findings.next_page,
        "thread_links": list(findings.thread_links),
        "list_links": findings.list_links,
        "documents": [
            {name: getattr(document, name) for name in shown} for document in page.documents
        ],
    }
