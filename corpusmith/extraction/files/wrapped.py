"""Join the lines into which a typesetter or an editor wrapped a paragraph."""

import re
from collections.abc import Iterable

SOFT_HYPHEN = "\xad"
_HYPHENS = f"-\u2010{SOFT_HYPHEN}"
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")
_LAST_WORD = re.compile(r"[^\W\d_]+$")
_FINISHED = re.compile(r"[.!?…:。！？؟۔।።։][\"'”“’»«)\]]*$")
_LIST_ITEM = re.compile(r"[•◦▪‣●■*]\s|(?:[-–—]|\(?(?:\d{1,2}|[a-z])[.)])\s")
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3000-\u9fff\uff00-\uffef]")
# As in "pre- and post-war", where the hyphen stands for a part that comes later.
_CONJUNCTIONS = frozenset(["und", "oder", "bzw", "sowie", "and", "or", "en", "og", "och", "ja"])


def is_finished(line: str) -> bool:
    return bool(_FINISHED.search(line[-6:]))


def is_hyphenated(line: str) -> bool:
    return len(line) > 1 and line[-1] in _HYPHENS and line[-2].isalnum()


def begins_list_item(previous: str, line: str) -> bool:
    """A dash or a number may also be where a sentence happens to wrap, as in "am / 3. Mai"."""
    is_marked = bool(_LIST_ITEM.match(line))
    return is_marked and (line[0] in "•◦▪‣●■*" or previous[-1] in ".:;,!?)")


def first_word(line: str) -> str:
    return line[:2] if _UNSPACED.match(line) else line.partition(" ")[0]


class Joiner:
    """Joins lines. The document's own spelling shows whether a hyphen belongs to its word."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._words = {word for line in lines for word in _WORD.findall(line.lower())}

    def join(self, lines: Iterable[str]) -> str:
        pieces: list[str] = []
        for line in lines:
            if pieces:
                pieces[-1] = self._ending(pieces[-1], line)
            pieces.append(line)
        return "".join(pieces).rstrip().replace(SOFT_HYPHEN, "-")

    def _ending(self, line: str, following: str) -> str:
        """The line, as it is to stand before the following one."""
        if not is_hyphenated(line):
            is_unspaced = _UNSPACED.match(line[-1]) and _UNSPACED.match(following)
            return line if is_unspaced else f"{line.rstrip()} "
        stem = line[:-1]
        start = _LAST_WORD.search(line[-40:-1])
        rest = _WORD.match(following)
        return stem + (self._between(start[0], rest[0]) if start and rest else "-")

    def _between(self, start: str, rest: str) -> str:
        """What stands between the two parts of a word that a hyphen has parted."""
        if f"{start}{rest}".lower() in self._words:
            return ""
        if rest in _CONJUNCTIONS:
            return "- " if len(rest) > 2 or start.lower() in self._words else ""
        has_new_capital = rest[0].isupper() and not (start.isupper() and rest.isupper())
        is_compound = f"{start}-{rest}".lower() in self._words or has_new_capital or len(start) == 1
        return "-" if is_compound else ""
