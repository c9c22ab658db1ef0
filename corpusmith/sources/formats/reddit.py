"""The rows of Reddit's monthly dumps, as Pushshift and Arctic Shift write them."""

import html
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from corpusmith.dates import iso
from corpusmith.sources.formats.columns import date_of
from corpusmith.urls.parsing import resolve

_SITE = "https://www.reddit.com"
_GONE = ("[deleted]", "[removed]", "[ Removed by Reddit ]")


class Post(NamedTuple):
    text: str
    url: str
    date: object
    facts: str
    """For the header `POST`."""


def post_in(row: Mapping[str, Any]) -> Post | None:
    """None for a row of another kind. A submission's `url` is only what it links to."""
    is_comment = "body" in row
    if "created_utc" not in row or not (is_comment or "selftext" in row):
        return None

    def field(name: str) -> str:
        value = row.get(name)
        return html.unescape(value) if isinstance(value, str) and value not in _GONE else ""

    # The path is /r/SUBREDDIT/comments/THREAD/TITLE/COMMENT/. Older comments state none.
    parts = field("permalink").partition("/comments/")[2].split("/")
    thread = parts[0] or field("link_id").removeprefix("t3_") or field("id")
    own = field("id") or (parts[2] if len(parts) > 2 else "") or thread
    forum = field("permalink").partition("/comments/")[0] or f"/r/{field('subreddit')}"
    start = resolve(f"{forum}/comments/{thread}/", _SITE) or ""
    url = resolve(field("permalink") or (f"{start}_/{own}/" if is_comment else start), _SITE)
    if not (url and thread):
        return None
    date = date_of(row["created_utc"])
    facts = {
        "kind": "comment" if is_comment else "post",
        "id": f"t1_{own}" if is_comment else f"t3_{thread}",
        "title": field("title") or None,
        "author": field("author") or None,
        "published": date and iso(date),
        "link": url,
        "thread": start,
        "reply_to": field("parent_id") or None,
    }
    text = field("body") if is_comment else f"{field('title')}\n\n{field('selftext')}"
    # A later dump shows the post as it was edited, and must count as the newer capture.
    seen = row.get("retrieved_on") or row.get("retrieved_utc") or row["created_utc"]
    return Post(text, url, seen, json.dumps(facts))
