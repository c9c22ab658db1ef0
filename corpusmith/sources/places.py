"""Where a capture lies in its file."""

import json
from dataclasses import dataclass
from typing import NamedTuple

from corpusmith.urls.parsing import redact


class FilePlace(NamedTuple):
    """Where a capture stands in its file."""

    file: str
    offset: int = 0
    within: int = 0
    """The offset inside the compressed member at `offset`, or the number of a row or a part."""
    columns: str = ""
    """The `--columns` that a dataset was read with."""

    @property
    def position(self) -> tuple[int, int]:
        """Places in one file are in the order of this."""
        return self.offset, self.within

    def dump(self) -> str:
        return json.dumps(self if self.columns else self[:3])

    @classmethod
    def load(cls, text: str) -> "FilePlace":
        return cls(*json.loads(text))


@dataclass(frozen=True)
class Damage:
    """A part of a file that cannot be read."""

    place: FilePlace
    reason: str
    unit: str = ""
    """What `place.within` counts, unless that is bytes."""

    def __str__(self) -> str:
        file, offset, within, _ = self.place
        where = f"offset {offset}" + (f" (+{within} unpacked)" if within else "")
        where = f"{self.unit} {within}" if self.unit else where
        return f"{redact(file)} is damaged at {where}: {self.reason}."


class Unusable(Exception):
    """Nothing more of a file can be used, though it is not damaged. The message says why."""
