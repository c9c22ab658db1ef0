"""A post's own words, apart from what it quotes and from what the site adds."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from corpusmith.extraction.documents.repeats import Region
from corpusmith.extraction.documents.typed_text import (
    Line,
    is_attribution,
    paragraphs_typed,
    signature_in,
)
from corpusmith.extraction.html.blocks import Layout
from corpusmith.extraction.html.hints import CONSENT, HIDDEN

CUT = "[…]"
"""Ends a text that the site has cut short."""

_QUOTE_CLASS = re.compile(r"quot|zitat|citation|\bcite\b|(?:best|accepted)[-_]*answer", re.I)
_NOT_QUOTE_CLASS = re.compile(r"content|messageText|select(?:To)?Quote|restore", re.I)
_ADDED_CLASS = re.compile(
    r"signat|\bsig\b|edited|last-?edit|editDate|\bnotice\b|attach|reactions|likes|share|social"
    r"|expand|thumbnail|\bads?\b|adsense|\breply\b|comment-?meta|toolbar|controls|\brating\b",
    re.I,
)
_ATTRIBUTION_CLASS = re.compile(
    r"attribution|title|author|postedby|header|citation|cite|quote-?by", re.I
)
_ATTRIBUTION = re.compile(
    r"^(?:quote|zitat|citation|citazione|cita|цитата)(?::| (?:von|from|de|di)\b.{0,60})?$"
    r"|^originally posted by\b.{0,60}$"
    r"|^.{0,80}\b(?:wrote|said|says|schrieb|geschrieben|gschribe|écrit|escribió|scritto|schreef"
    r"|napisał|писал)\S{0,3}(?: .{0,40})?:[ ↑]*$",
    re.I,
)
_SITE_NOTE = re.compile(
    r"\W{0,3}(?:last edit|edited by|edited .{0,25}(?:by|ago)|zuletzt (?:bearbeitet|geändert)"
    r"|geändert von|bearbeitet von|beitrag von .{0,60} bearbeitet|dernière (?:modification|édition)"
    r"|modifié par|última edición)(?=.*\d|.{0,25}$)"
    r"|(?:sent from my|gesendet von meinem) [^,]{0,45}$|\d+ (?:likes?|shares?)\b.{0,12}$",
    re.I,
)
_QUOTE_LABEL = re.compile(r"(?:quote|zitat|citation|citazione|cita|цитата) ?:?$", re.I)
_WORDS_OF_AN_ATTRIBUTION = 3
_LONGEST_BUTTONS = 60
_ELLIPSES = ("[…]", "[...]", "(…)", "(...)", "…", "...")


class PostText:
    def __init__(self, layout: Layout, regions: Sequence[Region], names: Collection[str]) -> None:
        """`names` are those of the page's authors."""
        self._layout, self._names = layout, names
        bodies = [region.body for region in regions]
        styles = Counter(style for body in bodies for style in set(self._wrappers(body)))
        # What wraps the whole of most posts is no quotation, whatever it is called.
        self._frames = {style for style, count in styles.items() if count > max(len(bodies) / 2, 1)}
        texts = Counter(
            text for r in regions for text in {layout.texts[n] for n in self._blocks(r)}
        )
        everywhere = (text for text, count in texts.items() if count == len(regions) > 1)
        self._buttons = {text for text in everywhere if len(text) < _LONGEST_BUTTONS}
        """Such as "Link | Reply", which every post has."""

    def _blocks(self, region: Region) -> range:
        return range(
            self._layout.starts[region.body],
            min(self._layout.ends[region.body], region.blocks.stop),
        )

    def _wrappers(self, body: int) -> Iterator[tuple[str, str]]:
        layout, blocks = self._layout, (self._layout.starts[body], self._layout.ends[body])
        for container in range(body + 1, min(body + 6, len(layout.tags))):
            if (layout.starts[container], layout.ends[container]) == blocks:
                yield layout.tags[container], layout.names[container]

    def _is_labelled_as_a_quote(self, container: int, body: int) -> bool:
        """Older forums give a quotation no class, and only write "Quote:" above it."""
        layout, start, end = (
            self._layout,
            self._layout.starts[container],
            self._layout.ends[container],
        )
        is_a_part = 1 < end - start < layout.ends[body] - layout.starts[body]
        return is_a_part and bool(_QUOTE_LABEL.match(layout.texts[start]))

    def lines(self, region: Region, byline: Collection[int]) -> list[Line]:
        layout, body, lines = self._layout, region.body, list[Line]()
        states, blocks = self._states(body), self._blocks(region)
        if len(blocks) == 1 and layout.tags[layout.owners[blocks[0]]] == "pre":
            return paragraphs_typed(layout.lines(blocks[0]), self._names)[0]
        for block in blocks:
            is_left_out, quote = states[layout.owners[block]]
            is_a_switch = layout.texts[block] in _ELLIPSES
            is_a_button = layout.linked[block] and (
                is_a_switch or layout.texts[block] in self._buttons
            )
            if is_left_out or is_a_button or block in byline:
                continue
            for text in layout.texts[block].split("\n"):
                if len(text) < 200 and _SITE_NOTE.match(text):
                    continue
                following = layout.owners[min(block + 1, layout.ends[body] - 1)]
                may_attribute = quote or (len(text) < 50 and states[following][1])
                if not (may_attribute and len(text) < 130 and _ATTRIBUTION.match(text)):
                    lines.append((text, quote or (-1 if text.startswith("> ") else 0)))
        del lines[signature_in([f"> {text}" if quote else text for text, quote in lines]) :]
        return [line for place, line in enumerate(lines) if not self._attributes(lines, place)]

    def _attributes(self, lines: Sequence[Line], place: int) -> bool:
        """Whether it stands before a quotation, or opens it, and only says who is quoted."""
        text, quote = lines[place]
        if place + 1 == len(lines) or not lines[place + 1][1]:
            return False
        is_first = place == 0 or bool(quote and lines[place - 1][1] != quote)
        is_short = text.endswith((":", "：")) and len(text.split()) <= _WORDS_OF_AN_ATTRIBUTION
        return (is_first and is_short) or is_attribution(text, self._names)

    def _states(self, body: int) -> dict[int, tuple[bool, int]]:
        """For each container in the body: whether it is left out, and its outermost quotation."""
        layout, states = self._layout, {body: (False, 0)}
        for container in range(body + 1, len(layout.tags)):
            if layout.parents[container] not in states:
                break
            is_left_out, quote = states[layout.parents[container]]
            tag, names = layout.tags[container], layout.names[container]
            is_short = layout.ends[container] - layout.starts[container] == 1 and (
                len(layout.texts[layout.starts[container]]) < 130
            )
            if quote and is_short and _ATTRIBUTION_CLASS.search(names):
                is_left_out = True
            elif (
                _is_quote(tag, names) and (tag, names) not in self._frames
            ) or self._is_labelled_as_a_quote(container, body):
                quote = quote or container
            elif _is_added(tag, names, bool(layout.hints[container] & (CONSENT | HIDDEN))):
                is_left_out = True
            states[container] = is_left_out, quote
        return states

    def as_excerpt(self, text: str, body: int) -> str:
        """For a listing's item, which may end in a link such as "Read more"."""
        layout = self._layout
        elements = layout.elements[layout.first_elements[body] : layout.end_elements[body]]
        labels = [" ".join(node.text().split()) for node, tag, *_ in elements if tag == "a"]
        # The label may go on with words for screen readers.
        start = text.rfind(labels[-1][:6], max(len(text) - 60, 0)) if labels and labels[-1] else -1
        return mark_cut(text, text[start:] if start > 0 else "", is_excerpt=True)


