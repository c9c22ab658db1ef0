"""Train the block classifier of the `text` extractor.

    python training/main_text.py FOLDER [--validate]

FOLDER holds part-*.jsonl.xz files, one page a line: `url`, `kind`, `html`, and either the gold
`text` or the snippet lists `with` and `without`. NOTICE credits the data. With --validate the
script prints sentence F1 on held-out sites and writes nothing.
"""

import argparse
import json
import lzma
import re
import warnings
import zlib
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from selectolax.lexbor import LexborHTMLParser
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from corpusmith.extraction.html.blocks import cut_into_blocks
from corpusmith.extraction.html.features import HINT_SCOPES, Blocks, Column
from corpusmith.extraction.html.hints import HINT_NAMES, mask
from corpusmith.extraction.html.main_text import (
    BlockClassifier,
    Matrix,
    Network,
    choose,
    first_features,
    joined,
    second_features,
)

MODEL = Path(__file__).parents[1] / "corpusmith/extraction/html/main_text.npz"
FOLDS = 4
UNITS = 32
ENSEMBLE = 3
FORUM_WEIGHT = 4


@dataclass
class Example:
    gold: dict[str, Any]
    site: int
    blocks: Blocks
    features: Matrix
    labels: Column
    weights: Column


def squeeze(text: str) -> str:
    return "".join(re.findall(r"\w+", text.casefold()))


def label_by_text(blocks: Blocks, gold: str) -> tuple[Column, Column]:
    """A block is main text if most of its 20-letter pieces are in the gold text."""
    gold = squeeze(gold)
    labels = np.zeros(len(blocks.texts))
    weights = np.minimum(blocks.size, 400) ** 0.8
    for index, text in enumerate(map(squeeze, blocks.texts)):
        pieces = [text[at : at + 20] for at in range(0, max(len(text) - 19, 1), 20)]
        labels[index] = bool(text) and fmean(piece in gold for piece in pieces) >= 0.5
    # A short block can be in the gold text by chance, so it needs a neighbour that is too.
    long = np.convolve(labels * (blocks.size >= 30), np.ones(7))[3:-3]
    labels *= long > 0
    # The gold text of articles leaves comments out, but they are no boilerplate.
    weights[(labels == 0) & (blocks.local_hints & mask("comment") > 0) & (blocks.prose > 60)] *= 0.2
    return labels, weights / weights.sum()


def label_by_snippets(blocks: Blocks, gold: dict[str, Any]) -> tuple[Column, Column]:
    labels = np.zeros(len(blocks.texts))
    weights = np.zeros(len(blocks.texts))
    texts = [squeeze(text) for text in blocks.texts]
    for key, label in (("without", 0), ("with", 1)):
        for snippet in filter(None, map(squeeze, gold[key])):
            found = [index for index, text in enumerate(texts) if snippet in text]
            if len(found) == 1 or not label:
                labels[found] = label
                weights[found] = 0.08 / max(len(found), 1)
    return labels, weights


def load(folder: Path) -> list[Example]:
    examples = []
    for path in sorted(folder.glob("part-*.jsonl.xz")):
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            for gold in map(json.loads, lines):
                tree = LexborHTMLParser(gold.pop("html"))
                title = tree.css_first("title")
                title_text = " ".join(title.text().split()) if title else ""
                layout = cut_into_blocks(tree)
                if not layout.texts:
                    continue
                blocks = Blocks(layout, title_text)
                if "text" in gold:
                    labels, weights = label_by_text(blocks, gold["text"])
                else:
                    labels, weights = label_by_snippets(blocks, gold)
                weights *= FORUM_WEIGHT if gold["kind"] == "forum" else 1
                domain = (urlsplit(gold["url"] or "").hostname or gold["id"]).split(".")[-2:]
                site = zlib.crc32(".".join(domain).encode())
                examples.append(
                    Example(gold, site, blocks, first_features(blocks), labels, weights)
                )
    return examples


