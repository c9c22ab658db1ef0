"""Work out where boxes keep their author, date and id, if their layout does not say or is wrong.

A post shows several names and dates: of those who liked it, of its edits, and of the day on which
its author joined. One template prints every post, so the first boxes propose selectors, and the
selector whose values look best in all of them is taken.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice, pairwise, takewhile

from selectolax.lexbor import LexborNode

from corpusmith.extraction.documents.date_marks import BYLINE_BLOCKS, LONGEST_BYLINE
from corpusmith.extraction.documents.markup import HEADING_TAGS
from corpusmith.extraction.documents.names import BY
from corpusmith.extraction.documents.styles import paths_to
from corpusmith.extraction.html.blocks import Outline
from corpusmith.extraction.html.selectors import ancestors
from corpusmith.extraction.layouts.boxes import Box
from corpusmith.extraction.layouts.fields import Field, Fields, first_line
from corpusmith.values.layouts import BoxLayout, Selectors

SAMPLE = 8
"""The first boxes of a page speak for the others."""
_PROPOSING = 2
"""So many of those propose selectors. An opening post often has markup of its own."""
SURE = 1.5
"""The strength of markup that calls something a name."""
# So `data-author` outweighs any other markup.
_MOST_STRENGTH = 3
_STRENGTH_OF_AN_ATTRIBUTE = 4
_ALWAYS_THE_SAME = 0.3
"""Such a word is a label like "Quote", unless one member wrote all the posts."""
_LEAST_MERIT = 0.3
_WORDS_OF_A_PLAIN_NAME = 3
_SETTING_APART = {"a": 0.4, "b": 0.3, "strong": 0.3, "cite": 0.3, "span": 0.1}
_SETTING_APART |= dict.fromkeys(HEADING_TAGS, 0)
"""The tags that may wrap just the name, and the strength that each adds."""
_PROFILE = re.compile(
    r"(?:^|[/=])(?:members?|users?|u|profiles?|profil|people|authors?|benutzer|mitglied(?:er)?"
    r"|membres?|usuarios?|utente|utilisateur)(?:[/.=:]|$)|[?&;](?:u|uid|user_?id|member_?id)=\d",
    re.I,
)
_AUTHOR_CLASS = re.compile(
    r"author|user-?_?name|nick|poster|creator|\bfn\b|\bname\b|-name\b|byline|pseudo", re.I
)
_USER_CLASS = re.compile(r"user|member|profile", re.I)
_NOT_AUTHOR_CLASS = re.compile(
    r"avatar|title(?!.*author)|rank|badge|count|status|date|time|edit|like|reaction|mention|quote"
    r"|signature|location|says|bio|desc|role|group|stats|categor",
    re.I,
)
_NOT_POSTED_CLASS = re.compile(r"join|regist|edit|modif|updat|last", re.I)
_LABELLED = re.compile(rf"(?:\w+ )?(?:{BY}):? ", re.I)
_ID_ATTRIBUTES = ("data-post-id", "data-comment-id", "id", "name", "href")
"""The most telling first."""
_ID = re.compile(r"^([A-Za-z_-]*)(?:\d+[\w-]*\D)?[0-9]{1,24}$")
_ID_IN_A_LINK = re.compile(r"(#[A-Za-z_-]*|[?&;](?:p|post|pid|msg)=)[0-9]{1,18}$")
_LEADS_TO_A_POST = re.compile(r"#|/posts?/\d")
_TO_A_PARENT = re.compile(r"in[-_ ]?reply|parent|antwort auf|réponse à|respuesta a", re.I)

Read = Callable[[Box, Selectors], Field | None]


class BylineSearch:
    """Completes the layout of a page's boxes of one kind."""

    def __init__(self, fields: Fields, title: str, learnt: Sequence[BoxLayout] = ()) -> None:
        """`learnt` is what the site's other pages have taught."""
        self._fields = fields
        self._title = title.casefold()
        self._learnt = learnt

    def completed(self, boxes: Sequence[Box], names: Sequence[str]) -> BoxLayout:
        """The layout, with a selector for each of these fields that it misses in most boxes."""
        layout = boxes[0].layout
        self._is_a_teaser = layout.kind == "teaser"
        for name in names:
            if name == "parent":
                layout = replace(layout, parent=_parent_selectors(boxes))
                continue
            read = getattr(self._fields, name)
            given = getattr(layout, name)
            lacking = [box for box in boxes if not read(box, given)]
            if 2 * len(lacking) > len(boxes):
                given += self._taught(name, read, lacking) or self._guessed(name, read, lacking)
            if name == "author":
                given += self._for_guests(boxes, given)
            layout = replace(layout, **{name: given})
        return layout

    def _for_guests(self, boxes: Sequence[Box], selectors: Selectors) -> Selectors:
        """A guest's name is no link, and stands where the links of the members do."""
        authors = [self._fields.author(box, selectors) for box in boxes]
        member = next(
            ((box, author) for box, author in zip(boxes, authors, strict=True) if author), None
        )
        if all(authors) or not member or not (holder := member[1].node.parent):
            return ()
        wider = (paths_to(holder, member[0])[-1],)
        same = self._fields.author(member[0], wider)
        return wider if same and same.value == member[1].value else ()

    def _taught(self, name: str, read: Read, boxes: Sequence[Box]) -> Selectors:
        """With so few boxes, what the other pages show counts for more than a guess."""
        if len(boxes) < 3:
            for layout in self._learnt:
                selectors: Selectors = getattr(layout, name)
                if layout.text == boxes[0].layout.text and all(
                    read(box, selectors) for box in boxes
                ):
                    return selectors
        return ()

    def _guessed(self, name: str, read: Read, boxes: Sequence[Box]) -> Selectors:
        sample = boxes[:SAMPLE]
        propose, merit = {
            "author": (self._author_selectors, self._merit_of_names),
            "date": (self._date_selectors, _merit_of_dates),
            "id": (_id_selectors, _merit_of_ids),
        }[name]
        proposed = dict.fromkeys(css for box in sample[:_PROPOSING] for css in propose(box, sample))
        merits = {css: merit(css, [read(box, (css,)) for box in sample]) for css in proposed}
        best = max(merits, key=merits.__getitem__, default=None)
        return (best,) if best and merits[best] >= _LEAST_MERIT else ()

    def _date_selectors(self, box: Box, sample: Sequence[Box]) -> Iterator[str]:
        outline = box.beside
        blocks = _byline_blocks(box)
        for mark in self._fields.dates.marks(outline):
            if mark.is_of_another_event or min(mark.block, len(outline.texts) - 1) not in blocks:
                continue
            node = mark.node or self._narrowest_with_a_date(outline, mark.block)
            if node and not _NOT_POSTED_CLASS.search(node.attrs.sget("class")):
                yield from paths_to(node, box)

    def _narrowest_with_a_date(self, outline: Outline, block: int) -> LexborNode | None:
        owner = outline.owners[block]
        date = self._fields.dates.find(outline.texts[block])
        for node, *_ in reversed(outline.elements_in(range(block, block + 1))):
            inner = self._fields.dates.find(first_line(node))
            if inner and (date is None or inner.value == date.value):
                return node
        return outline.node(owner) if owner else None

    def _author_selectors(self, box: Box, sample: Sequence[Box]) -> Iterator[str]:
        if any(box.find("[data-author]")):
            yield "[data-author]::attr(data-author)"
        for node, is_a_line in _places_of_a_name(box):
            for css in paths_to(node, box):
                yield css + (self._labels(css, sample) if is_a_line else "")

    def _labels(self, css: str, sample: Sequence[Box]) -> str:
        """A pattern that leaves out the words which all these lines begin or end with."""
        nodes = filter(None, (next(box.find(css), None) for box in sample))
        lines = {tuple(self._fields.without_date(first_line(node)).split()) for node in nodes}
        if len(lines) < 2:
            return ""
        before = _common_start(list(lines))
        after = _common_start([line[len(before) :][::-1] for line in lines])[::-1]
        if not (before or after) or "".join(before).endswith(":"):
            return ""  # "Author:" needs no pattern, and "Location:" is no byline.
        return f"::re(^{' '.join([*map(re.escape, before), '(.+)', *map(re.escape, after)])}$)"

    def _merit_of_names(self, css: str, fields: Sequence[Field | None]) -> float:
        named = [field for field in fields if field and not self._is_a_subject(field)]
        if not named:
            return 0
        if "data-author" in css:
            return _STRENGTH_OF_AN_ATTRIBUTE * len(named) / len(fields)
        strength = sum(map(self._strength, named)) / len(named)
        if self._is_a_teaser and strength < 1:
            return 0  # Its tags and its section look like names, and its own page has the byline.
        return _weighed_by_variety(strength, named) * len(named) / len(fields)

    def _strength(self, field: Field) -> float:
        """How surely its markup, or a word before it, says that it is the author's name."""
        node = field.node
        name = field.value or ""
        if len(name) == 1 and name.isascii():
            return 0  # The initial in an avatar.
        strength = name_strength(node)
        line = first_line(node)
        if _LABELLED.match(line):
            strength += 1
        if node.tag in _SETTING_APART:
            around = max(map(name_strength, islice(ancestors(node), 2)))
            strength += around / 2 + _SETTING_APART[node.tag]
        return min(strength, _MOST_STRENGTH)

    def _is_a_subject(self, field: Field) -> bool:
        """Each post may repeat the thread's title, or have a subject that links to it."""
        name = (field.value or "").casefold()
        node = field.node
        if self._title in (name, name.partition(": ")[2] or None):
            return True
        holders = [node, *filter(None, [node.parent, node.css_first("a")])]
        if max(map(name_strength, holders)) >= SURE:
            return False
        if any(_links_to_a_post_as(name, holder) for holder in holders):
            return True
        heading = next((holder for holder in holders if holder.tag in HEADING_TAGS), None)
        return bool(heading and not self._fields.dates.find(first_line(heading)))


