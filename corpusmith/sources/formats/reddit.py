"""The rows of Reddit's monthly dumps, as Pushshift and Arctic Shift write them."""

import html
import re
from collections.abc import Mapping
from typing import Any

from corpusmith.extraction.row_facts import RowFacts
from corpusmith.sources.formats.columns import date_of
from corpusmith.sources.formats.rows import RowContent
from corpusmith.urls.parsing import resolve
from corpusmith.values.dates import iso
from corpusmith.values.documents import Document

REDDIT_COLUMNS = (
    "_meta", "author", "body", "created_utc", "id", "link_id", "parent_id", "permalink",
    "retrieved_on", "retrieved_utc", "selftext", "subreddit", "title",
)  # fmt: skip
_SITE = "https://www.reddit.com"
_REMOVAL_NOTICE = re.compile(r"\s*\[ ?(?:deleted|removed)(?: by [^\]]*)? ?\]\s*$", re.I)
_OVERWRITTEN = "*This post was mass deleted and anonymized"
"""A program signs so when it has replaced its user's text with random words."""
_DELETED_LATER = re.compile(r'was_deleted_later"\s*:\s*true')
_BOT = re.compile(r"AutoModerator|\w+-ModTeam")


def is_of_reddit(row: Mapping[str, Any]) -> bool:
    return "created_utc" in row and ("body" in row or "selftext" in row)


def was_written_there(row: Mapping[str, Any]) -> bool:
    """Also for a table that someone has made of Reddit's posts, with columns of its own."""
    return is_of_reddit(row) or "subreddit" in " ".join(row).lower()


def as_on_reddit(content: RowContent) -> RowContent:
    """For a row of such a table."""
    facts = content.facts
    if not (facts and facts.notation == "text" and isinstance(content.text, str)):
        return content
    facts.notation = "markdown"
    facts.document.author = _stated(facts.document.author) or None
    return content._replace(text=_stated(content.text))


def why_left_out(row: Mapping[str, Any]) -> str | None:
    """What it is counted as, if it is no text for a corpus."""
    meta = row.get("_meta")  # Parquet and CSV may have it as JSON.
    is_marked = isinstance(meta, dict) and meta.get("was_deleted_later")
    if is_marked or (isinstance(meta, str) and _DELETED_LATER.search(meta)):
        return "posts that were deleted later"
    if _BOT.fullmatch(str(row.get("author"))):
        return "notices of the moderation bot"
    return None


def reddit_content(row: Mapping[str, Any]) -> RowContent | None:
    """None if it names no thread. A submission's `url` is only what it links to."""
    forum, _, rest = _field(row, "permalink").partition("/comments/")
    # The path is /r/SUBREDDIT/comments/THREAD/TITLE/COMMENT/. Older comments state none.
    thread, _, comment, *_ = [*rest.split("/"), "", ""]
    thread = thread or _field(row, "link_id").removeprefix("t3_") or _field(row, "id")
    forum = forum or f"/r/{_field(row, 'subreddit')}"
    start = resolve(f"{forum}/comments/{thread}/", _SITE)
    if not (start and thread):
        return None
    document, text = _post_or_comment(row, start, thread, comment)
    _add_byline(document, row)
    document.thread = start
    document.link = resolve(_field(row, "permalink") or str(document.link), _SITE)
    # A later dump shows the post as it was edited, and must count as the newer capture.
    seen = row.get("retrieved_on") or row.get("retrieved_utc") or row["created_utc"]
    return RowContent(text, document.link, seen, RowFacts(document, "markdown"))


def _post_or_comment(
    row: Mapping[str, Any], start: str, thread: str, comment: str
) -> tuple[Document, str]:
    """With its Markdown. `start` is the thread's URL, and the other two are ids from the link."""
    if not row.get("body") and (row.get("title") or "body" not in row):
        text = f"{_field(row, 'title')}\n\n{_field(row, 'selftext')}"
        return Document("", "post", id=f"t3_{thread}", link=start), text
    comment = _field(row, "id") or comment or thread
    document = Document("", "comment", id=f"t1_{comment}", link=f"{start}_/{comment}/")
    return document, _field(row, "body")


def _add_byline(document: Document, row: Mapping[str, Any]) -> None:
    written = date_of(row["created_utc"])
    document.published = written and iso(written)
    document.title = _field(row, "title") or None
    document.author = _field(row, "author") or None
    document.reply_to = _field(row, "parent_id") or None


def _field(row: Mapping[str, Any], name: str) -> str:
    return _stated(row.get(name))


def _stated(value: object) -> str:
    """Empty where a notice of its removal stands in its place."""
    if not isinstance(value, str) or _REMOVAL_NOTICE.match(value) or _OVERWRITTEN in value:
        return ""
    return html.unescape(value)
