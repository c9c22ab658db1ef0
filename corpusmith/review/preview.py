"""What a rebuild with a new model would do to the corpus."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import filterfalse
from operator import attrgetter

from corpusmith.corpus.read.pages import contents_of
from corpusmith.encoding.hashing import digest
from corpusmith.language.custom.correction import Correction
from corpusmith.review.material import Material
from corpusmith.stores.base import Store
from corpusmith.stores.rows import LabelRow, TextRow
from corpusmith.text.identity import sentence_key
from corpusmith.values.page import Sentence

MOST_SENTENCES = 200_000
"""A larger store is previewed on a sample of its pages."""
_PAGES_AT_ONCE = 20


@dataclass(frozen=True)
class Preview:
    """The sentences that would be gained and lost, on all pages or on a sample."""

    pages: int
    all_pages: int
    gained: list[str]
    lost: list[str]

    def __str__(self) -> str:
        counts = len(self.gained), len(self.lost)
        if self.pages == self.all_pages:
            return "Sentences that a rebuild would add: {:,}. That it would remove: {:,}.".format(
                *counts
            )
        gained, lost = (round(count * self.all_pages / self.pages, -1) for count in counts)
        return (
            f"On a random sample of {self.pages:,} of the {self.all_pages:,} pages, the new model "
            f"adds {counts[0]:,} sentences and removes {counts[1]:,}. A rebuild would add about "
            f"{gained:,.0f} and remove about {lost:,.0f}."
        )


def preview(
    store: Store, material: Material, correction: Correction, progress: Callable[[float], None]
) -> Preview:
    """A sentence stays while any page keeps it, and one with a label stays as it is."""
    pages = sorted((n for (n,) in store.select(TextRow, ["id"], {})), key=lambda n: digest(str(n)))
    before: dict[bytes, str] = {}
    after: dict[bytes, str] = {}
    done = 0
    read = 0
    while done < len(pages) and read < MOST_SENTENCES:
        batch = pages[done : done + _PAGES_AT_ONCE]
        for content in contents_of(store, batch).values():
            seen = [sentence for sentence in content.in_order if sentence.is_identified]
            before |= _by_key(filterfalse(attrgetter("rule"), seen))
            after |= _by_key(material.judged_anew(seen, correction))
            read += len(seen)
        done += len(batch)
        progress(max(done / len(pages), read / MOST_SENTENCES))
    labelled = {key for (key,) in store.select(LabelRow, ["key"], {})}
    gained, lost = (
        [ours[key] for key in sorted(ours.keys() - theirs.keys() - labelled)]
        for ours, theirs in ((after, before), (before, after))
    )
    return Preview(done, len(pages), gained, lost)


def _by_key(sentences: Iterable[Sentence]) -> dict[bytes, str]:
    return {sentence_key(sentence.text): sentence.text for sentence in sentences}
