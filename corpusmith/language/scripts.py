"""Whether a text is written in a script, by its ISO 15924 code."""

from functools import cache

import regex

# These name a mix of Unicode's scripts, or one form of a script.
_MIXED = {
    "Hans": r"\p{Han}",
    "Hant": r"\p{Han}",
    "Jpan": r"[\p{Han}\p{Hiragana}\p{Katakana}]",
    "Kore": r"[\p{Hangul}\p{Han}]",
}
_LETTER = regex.compile(r"\p{L}")


@cache
def _letters_of(script: str) -> regex.Pattern[str]:
    return regex.compile(_MIXED.get(script) or rf"(?=\p{{L}})\p{{Script={script}}}")


def is_script(code: str) -> bool:
    try:
        return len(code) == 4 and code.isalpha() and bool(_letters_of(code))
    except regex.error:
        return False


def is_written_in(script: str, text: str, page: str = "") -> bool:
    """Most of its letters are in the script. An ideograph says as much as three letters.

    Many Chinese sentences are the same in both forms of writing, and then the `page` decides.
    """
    in_the_script = len(_letters_of(script).findall(text))
    if in_the_script * (3 if script in _MIXED else 1) <= len(_LETTER.findall(text)) - in_the_script:
        return False
    if script not in ("Hans", "Hant"):
        return True
    traditional = _traditional_lead(text) or _traditional_lead(page[:5000])
    return traditional >= 0 if script == "Hant" else traditional <= 0


def _traditional_lead(text: str) -> int:
    """Big5 has only the traditional characters, and GB 2312 only the simplified ones."""
    ideographs = "".join(_letters_of("Hans").findall(text))
    return len(ideographs.encode("big5", "ignore")) - len(ideographs.encode("gb2312", "ignore"))
