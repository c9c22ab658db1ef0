"""The templates' filters, which put the store's values in plain words."""

import re
import unicodedata
from collections import Counter

from corpusmith.corpus.labels.overruling import BY_LABEL
from corpusmith.language.codes import name_of
from corpusmith.reports.html_report import in_words
from corpusmith.reports.symptoms import SYMPTOMS
from corpusmith.text.identity import sentence_key
from corpusmith.urls.parsing import resolve, site_of
from corpusmith.values.dates import iso
from corpusmith.values.page import JUNK, UNKNOWN, Sentence

_FAILURES = {
    "CannotResolveHostError|DNSLookupError": "there is no such site. Check its spelling",
    "ConnectionRefusedError": "its server accepts no connection. Check its address",
    "TimeoutError|TimedOutError": "its server does not answer",
    r"Error: .*SSL routines": "no secure connection came about. Try http:// in place of https://",
    "DownloadFailedError|ResponseDataLossError|NoRouteError|ConnectError": "the connection failed",
}


def language(code: str) -> str:
    name = {UNKNOWN: "no known language", JUNK: JUNK}.get(code) or name_of(code)
    return code if name.startswith("Private use") else name.removesuffix(" (macrolanguage)")


def fate(sentence: Sentence) -> str:
    guess = f"{language(sentence.language)}, {sentence.probability:.0%}"
    reasons = {
        "": f"kept: {guess}",
        "language": f"dropped: {guess}",
        "probability": f"dropped: too unsure ({guess})",
        "script": f"dropped: in another script ({guess})",
        BY_LABEL: f"dropped: labelled as {label(sentence.language)}",
    }
    return reasons.get(sentence.rule, f"dropped: {in_words(sentence.rule)}")


def label(code: str) -> str:
    return "another language" if code == UNKNOWN else language(code)


def source(url: str | None) -> str | None:
    """A link that is safe to follow. A local file's made-up address leads nowhere."""
    is_on_the_web = url and url.startswith(("http://", "https://")) and resolve(url)
    return url if is_on_the_web and not site_of(is_on_the_web).endswith(".invalid") else None


def direction(text: str) -> str:
    """That of most of its letters. A browser goes by the first, which may be a Latin name's."""
    kinds = Counter(map(unicodedata.bidirectional, text))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] / 2 else "ltr"


def failure(message: str) -> str:
    """Each line may hold a page's reason, in the words of the library that failed."""
    for sign, plainly in _FAILURES.items():
        message = re.sub(rf"(?:cannot get robots\.txt: )?\b\w*(?:{sign}).*", plainly, message)
    return message


FILTERS = {
    "day": lambda moment: iso(moment)[:10],
    "in_words": in_words,
    "advice": lambda kind: next(symptom.advice for symptom in SYMPTOMS if symptom.kind == kind),
    "direction": direction,
    "failure": failure,
    "language": language,
    "label": label,
    "fate": fate,
    "source": source,
    "host": site_of,
    "number": "{:,}".format,
    "percent": "{:.1%}".format,
    "key": lambda sentence: sentence_key(sentence.text).hex(),
}