def fit(examples: list[Example], features: list[Matrix], members: int) -> Network:
    """Train small networks on weighted samples of the blocks and merge them into one."""
    matrix = np.vstack(features)
    labels = np.concatenate([example.labels for example in examples])
    weights = np.concatenate([example.weights for example in examples])
    first_hint = examples[0].features.shape[1] - len(HINT_NAMES) * len(HINT_SCOPES)
    hints = slice(first_hint, examples[0].features.shape[1])
    networks = []
    for seed in range(members):
        random = np.random.default_rng(seed)
        drawn = random.choice(len(labels), 400_000, p=weights / weights.sum())
        sample = matrix[drawn]
        # Unfamiliar sites use other class names, so the network must not lean on any one.
        sample[:, hints] *= random.random(sample[:, hints].shape, np.float32) > 0.2
        network = MLPClassifier(
            (UNITS,),
            alpha=0.05,
            batch_size=512,
            max_iter=4,
            learning_rate_init=0.002,
            random_state=seed,
        )
        networks.append(network.fit(sample, labels[drawn]))
    merged = Network(
        np.hstack([network.coefs_[0] for network in networks]),
        np.concatenate([network.intercepts_[0] for network in networks]),
        np.concatenate([network.coefs_[1][:, 0] for network in networks]) / members,
        np.mean([network.intercepts_[1] for network in networks], axis=0),
    )
    return pruned(merged)


def pruned(network: Network) -> Network:
    """Drop the units and weights that decayed to nothing. Subnormal numbers are slow on x86."""
    hidden = network.hidden * (abs(network.hidden) > 1e-8)
    alive = np.linalg.norm(hidden, axis=0) * abs(network.output) > 1e-3
    return Network(
        hidden[:, alive], network.hidden_bias[alive], network.output[alive], network.output_bias
    )


def train(examples: list[Example]) -> BlockClassifier:
    """The second network learns from first-round scores of sites that were held out."""
    halves = [
        fit(
            half := [e for e in examples if e.site // FOLDS % 2 != n], [e.features for e in half], 1
        )
        for n in range(2)
    ]
    extended = [
        second_features(e.blocks, e.features, halves[e.site // FOLDS % 2].score(e.features))
        for e in examples
    ]
    first = fit(examples, [example.features for example in examples], ENSEMBLE)
    return BlockClassifier(first, fit(examples, extended, ENSEMBLE))


def sentences(text: str) -> set[str]:
    parts = map(squeeze, re.split(r"\n|[.!?…]\W?\s|[。！？]", text))
    return {part for part in parts if len(part) >= 20}


def validate(examples: list[Example]) -> None:
    precision = defaultdict(list)
    recall = defaultdict(list)
    for fold in range(FOLDS):
        classifier = train([example for example in examples if example.site % FOLDS != fold])
        for example in examples:
            if example.site % FOLDS == fold and (gold := sentences(example.gold.get("text", ""))):
                chosen = choose(example.blocks, classifier.score(example.blocks))
                found = sentences(joined(example.blocks, chosen))
                for kind in ("all", example.gold["kind"]):
                    precision[kind] += [len(found & gold) / len(found)] if found else []
                    recall[kind].append(len(found & gold) / len(gold))
    for kind in sorted(recall):
        p = fmean(precision[kind])
        r = fmean(recall[kind])
        print(
            f"{kind:14} {len(recall[kind]):5} pages  P {p:.3f}  R {r:.3f}  F1 "
            f"{2 * p * r / (p + r):.3f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--validate", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)  # Few epochs are the regulariser.
    examples = load(arguments.folder)
    if arguments.validate:
        validate(examples)
        return
    arrays = {
        f"{stage}.{name}": array.astype(np.float32)
        for stage, network in asdict(train(examples)).items()
        for name, array in network.items()
    }
    np.savez_compressed(MODEL, **arrays)


if __name__ == "__main__":
    main()
