"""A page's text with its kept and dropped sentences."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from corpusmith.stores.base import Store
from corpusmith.stores.rows import TextRow, VersionRow
from corpusmith.stores.versions import Version, unpack_text
from corpusmith.values.page import Sentence


@dataclass(frozen=True, slots=True)
class Content:
    """A page's text and its sentences."""

    text: str = ""
    in_order: list[Sentence] = field(default_factory=list)
    """Their paragraphs and positions are those on the page."""

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for sentence in self.in_order if not sentence.rule]

    @property
    def rejected(self) -> list[Sentence]:
        return [sentence for sentence in self.in_order if sentence.rule]


def versions_shown(store: Store, pages: Iterable[int]) -> list[Version]:
    """The documents as the pages showed them when they were last read, each page's in order."""
    rows = store.find(VersionRow, {"page": list(set(pages)), "is_current": True})
    return [
        Version.of(row)
        for row in sorted(rows, key=lambda row: (row.page, row.place_on_page, row.id))
    ]


def contents_of(store: Store, pages: Iterable[int]) -> dict[int, Content]:
    rows = store.find(TextRow, {"id": list(set(pages))})
    contents = {row.id: Content(unpack_text(row.compressed)) for row in rows}
    for version in versions_shown(store, contents):
        sentences = contents[version.row.page].in_order
        above = sentences[-1].paragraph + 1 if sentences else 0
        sentences += [
            Sentence(sentence.text, above + sentence.paragraph, position, *sentence.verdict)
            for position, sentence in enumerate(version.judged(), len(sentences))
        ]
    return contents


def newest_contents(store: Store, count: int) -> dict[int, Content]:
    return contents_of(store, (n for (n,) in store.select(TextRow, ["id"], {}, "-id", count)))
