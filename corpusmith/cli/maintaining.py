"""requeue, forget, blacklist and copy."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from corpusmith.cli.options import StoreOption, plural, settings_of, store_of, url_filter_of
from corpusmith.cli.terminal import print_lines

if TYPE_CHECKING:
    from corpusmith.corpus.erasing import Erased


def requeue(
    status: Annotated[str, Option(help="Such as failed, held or unknown_schema.")],
    store: StoreOption = None,
) -> None:
    """Queue the live URLs of a status for the next crawl."""
    from corpusmith.frontier import replan
    from corpusmith.page import status_named

    wanted = status_named(status)
    with store_of(settings_of(store=store)) as opened:
        opened.lock()
        print_lines([f"Queued {plural(replan.requeue(opened, wanted), 'URL')}."])


def forget(
    targets: Annotated[list[str], Argument(help="URLs, or hosts such as example.org.")],
    store: StoreOption = None,
) -> None:
    """Delete what URLs or hosts gave, and blacklist them."""
    from corpusmith.corpus import forget as forgetting

    settings = settings_of(store=store)
    with store_of(settings) as opened:
        opened.lock()
        fix = url_filter_of(opened, settings)
        bans = {target: forgetting.bans_for(opened, target, fix) for target in targets}
        erased = forgetting.forget(opened, [ban for own in bans.values() for ban in own])
    for own in bans.values():
        print_lines(_forgotten_lines([ban.target for ban in own], erased))


def _forgotten_lines(entries: list[str], erased: Mapping[str, "Erased"]) -> Iterator[str]:
    from corpusmith.corpus.erasing import Erased

    total, (first, *others) = Erased(), entries
    for entry in entries:
        total.add(erased.get(entry, Erased()))
    what = f"the {'URL' if '/' in first else 'host'} {first}"
    if total.counts["page"]:
        nouns = ("page", "body", "sentence", "record", "statement")
        counts = ", ".join(plural(total.counts[noun], noun) for noun in nouns)
        yield f"Blacklisted {what} and removed {counts}."
    else:
        yield f"Nothing matched {what}, so nothing was removed. It is blacklisted all the same."
    yield from (f"  That includes {other}, which it leads to." for other in others)
    if total.shared:
        yield (
            f"  Kept {plural(len(total.shared), 'sentence')} that other pages have too. "
            "`explain` lists their sources."
        )
    if first.endswith("/") and first.count("/") == 1:
        yield "  That was the front page only. For the whole site, give just its host."


def blacklist(
    remove: Annotated[
        list[str] | None, Option(metavar="URL_OR_HOST", help="Take this off the list.")
    ] = None,
    store: StoreOption = None,
) -> None:
    """List what `forget` has blacklisted, or undo an entry."""
    from corpusmith.corpus.forget import bans_for, pardon
    from corpusmith.dates import iso
    from corpusmith.stores.rows import BanRow

    with store_of(settings_of(store=store)) as opened:
        if not remove:
            print_lines(f"{iso(ban.date)}  {ban.target}" for ban in opened.find(BanRow, {}, "date"))
        for target in remove or ():
            opened.lock()
            bans = bans_for(opened, target)
            queued = plural(pardon(opened, bans), "URL")
            print_lines([f"Took {bans[0].target} off the blacklist and queued {queued}."])


def copy(
    source: Annotated[str, Argument(metavar="FROM")], target: Annotated[str, Argument(metavar="TO")]
) -> None:
    """Copy a store, such as from SQLite to MongoDB."""
    from corpusmith.corpus.copy import copy_store
    from corpusmith.corpus.opening import open_for_use

    with closing(open_for_use(source)) as old, closing(open_for_use(target, create=True)) as new:
        print_lines(f"{table}: {count:,}" for table, count in copy_store(old, new) if count)


COMMANDS = (requeue, forget, blacklist, copy)
