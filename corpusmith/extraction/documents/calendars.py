"""Dates in the Persian, Hijri, Thai, Japanese and Taiwanese calendars."""

import re
from collections.abc import Callable, Mapping
from datetime import date

from corpusmith.extraction.documents.date_words import months_of, plain

Conversion = Callable[[int, int, int], date]

_PERSIAN_MONTHS = "فروردین اردیبهشت خرداد تیر مرداد شهریور مهر آبان آذر دی بهمن اسفند"
_AFGHAN_MONTHS = "حمل ثور جوزا سرطان اسد سنبله میزان عقرب قوس جدی دلو حوت"
_HIJRI_MONTHS = (
    "محرم صفر ربيعالأول/ربيعأول ربيعالآخر/ربيعالثاني/ربيعثاني جمادىالأولى/جمادىالأول "
    "جمادىالآخرة/جمادىالثانية/جمادىالثاني/جمادىالآخر رجب شعبان رمضان شوال ذوالقعدة/ذيالقعدة "
    "ذوالحجة/ذيالحجة"
)
_ERAS = {"昭和": 1925, "平成": 1988, "令和": 2018, "民國": 1911, "民国": 1911}
"""The year before each one's first."""
_BUDDHIST_ERA = 543
_YEAR = r"(?P<y>1[34]\d\d|25\d\d)"
_FORMS = (
    re.compile(
        rf"(?P<era>{'|'.join(_ERAS)}) ?(?P<y>\d{{1,3}}|元) ?年 ?(?P<m>\d\d?) ?月 ?(?P<d>\d\d?) ?日"
    ),
    re.compile(rf"(?<![\d/.-]){_YEAR}[/.-](?P<m>\d\d?)[/.-](?P<d>\d\d?)(?![\d/])"),
    re.compile(rf"(?<![\d/.-])(?P<d>\d\d?)[/.-](?P<m>\d\d?)[/.-]{_YEAR}(?!\d)"),
    re.compile(
        rf"(?<!\d)(?P<d>\d\d?) ?(?P<m>[\u0600-\u06ff\u0e00-\u0e7f][^\d]{{1,24}}?){_YEAR}(?!\d)"
    ),
)
_HIJRI_MARK = re.compile(r"\s*(?:هـ|ه\.? ?ق|قمری|ق(?![\w]|\. ?ظ| ظ)|AH\b)")
_AROUND_A_MONTH = re.compile(r"พ\.? ?ศ\.?|ماه|[\s.,،\u200c]")


def _numbered(names: str) -> dict[str, int]:
    months = enumerate(names.split(), 1)
    return {plain(name): number for number, spellings in months for name in spellings.split("/")}


def _persian(year: int, month: int, day: int) -> date:
    from persiantools.jdatetime import JalaliDate

    converted: date = JalaliDate(year, month, day).to_gregorian()
    return converted


def _hijri(year: int, month: int, day: int) -> date:
    """By the calendar of Umm al-Qura. Where the moon is sighted, a month may begin a day later."""
    from hijridate import Hijri

    return date(*Hijri(year, month, day).to_gregorian().datetuple())


def _thai(year: int, month: int, day: int) -> date:
    return date(year - _BUDDHIST_ERA, month, day)


_BY_MONTH: Mapping[Conversion, Mapping[str, int]] = {
    _persian: _numbered(_PERSIAN_MONTHS) | _numbered(_AFGHAN_MONTHS),
    _hijri: _numbered(_HIJRI_MONTHS),
}
_BY_LANGUAGE: Mapping[str, Conversion] = {"fa": _persian, "ps": _persian, "ar": _hijri, "th": _thai}


def find_in_another_calendar(text: str, language: str) -> tuple[date, re.Match[str]] | None:
    """A month's name tells the calendar, or else a mark after the year, or else the language."""
    for match in filter(None, (form.search(text) for form in _FORMS)):
        year = 1 if match["y"] == "元" else int(match["y"])
        month = match["m"]
        try:
            if era := match.groupdict().get("era"):
                return date(_ERAS[era] + year, int(month), int(match["d"])), match
            convert, number = _calendar(month, year, text[match.end() :], language)
            return convert(year, number, int(match["d"])), match
        except (ValueError, OverflowError, KeyError):
            continue
    return None


def _calendar(month: str, year: int, after: str, language: str) -> tuple[Conversion, int]:
    """With the month's number. It raises a ValueError or a KeyError if there is none."""
    if month.isdecimal():
        is_hijri = _HIJRI_MARK.match(after)
        convert = _hijri if is_hijri else _BY_LANGUAGE[language[:2].lower()]
        if (convert is _thai) != str(year).startswith("25"):
            raise ValueError(year)
        return convert, int(month)
    name = plain(_AROUND_A_MONTH.sub("", month))
    named = {**_BY_MONTH, _thai: months_of("th")}
    [calendar_and_month] = (
        (convert, months[name]) for convert, months in named.items() if name in months
    )
    return calendar_and_month
