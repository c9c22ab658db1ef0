"""How often each host may be asked."""

import time
from dataclasses import dataclass

from scrapy.core.downloader import Downloader

_FAILURES_TO_GIVE_UP = 6


def slow_down(downloader: Downloader, host: str, delay: float) -> None:
    """Raise a host's delay to at least `delay`, with no jitter below it."""
    slot = downloader.per_slot_settings.setdefault(host, {})
    if delay >= delay_of(downloader, host):
        # Scrapy drops idle slots and builds them again from per_slot_settings.
        slot.update(delay=delay, jitter=0)
        if live := downloader.slots.get(host):
            live.delay, live.jitter = delay, 0


def delay_of(downloader: Downloader, host: str) -> float:
    if live := downloader.slots.get(host):
        return live.delay
    default = downloader.settings.getfloat("DOWNLOAD_DELAY")
    return float(downloader.per_slot_settings.get(host, {}).get("delay", default))


@dataclass(slots=True)
class Backoff:
    """The rest that a host needs after failures, and whether to leave it for a later run."""

    until: float = 0
    streak: int = 0
    outage: int = 0

    def succeeded(self) -> None:
        self.streak = self.outage = 0

    def failed(self, attempts: int, asked_for: float, whole_host: bool) -> None:
        now = time.time()
        # Requests that were under way together fail together, and count once.
        if now >= self.until and attempts == 0:
            self.streak += 1
            self.outage += whole_host
        rest = 0.5 * 2 ** min(max(self.streak - 1, attempts), 4 if whole_host else 2)
        self.until = max(self.until, now + max(rest, asked_for))

    @property
    def given_up(self) -> bool:
        return self.outage >= _FAILURES_TO_GIVE_UP
