"""Sentence ends as people type them: without the proper mark, or without a space after it."""

import re
from collections.abc import Collection

EMOJI = "\u2600-\u27bf\U0001f1e6-\U0001f1ff\U0001f300-\U0001faff\ufe0f\u200d"
SMILEY = r"(?:[:;=]-?(?:[)(]++|[DPpOo*/]++(?![\w/]))|\^\^++|<3++(?!\d))"
_INDIC = "\u0900-\u0b7f"
# A key that stands in for a script's own full stop: for the danda, Armenian's and Ethiopic's.
STAND_IN = (
    rf"(?:(?<=[{_INDIC}])|(?<=[{_INDIC}][ \"'”’)]))\|{{1,2}}+"
    r"|(?:(?<=[\u0531-\u0587])|(?<=[\u0531-\u0587\d][»)])):(?!\d)"
    r"|(?:(?<=[\u1200-\u135a])|(?<=[\u1200-\u135a][ \"”»)]))[:፡]{2}+"
)
_ENDS_WITH_STAND_IN = re.compile(rf"(?:{STAND_IN})[\"”»)]*$")
_FACE = re.compile(rf"[☹☺\U0001f600-\U0001f64f\U0001f910-\U0001f92f\U0001f970-\U0001f97a]|{SMILEY}")
_JOINING = frozenset(["und", "aber", "oder", "dass", "weil", "wenn", "and", "but", "or", "that"])
_FEWEST_WORDS = 4

_THAI_SPACE = re.compile("(?<=[\u0e01-\u0e2e\u0e30-\u0e4e]) (?=[\u0e01-\u0e2e\u0e40-\u0e44])")
_THAI_LETTER = re.compile("[\u0e01-\u0e4e]")
# Thai also has a space between clauses and around names. These words show that a sentence goes on.
_THAI_GOES_ON_WITH = (
    "และ", "หรือ", "แต่", "ซึ่ง", "ที่", "โดย", "เพื่อ", "เพราะ", "จึง", "ก็", "ว่า", "ของ", "กับ", "ด้วย",
    "รวม", "เช่น", "ได้", "คือ", "ให้", "จะ", "เป็น", "มี", "กล่าว", "อยู่", "แล้ว", "จน", "พร้อม", "ถูก",
    "ทำให้", "เนื่องจาก", "ขณะที่", "ไม่", "ยัง", "กำลัง", "ต้อง", "จาก", "ถึง",
)  # fmt: skip
_THAI_GOES_ON_AFTER = ("ว่า", "คือ", "ได้แก่", "เช่น", "และ", "หรือ", "ของ", "กับ", "เป็น", "ที่", "โดย")
_THAI_LAST_WORDS = ("ครับ", "ค่ะ", "คะ", "จ้ะ", "ไหม")
_THAI_SHORTEST = 30
_THAI_SHORTEST_CLAUSE = 22

_CHUNK_BEFORE = re.compile(r"(?:^|\s)[(\"“„«]?(?:[^\W\d_]+[-'’])?([^\W_]+)$")
_CHUNK_AFTER = re.compile(r"([^\W\d_]+)(?:[-'’][^\W\d_]+)?,? \S+ \S")
_DOMAINS = frozenset(["com", "net", "org", "info", "js", "io", "exe", "pdf", "de", "ch"])


def ends_with_stand_in(sentence: str) -> bool:
    return sentence.rstrip('"”»)')[-1:] in "|:፡" and bool(_ENDS_WITH_STAND_IN.search(sentence[-8:]))


def is_sentence_long(text: str) -> bool:
    """`text` need only be the end of what has been read so far."""
    return text.count(" ") >= _FEWEST_WORDS - 1


def emoji_ends_sentence(
    before: str, emoji: str, following: str, starters: Collection[str], has_noun_capitals: bool
) -> bool:
    """A face comments on a whole sentence. Another picture may stand for a word within one."""
    is_face = bool(_FACE.search(emoji))
    is_starter = following.lower() in starters
    is_unspaced = before.upper() == before.lower() and len(before) >= 12
    if not following[:1].isalpha() or not (is_sentence_long(before.strip()) or is_unspaced):
        return False
    if following[0].isupper():
        return is_face or is_starter or not has_noun_capitals
    if following[0].islower():
        return is_face and is_starter and following not in _JOINING
    return is_face


def words_around_tight_stop(before: str, after: str) -> tuple[str, str] | None:
    """The two words, unless they look like a part of an address, a file's name or a program."""
    last = _CHUNK_BEFORE.search(before, max(before.rfind(" "), 0))
    first = _CHUNK_AFTER.match(after)
    if not (last and first and is_sentence_long(before)) or len(last[1]) < 2:
        return None
    has_inner_capital = any(letter.isupper() for letter in last[1][1:] + first[1][1:])
    return None if has_inner_capital or first[1].lower() in _DOMAINS else (last[1], first[1])


def thai_sentences(text: str) -> list[str]:
    """Cut at the spaces that have a whole clause on either side, with nothing to join them."""
    sentences = []
    start = 0
    for space in _THAI_SPACE.finditer(text):
        at, end = space.span()
        before = text[max(start, at - 200) : at]
        after = text[end : end + 200]
        if _parts_thai_sentences(before, after):
            sentences.append(text[start:at])
            start = end
    return [*sentences, text[start:]]


def _parts_thai_sentences(before: str, after: str) -> bool:
    if before.endswith(_THAI_LAST_WORDS):
        return min(len(before), len(after)) >= _THAI_SHORTEST / 2
    return (
        len(before.rpartition(" ")[2]) >= _THAI_SHORTEST_CLAUSE
        and len(after.partition(" ")[0]) >= _THAI_SHORTEST_CLAUSE / 2
        and min(len(_THAI_LETTER.findall(side)) for side in (before, after)) >= _THAI_SHORTEST
        and not before.endswith(_THAI_GOES_ON_AFTER)
        and not after.startswith(_THAI_GOES_ON_WITH)
    )
