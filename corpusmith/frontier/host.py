"""A host that this crawler has leased."""

from collections import deque
from dataclasses import dataclass, field

from corpusmith.frontier.lanes import Turn
from corpusmith.frontier.pace import Backoff, Slots
from corpusmith.stores.rows import HostRow


@dataclass(slots=True, eq=False)
class Host:
    """Its URLs at hand, its requests under way and its pace."""

    row: HostRow
    concurrency: int
    backoff: Backoff
    turns: deque[Turn] = field(default_factory=deque)
    """Its next few URLs."""
    passes: dict[str, float] = field(default_factory=dict)
    uncommitted: dict[int, bool] = field(default_factory=dict)
    """The ids of its leased pages, and whether the host's other URLs wait for each."""
    in_engine: int = 0
    served: int = 0
    answered: bool = False
    last_lease: float = 0
    commits: int = 0
    dry_at: int = -1
    """The number of commits when the store last had nothing more for it."""
    leaving: bool = False

    @property
    def name(self) -> str:
        return self.row.host

    @property
    def blocked(self) -> bool:
        """Whether only a commit can let it go on."""
        return not self.turns or (not self.turns[0].urgent and any(self.uncommitted.values()))

    @property
    def has_room(self) -> bool:
        # One request goes ahead alone, so that robots.txt can set the pace for the rest.
        return self.in_engine < (self.concurrency if self.answered else 1) and not self.leaving

    def rests_until(self, slots: Slots) -> float:
        """A request that waited in the downloader instead could not heed a Retry-After."""
        delay = slots.delay(self.name)
        last = self.last_lease
        if delay:
            last = max(last, slots.last_request(self.name))
        return max(self.backoff.until, last + delay)
