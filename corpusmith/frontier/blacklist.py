"""What the user has told the store to forget."""

from collections.abc import Iterable, Mapping

from corpusmith.documents import Rank, authors_of, thread_id
from corpusmith.stores.base import Store
from corpusmith.stores.rows import BanKind, BanRow, DocumentRow
from corpusmith.urls.parsing import canonical, site_of, without_noise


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
        self._prefixes = [ban for ban in self._by_target.values() if ban.kind is BanKind.PREFIX]

    def of_url(self, url: str) -> BanRow | None:
        if not self._by_target:
            return None
        target = ban_target(url)
        if ban := self._by_target.get(site_of(url)) or self._by_target.get(target):
            return ban
        spellings = (target, prefix_target(url)) if self._prefixes else ()
        return next((b for b in self._prefixes for s in spellings if s.startswith(b.value)), None)

    def of_document(self, row: DocumentRow) -> BanRow | None:
        """A listing's copy also falls under the entry of the page that it links to."""
        if not self._by_target:
            return None
        targets = [
            f"{BanKind.DOCUMENT} {row.key.hex()}",
            f"{BanKind.THREAD} {thread_id(row.thread)}",
            *(f"{BanKind.AUTHOR} {row.host} {name}" for name in authors_of(row.author)),
        ]
        ban = next(filter(None, map(self._by_target.get, targets)), None)
        home = row.link.partition("#")[0] if row.link and row.rank == Rank.COPY else row.url
        return ban or self.of_url(row.url) or self.of_url(home)


class Blacklist:
    """Reads the entries of each host once, so keep one for no longer than a transaction."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._hosts: dict[str, Entries] = {}

    def on(self, hosts: Iterable[str]) -> Mapping[str, Entries]:
        """The entries by host, for these hosts at least."""
        if unread := set(hosts) - self._hosts.keys():
            found: dict[str, list[BanRow]] = {host: [] for host in unread}
            for ban in self._store.find(BanRow, {"host": list(unread)}):
                found[ban.host].append(ban)
            self._hosts |= {host: Entries(bans) for host, bans in found.items()}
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
