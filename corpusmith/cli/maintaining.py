"""requeue, forget, blacklist and copy."""

from contextlib import closing
from typing import Annotated

from typer import Argument, Option

from corpusmith.cli.options import StoreOption, load_settings, plural, store_of
from corpusmith.cli.terminal import print_lines


def requeue(
    status: Annotated[str, Option(help="Such as failed, held or unknown_schema.")],
    store: StoreOption = None,
) -> None:
    """Queue the live URLs of a status for the next crawl."""
    from corpusmith.frontier import replan
    from corpusmith.page import status_named

    wanted = status_named(status)
    with store_of(load_settings(store=store)) as opened:
        opened.lock()
        print_lines([f"Queued {plural(replan.requeue(opened, wanted), 'URL')}."])


def forget(
    targets: Annotated[list[str], Argument(help="URLs, or hosts such as example.org.")],
    store: StoreOption = None,
) -> None:
    """Delete what URLs or hosts gave, and blacklist them."""
    from corpusmith.corpus import forget as forgetting

    entries = [forgetting.target_of(target) for target in targets]
    with store_of(load_settings(store=store)) as opened:
        opened.lock()
        for entry in entries:
            removed = forgetting.forget(opened, entry)
            nouns = {
                "page": "pages",
                "body": "bodies",
                "sentence": "sentences",
                "record": "records",
                "statement": "statements",
            }
            counts = ", ".join(plural(removed[key], noun) for noun, key in nouns.items())
            print_lines(
                [
                    f"Blacklisted the {'URL' if '/' in entry else 'host'} {entry} and removed "
                    f"{counts}."
                ]
            )
            if shared := removed["shared"]:
                print_lines(
                    [
                        f"  Kept {plural(shared, 'sentence')} that other pages have too. "
                        "`explain` lists their sources."
                    ]
                )
            if entry.endswith("/") and entry.count("/") == 1:
                print_lines(
                    ["  That was the front page only. For the whole site, give just its host."]
                )


def blacklist(
    remove: Annotated[
        list[str] | None, Option(metavar="URL_OR_HOST", help="Take this off the list.")
    ] = None,
    store: StoreOption = None,
) -> None:
    """List what `forget` has blacklisted, or undo an entry."""
    from corpusmith.corpus.forget import pardon, target_of
    from corpusmith.dates import iso
    from corpusmith.stores.rows import BanRow

    with store_of(load_settings(store=store)) as opened:
        if not remove:
            print_lines(f"{iso(ban.date)}  {ban.target}" for ban in opened.find(BanRow, {}, "date"))
        for entry in map(target_of, remove or ()):
            opened.lock()
            print_lines(
                [
                    f"Took {entry} off the blacklist and queued "
                    f"{plural(pardon(opened, entry), 'URL')}."
                ]
            )


def copy(
    source: Annotated[str, Argument(metavar="FROM")], target: Annotated[str, Argument(metavar="TO")]
) -> None:
    """Copy a store, such as from SQLite to MongoDB."""
    from corpusmith.corpus.copy import copy_store
    from corpusmith.stores import open_store

    with closing(open_store(source)) as old, closing(open_store(target, create=True)) as new:
        print_lines(f"{table}: {count:,}" for table, count in copy_store(old, new) if count)


COMMANDS = (requeue, forget, blacklist, copy)
