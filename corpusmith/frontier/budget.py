"""Under a page budget, which hosts are worth the next request."""

from collections.abc import Iterable
from enum import Enum, auto

_TRIAL_REQUESTS = 4
_RICH = 0.5


class HostYield(Enum):
    """How well a host yields, compared with the others."""

    RICH = auto()
    UNTRIED = auto()
    POOR = auto()


_SHARES = {HostYield.UNTRIED: 0.3, HostYield.POOR: 0.08}


class Budget:
    """Poor and untried hosts earn their requests as a share of those that go to rich ones.

    They wait even while slots are free, since every request is one that a rich host loses.
    """

    def __init__(self) -> None:
        self._best = 0.0
        self._allowance = dict.fromkeys(_SHARES, 0.0)

    def survey(self, hosts: Iterable[tuple[int, float]]) -> None:
        """Take the requests so far and the score of every host that has work."""
        self._best = max((score for requests, score in hosts if requests), default=0.0)

    def standing(self, requests: int, score: float) -> HostYield:
        if requests and self._best and score >= _RICH * self._best:
            return HostYield.RICH
        return HostYield.UNTRIED if requests < _TRIAL_REQUESTS else HostYield.POOR

    def grant(self, requests: int, score: float, under_way: int) -> bool:
        standing = self.standing(requests, score)
        if standing is HostYield.RICH:
            for kind, share in _SHARES.items():
                self._allowance[kind] = min(self._allowance[kind] + share, 10)
            return True
        if under_way >= 2:
            return False
        if not self._best:
            return True
        if self._allowance[standing] < 1:
            return False
        self._allowance[standing] -= 1
        return True
