"""A log of what each transaction changed, by which a search index keeps up with the store."""

import json
import time
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Self

from corpusmith.encoding.compression import compress, decompress
from corpusmith.stores.base import Store
from corpusmith.stores.rows import ChangeRow


@dataclass
class Changes:
    """Ids of rows that were added, changed or removed. A page stands for its documents too."""

    sentences: set[int] = field(default_factory=set)
    pages: set[int] = field(default_factory=set)
    id: int | None = None
    """For its row, if one was reserved along with others, which saves a round trip."""

    def log(self, store: Store) -> None:
        if self.sentences or self.pages:
            # Ids lie close together, so the gaps between them compress well.
            gaps = [
                [after - before for before, after in pairwise([0, *sorted(ids)])]
                for ids in (self.sentences, self.pages)
            ]
            number = self.id or store.reserve_ids(1).start
            store.put([ChangeRow(number, compress(json.dumps(gaps).encode()), time.time())])

    @classmethod
    def of(cls, row: ChangeRow) -> Self:
        sentences, pages = json.loads(decompress(row.compressed))
        return cls(set(accumulate(sentences)), set(accumulate(pages)), row.id)
