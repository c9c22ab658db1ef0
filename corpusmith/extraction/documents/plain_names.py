"""Authors that no markup sets apart. Their name is what differs from one byline to the next."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from corpusmith.extraction.documents.marks import LONGEST_BYLINE, Marks, tidy_name
from corpusmith.extraction.html.hints import mask
from corpusmith.templates import Form

_TITLE = mask("<h1>", "<h2-6>", "title")
_DATE, _NAME = "<date>", "{}"
_COUNT = re.compile(r"\W*\d+\W*|[a-z]+:\d+")
_LABELLED = re.compile(
    r"(?:author|autor|auteur|from|von|(?:\w+ )?by):? (.+?)(?:,? (?:\S+ )?<date>)?", re.I
)
_FEWEST_POSTS, _WORDS_OF_A_NAME = 3, 3


class PlainName(NamedTuple):
    name: str
    block: int
    around: str
    """As in `Form`."""


def plain_names(
    marks: Marks, posts: Sequence[Sequence[int]], form: Form | None
) -> list[PlainName | None]:
    """`posts` has the blocks beside each body."""
    if form and form.around_the_name:
        own = (
            [n for n in post if marks.layout.slot(marks.layout.owners[n]) == form.author]
            for post in posts
        )
        return [next(_named_in(marks, blocks, form.around_the_name), None) for blocks in own]
    places = defaultdict[tuple[str, int], dict[int, int]](dict)
    for number, blocks in enumerate(posts):
        seen = Counter[str]()
        for block in (each for each in blocks if not _is_a_title(marks, each)):
            seen[slot := marks.layout.slot(marks.layout.owners[block])] += 1
            places[slot, seen[slot]][number] = block
    labelled = [next(_labelled(marks, blocks), None) for blocks in posts]
    if all(labelled):
        return labelled
    # A rank such as "Member" varies too, but less, and it comes after the name.
    choices = [labelled, *(_varying(marks, own, len(posts)) for own in places.values())]
    return max(choices, key=lambda names: len({each.name for each in names if each}))


def _is_a_title(marks: Marks, block: int) -> bool:
    """Titles differ from item to item too. They are headings or links, and have no date."""
    layout, owner = marks.layout, marks.layout.owners[block]
    is_a_link = layout.linked[block] > 0.9 * len(layout.texts[block])
    return bool(layout.hints[owner] & _TITLE or is_a_link) and not marks.written_in(block)


def _words(marks: Marks, block: int) -> list[str]:
    """Of its first line, with one word for all dates and one for all counts."""
    text = marks.layout.texts[block][:LONGEST_BYLINE]
    if date := marks.written_in(block):
        text = f"{text[: date.start]} {_DATE} {text[date.end :]}"
    return ["#" if _COUNT.fullmatch(word) else word for word in text.partition("\n")[0].split()]


def _labelled(marks: Marks, blocks: Iterable[int]) -> Iterator[PlainName]:
    for block in blocks:
        if match := _LABELLED.fullmatch(line := " ".join(_words(marks, block))):
            around = f"{line[: match.start(1)]}{_NAME}{line[match.end(1) :]}"
            yield from _named_in(marks, [block], around)


def _varying(marks: Marks, blocks: dict[int, int], count: int) -> list[PlainName | None]:
    lines = [_words(marks, block) for block in blocks.values()]
    if len(lines) < max(_FEWEST_POSTS, 0.8 * count) or len(set(map(tuple, lines))) < 2:
        return []
    before = _common_start(lines)
    after = _common_start([line[len(before) :][::-1] for line in lines])[::-1]
    if before[-1:] and before[-1].endswith(":"):  # Such as "Location:", since "Author:" is known.
        return []
    around = " ".join([*before, _NAME, *after])
    names = [
        next(_named_in(marks, [blocks[n]] if n in blocks else [], around), None)
        for n in range(count)
    ]
    return names if sum(map(bool, names)) >= 0.8 * count else []


def _common_start(lines: Sequence[list[str]]) -> list[str]:
    columns = takewhile(lambda words: len(set(words)) == 1, zip(*lines, strict=False))
    return [words[0] for words in columns]


def _named_in(marks: Marks, blocks: Iterable[int], around: str) -> Iterator[PlainName]:
    before, _, after = around.partition(_NAME)
    for block in blocks:
        line = " ".join(_words(marks, block))
        text = line[len(before) : len(line) - len(after)].rstrip(",")
        is_a_name = text.count(" ") < _WORDS_OF_A_NAME and not re.search("[#:<]|[.!?]$", text)
        if (
            line.startswith(before)
            and line.endswith(after)
            and is_a_name
            and (name := tidy_name(text))
        ):
            yield PlainName(name, block, around)
