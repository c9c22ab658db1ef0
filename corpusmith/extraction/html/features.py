"""Describe each text block by named numbers. None of them depends on the page's language."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from corpusmith.extraction.html.blocks import Outline
from corpusmith.extraction.html.hints import HINT_NAMES, mask

Column = NDArray[np.floating]
Columns = dict[str, Column]

_LEVELS = 4
_FINAL_MARKS = frozenset('.!?…。！？।؟۔።։"”“»«)')
_OF_NEIGHBOURS = ("length", "link density", "ends a sentence")


_CHARACTER_CLASSES = {
    "full stops": ".!?。！？।؟۔።։",
    "commas": ",;，、،",
    "separators": "|•·»›/©:@$€£%",
    "digits": "0123456789",
    "capitals": "".join(c for c in map(chr, range(0x530)) if c.isupper()),
    "line breaks": "\n",
}
# Each character's class, counted from 1.
_CLASS_OF = np.zeros(0x10000, np.uint8)
for _number, _members in enumerate(_CHARACTER_CLASSES.values(), 1):
    _CLASS_OF[[ord(character) for character in _members]] = _number


class Blocks:
    """The blocks of one page as arrays, with what they have in common."""

    def __init__(self, outline: Outline, title: str) -> None:
        self.texts = outline.texts
        self.title = title
        # UTF-8 length puts a Chinese sentence and its English translation on one scale.
        self.size = np.array([len(text.encode(errors="replace")) for text in self.texts], float)
        self._characters = np.array([len(text) for text in self.texts])
        self.link_density = np.array(outline.linked) / self._characters
        self.ends_sentence = np.array([text[-1] in _FINAL_MARKS for text in self.texts])
        self.prose = self.size * (1 - self.link_density) * np.clip(self.size / 80 - 0.25, 0, 1)
        self._starts = np.array(outline.starts)
        self._ends = np.array(outline.ends)
        self._owners = np.array(outline.owners)
        self._inherit(outline)

    def _inherit(self, outline: Outline) -> None:
        """Pass hints down the tree, and find each container's next larger ancestor."""
        total = max(self.prose.sum(), 1)
        shares = (self._sums(self.prose, np.arange(len(outline.tags))) / total).tolist()
        counts = (self._ends - self._starts).tolist()
        larger, wrapping, inherited, narrow = ([0] * len(counts) for _ in range(4))
        for child, parent in enumerate(outline.parents):
            hints = outline.hints[child]
            only_wraps = counts[child] == counts[parent]
            larger[child] = larger[parent] if only_wraps else parent
            wrapping[child] = hints | (wrapping[parent] if only_wraps else 0)
            inherited[child] = inherited[parent] | hints
            narrow[child] = narrow[parent] | (hints if shares[child] < 0.9 else 0)
        up = np.array(larger)
        owners = self._owners
        self.levels = [np.where(np.array(counts)[owners] > 1, owners, up[owners])]
        while len(self.levels) < _LEVELS:
            self.levels.append(up[self.levels[-1]])
        self._all_levels = np.array(self.levels)
        of_wrappers = np.array(wrapping)
        self.own_hints = of_wrappers[owners]
        self.near_hints = of_wrappers[self.levels[0]]
        self.all_hints = np.array(inherited)[owners]
        self.local_hints = np.array(narrow)[owners]
        styles: dict[tuple[str, str, str, str], int] = {}
        tags = outline.tags
        names = outline.names
        parents = outline.parents
        keys = (
            (tags[owner], names[owner], tags[parents[owner]], names[parents[owner]])
            for owner in outline.owners
        )
        self.styles = np.array([styles.setdefault(key, len(styles)) for key in keys])

    def _sums(self, values: Column, containers: NDArray[np.intp]) -> Column:
        """`containers` may have several rows."""
        running = np.zeros(len(values) + 1)
        np.cumsum(values, out=running[1:])
        sums: Column = running[self._ends[containers]] - running[self._starts[containers]]
        return sums

    def _style_sums(self, values: Column) -> Column:
        return np.asarray(np.bincount(self.styles, values)[self.styles], float)

    def hint_matrix(self) -> NDArray[np.float32]:
        """One column for each hint in each of `HINT_SCOPES`."""
        scopes = np.stack([self.own_hints, self.near_hints, self.local_hints, self.all_hints], 1)
        octets = scopes.astype("<u8")[:, :, None].view(np.uint8)
        bits = np.unpackbits(octets, axis=2, count=len(HINT_NAMES), bitorder="little")
        return np.asarray(bits.reshape(len(self.texts), -1), np.float32)

    def describe(self) -> Columns:
        """Features of the text itself, of its containers and of its place on the page."""
        columns = self._describe_text()
        prose = self.prose
        size = self.size
        total = max(prose.sum(), 1)
        ones = np.ones(len(size))
        linked = size * self.link_density
        held, count, held_prose, held_links = (
            self._sums(values, self._all_levels) for values in (size, ones, prose, linked)
        )
        by_level = {
            "share of prose": held_prose / total,
            "link density": held_links / held,
            "blocks": np.log(count) / 4,
            "mean length": np.log(held / count) / 4,
        }
        columns |= _of_containers(by_level)
        siblings = np.bincount(self.levels[0], prose)
        best = siblings.argmax()
        place = np.arange(len(size))
        heading = np.flatnonzero(self.own_hints & mask("<h1>"))
        from_heading = place - (heading[0] if len(heading) else 0)
        same_style = self._style_sums(ones)
        columns |= {
            "siblings' prose against the best": siblings[self.levels[0]] / max(siblings[best], 1),
            "before the best container": 1.0 * (place < self._starts[best]),
            "after the best container": 1.0 * (place >= self._ends[best]),
            "style: share of prose": self._style_sums(prose) / total,
            "style: blocks": np.log(same_style) / 4,
            "style: link density": self._style_sums(linked) / self._style_sums(size),
            "style: mean length": np.log(self._style_sums(size) / same_style) / 4,
            "place": place / len(size),
            "prose before": (np.cumsum(prose) - prose) / total,
            "blocks from the heading": np.arcsinh(from_heading) / 5,
            "page: prose": ones * np.log(total) / 10,
            "page: blocks": ones * np.log(len(size)) / 6,
            "page: prose in the best container": ones * siblings[best] / total,
        }
        for hint in ("post", "comment", "<article>", "<main>"):
            hinted = prose[self.all_hints & mask(hint) > 0].sum()
            columns[f"page: prose in {hint}"] = ones * hinted / total
        for name in _OF_NEIGHBOURS:
            columns |= _of_neighbours(name, columns[name])
        return columns

    def _describe_text(self) -> Columns:
        copies = Counter(self.texts)
        seen: dict[str, int] = {}
        codes = np.frombuffer("".join(self.texts).encode("utf-32-le", "replace"), np.uint32)
        classes = _CLASS_OF.take(codes, mode="clip")
        places = np.flatnonzero(classes)
        blocks = np.searchsorted(np.cumsum(self._characters), places, side="right")
        classes = classes[places]
        columns: Columns = {
            "length": np.log(self.size) / 5,
            "prose": np.minimum(self.prose / 300, 1),
            "link density": self.link_density,
            "ends a sentence": 1.0 * self.ends_sentence,
            "ends in an ellipsis": 1.0
            * np.array([text.endswith(("...", "…", "…]")) for text in self.texts]),
            "repeated": 1.0 * np.array([copies[text] > 1 for text in self.texts]),
            "seen before": 1.0
            * np.array([seen.setdefault(text, n) < n for n, text in enumerate(self.texts)]),
            "in the title": 1.0
            * np.array([len(text) > 10 and text in self.title for text in self.texts]),
        }
        for number, name in enumerate(_CHARACTER_CLASSES, 1):
            count = np.bincount(blocks[classes == number], minlength=len(self.texts))
            columns[name] = np.sqrt(count / self._characters)
        return columns

    def describe_scores(self, scores: Column) -> Columns:
        """Features of a first round of scores, which let a block follow its surroundings."""
        weight = np.sqrt(self.size)
        weighted = scores * weight
        kept = scores * self.prose
        total = max(kept.sum(), 1)
        columns = {
            "score": scores,
            "style: score": self._style_sums(weighted) / self._style_sums(weight),
            "kept before": (np.cumsum(kept) - kept) / total,
            "kept after": (total - np.cumsum(kept)) / total,
            "page: kept": np.full(len(scores), np.log(total) / 10),
            "page: share kept": np.full(len(scores), total / max(self.prose.sum(), total)),
            **_of_neighbours("score", scores),
        }
        held_score, held_weight, held_kept = (
            self._sums(values, self._all_levels) for values in (weighted, weight, kept)
        )
        by_level = {"score": held_score / held_weight, "share of kept": held_kept / total}
        return columns | _of_containers(by_level)


HINT_SCOPES = ("own", "container", "ancestors short of the whole page", "all ancestors")


def _of_containers(rows: Columns) -> Columns:
    return {
        f"container {level + 1}: {name}": values[level]
        for level in range(_LEVELS)
        for name, values in rows.items()
    }


def _of_neighbours(name: str, column: Column) -> Columns:
    padded = np.concatenate(([0, 0], column, [0, 0]))
    return {f"{name} at {step:+}": padded[2 + step :][: len(column)] for step in (-2, -1, 1, 2)}


def as_matrix(columns: Columns) -> NDArray[np.float32]:
    return np.array(list(columns.values()), dtype=np.float32).T
