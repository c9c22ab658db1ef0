"""Read seeds as users give them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from corpusmith.errors import CorpusError
from corpusmith.files.tables import Form, read_table
from corpusmith.urls.logins import Logins
from corpusmith.urls.parsing import redact, resolve, view_of

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://", re.I)
_MISTYPED_SCHEME = re.compile(r"(?:h{1,2}t{1,3}p{0,2}s{0,2}|t{1,2}ps?)[:;/]{2,}|https?[:;]", re.I)
_LIST_MARK = re.compile(r"^\s*(?:\(?\d{1,4}(?:[)）、．]|[.:]?\s|\.(?=http|www\.))|[-*•–]\s*)")
_FINAL_STOP = re.compile(r"(?:(?<=[\d/])\.|。)\s*$")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_BETWEEN_HOSTS = re.compile(r"[,;](?=[\w.-]+\.(?!html?\b|php\b|aspx?\b)[a-z]{2,}(?:[/,;]|$))")
_MOST_FAULTS_NAMED = 50
_BARE_HOST = re.compile(r"[\w-]+(\.[\w-]+)*\.[^\W\d]{2,}(:\d+)?(/\S*)?")


def read_seeds(seeds: str | Iterable[str], logins: Logins) -> list[str]:
    """Expand URLs and files of URLs, and hand their passwords to `logins`.

    One string may hold several URLs, parted by commas.
    """
    if isinstance(seeds, str):
        seeds = re.split(r"[,\s]+(?=https?://)", seeds.strip(), flags=re.I)
    texts: list[str] = []
    for seed in filter(None, seeds):
        if _SCHEME.match(seed.strip()):
            if not resolve(seed):
                raise CorpusError(f"The seed {redact(seed)!r} is not a valid http or https URL.")
            texts.append(seed)
        elif (path := Path(seed).expanduser()).exists() or ".egg/" in str(path):
            texts += _read_file(path)
        else:
            raise CorpusError(
                f"The seed {_shown(seed)!r} is neither a file nor a URL with http:// or https://."
            )
    urls = ((resolve(logins.take(text)), text.strip()) for text in texts)
    return list(dict.fromkeys(url + view_of(text) for url, text in urls if url))


def _shown(text: str) -> str:
    return re.sub(r"[^\s/:@]+:\S*@", "", redact(text))


def _read_file(path: Path) -> list[str]:
    table = read_table(path, _FORM)
    urls = []
    faults = []
    for row in table.rows:
        words = list(_words([table.cell(row, "url")] if table.places else row.cells))
        addresses = [word for word in words if _SCHEME.match(word)]
        if words and not (addresses and all(map(resolve, addresses))):
            hint = next(filter(None, map(_fault_of_the_scheme, words)), "")
            fault = f"{_shown(row.text)!r} is not a URL with http:// or https://"
            faults.append(str(table.error(row, f"{fault}: {hint}" if hint else fault)))
        urls += addresses
    _refuse(faults)
    if not urls:
        raise CorpusError(f"{path} holds no URL. Put one on each line.")
    return urls


def pasted_seeds(text: str) -> list[str]:
    """The addresses in a list as people paste it. One without a scheme gets https://."""
    urls = []
    faults = []
    for number, line in enumerate(_INVISIBLE.sub("", text).splitlines(), 1):
        pieces = _words([_FINAL_STOP.sub("", _LIST_MARK.sub("", line))])
        for word in (part for piece in pieces for part in _BETWEEN_HOSTS.split(piece)):
            url = resolve(word if "://" in word else f"https://{word}")
            if fault := _fault_of_pasted(word, url):
                faults.append(f"Line {number}, {_shown(word)[:100]!r}: {fault}.")
                break
            urls.append(str(url))
    _refuse(faults)
    return urls


def _fault_of_pasted(word: str, url: str | None) -> str:
    host = word.split("://")[-1].partition("/")[0]
    if "@" in host:
        return "a password is never stored, so give that seed to `corpusmith crawl`"
    is_an_address = url and ("://" in word or "." in host.strip("."))
    return _fault_of_the_scheme(word) or ("" if is_an_address else "it is not a web address")


def _fault_of_the_scheme(word: str) -> str:
    if word.lower().startswith(("http://", "https://")):
        return ""
    if _MISTYPED_SCHEME.match(word):
        return "its beginning is mistyped, and should be https:// or http://"
    return "only addresses with https:// or http:// can be crawled" if "://" in word else ""


def _refuse(faults: Sequence[str]) -> None:
    if faults:
        more = len(faults) - _MOST_FAULTS_NAMED
        rest = [f"And {more:,} more."] if more > 0 else []
        raise CorpusError("\n".join([*faults[:_MOST_FAULTS_NAMED], *rest]))


def _words(cells: Sequence[str]) -> Iterator[str]:
    for cell in cells:
        without_comment = re.sub(r"(?<=\S)\s+#.*", "", _INVISIBLE.sub("", cell).strip())
        for word in re.split(r"\s+|[,;，；、،](?=https?://)", without_comment):
            if word := word.strip("\"'<>,;，；、،"):
                yield word


def _is_row(cells: Sequence[str]) -> bool:
    """A host without a scheme is a mistake to report, and no title."""
    words = list(_words(cells))
    return any(map(_SCHEME.match, words)) or bool(
        len(words) == 1 and _BARE_HOST.fullmatch(words[0])
    )


_FORM = Form({"url": ("url", "urls", "seed", "seeds")}, _is_row, may_be_a_list=True)
