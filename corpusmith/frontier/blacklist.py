"""The URLs and hosts that the user has told the store to forget."""

from collections.abc import Iterable

from corpusmith.frontier.url_filter import without_noise
from corpusmith.stores.base import Store
from corpusmith.stores.rows import BanRow
from corpusmith.urls import canonical, site_of


def ban_target(url: str) -> str:
    """A URL's entry. It covers http and https, "www." and any session or tracking parameter."""
    return canonical(without_noise(url)).partition("//")[2].removeprefix("www.")


class Blacklist:
    """Reads the entries of each host once, so keep one for no longer than a transaction."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._targets: dict[str, set[str]] = {}

    def covered(self, urls: Iterable[str]) -> set[str]:
        """Those of `urls` that are on the list, by themselves or through their host."""
        hosts = {url: site_of(url) for url in urls}
        if unread := set(hosts.values()) - self._targets.keys():
            self._targets |= {host: set() for host in unread}
            for ban in self._store.find(BanRow, {"host": list(unread)}):
                self._targets[ban.host].add(current_target(ban))
        return {
            url
            for url, host in hosts.items()
            if (targets := self._targets[host]) and (host in targets or ban_target(url) in targets)
        }


def current_target(ban: BanRow) -> str:
    """An entry may date from before one of its parameters was known as noise."""
    return ban_target(f"http://{ban.target}") if "/" in ban.target else ban.target
