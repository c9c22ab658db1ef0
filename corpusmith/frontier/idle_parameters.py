"""Learn from a few answers that a parameter does not change a host's pages."""

import json
import re
from collections.abc import Iterator
from dataclasses import astuple, dataclass, field

_ANSWERS_NEEDED = 3
_MOST_PARAMETERS = 4
"""Of one URL."""
_MOST_LEARNT = 50
"""On one host."""


def shorter_urls(url: str) -> Iterator[tuple[str, str]]:
    """Each parameter as name=value, with the URL that is left without it."""
    location, _, query = url.partition("?")
    parts = [part for part in re.split("[&;]", query) if part]
    separator = ";" if ";" in query else "&"
    for part in parts if len(parts) <= _MOST_PARAMETERS else ():
        rest = separator.join(other for other in parts if other != part)
        yield part, f"{location}?{rest}" if rest else location


@dataclass
class _Evidence:
    same: int = 0
    matters: bool = False
    """One page that differs outweighs any number that do not."""
    values: list[str] = field(default_factory=list)


class IdleParameters:
    """What is known of one host's parameters. It is kept in the host's row, as JSON."""

    def __init__(self, stored: str) -> None:
        self._known = {name: _Evidence(*row) for name, row in json.loads(stored or "{}").items()}

    def dump(self) -> str:
        return json.dumps({name: astuple(evidence) for name, evidence in self._known.items()})

    def note(self, parameter: str, is_same: bool) -> bool:
        """Take one comparison. Return whether the waiting URLs with this parameter can be held."""
        name, _, value = parameter.partition("=")
        if name not in self._known and len(self._known) >= _MOST_LEARNT:
            return False
        evidence = self._known.setdefault(name, _Evidence())
        evidence.same += is_same
        evidence.matters |= not is_same
        if value not in evidence.values and len(evidence.values) < 3:
            evidence.values.append(value[:40])
        return self.is_idle(parameter) and evidence.same % _ANSWERS_NEEDED == 0

    def is_idle(self, parameter: str) -> bool:
        name, _, value = parameter.partition("=")
        evidence = self._known.get(name)
        if evidence is None or evidence.matters or evidence.same < _ANSWERS_NEEDED:
            return False
        # That page 1 is the same as no page says nothing about page 2, nor one tab about another.
        return value in evidence.values or len(evidence.values) >= 3
