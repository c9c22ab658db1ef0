"""Compare values: are two the same, and are they of one form?"""

import re
import unicodedata
from collections import Counter

from corpusmith.learning.rules import Value, ValueShape

NUMBER = r"\d(?:[\d.,'’]| (?=\d{3}\b))*\d|\d"
_NUMBER = re.compile(NUMBER)
# A currency may stand before it, and a currency or a unit after it. "Anna84" is none.
_AMOUNT = re.compile(rf"(?:[A-Z]{{1,3}}|[A-Za-z]{{1,3}}\W)?\W{{0,3}}({NUMBER})\D{{0,8}}")
_LEAST_SHARED = 0.85
_START = 60
LONG = 200
"""A longer text is prose, whose pieces people copy with slight changes."""


def key_of(text: str) -> str:
    """Spaces and capitals on the screen are often not those of the markup."""
    return "".join(unicodedata.normalize("NFC", text).casefold().split())


def start_of(value: Value) -> str:
    """Enough of a value to find it by."""
    text = value[0] if isinstance(value, list) else value
    return text if len(text) <= LONG else text.split("\n")[0][:_START]


def is_same(wanted: Value, actual: Value | None, shape: ValueShape = ValueShape.TEXT) -> bool:
    if actual is None:
        return False
    if shape.is_a_date:
        return str(actual).startswith(str(wanted)) or str(wanted).startswith(str(actual))
    ours, theirs = (
        "\n".join(value) if isinstance(value, list) else value for value in (wanted, actual)
    )
    if shape is ValueShape.PARAGRAPHS or (shape is ValueShape.TEXTS and len(ours) > LONG):
        words = Counter(re.findall(r"\w+", ours.casefold()))
        shared = (words & Counter(re.findall(r"\w+", theirs.casefold()))).total()
        return key_of(ours) in key_of(theirs) or shared >= _LEAST_SHARED * max(words.total(), 6)
    return _keys_of(ours, shape) == _keys_of(theirs, shape)


def _keys_of(text: str, shape: ValueShape) -> list[str]:
    return list(map(key_of, text.split("\n") if shape is ValueShape.TEXTS else [text]))


def amount_of(text: str) -> str | None:
    """The one number in a text, spelt so that "1.599,00 €" and "1599" are the same."""
    amount = _AMOUNT.fullmatch(text)
    if not amount:
        return None
    whole, cents = re.fullmatch(r"(.*?)(?:[.,](\d\d?))?", amount[1]).groups("")  # type: ignore[union-attr]
    return f"{re.sub('[^0-9]', '', whole)}.{cents.rstrip('0')}"


def is_code(text: str) -> bool:
    return " " not in text and sum(map(str.isdigit, text)) > len(text) / 3


def likeness(example: Value, value: Value) -> float:
    """From 1 for a value of the example's form, to -1 for one that cannot be of that field."""
    if isinstance(example, list) or isinstance(value, list):
        fits = [max(likeness(one, item) for one in example[:5]) for item in value[:20]]
        return sum(fits) / len(fits)
    return _likeness_of_texts(example, value)


def _likeness_of_texts(example: str, value: str) -> float:
    digits = sum(map(str.isdigit, example))
    if amount_of(example) or digits > 0.6 * len(example):
        return _likeness_of_numbers(example, value)
    if len(value) > max(4 * len(example), 80):
        return -0.5
    if is_code(example):
        return 1 if " " not in value and any(map(str.isdigit, value)) else -0.3
    return _likeness_of_words(example, value)


def _likeness_of_words(example: str, value: str) -> float:
    if not any(map(str.isalpha, value)):
        return -1 if any(map(str.isalpha, example)) else 1
    return 1 if any(map(str.isdigit, example)) or not amount_of(value) else 0


def _likeness_of_numbers(example: str, value: str) -> float:
    ours, theirs = (key_of(_NUMBER.sub("#", text)) for text in (example, value))
    if ours == theirs:
        # A price may have any length, but a bar code has not.
        is_long = example.isdigit() and len(example) > 5
        return 1 if not is_long or abs(len(example) - len(value)) <= 2 else 0
    if "#" not in theirs or len(theirs) > len(ours) + 8:
        return -1
    are_codes = " " not in example + value and not amount_of(example)
    return 0.6 if are_codes or ours.count("#") == theirs.count("#") else -0.5
