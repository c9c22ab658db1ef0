"""ISO 639 language codes."""

import re
from functools import cache

from iso639 import Lang
from iso639.exceptions import DeprecatedLanguageValue, InvalidLanguageValue

from corpusmith.errors import CorpusError

_PRIVATE_USE = re.compile("q[a-t][a-z]")
# The main standard of a macrolanguage goes by the macrolanguage's code. Detectors say "no" for
# Bokmål, and Filipino is standard Tagalog.
_PREFERRED = dict(
    pair.split(":")
    for pair in [
        "als:sqi",
        "arb:ara",
        "azj:aze",
        "cmn:zho",
        "ekk:est",
        "fil:tgl",
        "gaz:orm",
        "khk:mon",
        "kmr:kur",
        "lvs:lav",
        "nor:nob",
        "npi:nep",
        "ory:ori",
        "pbu:pus",
        "pes:fas",
        "plt:mlg",
        "swh:swa",
        "uzn:uzb",
        "ydd:yid",
        "zsm:msa",
    ]
)


@cache
def language_code(code: str) -> str:
    """Return the ISO 639-3 code for a 639-1, 639-2 or 639-3 code or a tag such as en-GB."""
    primary = re.split("[-_]", code.strip().lower())[0]
    if _PRIVATE_USE.fullmatch(primary):
        return primary
    try:
        found = Lang(primary).pt3 if len(primary) in (2, 3) else Lang(code.strip().title()).pt3
    except (InvalidLanguageValue, DeprecatedLanguageValue):
        found = ""
    if not found:
        raise CorpusError(
            f"{code!r} is not an ISO 639 language code, such as gsw, deu or de. For a variety "
            "without one, take a code from qaa to qtz and teach it with `corpusmith train`."
        )
    return _PREFERRED.get(found, found)


def language_codes(codes: str | list[str]) -> list[str]:
    """Parse codes that are separated by commas. "all" stands for no restriction."""
    parts = codes.split(",") if isinstance(codes, str) else codes
    if [part.strip().lower() for part in parts] == ["all"]:
        return []
    return sorted({language_code(part) for part in parts if part.strip()})
