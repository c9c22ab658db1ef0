"""requeue, exclude, forget, blacklist and copy."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from corpusmith.cli.options import StoreOption, settings_of, store_of, url_filter_of
from corpusmith.errors import CorpusError
from corpusmith.reports.terminal import plural, print_lines

if TYPE_CHECKING:
    from corpusmith.corpus.forget.forgetting import Erased
    from corpusmith.stores.rows import BanRow


def requeue(
    status: Annotated[str, Option(help="Such as failed, held or unknown_schema.")],
    store: StoreOption = None,
) -> None:
    """Queue the live URLs of a status for the next crawl."""
    from corpusmith.frontier import replan
    from corpusmith.values.page import status_named

    wanted = status_named(status)
    with store_of(settings_of(store=store)) as opened:
        opened.lock()
        print_lines([f"Queued {plural(replan.requeue(opened, wanted), 'URL')}."])


def exclude(
    hosts: Annotated[list[str], Argument(help="Such as example.org.")],
    remove: Annotated[bool, Option("--remove", help="Let them be fetched again.")] = False,
    store: StoreOption = None,
) -> None:
    """Fetch nothing more from these hosts, and keep what they gave."""
    from corpusmith.corpus.forget.bans import host_named
    from corpusmith.frontier.excluding import set_excluded

    with store_of(settings_of(store=store)) as opened:
        for host in list(map(host_named, hosts)):
            set_excluded(opened, host, not remove)
            print_lines([f"{host} is {'no longer ' if remove else ''}excluded."])


def _several(name: str, metavar: str, text: str) -> Any:
    return Option(f"--{name}", metavar=metavar, help=text, show_default=False)


def forget(
    targets: Annotated[
        list[str] | None,
        Argument(help="URLs, hosts such as example.org, or ids from an export."),
    ] = None,
    prefix: Annotated[
        list[str] | None, _several("prefix", "URL", "All URLs that begin so.")
    ] = None,
    thread: Annotated[
        list[str] | None, _several("thread", "ID_OR_URL", "A thread, on all its pages.")
    ] = None,
    document: Annotated[
        list[str] | None, _several("document", "ID_OR_LINK", "An article, a post or a comment.")
    ] = None,
    sentence: Annotated[list[str] | None, _several("sentence", "ID_OR_TEXT", "A sentence.")] = None,
    author: Annotated[
        list[str] | None, _several("author", "NAME", "All that someone wrote on --host.")
    ] = None,
    host: Annotated[str | None, Option(help="The site of --author.")] = None,
    store: StoreOption = None,
) -> None:
    """Delete something with all its copies, and keep it out for good."""
    from corpusmith.corpus.forget import bans, forgetting
    from corpusmith.exports.datasets import with_forgotten_text

    if bool(author) != bool(host):
        raise CorpusError("--author and --host go together. To forget a site, just name its host.")
    if not any((targets, prefix, thread, document, sentence, author)):
        raise CorpusError("Name what to forget. `corpusmith forget --help` lists the ways.")
    settings = settings_of(store=store)
    with store_of(settings) as opened:
        opened.lock()
        fix = url_filter_of(opened, settings)
        ways: list[tuple[list[str] | None, Callable[[str], list[BanRow]]]] = [
            (targets, lambda text: bans.bans_for(opened, text, fix)),
            (prefix, lambda text: [bans.prefix_ban(text)]),
            (thread, lambda text: [bans.thread_ban(opened, text, fix)]),
            (document, lambda text: [bans.document_ban(opened, text)]),
            (sentence, lambda text: [bans.sentence_ban(text)]),
            (author, lambda name: [bans.author_ban(name, str(host))]),
        ]
        wanted = [entries_for(text) for texts, entries_for in ways for text in texts or ()]
        erased = forgetting.forget(opened, list(chain(*wanted)), sentence or ())
        stale = with_forgotten_text(opened)
    for entries in wanted:
        print_lines(_forgotten_lines(entries, erased))
    print_lines(f"The dataset in {old.folder} may still hold it. Publish anew." for old in stale)


def _forgotten_lines(entries: list["BanRow"], erased: Mapping[str, "Erased"]) -> Iterator[str]:
    total = Counter[str]()
    (first, *others) = entries
    for entry in entries:
        total.update(erased[entry.target].counts if entry.target in erased else ())
    what = f"the {first.kind or ('URL' if '/' in first.target else 'host')} {first.value}"
    if total.total():
        nouns = ("page", "body", "document", "sentence", "record", "statement")
        counts = ", ".join(plural(total[noun], noun) for noun in nouns)
        yield f"Blacklisted {what} and removed {counts}."
    else:
        yield f"Nothing matched {what}, so nothing was removed. It is blacklisted all the same."
    yield from (f"  That includes {other.target}, which it leads to." for other in others)
    yield from _remarks(first, total)


def _remarks(first: "BanRow", total: Counter[str]) -> Iterator[str]:
    if total["copy"] and first.kind != "sentence":
        yield f"  Also cut {plural(total['copy'], 'sentence')} that later documents had copied."
    if total["shared"]:
        yield (
            f"  Kept {plural(total['shared'], 'sentence')} that other documents have too. "
            "`explain` lists their sources, and `forget --sentence` removes one everywhere."
        )
    if not first.kind and first.target.endswith("/") and first.target.count("/") == 1:
        yield "  That was the front page only. For the whole site, give just its host."


def blacklist(
    remove: Annotated[
        list[str] | None, Option(metavar="ENTRY", help="Take this off the list.")
    ] = None,
    store: StoreOption = None,
) -> None:
    """List what `forget` has blacklisted, or undo an entry."""
    from corpusmith.corpus.forget.bans import bans_for
    from corpusmith.corpus.forget.forgetting import pardon
    from corpusmith.stores.rows import BanRow
    from corpusmith.values.dates import iso

    with store_of(settings_of(store=store)) as opened:
        if not remove:
            print_lines(f"{iso(ban.date)}  {ban.target}" for ban in opened.find(BanRow, {}, "date"))
        for target in remove or ():
            opened.lock()
            bans = opened.find(BanRow, {"target": target}) or bans_for(opened, target)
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


COMMANDS = (requeue, exclude, forget, blacklist, copy)