@lru_cache(maxsize=5000)
def _is_quote(tag: str, names: str) -> bool:
    if tag == "blockquote":  # Some forums put every post in one.
        return not re.search("postcontent|messageText|signature", names)
    return bool(_QUOTE_CLASS.search(names)) and not _NOT_QUOTE_CLASS.search(names)


@lru_cache(maxsize=5000)
def _is_added(tag: str, names: str, is_hidden: bool) -> bool:
    if tag in ("form", "nav", "footer", "fieldset") or (
        is_hidden and "spoiler" not in names.lower()
    ):
        return True
    return bool(_ADDED_CLASS.search(names)) and "Content" not in names and "-content" not in names


def own_and_quoted(lines: list[Line]) -> tuple[str, list[str]]:
    groups = [
        (quote, "\n".join(text for text, _ in group))
        for quote, group in groupby(lines, lambda line: line[1])
    ]
    own = "\n".join(text for quote, text in groups if not quote)
    return own, [text for quote, text in groups if quote]


def mark_cut(text: str, link_text: str, is_excerpt: bool) -> str:
    """End a teaser with `CUT`, in place of its ellipsis and of the link that leads on.

    Outside a listing, an ellipsis without such a link is the author's own.
    """
    before = text.removesuffix(link_text).rstrip()
    for ending in _ELLIPSES:
        if before.endswith(ending) and (is_excerpt or before != text):
            return f"{before.removesuffix(ending).rstrip()} {CUT}"
    return text
