"""Mask email addresses and phone numbers."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

import phonenumbers
from phonenumbers import PhoneMetadata, PhoneNumberFormat, PhoneNumberType

from corpusmith.encoding.json_values import map_strings
from corpusmith.exports.columns import ExportRow
from corpusmith.text.identity import sentence_key

_RUNNING_TEXT = ("title", "text", "quoted", "sentences")
# Latin letters only: in Chinese or Thai, no space parts an address from the words around it.
_LETTER = r"0-9A-Za-z_À-ɏ"
_LABEL = rf"[{_LETTER}-]{{1,63}}"
_LOCAL = rf"(?<![{_LETTER}.+-])[{_LETTER}.+-]{{1,64}}"
_AT = "at|ät|arroba|arobase|chiocciola|apenstaartje|małpa"
_DOT = "dot|punkt|point|punto|ponto|punt|kropka"
_MARKED_DOT = rf"(?:\.|\s?[(\[{{](?:{_DOT}|\.)[)\]}}]\s?)"
_SPELT_DOT = rf"\s(?:{_DOT})\s"
_PROVIDERS = "gmail|googlemail|hotmail|outlook|yahoo|gmx|bluewin|icloud|protonmail|yandex|aol"
_ENDING = r"(?:com|org|net|edu|gov|info|(?!of|to|in|on|is|an|as|or|he|we)[a-z]{2})\b"
# "Have a look at example dot com" names a site.
_NOT_A_NAME = (
    "us|me|it|them|him|her|look|looking|looked|online|available|found|more|out|is|are|was|and|or"
    "|site|website|page|blog|work|works|working|account|here|up|now"
)
_EMAIL = re.compile(
    rf"""{_LOCAL}(?:@|%40|\s@\s|_at_|\s?[(\[{{](?:{_AT}|a|@)[)\]}}]\s?)
            {_LABEL}(?:(?:{_MARKED_DOT}{_LABEL})*{_MARKED_DOT}(?!\d){_LABEL}
                      |(?:{_SPELT_DOT}|\s\.\s){_ENDING})
      | (?!(?:{_NOT_A_NAME})\s){_LOCAL}(?:{_SPELT_DOT}{_LABEL}){{0,2}}\s(?:{_AT})\s
            (?: (?:{_PROVIDERS})(?:{_MARKED_DOT}{_ENDING}){{1,2}}
              | (?!(?:the|this|that|some|one|a|any)\s)(?:{_LABEL}{_SPELT_DOT}){{1,3}}{_ENDING})""",
    re.I | re.X,
)
# Mail archives write "name at host.org", with their own word for "at". So does "look at host.org".
_AS_IN_AN_ARCHIVE = re.compile(
    rf"""(?P<cue>[<(]|\b(?:(?:write|mail|e-mail|email|send\ it|schreibe?t?)\ (?:to|an)|contact
                |from:|to:|cc:|mailto:|e?-?mail:)\ ?)?
        (?!(?:{_NOT_A_NAME})\s)(?P<local>{_LOCAL})\ (?P<at>at|en|a|op|na|w)
        \ (?:{_LABEL}\.)+[a-z]{{2,10}}\b(?![/-])(?P<after>(?=>|\ \(|\ wrote))?""",
    re.I | re.X,
)
_MAY_BE_OF_AN_ARCHIVE = re.compile(r" (?:at|en|a|op|na|w) [\w-]+\.\w")
_MAY_HAVE_EMAIL = re.compile(
    rf"@|%40|_at_|[(\[{{](?:a|{_AT})[)\]}}]|\s(?:{_AT})\s[\w-]+(?:\.\w|\s?[(\[{{]|\s(?:{_DOT})\s)"
)
"""For text in lower case. It spares most texts the slow search."""
_SEVEN_DIGITS = re.compile(r"\d(?:\D{0,3}\d){6}")

_SPACES = "\xa0\u2007\u2009\u202f"
_HYPHENS = "\u2010\u2011\u2012–—−"
_PLAIN = str.maketrans(_SPACES + _HYPHENS, " " * len(_SPACES) + "-" * len(_HYPHENS))
_DIGIT_RUN = re.compile(
    r"(?<![0-9A-Za-z])(?<!\d[.,'’])\(?\+?\d"
    # An apostrophe before three digits parts the thousands of an amount.
    rf"(?:(?:[ ./()\-{_SPACES}{_HYPHENS}]{{0,3}}|['’](?=\d\d(?!\d)))\d){{6,60}}(?!\d)"
)
_CLOCK = r"(?:[01]?\d|2[0-4])\.[0-5]\d"
_HOURS = re.compile(rf"(?:[ /(]*{_CLOCK} ?- ?{_CLOCK}(?![.]?\d))*")
_GROUP = re.compile(r"\(?\+?\d+\)?")
_YEAR = r"(?:1\d|20)\d\d"
_DATE = (
    rf"(?:[0-3]?\d[./-])?[01]?\d[./-]{_YEAR}|{_YEAR}(?:[./-][01]\d(?:[./-][0-3]\d)?)?"
    r"|[0-3]?\d[./][0-5]?\d(?:[./](?:\d\d)?)?"
)
_DATES = re.compile(rf"(?:{_DATE})(?:[ /-]{{1,3}}(?:{_DATE})){{0,3}}(?:\ [0-2]?\d)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([ .])\d{3}(?:\1\d{3})*")
_UNIT_AFTER = re.compile(
    r"[.,]\d|\.[–-]|\s?(?:[$€£¥₽₹%]|(?:euros?|eur|chf|usd|gbp|fr|franken|francs?|dollars?|pounds?"
    r"|kr|kronor|kroner|zł|kč|руб\w*|pesos?|reais|km|m|kg|t|tonnes?|tonnen|tons|people|inhabitants"
    r"|habitants|habitantes|personnes|personas|menschen|einwohner|views|votes|years|bytes)\b)",
    re.I,
)
_LABEL_BEFORE = re.compile(r"(?:[$€£¥₽₹]|\b(?:eur|chf|usd|gbp|fr|isbn|issn|doi)\W{0,2})\s?$", re.I)
_IBAN = re.compile(r"\b[A-Z]{2}\d\d $")
# A decimal, an IP address, a version, or two numbers such as 8265 / 8275.
_OTHER_NUMBER = re.compile(r"\d+\.\d+|(?!0\d)\d{1,3}(\.\d{1,3}){3}|\d+\.\d\.[\d.]+|[1-9]\d+ / \d+")
_CODE_GOES_ON = re.compile("[A-Za-z]")
_MOST_GROUPS = 7


def mask(text: str) -> str:
    if _MAY_HAVE_EMAIL.search(text.lower()):
        text = _EMAIL.sub("[email]", text)
    if _MAY_BE_OF_AN_ARCHIVE.search(text):
        text = _AS_IN_AN_ARCHIVE.sub(_mask_archived_address, text)
    return _DIGIT_RUN.sub(_mask_run, text) if _SEVEN_DIGITS.search(text) else text


def masked(row: ExportRow) -> ExportRow:
    """With its running text masked. The fields of records stay."""
    new = row | {name: map_strings(mask, row[name]) for name in _RUNNING_TEXT if name in row}
    if "of" in row:
        new["of"] = masked(row["of"])
    if "id" in row and "thread" not in row and new["text"] != row["text"]:
        new["id"] = sentence_key(new["text"]).hex()  # A sentence's id is a hash of its text.
    return new


def _mask_archived_address(match: re.Match[str]) -> str:
    """It counts if its first part is no plain word, or the words around it announce an address."""
    is_no_word = re.search(r"\w[._+]\w|[^\W\d]\d", match["local"])
    is_announced = match["cue"] or (match["after"] is not None and match["at"] == "at")
    is_a_line = match[0] == match.string.strip()
    is_address = (is_no_word and match["at"] == "at") or is_announced or is_a_line
    return f"{match['cue'] or ''}[email]" if is_address else match[0]


def _mask_run(match: re.Match[str]) -> str:
    bracket = "(" if match[0].startswith("(") and ")" not in match[0] else ""
    written = match[0].removeprefix(bracket)
    run = written.translate(_PLAIN)
    if _is_another_kind_of_number(run, match):
        return match[0]
    if _THOUSANDS.fullmatch(run):
        is_amount = run.endswith("000") or _UNIT_AFTER.match(match.string, match.end())
        return f"{bracket}[phone]" if not is_amount and _is_phone(run) else match[0]
    # Opening hours may come before a number, and a bracket after it may open a remark.
    hours = _HOURS.match(run)
    start = len(hours[0]) if hours else 0
    end = run.rfind(" (") if run.rfind(" (") > run.rfind(")") else len(run)
    masked = _mask_numbers(run[start:end])
    return match[0] if "[" not in masked else f"{bracket}{written[:start]}{masked}{written[end:]}"


def _is_another_kind_of_number(run: str, match: re.Match[str]) -> bool:
    """A date, an amount with its currency, an account number or a part of a code."""
    before = match.string[max(match.start() - 8, 0) : match.start()]
    is_in_a_code = run[0] not in "+0(" and _CODE_GOES_ON.match(match.string, match.end())
    is_labelled = _LABEL_BEFORE.search(before) or _IBAN.search(before)
    return bool(_DATES.fullmatch(run) or is_labelled or is_in_a_code)


@lru_cache(maxsize=1000)
def _mask_numbers(run: str) -> str:
    """A run of digits may hold several numbers, or a number beside a year or a postcode."""
    groups = list(_GROUP.finditer(run))
    for first, opening in enumerate(groups):
        start = opening.start()
        if start and run[start - 1] not in " /":
            continue
        readings = []
        for closing in reversed(groups[first : first + _MOST_GROUPS]):
            end = closing.end()
            is_whole = first == 0 and end == len(run)
            stands_apart = run[start] in "+0(" and run[end : end + 1] in ("", " ", "/")
            if (is_whole or stands_apart) and _is_phone(run[start:end]):
                readings.append(f"{run[:start]}[phone]{_mask_numbers(run[end:])}")
        if readings:
            return min(readings, key=lambda reading: sum(map(str.isdigit, reading)))
    return run


@lru_cache(maxsize=10_000)
def _is_phone(text: str) -> bool:
    """Whether some country has this number, and writes it with a prefix or in these groups."""
    groups = re.findall(r"\d+", text)
    digits = "".join(groups)
    if not 7 <= len(digits) <= 17 or _DATES.fullmatch(text):
        return False
    if "+" in text or digits.startswith("00"):
        number = _parse("+" + text.lstrip("(+").removeprefix("00"), None)
        return number is not None and phonenumbers.is_possible_number(number)
    if len(digits) < 8 or _OTHER_NUMBER.fullmatch(text):
        return False
    if digits.startswith("0"):
        return len(digits) >= 9 and any("".join(usual) == digits for usual in _usual_forms(digits))
    if len(groups) == 1:
        return _is_a_chinese_mobile(digits)
    return any(_is_grouped_as(usual, groups) for usual in _usual_forms(digits))


def _usual_forms(digits: str) -> Iterator[list[str]]:
    """The groups in which each country that has this number writes it."""
    for region, fits in _regions():
        number = _parse(digits, region) if fits(digits) else None
        if number and phonenumbers.is_valid_number_for_region(number, region):
            yield re.findall(r"\d+", phonenumbers.format_number(number, PhoneNumberFormat.NATIONAL))


def _is_a_chinese_mobile(digits: str) -> bool:
    """Of the numbers without a prefix, only these are told by their digits alone."""
    number = _parse(digits, "CN")
    is_mobile = number and phonenumbers.number_type(number) == PhoneNumberType.MOBILE
    return bool(is_mobile) and len(digits) == 11


def _is_grouped_as(usual: list[str], groups: list[str]) -> bool:
    digits = "".join(groups)
    if len(digits) == len("".join(usual)) + 1 and len(groups[0]) == 1:
        groups = groups[1:]  # A trunk prefix that the usual form leaves out.
    if len(digits) < 9:
        return groups == usual
    return "".join(groups) == "".join(usual) and groups[0] == usual[0] and len(groups[-1]) > 1


def _parse(text: str, region: str | None) -> phonenumbers.PhoneNumber | None:
    try:
        return phonenumbers.parse(text, region)
    except phonenumbers.NumberParseException:
        return None


@cache
def _regions() -> list[tuple[str, Callable[[str], object]]]:
    """Each region with a quick test that spares most of the parsing."""
    regions: list[tuple[str, Callable[[str], object]]] = []
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        data = PhoneMetadata.metadata_for_region(region)
        if data and data.general_desc:
            prefix = data.national_prefix or ""
            number = data.general_desc.national_number_pattern
            regions.append((region, re.compile(f"(?:{prefix})?(?:{number})").fullmatch))
    return regions
