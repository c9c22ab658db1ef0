"""Tell a line break that only wraps a sentence from one that parts two."""

from collections.abc import Iterable

# No sentence ends in one of these, and a German noun after it has a capital.
_OPEN_ENDS = frozenset(
    [
        "am",
        "and",
        "dem",
        "den",
        "der",
        "des",
        "die",
        "eine",
        "einem",
        "einen",
        "einer",
        "im",
        "of",
        "the",
        "und",
        "vom",
        "zum",
        "zur",
    ]
)
_SHORTEST_WRAPPED = 25
_MOST_OF_A_STUB = 0.4
# In characters.
_SAME_OPENING = 50
_LONGEST_NOTICE = 600


def unwrap(lines: Iterable[str]) -> str:
    """Collapse white space, and join the lines with a space or a line feed as they deserve."""
    pieces: list[str] = []
    previous = ""
    for raw in lines:
        if line := " ".join(raw.split()):
            wrapped = _runs_on(previous, line, indented=raw[0].isspace() and raw[:2].isspace())
            pieces += (" " if wrapped else "\n", line)
            previous = previous[0] + line if wrapped else line
        else:
            previous = ""
    return "".join(pieces[1:])


def _runs_on(line: str, following: str, indented: bool) -> bool:
    """Lines written all in lower case stay apart: in a forum, each is a sentence."""
    if not line or (len(line) < _SHORTEST_WRAPPED and not (indented and line[0].isupper())):
        return False
    careful = line[0].isupper() or ". " in line
    if not following[0].islower():
        return careful and line.rpartition(" ")[2] in _OPEN_ENDS
    return line[-1] == "," or (line[-1].isalpha() and careful)


def paragraphs_of(text: str) -> list[str]:
    # str.splitlines would also cut at U+0085, which mojibake is full of.
    return [line for line in text.replace("\r", "\n").split("\n") if line.strip()]


def storable(text: str) -> str:
    """Replace lone surrogates, which no database takes."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def is_a_stub_of(text: str, whole: str) -> bool:
    """Whether it is a little of that text with at most a notice, as a paywall leaves it."""
    if len(text) > _MOST_OF_A_STUB * len(whole):
        return False
    paragraphs = paragraphs_of(text)
    added = [line for line in paragraphs if line[:_SAME_OPENING].rstrip(" .…") not in whole]
    return len(added) < len(paragraphs) and sum(map(len, added)) < _LONGEST_NOTICE
