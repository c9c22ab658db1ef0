"""Keep each piece of text in one split, though threads quote and copy each other."""

from collections.abc import Iterable, Iterator

from corpusmith.exports.columns import ExportRow
from corpusmith.text.identity import sentence_key
from corpusmith.text.rules import count_words
from corpusmith.text.splitter import RuleSplitter

_FEWEST_WORDS = 6
"""Anyone may write a shorter sentence by chance."""


class Leaks:
    """A sentence stays in the split of the document that it belongs to. Other text stays where it
    comes first. Its copies in other splits are cut out of their documents."""

    def __init__(self, held_out: Iterable[ExportRow]) -> None:
        """Only the text of the `held_out` documents is remembered, which is a tenth of all."""
        self._split = RuleSplitter().split
        self._homes: dict[bytes, str | None] = {
            sentence_key(piece): None
            for row in held_out
            for line in _lines(row)
            for piece in {line, *self._split(line)}
            if count_words(piece) >= _FEWEST_WORDS
        }
        self.cut = 0
        """The pieces that were cut out."""

    def note_sentence(self, text: str, split: str, is_held_out: bool) -> None:
        """Call this for all sentences before any document."""
        key = sentence_key(text)
        if key in self._homes or (is_held_out and count_words(text) >= _FEWEST_WORDS):
            self._homes[key] = split

    def without_copies(self, row: ExportRow, split: str) -> ExportRow:
        text, *quoted = (self._own(passage, split) for passage in (row["text"], *row["quoted"]))
        return row | {"text": text, "quoted": list(filter(None, quoted))}

    def _own(self, text: str, split: str) -> str:
        lines = []
        for line in text.split("\n"):
            pieces = self._split(line)
            if len(pieces) > 1:
                staying = [piece for piece in pieces if self._stays(piece, split)]
                line = line if staying == pieces else " ".join(staying)
            if line and self._stays(line, split):
                lines.append(line)
        return "\n".join(lines)

    def _stays(self, piece: str, split: str) -> bool:
        key = sentence_key(piece)
        if key not in self._homes:
            return True
        self._homes[key] = home = self._homes[key] or split
        self.cut += home != split
        return home == split


def _lines(row: ExportRow) -> Iterator[str]:
    return (line for text in (row["text"], *row["quoted"]) for line in text.split("\n"))
