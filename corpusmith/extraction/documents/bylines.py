"""Each post's author, date and permalink.

A post shows several names and dates: of those who liked it, of its edits, and of the day on which
its author joined. The same template prints every post, so the choice is made once for all of them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from corpusmith.extraction.documents.marks import DateMark, Marks, NameMark, tidy_name
from corpusmith.extraction.documents.plain_names import plain_names
from corpusmith.extraction.documents.repeats import Region
from corpusmith.extraction.html.hints import mask
from corpusmith.templates import Form
from corpusmith.urls.threads import place_of, post_named_by

_ANOTHER_DATE = re.compile(
    r"join|regist|since|member|edit|modif|updat|last |seit\b|anmeld|dabei|bearbeit|geändert|zuletzt"
    r"|inscri|derni|iscritt|ingreso|lid sinds|регистр|редакт|dołącz|founded",
    re.I,
)
_ID_ATTRIBUTES = {"data-post-id": 0, "data-comment-id": 1, "id": 2, "name": 3, "href": 4}
"""The most telling first."""
_POST_ID = re.compile(r"^(\D*)(?:\d+\D+)?([0-9]{1,18})$")
_POST_LINK = re.compile(r"(#[A-Za-z_-]*|[?&;](?:p|post|pid|msg)=)([0-9]{1,18})$")
_ENOUGH_TO_CHOOSE = 6
"""These first posts show where the template has the author."""
_NUMBER = re.compile(r"\d{1,18}")
_WORD = re.compile(r"[^\W\d]{2,}")
_HEADINGS = mask("<h1>", "<h2-6>")
_NOT_A_PERMALINK = re.compile(
    r"quote|reply|report|edit|delete|like|react|share|login|mailto|javascript|respond|thank|member|user",
    re.I,
)

Part = tuple[range, range]
"""Some blocks, and the elements among them."""


@dataclass
class Byline:
    author: str | None = None
    published: str | None = None
    is_dated: bool = False
    """Also if the date cannot be read, or only in two ways."""
    number: int | None = None
    link: str | None = None
    title: str | None = None
    title_link: str | None = None
    blocks: tuple[int, ...] = ()
    """Those that hold the author and the date."""
    author_slot: str = ""
    date_slot: str = ""
    around_the_name: str = ""

    @property
    def is_signed(self) -> bool:
        return self.is_dated and bool(self.author)

    @property
    def links_to_a_post(self) -> bool:
        link, number = self.link or "", self.number
        is_named = number is not None and post_named_by(link) == number
        return "#" in link or is_named or place_of(link, number).is_permalink

    @property
    def is_article(self) -> bool:
        """Whether its heading leads to a page of its own, and not to a post within a page."""
        if self.link and ("#" in self.link or place_of(self.link).is_permalink):
            return False
        return self.title_link is not None and self.link in (None, self.title_link)


class Bylines:
    def __init__(self, marks: Marks, resolve: Callable[[str], str | None], title: str) -> None:
        self._layout, self._marks, self._resolve = marks.layout, marks, resolve
        self._title = title.casefold()

    def read(
        self,
        regions: Sequence[Region],
        parts: Sequence[Sequence[Part]],
        numbers: Sequence[int | None],
        form: Form | None = None,
    ) -> list[Byline]:
        """`parts` has the places to look in each region. With a `form`, only its slots count."""
        bylines = [Byline(self._stated_author(region)) for region in regions]
        self._sign(bylines, regions, parts, form)
        dates = self._dates(parts, [byline.author for byline in bylines], form)
        for byline, places, date, number in zip(bylines, parts, dates, numbers, strict=True):
            if date:
                byline.published, byline.is_dated = date.value, True
                byline.date_slot = self._layout.slot(date.container)
                byline.blocks += (date.block,)
            self._find_title(byline, places)
            byline.number, byline.link = number, self._permalink(number, places)
        return bylines

    def _sign(
        self,
        bylines: Sequence[Byline],
        regions: Sequence[Region],
        parts: Sequence[Sequence[Part]],
        form: Form | None,
    ) -> None:
        layout, is_plain = self._layout, bool(form and form.around_the_name)
        marks = [] if is_plain else self._authors(regions, parts, form)
        for byline, mark in zip(bylines, marks, strict=False):
            if mark:
                byline.author, byline.blocks = mark.name, (mark.element[3],)
                byline.author_slot = layout.slot(mark.element[4])
        if any(byline.author for byline in bylines) or (form and not is_plain):
            return
        beside = [
            [
                n
                for blocks, _ in places
                for n in blocks
                if not layout.starts[r.body] <= n < layout.ends[r.body]
            ]
            for r, places in zip(regions, parts, strict=True)
        ]
        # Where the byline is within the body, it comes first.
        beside = [own or [r.blocks.start] for own, r in zip(beside, regions, strict=True)]
        for byline, plain in zip(bylines, plain_names(self._marks, beside, form), strict=False):
            if plain and not self._is_the_title(plain.name):
                byline.author, byline.blocks = plain.name, (plain.block,)
                byline.author_slot = layout.slot(layout.owners[plain.block])
                byline.around_the_name = plain.around

    def _is_a_subject(self, mark: NameMark) -> bool:
        """Unless markup calls it a name: a link to a post, or a heading without a date."""
        node, tag, attributes, block, container = mark.element
        if mark.strength >= 1.5:
            return False
        link = attributes if tag == "a" or not node.parent else node.parent.attributes
        href = link.get("href") or ""
        if "#" in href or post_named_by(href) is not None:
            return True
        is_a_heading = self._layout.hints[container] & _HEADINGS
        return bool(is_a_heading) and not (
            block < len(self._layout.texts) and self._marks.written_in(block)
        )

    def _is_the_title(self, name: str) -> bool:
        """Each post of a thread may repeat its subject."""
        return self._title in (name.casefold(), name.casefold().partition(": ")[2] or None)

    def _authors(
        self, regions: Sequence[Region], parts: Sequence[Sequence[Part]], form: Form | None
    ) -> list[NameMark | None]:
        slots: defaultdict[str, dict[int, NameMark]] = defaultdict(dict)

        def look(number: int, wanted: Callable[[int], bool] | None = None) -> None:
            for _, elements in parts[number]:
                for mark in self._marks.names(elements, wanted):
                    if self._is_the_title(mark.name) or self._is_a_subject(mark):
                        continue
                    found = slots[self._layout.slot(mark.element[4])]
                    if number not in found or mark.strength > found[number].strength + 0.5:
                        found[number] = mark

        def merit(found: dict[int, NameMark]) -> float:
            names = [mark.name for mark in found.values()]
            strength = sum(min(mark.strength, 3) for mark in found.values()) / len(regions)
            is_first = sum(
                m.element[3] <= self._layout.starts[regions[n].body] for n, m in found.items()
            )
            is_label = len(names) > 1 + (strength >= 1) and len(set(names)) == 1
            return strength * (1 + 0.3 * is_first / len(found)) * (0.3 if is_label else 1)

        if form:
            for number in range(len(parts)):
                look(number, lambda container: self._layout.slot(container) == form.author)
            return [slots[form.author].get(number) for number in range(len(parts))]
        for number in range(min(len(parts), _ENOUGH_TO_CHOOSE)):
            look(number)
        best = max(slots, key=lambda slot: merit(slots[slot]), default=None)
        for number in range(_ENOUGH_TO_CHOOSE, len(parts)):
            if best:
                look(number, lambda container: self._layout.slot(container) == best)
            if not best or number not in slots[best]:
                look(number)
        ranked = sorted(slots.values(), key=merit, reverse=True)
        if not ranked or merit(ranked[0]) < 0.3:
            return [None] * len(regions)
        # Guests and the thread's opener often have other markup, which fills the gaps.
        others = [found for found in ranked[1:] if found.keys().isdisjoint(ranked[0])]
        spare = {
            n: mark
            for found in reversed(others)
            for n, mark in found.items()
            if mark.strength >= 1.5
        }
        return [ranked[0].get(number) or spare.get(number) for number in range(len(regions))]

    def _stated_author(self, region: Region) -> str | None:
        attributes = self._layout.elements[self._layout.first_elements[region.wrapper]][2]
        return tidy_name(attributes.get("data-author") or "")

    def _dates(
        self, parts: Sequence[Sequence[Part]], authors: Sequence[str | None], form: Form | None
    ) -> list[DateMark | None]:
        slots: defaultdict[str, dict[int, DateMark]] = defaultdict(dict)
        for number, places in enumerate(parts):
            for mark in (mark for place in places for mark in self._marks.dates(*place)):
                if not self._is_of_another_event(mark):
                    slots[self._layout.slot(mark.container)].setdefault(number, mark)
        if form:
            return [slots[form.date].get(number) for number in range(len(parts))]

        def merit(found: dict[int, DateMark]) -> float:
            values = [mark.value or "" for mark in found.values()]
            steps = Counter((a[:16] > b[:16]) - (a[:16] < b[:16]) for a, b in pairwise(values))
            disorder = min(steps[1], steps[-1]) / len(values)
            exact = sum("T" in value for value in values) / len(values)
            by_author = {(authors[number], mark.value) for number, mark in found.items()}
            is_the_authors = (
                len(by_author) == len({a for a, _ in by_author}) < len(found) and not exact
            )
            return (
                len(found)
                / len(parts)
                * (1 + exact / 2)
                * (1 - disorder)
                * (0.7 if is_the_authors else 1)
            )

        ranked = sorted(slots.values(), key=merit, reverse=True)
        if not ranked:
            return [None] * len(parts)
        others = [found for found in ranked[1:] if found.keys().isdisjoint(ranked[0])]
        spare = {number: mark for found in reversed(others) for number, mark in found.items()}
        return [ranked[0].get(number) or spare.get(number) for number in range(len(parts))]

    def _is_of_another_event(self, mark: DateMark) -> bool:
        layout, label = self._layout, mark.label
        block = min(mark.block, len(layout.texts) - 1)
        if not label.strip() and block and layout.tags[layout.owners[block - 1]] == "dt":
            label = layout.texts[block - 1]
        # The subject of a post may speak of members or of an update.
        label = " ".join(w for w in label.casefold().split() if w not in self._title.split()) + " "
        if mark._replace(label=label).is_of_an_edit:
            return True
        words = f"{label.rpartition('»')[2]} {layout.names[mark.container]}"
        return bool(_ANOTHER_DATE.search(words)) and not re.search(r"\b(?:by|von|par)\b", label)

    def numbers(self, regions: Sequence[Region]) -> list[int | None]:
        """The id that the page gives each post: the one that differs for all of them."""
        kinds: defaultdict[tuple[str, str], dict[int, int]] = defaultdict(dict)
        for place, region in enumerate(regions):
            first = region.elements.start
            while (
                first
                and self._layout.elements[first - 1][1] == "a"
                and first > region.elements.start - 2
            ):
                first -= 1  # An anchor just before the post.
            for _, _, attributes, _, _ in self._layout.elements[first : region.elements.stop]:
                for key in attributes:
                    if key in _ID_ATTRIBUTES and (value := attributes[key]) and value[-1].isdigit():
                        pattern = _POST_LINK if key == "href" else _POST_ID
                        if match := pattern.search(value[-60:]):
                            kinds[key, match[1]].setdefault(place, int(match[2]))
        usable = [
            found
            for _, found in sorted(kinds.items(), key=lambda kind: _ID_ATTRIBUTES[kind[0][0]])
            if len(set(found.values())) == len(found) > len(regions) / 2
        ]
        best = max(usable, key=len, default={})
        return [best.get(place) for place in range(len(regions))]

    def _permalink(self, number: int | None, places: Iterable[Part]) -> str | None:
        if number is None:
            return None
        own, links = str(number), list[tuple[bool, bool, int, str, str]]()
        for _, elements in places:
            for _, tag, attributes, _, _ in self._layout.elements[elements.start : elements.stop]:
                if tag != "a" or own not in (href := attributes.get("href") or ""):
                    continue
                location, _, fragment = href.strip().partition("#")
                in_location = number > 99 or f"={own}" in location[-12:]
                is_own = own in _NUMBER.findall(
                    fragment or in_location * location[-40:].rpartition("-page")[2]
                )
                if is_own and not _NOT_A_PERMALINK.search(
                    location.rpartition("/")[2] or location[-12:]
                ):
                    links.append((not fragment, not location, len(links), location, fragment))
        if not links:
            return None
        *_, location, fragment = min(links)
        url = self._resolve(location)
        return f"{url}#{fragment}" if url and fragment else url

    def titled_link(self, byline: Byline, places: Iterable[Part]) -> tuple[str, str] | None:
        """The label and URL of a link beside a post whose words are no name, date or subject."""
        for _, elements in places:
            for node, tag, attributes, *_ in self._layout.elements[elements.start : elements.stop]:
                label = " ".join(node.text().split()) if tag == "a" else ""
                location, _, fragment = (attributes.get("href") or "").partition("#")
                if (
                    len(_WORD.findall(label)) < 2 - bool(fragment or post_named_by(location))
                    or not location
                ):
                    continue
                is_about_it = (byline.author or "\n") in label or self._marks.reader.find(
                    label[:80]
                )
                if not (is_about_it or self._is_the_title(label)) and (
                    url := self._resolve(location)
                ):
                    return label, f"{url}#{fragment}" if fragment else url
        return None

    def _find_title(self, byline: Byline, places: Iterable[Part]) -> None:
        layout = self._layout
        for _, elements in places:
            for node, tag, attributes, block, container in layout.elements[
                elements.start : elements.stop
            ]:
                if (
                    tag == "a"
                    and layout.hints[container] & _HEADINGS
                    and block not in byline.blocks
                ):
                    text, href = " ".join(node.text().split()), attributes.get("href") or ""
                    if text and 2 * len(text) > len(layout.texts[block]):
                        byline.title, byline.title_link = text, self._resolve(href)
                        return
