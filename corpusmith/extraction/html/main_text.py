"""Choose the blocks that are a page's main text, reader comments included."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from io import BytesIO
from typing import Self

import numpy as np
from numpy.typing import NDArray

from corpusmith.extraction.html.blocks import Outline
from corpusmith.extraction.html.features import Blocks, Column, as_matrix
from corpusmith.extraction.html.hints import CONSENT, HIDDEN, mask

Matrix = NDArray[np.float32]
Choice = NDArray[np.bool_]

_THRESHOLD = 0.5
_PLAIN_PAGE_STYLES = 14
_LONGEST_SIGNATURE = 300
_LONGEST_PLUGS = 600
_FURNITURE = mask(
    "<nav>", "<footer>", "<aside>", "<dialog>", "navigation", "footer", "sidebar", "related"
) | mask("promotion", "social", "overlay")
_BESIDE_A_COMMENT = mask("<h2-6>", "<header>", "<footer>", "respond", "byline", "header", "title")


@dataclass(frozen=True)
class Network:
    """One hidden layer of rectified units and a logistic output."""

    hidden: Matrix
    hidden_bias: Matrix
    output: Matrix
    output_bias: Matrix

    def score(self, features: Matrix) -> Column:
        logits = np.maximum(features @ self.hidden + self.hidden_bias, 0) @ self.output
        scores: Column = 0.5 + 0.5 * np.tanh((logits + self.output_bias) / 2)
        return scores


@dataclass(frozen=True)
class BlockClassifier:
    """Scores each block, then scores it again knowing the scores around it."""

    first: Network
    second: Network

    def score(self, blocks: Blocks) -> Column:
        features = first_features(blocks)
        return self.second.score(second_features(blocks, features, self.first.score(features)))


def first_features(blocks: Blocks) -> Matrix:
    return np.hstack([as_matrix(blocks.describe()), blocks.hint_matrix()])


def second_features(blocks: Blocks, features: Matrix, scores: Column) -> Matrix:
    return np.hstack([features, as_matrix(blocks.describe_scores(scores))])


@cache
def bundled_classifier() -> BlockClassifier:
    arrays = np.load(BytesIO((files(__package__) / "main_text.npz").read_bytes()))
    first, second = (
        Network(*(arrays[f"{stage}.{name}"] for name in Network.__annotations__))
        for stage in ("first", "second")
    )
    return BlockClassifier(first, second)


@dataclass(frozen=True)
class MainText:
    """A page's blocks, how likely each is main text, and those that are taken for it."""

    outline: Outline
    blocks: Blocks
    scores: Column
    chosen: Choice

    @classmethod
    def of(cls, outline: Outline, title: str) -> Self | None:
        """None for a page without any text."""
        if not outline.texts:
            return None
        blocks = Blocks(outline, title)
        scores = bundled_classifier().score(blocks)
        return cls(outline, blocks, scores, choose(blocks, scores))


def choose(blocks: Blocks, scores: Column) -> Choice:
    """The blocks that the scores and the rules for comments and plain pages select."""
    is_a_signature = (blocks.near_hints & mask("signature") > 0) & (
        blocks.size < _LONGEST_SIGNATURE
    )
    allowed = ~(barred(blocks) | _plugs(blocks) | is_a_signature)
    chosen: Choice = ((scores >= _THRESHOLD) | comments(blocks)) & allowed
    # The training pages are all elaborate, so the scores mean little on a hand-written one.
    is_plain = blocks.styles.max() < _PLAIN_PAGE_STYLES
    if is_plain or not blocks.prose[chosen].any():
        chosen |= _running_text(blocks) & allowed
    least_linked = np.where(blocks.own_hints & mask("<li>") > 0, 0.3, 0.9)
    is_entry = (blocks.link_density > least_linked) & (blocks.ends_sentence == 0)
    is_heading = blocks.own_hints & mask("<h1>") > 0
    is_an_index = is_entry[chosen].all() or (
        is_entry[chosen].sum() > 2 and (is_entry | is_heading)[chosen].all()
    )
    if is_plain and is_an_index:
        chosen[:] = False
    return chosen


def joined(blocks: Blocks, chosen: Choice) -> str:
    return "\n".join(blocks.texts[index] for index in np.flatnonzero(chosen))


def barred(blocks: Blocks) -> Choice:
    """Consent dialogs, and hidden text unless the page hides all its prose until scripts run."""
    hidden: Choice = blocks.all_hints & HIDDEN > 0
    if (
        not blocks.ends_sentence[~hidden & (blocks.prose > 0)].any()
        or blocks.styles.max() >= _PLAIN_PAGE_STYLES
    ):
        hidden = blocks.local_hints & HIDDEN > 0
    consent: Choice = blocks.all_hints & CONSENT > 0
    return consent | hidden


def _plugs(blocks: Blocks) -> Choice:
    """A small box within the text that calls itself a newsletter, an advertisement or the like."""
    plugs: Choice = blocks.local_hints & mask("promotion") > 0
    if blocks.prose[plugs].sum() > min(_LONGEST_PLUGS, blocks.prose.sum() / 4):
        plugs[:] = False
    return plugs


def comments(blocks: Blocks) -> Choice:
    """The running text of reader comments, which the training labels mostly leave out."""
    beside = blocks.own_hints & _BESIDE_A_COMMENT > 0
    apart = blocks.local_hints & mask("<nav>", "respond", "related", "signature") > 0
    inside: Choice = (blocks.local_hints & mask("comment") > 0) & ~beside & ~apart
    return inside & _reads_as_text(blocks, unfinished=20)


def _running_text(blocks: Blocks) -> Choice:
    outside: Choice = blocks.local_hints & _FURNITURE == 0
    landmarks: Choice = blocks.all_hints & mask("<nav>", "<footer>") == 0
    return outside & landmarks & _reads_as_text(blocks)


def _reads_as_text(blocks: Blocks, unfinished: int = 30) -> Choice:
    """`unfinished` is the least size of a block that lacks a final stop."""
    long_enough = blocks.size >= np.where(blocks.ends_sentence, 12, unfinished)
    text: Choice = long_enough & (blocks.link_density < np.where(blocks.ends_sentence, 0.8, 0.3))
    return text
