"""Tell an author's name from the words around it, and from what is no name."""

import re
from functools import lru_cache

LONGEST_NAME = 50
BY = (
    r"by|von|vo|vu|par|por|per|da|di|door|av|af|przez|od|от|від|από|oleh|bởi"
    r"|autor\w?|author|auteur|forfatter|författare|kirjoittaja|kirjoittanut|egilea|szerző|yazar"
    r"|автор|作者|著者|投稿者|작성자"
)
"""The words that stand before an author's name."""
_LABEL = re.compile(
    rf"^(?:(?:{BY})\s?[:：]\s*|(?:[^\W\d]{{4,}} ){{1,2}}(?-i:{BY}):? |(?:by|von|par|por) )", re.I
)
_SAYS = re.compile(
    r"\s(?:says?|said|wrote|sagte?|schrieb|schreibt|meinte?|(?:a )?dit|dice|dijo|diz|disse|zegt"
    r"|sier|säger|skriver|pisze|ha detto|говорит)\s?(?:[:,]|\.\.\.|…)?$|\s?[:：]$|说道?：$",
    re.I,
)
_LOWER_CASE_LABEL = re.compile(r"^[^\W\d]+ (?=\w)")
_NO_NAME = re.compile(
    r"^(?:https?:|www\.|re ?:|aw ?:)|#\d+\b|^(?=.*\d)(?=.*[a-f])[0-9a-f]{10,}$", re.I
)
_LEFTOVER = re.compile(r"^map\[|\{\{|\{%|^%\w+%$|^\[object|^(?:undefined|null|Array|None)$")
_TWICE = re.compile(r"^(.+) \(\1\)$")
_MOST_WORDS = 6


@lru_cache(maxsize=5000)
def tidy_name(text: str) -> str | None:
    """The name without "by" before it or "says" after it. None if it is no name."""
    name = _SAYS.sub("", _LABEL.sub("", " ".join(text.split())))
    name = _TWICE.sub(r"\1", name[: 2 * LONGEST_NAME].strip(" ,|·•»—–"))
    return name if is_a_name(name) else None


def tidy_byline(text: str) -> str | None:
    """The same for an article's author, where a word in lower case before a name means "by"."""
    name = tidy_name(text)
    label = _LOWER_CASE_LABEL.match(name or "")
    if name and label and label[0].islower() and name[label.end()].isupper():
        return name[label.end() :]
    return name


def is_a_name(text: str) -> bool:
    if len(text) > LONGEST_NAME or text.count(" ") >= _MOST_WORDS or is_a_leftover(text):
        return False
    return bool(re.search(r"[^\s\d.,:;#/|()\[\]•·»«*+-]|^\d{4,}$", text)) and not _NO_NAME.search(
        text
    )


def is_a_leftover(text: str) -> bool:
    """Whether a template printed its own code or a data structure in place of a value."""
    return bool(_LEFTOVER.search(text))
