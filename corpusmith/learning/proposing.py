"""Propose the rules that give an example's value on its own page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, count, islice

from lxml.etree import _Element as Element
from scrapy.http import TextResponse

from corpusmith import pick
from corpusmith.extraction.html.blocks import BLOCK_TAGS
from corpusmith.learning.dates import has_the_date, readings_of
from corpusmith.learning.patterns import has_a_label, pattern_for_list, patterns_for
from corpusmith.learning.places import (
    Finder,
    ValuePlace,
    in_attributes,
    json_ld_values,
    short_texts,
)
from corpusmith.learning.rules import FieldRule, PageQuery, Scope, Value, ValueShape
from corpusmith.learning.selectors import Cost, Costed, label_of, names, selectors_of
from corpusmith.learning.values import LONG, is_same, key_of, start_of

_MOST_PLACES = 24
_TRIED_A_PLACE = 40
_KEPT_A_PLACE = 5
_KEPT_FOR_A_DATE = 15
"""Each of its queries comes without a label, and with labels of two lengths."""
SIBLINGS = 2
_PLACES_OF_PROSE = 5
_ONE_PARAGRAPH = re.compile(r"\b(?:p|li|span)(?::nth-of-type\(\d+\)|\[\d+\])$")
_LONGEST_DATE = 80
_ASIDE = ("nav", "footer", "aside", "select", *pick.STRUCK)
_HOLD_VALUES = ("content", "value", "datetime")
# The costs of where a value stands.
_IN_AN_ASIDE = 0.5
_IN_ANOTHER_ATTRIBUTE = 0.3
_AS_ONE_OF_ITS_TEXTS = 0.15
_ONE_OF_SEVERAL = 0.35
_AROUND_AN_ITEM = 0.5
_IN_A_SIBLING = 0.25
_OUTSIDE_THE_RECORD = 0.4


class Proposer:
    """Searches pages for values, and remembers what it has read."""

    def __init__(self) -> None:
        self.finder = Finder()
        self._numbers = count(1)

    def rules(self, scope: Scope, field: str, value: Value, shape: ValueShape) -> list[FieldRule]:
        proposed = list(self._within(scope, field, value, shape))
        page = Scope.of_page(scope.response)
        if not proposed and scope is not page:
            proposed = [
                replace(
                    rule,
                    query=replace(rule.query, on_page=True),
                    cost=rule.cost + _OUTSIDE_THE_RECORD,
                )
                for rule in self._within(page, field, value, shape)
            ]
        return proposed

    def shows(self, scope: Scope, value: Value, shape: ValueShape) -> bool:
        """Whether the value stands anywhere there."""
        if isinstance(value, list):
            return all(self.shows(scope, item, ValueShape.TEXT) for item in value)
        stated = (text for _, text in json_ld_values(scope.response))
        return (
            any(True for _ in self._places(scope, scope.selector.root, value, shape))
            or any(key_of(value) in key_of(text) for text in stated)
            or any(True for _ in self.finder.holders(scope.selector.root, value))
        )

    def _within(
        self, scope: Scope, field: str, value: Value, shape: ValueShape
    ) -> Iterator[FieldRule]:
        def fitting(rules: Iterator[FieldRule]) -> Iterator[FieldRule]:
            number = next(self._numbers)
            if shape.is_a_date:
                rules = chain.from_iterable(readings_of(rule, scope, str(value)) for rule in rules)
            for rule in rules:
                if is_same(value, rule.shown(scope), shape) and rule.value(scope):
                    cost = rule.cost + _ONE_OF_SEVERAL * rule.is_ambiguous(scope)
                    yield replace(rule, cost=cost, place=number)

        root = scope.selector.root
        roots = [root]
        most = _KEPT_FOR_A_DATE if shape.is_a_date else _KEPT_A_PLACE
        if scope is Scope.of_page(scope.response):
            is_prose = shape is ValueShape.PARAGRAPHS or len("".join(value)) > LONG
            if is_prose and (
                main := list(fitting(iter([FieldRule(PageQuery("main_text"), shape)])))
            ):
                yield from main
                return
            for path, text in _json_ld_with(scope.response, value, shape):
                yield from fitting(_in_json_ld(path, text, field, value, shape))
        else:  # A record may go on in the next rows of its table, or after its heading.
            roots += islice(root.itersiblings("*"), SIBLINGS)
        for sibling, element in enumerate(roots):
            places = sorted(
                self._places(scope, element, value, shape),
                key=lambda candidate: len(candidate.text),
            )
            rules_here = [
                rule
                for place in places[:_MOST_PLACES]
                for rule in islice(fitting(_at(place, element, sibling, field, value, shape)), most)
            ]
            yield from rules_here
            if rules_here:
                return

    def _places(
        self, scope: Scope, root: Element, value: Value, shape: ValueShape
    ) -> Iterator[ValuePlace]:
        if shape.is_a_date:

            def is_that_date(text: str) -> bool:
                has_digits = len(text) <= _LONGEST_DATE and any(map(str.isdigit, text))
                return has_digits and has_the_date(text, str(value), scope.response)

            yield from (
                place for place in short_texts(root, _LONGEST_DATE) if is_that_date(place.text)
            )
            yield from (
                place
                for place in in_attributes(root, is_that_date)
                if place.attribute not in ("href", "src")
            )
        elif shape is ValueShape.PARAGRAPHS:
            holders = list(self.finder.holders(root, start_of(value)))
            yield from _blocks_with(value, holders)
        else:
            yield from self.finder.places(root, _first(value))


def _first(value: Value) -> str:
    return value[0] if isinstance(value, list) else value


def _patterns(text: str, value: Value, shape: ValueShape) -> list[tuple[float, str]]:
    if shape is ValueShape.PARAGRAPHS or shape.is_a_date:
        return [(0, "")]
    patterns = sorted(patterns_for(_first(value), text))
    if isinstance(value, list) and (pattern := pattern_for_list(value, text)):
        patterns.insert(0, (Cost.CLASS, pattern))
    return patterns


def _in_json_ld(
    path: tuple[str | int, ...], text: str, field: str, value: Value, shape: ValueShape
) -> Iterator[FieldRule]:
    cost = Cost.STATED + Cost.POSITION * any(isinstance(step, int) for step in path)
    cost += (
        Cost.NAMES_THE_FIELD if any(names(field, str(step)) for step in path[1:]) else Cost.CLASS
    )
    for extra, pattern in _patterns(text, value, shape)[:2]:
        yield FieldRule(PageQuery("json_ld", path), shape, pattern, cost + extra)


def _json_ld_with(
    response: TextResponse, value: Value, shape: ValueShape
) -> Iterator[tuple[tuple[str | int, ...], str]]:
    """The paths and the texts that may have the value."""
    for path, text in json_ld_values(response):
        if key_of(_first(value)) in key_of(text) or (shape.is_a_date and text[:4].isdigit()):
            yield path, text


def _blocks_with(prose: Value, holders: Sequence[Element]) -> list[ValuePlace]:
    """The innermost first."""
    blocks = (holder for holder in holders if holder.tag in BLOCK_TAGS or holder.get("class"))
    same = [block for block in blocks if is_same(prose, pick.text_of(block), ValueShape.PARAGRAPHS)]
    return [ValuePlace(block, "") for block in same[::-1][:_PLACES_OF_PROSE]]


def _at(
    place: ValuePlace, root: Element, sibling: int, field: str, value: Value, shape: ValueShape
) -> Iterator[FieldRule]:
    """The rules that lead to a place, the cheapest first."""
    patterns = _patterns_at(place, value, shape)
    if not patterns:
        return
    of_the_place = _cost_of(place.element, value, shape)
    rules = [
        FieldRule(
            replace(query, sibling=sibling),
            shape,
            pattern,
            cost + extra + of_the_place + _IN_A_SIBLING * sibling,
        )
        for cost, query in _queries_for(place, root, field, value, shape)
        for extra, pattern in patterns
    ]
    rules.sort(key=lambda rule: rule.cost)
    # The dearest one goes by position alone, and is the last resort.
    yield from rules[:_TRIED_A_PLACE] + rules[_TRIED_A_PLACE:][-1:]


def _patterns_at(place: ValuePlace, value: Value, shape: ValueShape) -> list[tuple[float, str]]:
    patterns = _patterns(place.text, value, shape)[:3]
    if place.attribute or place.is_own_text:
        return patterns
    steps = _steps_to_the_value(place.element, value, shape)
    if not steps:
        return patterns
    # A cut by pattern may take a neighbour's text here, unless a label guides it.
    is_near = steps == 1 and place.element.tag != "tr"
    return [(cost, cut) for cost, cut in patterns if not cut or (is_near and has_a_label(cut))]


def _queries_for(
    place: ValuePlace, root: Element, field: str, value: Value, shape: ValueShape
) -> list[Costed]:
    queries = selectors_of(place.element, root, field, _first(value))
    if place.attribute.replace("-", "").isalnum():
        queries.append(Costed(Cost.TAG, PageQuery("css", (f"[{place.attribute}]",))))
    queries = [_narrowed(costed, place, field) for costed in queries]
    if place.attribute:
        return queries
    if shape is ValueShape.PARAGRAPHS:
        # An example may be a part of its post, and other posts have more paragraphs in any case.
        return [
            costed
            for costed in queries
            if not _ONE_PARAGRAPH.search(str(costed.query.arguments[0]))
        ]
    label = label_of(place.element, place.text * place.is_own_text, root, field)
    return [*queries, label] if label else queries


def _cost_of(element: Element, value: Value, shape: ValueShape) -> float:
    is_aside = any(outer.tag in _ASIDE for outer in (element, *element.iterancestors()))
    # With one value in the example, a list's own box has the same text as its item.
    items = (key_of(pick.text_of(child)) for child in element.iterchildren("*"))
    is_around_an_item = shape is ValueShape.TEXTS and key_of(_first(value)) in items
    return _IN_AN_ASIDE * is_aside + _AROUND_AN_ITEM * is_around_an_item


def _steps_to_the_value(element: Element, value: Value, shape: ValueShape) -> int:
    """How many times other text is left behind on the way down to an element that is the value."""
    key = key_of(_first(value))
    steps = 0
    text = key_of(pick.text_of(element))
    while shape in (ValueShape.TEXT, ValueShape.TEXTS) and text != key:
        inner = ((child, key_of(pick.text_of(child))) for child in element.iterchildren("*"))
        holders = sorted((pair for pair in inner if key in pair[1]), key=lambda pair: len(pair[1]))
        if not holders:
            return 0
        steps += holders[0][1] != text
        element, text = holders[0]
    return steps


def _narrowed(costed: Costed, place: ValuePlace, field: str) -> Costed:
    """From the element to its attribute or to its own texts."""
    cost, query = costed
    is_css = query.how == "css"
    name = place.attribute
    if name:
        is_plain = name.replace("-", "").replace("_", "").isalnum() and name.isascii()
        suffix = f"::attr({name})" if is_css else f"/@{name}"
        if not is_plain:
            suffix = ""
        if names(field, name):
            cost += Cost.NAMES_THE_FIELD
        else:
            cost += _IN_ANOTHER_ATTRIBUTE * (name not in _HOLD_VALUES)
    elif place.is_own_text:
        suffix = "::text" if is_css else "/text()"
        cost = cost + _AS_ONE_OF_ITS_TEXTS
    else:
        return costed
    return Costed(cost, replace(query, arguments=(f"{query.arguments[0]}{suffix}",)))
