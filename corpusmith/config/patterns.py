"""The regular expressions that users write, with a limit on their time."""

from collections.abc import Callable

import regex

from corpusmith.errors import CorpusError

_SECONDS_A_MATCH = 0.25


class SlowPattern(CorpusError):
    """A regular expression backtracks without end on some text."""


class Pattern:
    """A user's regular expression, which raises `SlowPattern` if it takes too long."""

    def __init__(self, source: str, place: str = "") -> None:
        """`place` tells the user where it stands. A bad pattern raises a `ValueError`."""
        self.source = source
        self._place = place
        self._too_slow_on: str | None = None
        try:
            self._compiled = regex.compile(source)
        except regex.error as error:
            raise ValueError(f"{source!r} is not a valid regular expression: {error}") from None

    def matches_start(self, text: str) -> bool:
        return self._run(self._compiled.match, text)

    def matches_all(self, text: str) -> bool:
        return self._run(self._compiled.fullmatch, text)

    def occurs_in(self, text: str) -> bool:
        return self._run(self._compiled.search, text)

    def _run(self, method: Callable[..., object], text: str) -> bool:
        if text != self._too_slow_on:
            try:
                return method(text, timeout=_SECONDS_A_MATCH) is not None
            except TimeoutError:
                self._too_slow_on = text
        raise SlowPattern(
            f"the regular expression {self.source} in {self._place} takes too long on it. "
            "Look for a repetition within a repetition"
        )
