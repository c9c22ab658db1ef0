"""The settings that decide what a commit keeps."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from corpusmith.page import OPT_OUT_KINDS


@dataclass(frozen=True)
class Keeping:
    languages: Sequence[str] = ()
    min_probability: float = 0
    boilerplate_pages: int = 10
    opt_outs: Collection[str] = OPT_OUT_KINDS

    def is_wanted(self, language: str, probability: float) -> bool:
        in_language = not self.languages or language in self.languages
        return in_language and probability >= self.min_probability