def _links_to_a_post_as(name: str, node: LexborNode) -> bool:
    return name in node.text().casefold() and bool(_LEADS_TO_A_POST.search(node.attrs.sget("href")))


def _places_of_a_name(box: Box) -> Iterator[tuple[LexborNode, bool]]:
    """The elements that may have the author's name, each with whether it is a whole line."""
    outline = box.beside
    blocks = _byline_blocks(box)
    for node, tag, _, block, container in outline.elements:
        if block not in blocks or len(outline.texts[block]) > LONGEST_BYLINE:
            continue
        if node.mem_id == outline.node(container).mem_id:
            if outline.owners[block] == container:
                yield node, True
        elif tag in ("a", "b", "strong", "cite") or name_strength(node) > 0:
            yield node, False


def _weighed_by_variety(strength: float, names: Sequence[Field]) -> float:
    variety = len({field.value for field in names})
    if variety == 1 and len(names) > (2 if strength >= 1 else 1):
        return strength * _ALWAYS_THE_SAME
    if variety > 1 and len(names) > 2 and all(map(_is_plain_name, names)):
        return strength + (_LEAST_MERIT + variety / len(names) / 10)  # Ranks vary less than names.
    return strength


def _common_start(lines: Sequence[Sequence[str]]) -> list[str]:
    columns = takewhile(lambda words: len(set(words)) == 1, zip(*lines, strict=False))
    return [words[0] for words in columns]


