"""Send captures to the workers for a first look, and hold back those that show nothing."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass

from corpusmith.errors import CorpusError
from corpusmith.extraction.fetched import Fetched
from corpusmith.sources.capture import PassedOver, Step, Task

_BATCH = 200
_BATCH_BYTES = 3_000_000


@dataclass(frozen=True)
class Sifter:
    view_of: Callable[[Task], Fetched | None]
    """None for a capture that goes the full way unseen."""
    submit: Callable[[list[Fetched]], "Future[list[bool]]"]
    ahead: int
    """How many batches may be with the workers at once."""

    def sifted(self, steps: Iterable[Step]) -> Iterator[list[Step]]:
        """The steps in their order, a batch at a time."""
        waiting = deque[Callable[[], list[Step]]]()
        for batch in batches(steps):
            waiting.append(self._start(batch))
            if len(waiting) > self.ahead:
                yield waiting.popleft()()
        for result in waiting:
            yield result()

    def _start(self, batch: Sequence[Step]) -> Callable[[], list[Step]]:
        views = {
            place: (step.row, view)
            for place, step in enumerate(batch)
            if isinstance(step, Task) and (view := self.view_of(step))
        }
        if not views:
            return lambda: list(batch)
        verdicts = self.submit([view for _, view in views.values()])

        def result() -> list[Step]:
            rows = {
                place: row
                for (place, (row, _)), is_promising in zip(
                    views.items(), verdicts.result(), strict=True
                )
                if not is_promising
            }
            rest = [step for place, step in enumerate(batch) if place not in rows]
            return [PassedOver(list(rows.values())), *rest] if rows else rest

        return result


def batches(steps: Iterable[Step]) -> Iterator[list[Step]]:
    """A capture that cost a request does not wait. An error that ends the steps comes last."""
    batch: list[Step] = []
    size = 0
    try:
        for step in steps:
            batch.append(step)
            size += len(step.capture.body) if isinstance(step, Task) else 0
            is_urgent = isinstance(step, CorpusError) or (isinstance(step, Task) and step.keep_body)
            if is_urgent or len(batch) >= _BATCH or size >= _BATCH_BYTES:
                yield batch
                batch, size = [], 0
    except CorpusError as error:
        batch.append(error)
    if batch:
        yield batch
