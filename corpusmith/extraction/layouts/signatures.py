"""Signatures that no markup sets apart. One is what ends several posts of the same author."""

from collections import Counter
from collections.abc import Iterator, Sequence

from corpusmith.encoding.hashing import digest, short_hash
from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.values.documents import Document

_MOST_LINES = 6


def take_off_signatures(parsed: ParsedPage, posts: Sequence[Document]) -> None:
    """Those that this page shows twice, and those that the site's other pages have shown."""
    different = {(post.author, post.text): post for post in posts}.values()
    counts = Counter(ending for post in different for _, ending in _endings(post))
    repeated = sorted(ending for ending, count in counts.items() if count > 1)
    parsed.findings.signatures = repeated
    parsed.findings.read_with = parsed.site.fingerprint
    known = parsed.site.signatures.union(repeated)
    for post in posts:
        lines = post.text.split("\n")
        end = min((start for start, ending in _endings(post) if ending in known), default=None)
        if end is not None:
            post.text = "\n".join(lines[:end])
            post.signature = "\n".join([post.signature, *lines[end:]]).strip()


def _endings(post: Document) -> Iterator[tuple[int, int]]:
    """Each of its last lines, with a hash of its author and its text from there on."""
    lines = post.text.split("\n") if post.author else []
    for start in range(max(len(lines) - _MOST_LINES, 0 if post.quoted else 1), len(lines)):
        yield start, short_hash(digest("\n".join([str(post.author), *lines[start:]])))
