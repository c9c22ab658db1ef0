"""Find a language by its name, as people type it in English or in another language."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from itertools import filterfalse

from iso639 import iter_langs
from language_data.names import get_trie_value, load_trie, normalize_name
from language_data.util import data_filename

# Everyday names that neither ISO 639 nor Unicode's CLDR lists.
_EVERYDAY_NAMES = {
    "alemannisch": "gsw", "bayerisch": "bar", "bayrisch": "bar", "darija": "ary",
    "hochdeutsch": "deu", "mundart": "gsw", "schriftdeutsch": "deu", "standarddeutsch": "deu",
}  # fmt: skip
# Swiss German has no fixed spelling, even of its own name.
_SWISS_GERMAN = re.compile(
    r"(?:schw(?:ei|i+|y+)t?zer|b[ae]rn|zuri(?:ch)?|basel) ?[dt](?:eu|u+|ii)tsch"
)
_IDLE_WORDS = re.compile(r"^(?:standard|modern|the) | (?:language|dialect)$")
_ISO_REMARK = re.compile(r" \(.*\)$")


def codes_named(name: str) -> list[str]:
    """The tags that a name can stand for. Several languages may share one."""
    name = " ".join(name.replace("_", " ").split())
    return _codes(name) or _codes(_IDLE_WORDS.sub("", name.casefold()))


def _codes(name: str) -> list[str]:
    key = plain(name)
    if _SWISS_GERMAN.fullmatch(key):
        return ["gsw"]
    if code := _EVERYDAY_NAMES.get(key) or _in_cldr(name, "en"):
        return [code]
    return iso_names().get(key) or list(filter(None, [_in_cldr(name, "und")]))


def _in_cldr(name: str, language: str) -> str:
    """The library's own search also takes a mere prefix, and so Darija for Dari."""
    names = load_trie(data_filename(f"trie/{language}/name_to_language.marisa"))
    key = normalize_name(name)
    return str(get_trie_value(names, key)) if key in names else ""


@cache
def iso_names() -> dict[str, list[str]]:
    """The codes for each plain name."""
    codes = defaultdict(list)
    for language in iter_langs():
        names = {plain(_ISO_REMARK.sub("", n)) for n in (language.name, *language.other_names())}
        if language.pt3:
            for name in names:
                codes[name].append(language.pt3)
    return dict(codes)


def plain(name: str) -> str:
    """Without capitals, accents or hyphens."""
    letters = unicodedata.normalize("NFKD", name.strip().casefold().replace("-", " "))
    return "".join(filterfalse(unicodedata.combining, letters))
