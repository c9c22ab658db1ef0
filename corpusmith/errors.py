"""Errors that are shown to the user as a message, never as a traceback."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from corpusmith.urls.parsing import without_passwords

# Scrapy's download errors print a list of these, each with its class's whole path.
_TWISTED_FAILURE = re.compile(r"\[?<twisted\.python\.failure\.Failure (?:\w+\.)*(.*?)>(?:\]|(?=,))")


class CorpusError(Exception):
    """Says what was wrong, where, and what to do."""


class StoreError(CorpusError):
    """The store cannot be opened, read or written."""


class RowRefused(StoreError):
    """The store works, but will not take one of the rows."""


class StoreBusy(StoreError):
    """Another process has locked the store."""


class Interrupted(Exception):
    """The crawl is stopping. The page stays as it is in the store, for the next run."""


def describe(error: BaseException) -> str:
    """One line about an exception, short enough for a page's reason."""
    text = _TWISTED_FAILURE.sub(r"\1", str(error))
    message = without_passwords(" ".join(text.split()))[:300]
    if isinstance(error, CorpusError):
        return message
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence naming the closest choice, or nothing."""
    matches = get_close_matches(word, list(choices), n=1)
    return f" Did you mean {matches[0]!r}?" if matches else ""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import of an optional dependency into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise CorpusError(
            f"This needs the {extra!r} extra ({error.name} is missing). "
            f'In a clone of Corpusmith, run: pip install ".[{extra}]"'
        ) from None
