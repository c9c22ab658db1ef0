"""Signs that a text is not what its author wrote: a wrong encoding, or letters out of order."""

import re

import regex

UNREADABLE = "\ufffd"
_MOJIBAKE = "[\ufffd\ud800-\udfff\x80-\x9f]|[ÃÂ][\xa1-\xbf]|â€|ï¿½|[À-ÿ]{5}|\\?{2}\\w+\\?+\\w"
# As in "f¨ur". The acute and the grave accent are left out, since people type them for apostrophes.
_LOOSE_ACCENT = "(?<![0-9])[¨¸˛ˇ˘˚˝˙][a-zA-Zı]"
# This search is far faster. It takes one accented letter to be harmless, unless it is Ã or Â.
_MAYBE_MISENCODED = re.compile("[\ufffd\ud800-\udfff\x80-\x9fÀ-ÿ€¿¨¸˛ˇ˘˚˝˙](?:(?<![ÀÁÄ-ÿ])|[À-ÿ])")
_MISENCODED = re.compile(f"{_MOJIBAKE}|{_LOOSE_ACCENT}")

_MAYBE_OUT_OF_ORDER = re.compile("[\u05d0-\u109f\u1780-\u17ff]")
_OUT_OF_ORDER = regex.compile(
    "|".join(
        [
            # A vowel sign or a virama with no letter before it, or the circle that stands for one.
            r"(?<![\p{L}\p{M}\p{N}\p{Cf}-])(?=[\u0900-\u17ff])"
            r"[\p{InSC=Vowel_Dependent}\p{InSC=Virama}\p{InSC=Invisible_Stacker}](?<!\p{L})|◌",
            # Zawgyi is a font that gives Burmese code points other meanings. Read as Unicode, it
            # stacks nothing under a letter, and has the vowel E before its consonant.
            r"\u1039(?![\u1000-\u102a\u103f\u105a-\u1061\u1075-\u1081])",
            r"[\u102b-\u1032\u1036-\u1039]\u1031|(?<!\u1031[\u102b\u102c]?)\u103a[\u102b\u102c\u1031]",
        ]
    )
)
# Letters that only end a word, at the start of one. One of them may be a slip of the finger.
_BACKWARDS = re.compile(r"(?<![\w\"'׳״\u0591-\u05c7\u064b-\u0652\u200c])[ךםןףץة][א-תء-ي]{2}")


def is_garbled(text: str) -> bool:
    if text.isascii():
        return "??" in text and bool(_MISENCODED.search(text))
    if ("??" in text or _MAYBE_MISENCODED.search(text)) and _MISENCODED.search(text):
        return True
    if not _MAYBE_OUT_OF_ORDER.search(text):
        return False
    return bool(_OUT_OF_ORDER.search(text)) or len(_BACKWARDS.findall(text)) > 1
