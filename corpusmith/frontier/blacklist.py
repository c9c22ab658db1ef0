"""The user's blacklist of URLs and hosts."""

from collections.abc import Sequence

from corpusmith.stores.base import Store, first
from corpusmith.stores.rows import BanRow
from corpusmith.urls import canonical, site_of, target_of


def ban_target(url: str) -> str:
    """A URL's entry in the blacklist. It covers http and https, with and without "www."."""
    origin = url.removesuffix(target_of(url)).partition("//")[2].rpartition("@")[2]
    return origin.removeprefix("www.") + target_of(canonical(url))


def banned(store: Store, urls: Sequence[str]) -> set[str]:
    """Those of `urls` that are blacklisted, by themselves or through their host."""
    if not urls or first(store, BanRow, {}) is None:
        return set()
    entries = {url: {ban_target(url), site_of(url)} for url in urls}
    wanted = list(set().union(*entries.values()))
    found = {row.target for row in store.find(BanRow, {"target": wanted})}
    return {url for url, own in entries.items() if own & found}
