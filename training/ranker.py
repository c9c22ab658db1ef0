"""Train the network that judges a sentence's candidate languages."""

import random
import sys
from copy import copy
from typing import NamedTuple

import numpy as np
import torch
from ranker_examples import Example
from torch import Tensor, nn

from corpusmith.language.bundled.candidates import Candidates, candidates
from corpusmith.language.bundled.lexicon import Lexicon
from corpusmith.language.bundled.ranker import Ranker
from corpusmith.language.bundled.tokens import Tokens
from corpusmith.language.bundled.world import WorldEvidence

WORD_UNITS = 32
UNITS = (64, 32)
EPOCHS = 8
HABIT_NOISE = 0.15
"""Without it, the network knows each language by its habits, and learns which a fold left out."""
CHUNK = 32
"""The examples that are worked out together. They come from one lexicon."""
CHUNKS_A_STEP = 8
chance = random.Random(0)
noise = np.random.default_rng(0)


class Chunk(NamedTuple):
    of_words: Tensor
    words: Tensor
    """How many each sentence has."""
    of_sentences: Tensor
    rivals: Tensor
    truths: Tensor
    """The right candidate's place. The place after the last stands for none of them."""
    weights: Tensor


def candidates_of(lexicon: Lexicon, texts: list[str]) -> Candidates:
    tokens = Tokens.of(texts, lexicon.alphabet)
    return candidates(
        lexicon, tokens, lexicon.find(tokens.keys), WorldEvidence.gather(texts).leanings
    )


def prepared(lexicon: Lexicon, examples: list[Example]) -> list[Chunk]:
    """For an example in a language that the lexicon lacks, no candidate is right."""
    print(f"Working out the features of {len(examples)} examples", file=sys.stderr)
    rows = Tokens.of([example.text for example in examples], lexicon.alphabet).rows
    examples = [examples[row] for row in np.unique(rows)]
    chance.shuffle(examples)
    return [_chunk(lexicon, examples[at : at + CHUNK]) for at in range(0, len(examples), CHUNK)]


def _chunk(lexicon: Lexicon, examples: list[Example]) -> Chunk:
    blurred = copy(lexicon)
    blurred.habits = lexicon.habits + noise.normal(0, HABIT_NOISE, lexicon.habits.shape)
    found = candidates_of(blurred, [example.text for example in examples])
    truths = np.array([[lexicon.columns.get(example.language, -1)] for example in examples])
    arrays = (
        found.of_words.astype(np.float16, order="C"),
        np.bincount(found.rows),
        found.of_sentences,
        found.rivals,
        np.hstack([found.columns == truths, np.ones_like(truths)]).argmax(axis=1),
        np.array([example.weight for example in examples], np.float32),
    )
    return Chunk(*map(torch.from_numpy, arrays))


class Network(nn.Module):
    """What `Ranker.rank` computes before the priors, in a form that can learn."""

    def __init__(self, word_features: int, sentence_features: int) -> None:
        super().__init__()
        self.word = nn.Linear(word_features, WORD_UNITS)
        self.setting = nn.Linear(sentence_features, WORD_UNITS)
        self.first = nn.Linear(2 * WORD_UNITS + sentence_features, UNITS[0])
        self.second = nn.Linear(*UNITS)
        self.verdict = nn.Linear(UNITS[1], 1)

    def forward(self, batch: Chunk) -> Tensor:
        rows = torch.repeat_interleave(batch.words)
        setting = self.setting(batch.of_sentences)
        says = (self.word(batch.of_words.float()) + setting.index_select(0, rows)).relu()
        sums = torch.zeros_like(setting).index_add(0, rows, says)
        counts = batch.words[:, None, None]
        leads = (sums - sums.take_along_dim(batch.rivals[..., None], 1)) / counts.sqrt()
        values = torch.cat([sums / counts, leads, batch.of_sentences], 2)
        logits = self.verdict(self.second(self.first(values).relu()).relu())[..., 0]
        return nn.functional.pad(logits, (0, 1))

    def ranker(self) -> Ranker:
        layers = self.named_children()
        stacked = {name: torch.vstack([each.weight.T, each.bias]) for name, each in layers}
        return Ranker(**{name: each.detach().numpy() for name, each in stacked.items()})


def fit(chunks: list[Chunk]) -> Ranker:
    torch.manual_seed(0)
    network = Network(chunks[0].of_words.shape[2], chunks[0].of_sentences.shape[2])
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.03)
    starts = range(0, len(chunks), CHUNKS_A_STEP)
    rate = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, EPOCHS * len(starts), pct_start=0.1)
    for epoch in range(EPOCHS):
        chance.shuffle(chunks)
        total = 0.0
        for start in starts:
            batch = Chunk(*map(torch.cat, zip(*chunks[start : start + CHUNKS_A_STEP], strict=True)))
            losses = nn.functional.cross_entropy(network(batch), batch.truths, reduction="none")
            loss = (losses * batch.weights).mean()
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimizer.step()
            rate.step()
            total += loss.item()
        print(f"Epoch {epoch + 1}: loss {total / len(starts):.4f}", file=sys.stderr)
    return network.ranker()
