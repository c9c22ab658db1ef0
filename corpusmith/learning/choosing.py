"""Choose among a field's rules, by the examples and by what each gives on the site's other pages.

A good rule fills on most pages, with values of the example's form that differ from page to page.
A page often states a value in several places, so rules that agree bear each other out.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from statistics import fmean

from corpusmith import pick
from corpusmith.learning.proposing import Proposer
from corpusmith.learning.rules import FieldRule, Scope, Value, ValueShape
from corpusmith.learning.values import amount_of, is_same, key_of, likeness

_EXAMPLES_SEARCHED = 3
_MOST_RULES = 60
# What a value on another page is worth. A gap is worth 0, and a value that fits 1.
_UNCHANGED = 0.45
_ONE_OF_SEVERAL = -0.3
_BORNE_OUT = 0.7
_OTHER_PAGES = 1.6
"""Their weight beside a rule's cost."""
_NO_SURPLUS = 4
_EXAMPLES = 6
_CLOSE = 0.15
_DEAREST_SPARE = 0.5


@dataclass(frozen=True)
class FieldExample:
    """One value of a field, and the page or item that shows it."""

    scope: Scope
    value: Value


@dataclass(frozen=True)
class Choice:
    """The rules that were chosen for one field, and how well they fit."""

    rules: list[FieldRule]
    """A later one counts where the earlier ones give nothing."""
    score: float
    agreement: float
    """The share of the examples that it gives."""
    is_contested: bool
    """Another rule is about as good, and gives other values."""
    is_struck: bool
    """What it finds for the examples is struck through."""

    def value(self, scope: Scope) -> Value | None:
        return next(filter(None, (rule.value(scope) for rule in self.rules)), None)


def choose(
    proposer: Proposer,
    field: str,
    shape: ValueShape,
    examples: Sequence[FieldExample],
    others: Sequence[Scope],
) -> Choice | None:
    """The rules that best read one field. None if no example's value is on its page."""
    proposed = _proposed(proposer, field, shape, examples)
    if not proposed:
        return None
    hits = {rule: _hits(rule, examples, shape) for rule in proposed}
    rules = sorted(proposed, key=lambda rule: (-sum(hits[rule]), rule.cost))[:_MOST_RULES]
    trial = _Trial(rules, examples, others)
    scores = {
        rule: _EXAMPLES * (fmean(hits[rule]) - 1) + trial.worth(rule) - rule.cost for rule in rules
    }
    best, *rest = sorted(rules, key=lambda rule: -scores[rule])
    spares = (rule for rule in rest if trial.completes(best, rule, hits[rule], hits[best]))
    close = (rule for rule in rest if scores[best] - scores[rule] < _CLOSE)
    is_contested = any(map(partial(trial.differ, best), close))
    chosen = [best, *islice(spares, 1)]
    agreement = fmean(map(any, zip(*map(hits.__getitem__, chosen), strict=True)))
    elements = chain(*(example.scope.find(best.query) for example in examples))
    return Choice(chosen, scores[best], agreement, is_contested, all(map(pick.is_struck, elements)))


def _proposed(
    proposer: Proposer, field: str, shape: ValueShape, examples: Sequence[FieldExample]
) -> list[FieldRule]:
    """Of two equal rules, that of the earlier example gives the cost."""
    proposed: dict[FieldRule, FieldRule] = {}
    for_each = (proposer.rules(example.scope, field, example.value, shape) for example in examples)
    for rules in islice(filter(None, for_each), _EXAMPLES_SEARCHED):
        proposed = {rule: rule for rule in rules} | proposed
    return list(proposed.values())


def _hits(rule: FieldRule, examples: Sequence[FieldExample], shape: ValueShape) -> list[bool]:
    return [is_same(example.value, rule.shown(example.scope), shape) for example in examples]


class _Trial:
    """What each rule gives on the other pages."""

    def __init__(
        self, rules: list[FieldRule], examples: Sequence[FieldExample], others: Sequence[Scope]
    ) -> None:
        self._examples = examples
        self._others = others
        self._shown = {_key(example.value) for example in examples}
        self._values = {rule: [rule.value(scope) for scope in others] for rule in rules}
        self._places: list[dict[str, set[int]]] = [{} for _ in others]
        """For each other page and value, the places of the example's page that lead to it."""
        for rule, values in self._values.items():
            for places, value in zip(self._places, values, strict=True):
                if value:
                    places.setdefault(_key(value), set()).add(rule.place)

    def worth(self, rule: FieldRule) -> float:
        values = self._values[rule]
        if rule.shape is ValueShape.PARAGRAPHS:
            return self._worth_of_prose(rule)
        keys = [_key(value) for value in values if value]
        # If it gives one value everywhere, it may have found a menu.
        is_constant = len(keys) > 2 and len(set(keys)) == 1
        total = 0.0
        for value, scope, places in zip(values, self._others, self._places, strict=True):
            if value:
                fit = max(likeness(example.value, value) for example in self._examples[:5])
                support = 1 - 1 / math.sqrt(len(places[_key(value)]))
                worth = fit + _BORNE_OUT * support * (fit > 0 and not is_constant)
                is_unchanged = is_constant or _key(value) in self._shown
                total += worth * _UNCHANGED if is_unchanged and worth > 0 else worth
                total += _ONE_OF_SEVERAL * rule.is_ambiguous(scope)
        return _OTHER_PAGES * total / (len(values) + 0.3)

    def _worth_of_prose(self, rule: FieldRule) -> float:
        """The less it gives beside the example, the fewer names, dates and buttons come along."""
        shown = sum(len(example.value) for example in self._examples)
        given = sum(len(rule.shown(example.scope) or "") for example in self._examples)
        filled = [bool(value) for value in self._values[rule]]
        return _OTHER_PAGES * fmean(filled or [1]) + _NO_SURPLUS * min(shown / max(given, 1), 1)

    def differ(self, one: FieldRule, other: FieldRule) -> bool:
        pairs = zip(self._values[one], self._values[other], strict=True)
        return any(ours and theirs and _key(ours) != _key(theirs) for ours, theirs in pairs)

    def completes(
        self, best: FieldRule, rule: FieldRule, hits: list[bool], hits_of_best: list[bool]
    ) -> bool:
        """Whether it fills gaps of the best rule, and contradicts it nowhere."""
        if self.differ(best, rule):
            return False
        gaps = [best.value(example.scope) is None for example in self._examples]
        if any(hit and gap for hit, gap in zip(hits, gaps, strict=True)):
            return True
        return (
            hits == hits_of_best and self._is_trusted(best, rule) and self._fills_well(best, rule)
        )

    def _is_trusted(self, best: FieldRule, rule: FieldRule) -> bool:
        """A gap is better than a guess, so it must have agreed with the best on other pages."""
        agreed = sum(map(all, zip(self._values[best], self._values[rule], strict=True)))
        # A wider selector would fill the gap from a related item.
        scopes = [*(example.scope for example in self._examples), *self._others]
        return (
            rule.cost < _DEAREST_SPARE and agreed >= 2 and not any(map(rule.is_ambiguous, scopes))
        )

    def _fills_well(self, best: FieldRule, rule: FieldRule) -> bool:
        pairs = zip(self._values[best], self._values[rule], strict=True)
        fills = [theirs for ours, theirs in pairs if theirs and not ours]
        return bool(fills) and all(likeness(self._examples[0].value, fill) == 1 for fill in fills)


def _key(value: Value) -> str:
    text = "\n".join(value) if isinstance(value, list) else value
    return amount_of(text) or key_of(text)
