"""What the user has told the store to forget."""

from collections.abc import Iterable, Iterator, Mapping

from corpusmith.stores.base import Store
from corpusmith.stores.rows import BanKind, BanRow
from corpusmith.urls.parsing import canonical, site_of, sites_of, without_noise


def ban_target(url: str) -> str:
    """A URL's entry. It covers http and https, "www." and any session or tracking parameter."""
    return canonical(without_noise(url)).partition("//")[2].removeprefix("www.")


def prefix_target(url: str) -> str:
    """Unlike a URL's entry, it keeps the order of the parameters, and may end in "?"."""
    location, mark, query = url.partition("?")
    return f"{ban_target(location)}{mark}{query}"


class Entries:
    """Some entries of the blacklist, ready to be matched."""

    def __init__(self, bans: Iterable[BanRow]) -> None:
        self._by_target = {current_target(ban): ban for ban in bans}
        self._by_kind: dict[BanKind | None, list[BanRow]] = {}
        for ban in self:
            self._by_kind.setdefault(ban.kind, []).append(ban)
        self._prefixes = self.of_kind(BanKind.PREFIX)
        self.has_earlier_ids = any(ban.id_format for ban in self)

    def of_url(self, url: str) -> BanRow | None:
        if not self._by_target:
            return None
        target = ban_target(url.partition("#")[0])
        if ban := next(filter(None, map(self._by_target.get, (*sites_of(url), target))), None):
            return ban
        spellings = (target, prefix_target(url)) if self._prefixes else ()
        return next(
            (
                ban
                for ban in self._prefixes
                for spelling in spellings
                if spelling.startswith(ban.value)
            ),
            None,
        )

    def get(self, kind: BanKind, value: str) -> BanRow | None:
        return self._by_target.get(f"{kind} {value}")

    def of_kind(self, kind: BanKind) -> list[BanRow]:
        return self._by_kind.get(kind, [])

    def __iter__(self) -> Iterator[BanRow]:
        return iter(self._by_target.values())

    def __len__(self) -> int:
        return len(self._by_target)


class Blacklist:
    """Reads the entries of each host once, so keep one for no longer than a transaction."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._hosts: dict[str, Entries] = {}

    def on(self, hosts: Iterable[str]) -> Mapping[str, Entries]:
        """The entries by host, for these hosts at least."""
        if unread := set(hosts) - self._hosts.keys():
            by_host: dict[str, list[BanRow]] = {host: [] for host in unread}
            for ban in self._store.find(BanRow, {"host": list(unread)}):
                by_host[ban.host].append(ban)
            self._hosts |= {host: Entries(bans) for host, bans in by_host.items()}
        return self._hosts

    def covered(self, urls: Iterable[str]) -> set[str]:
        """Those of `urls` that are on the list, by themselves, their beginning or their host."""
        hosts = {url: site_of(url) for url in urls}
        entries = self.on(hosts.values())
        return {url for url, host in hosts.items() if entries[host].of_url(url)}


def current_target(ban: BanRow) -> str:
    """An entry may date from before one of its parameters was known as noise."""
    is_url = "/" in ban.target and not ban.kind
    return ban_target(f"http://{ban.target}") if is_url else ban.target