def _byline_blocks(box: Box) -> Sequence[int]:
    """Where its byline may be: beside its text, or else at either end of that."""
    blocks = range(len(box.beside.texts))
    if box.has_byline_in_text:
        return [*blocks[: 2 * BYLINE_BLOCKS], *blocks[-BYLINE_BLOCKS:]]
    return range(-1, len(blocks))


def _is_plain_name(field: Field) -> bool:
    name = field.value or ""
    return name.count(" ") < _WORDS_OF_A_PLAIN_NAME and not re.search(r"[#:<]|[.!?]$|^\d+ ", name)


def name_strength(node: LexborNode) -> float:
    """How strongly an element's own markup says that it names an author."""
    attributes = node.attributes
    strength = _class_strength(attributes.get("class") or "")
    roles = f"{attributes.get('itemprop') or ''} {attributes.get('rel') or ''}".split()
    if not {"author", "name", "creator"}.isdisjoint(roles):
        strength += SURE
    if _PROFILE.search(attributes.get("href") or ""):
        strength += SURE
    return strength


def names_an_author(classes: str) -> bool:
    """Whether an element with these classes says that it does."""
    return _class_strength(classes) >= SURE


@lru_cache(maxsize=5000)
def _class_strength(names: str) -> float:
    words = [word for word in names.split() if not _NOT_AUTHOR_CLASS.search(word)]
    if any(map(_AUTHOR_CLASS.search, words)):
        return SURE
    if len(words) < len(names.split()):
        return -SURE
    return 0.6 if _USER_CLASS.search(names) else 0


def _merit_of_dates(css: str, fields: Sequence[Field | None]) -> float:
    """The dates of posts are exact and in order, unlike those on which members joined."""
    values = [field.value or "" for field in fields if field]
    if not values:
        return 0
    steps = Counter(
        (one[:16] > later[:16]) - (one[:16] < later[:16]) for one, later in pairwise(values)
    )
    disorder = min(steps[1], steps[-1]) / len(values)
    exactness = sum(min(len(value), len("2020-01-31T12:00")) for value in values) / len(values) / 32
    return len(values) / len(fields) * (1 + exactness) * (1 - disorder)


def _id_selectors(box: Box, sample: Sequence[Box]) -> Iterator[str]:
    for attribute in _ID_ATTRIBUTES:
        for node in box.find(f"[{attribute}]"):
            value = node.attrs.sget(attribute)[-60:]
            if match := (_ID_IN_A_LINK if attribute == "href" else _ID).search(value):
                test = {"href": "*="}.get(attribute, "^=") + f'"{match[1]}"' if match[1] else ""
                yield f"{node.tag}[{attribute}{test}]::attr({attribute})"


def _merit_of_ids(css: str, fields: Sequence[Field | None]) -> float:
    """An id differs for all posts."""
    values = [field.value for field in fields if field]
    is_usable = len(set(values)) == len(values) > len(fields) / 2
    return len(values) / len(fields) if is_usable else 0


def _parent_selectors(boxes: Sequence[Box]) -> Selectors:
    """For the link that calls its target a post's parent, if the posts have one."""
    for box in boxes[:SAMPLE]:
        for link in box.find("a[href]"):
            before = link.prev.text()[-30:] if link.prev else ""
            words = f"{before} {link.text()[:30]} {link.attrs.sget('class')}"
            if _TO_A_PARENT.search(words) and _ID_IN_A_LINK.search(link.attrs.sget("href")):
                return (f"{paths_to(link, box)[-1]}::attr(href)",)
    return ()
