"""ISO 639 language codes, and tags that add a script or a variety to one."""

import re
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from iso639 import Lang
from iso639.exceptions import DeprecatedLanguageValue, InvalidLanguageValue

from corpusmith.errors import CorpusError, suggest
from corpusmith.language.scripts import is_script

_PRIVATE_USE = re.compile("q[a-t][a-z]")
_CODE = re.compile("[a-z]{0,3}")
_SUBTAG = re.compile("[a-z0-9]{1,8}")
# Text in the main standard of a macrolanguage is labelled with the macrolanguage's code.
_STANDARDS = {
    "als": "sqi", "arb": "ara", "ayr": "aym", "azj": "aze", "bxr": "bua", "cmn": "zho",
    "dik": "din", "ekk": "est", "gaz": "orm", "gug": "grn", "ike": "iku", "khk": "mon",
    "kmr": "kur", "knc": "kau", "kpv": "kom", "lvs": "lav", "mhr": "chm", "npi": "nep",
    "ory": "ori", "pbt": "pus", "pbu": "pus", "pes": "fas", "plt": "mlg", "swh": "swa",
    "uzn": "uzb", "ydd": "yid", "zsm": "msa",
}  # fmt: skip
# ISO 639 counts Indonesian as Malay, but nobody who asks for Malay expects it.
_NO_MEMBER = "ind"


class Tag(NamedTuple):
    """A language, perhaps with a script or a variety."""

    language: str
    script: str = ""
    variety: str = ""
    """A region, a variant or a private name."""

    def __str__(self) -> str:
        return "-".join(filter(None, self))

    @property
    def label(self) -> str:
        """What a sentence that the tag describes is labelled with."""
        return str(Tag(_STANDARDS.get(self.language, self.language), "", self.variety))


@cache
def parse_tag(text: str) -> Tag:
    """Take a language's name, or an ISO 639 code of any part with any BCP 47 subtags after it."""
    primary, *subtags = re.split("[-_]", text.strip().lower())
    if not _CODE.fullmatch(primary):
        return _named(text)
    if subtags and len(subtags[-1]) > 4:  # Low-German begins like a tag.
        with suppress(CorpusError):
            return _named(text)
    if not all(map(_SUBTAG.fullmatch, subtags)):
        raise CorpusError(f"{text!r} is not a language tag, such as gsw, sr-Latn or rm-sursilv.")
    script = subtags.pop(0).title() if subtags and is_script(subtags[0].title()) else ""
    variety = "-".join(part.upper() if len(part) == 2 else part for part in subtags)
    return Tag(_language(primary, text), script, variety)


def _named(text: str) -> Tag:
    from corpusmith.language import names  # Most users give codes, which need no tables of names.

    with suppress(InvalidLanguageValue, DeprecatedLanguageValue):
        if code := Lang(text.strip().title()).pt3:
            return parse_tag(code)
    codes = names.codes_named(text)
    if len(codes) > 1:
        choices = " or ".join(f"{code} for {name_of(code)}" for code in codes)
        raise CorpusError(f"Several languages are called {text.strip()!r}. Write {choices}.")
    if not codes:
        close = suggest(names.plain(text).title(), map(str.title, names.iso_names()))
        raise _no_language(text, close)
    return parse_tag(codes[0])


def _no_language(text: str, suggestion: str = "") -> CorpusError:
    return CorpusError(
        f"{text!r} is not an ISO 639 language code, such as gsw, deu or de, nor a language's name."
        f"{suggestion} `corpusmith languages NAME` finds a code. For a variety without one, take a "
        "code from qaa to qtz and teach it with `corpusmith train`."
    )


def _language(code: str, text: str) -> str:
    if _PRIVATE_USE.fullmatch(code):
        return code
    try:
        three_letters: str = Lang(code).pt3
    except DeprecatedLanguageValue as retired:
        three_letters = retired.change_to and _language(retired.change_to, text)
    except InvalidLanguageValue:
        three_letters = ""
    if not three_letters:
        raise _no_language(text)
    return "tgl" if three_letters == "fil" else three_letters  # Filipino is standard Tagalog.


def label_of(code: str) -> str:
    """Our label for another model's. Models say "no" for Bokmål."""
    label = Tag(parse_tag(code).language).label
    return "nob" if label == "nor" else label


def language_codes(codes: str | list[str]) -> list[str]:
    """Parse tags that are separated by commas. "all" stands for no restriction."""
    parts = codes.split(",") if isinstance(codes, str) else codes
    if [part.strip().lower() for part in parts] == ["all"]:
        return []
    return sorted({str(parse_tag(part)) for part in parts if part.strip()})


@cache
def members_of(language: str) -> list[str]:
    """The languages of a macrolanguage. Any other language has none."""
    if _PRIVATE_USE.fullmatch(language):
        return []
    return [member.pt3 for member in Lang(language).individuals() if member.pt3 != _NO_MEMBER]


@cache
def macrolanguage_of(language: str) -> str:
    """A language that is a member of none stands for itself."""
    with suppress(InvalidLanguageValue, DeprecatedLanguageValue):
        if language != _NO_MEMBER and (macro := Lang(language).macro()):
            return str(macro.pt3)
    return language


def bcp47(label: str) -> str:
    """BCP 47 takes a language's code of two letters if it has one."""
    language, dash, variety = label.partition("-")
    with suppress(InvalidLanguageValue, DeprecatedLanguageValue):
        language = Lang(language).pt1 or language
    return f"{language}{dash}{variety}"


def name_of(tag: str) -> str:
    language, _, variety = tag.partition("-")
    try:
        name: str = Lang(language).name
    except (InvalidLanguageValue, DeprecatedLanguageValue):
        name = "Private use" if _PRIVATE_USE.fullmatch(language) else language
    return f"{name} ({variety})" if variety else name
