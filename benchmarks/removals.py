"""What a `forget` adds to later commits, and how `forget` and `label` grow with the text.

Commands are timed without their start-up, which would hide how they grow.
"""

import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from pathlib import Path

from harness import (
    NO_DELAY,
    hosts,
    measure,
    sentences,
    serve,
    small_page,
    usual_page,
    verdict,
    warc_record,
)

from corpusmith.config.memory import expect_many_pages
from corpusmith.corpus.forget.bans import author_ban
from corpusmith.corpus.forget.forgetting import forget
from corpusmith.corpus.labels.labelling import give_labels, new_label
from corpusmith.corpus.read.finding import find_sentences
from corpusmith.stores.base import Store
from corpusmith.stores.locations import open_store
from corpusmith.stores.rows import SentenceRow

[HOST] = hosts(1)


def thread(number: int, text_of: Callable[[int], str]) -> str:
    """Ten posts by ten members."""
    posts = "".join(
        f'<div class="post" id="p{post}"><p><a class="username" href="/u/{post % 10}">'
        f'user_{post % 10}</a> <time datetime="2018-06-02T1{post % 10}:00">x</time></p>'
        f'<div class="content"><p>{text_of(post)}</p></div></div>'
        for post in range(10 * number, 10 * number + 10)
    )
    return f"<html lang=en><title>Thread {number}</title>{posts}</html>"


def own_words(post: int) -> str:
    return " ".join(sentences(f"post {post}", 4))


def from_a_template(post: int) -> str:
    return f"Welcome to our forum, dear member {post}, and please read the rules before you write."


def replay(folder: str, name: str, pages: Iterable[tuple[str, str]]) -> None:
    Path(folder, name).write_bytes(
        b"".join(warc_record(url, html.encode(), "text/html") for url, html in pages)
    )
    measure(folder, "replay", name, "--language", "eng")


def fill(folder: str, threads: int, text_of: Callable[[int], str]) -> Store:
    pages = ((f"http://{HOST}/t/{n}", thread(n, text_of)) for n in range(1, threads + 1))
    replay(folder, "forum.warc.gz", pages)
    return open_store(f"{folder}/corpus.db")


def cpu_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def forgetting(threads: int) -> float:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(fill(folder, threads, from_a_template)) as store,
    ):
        return cpu_seconds(partial(forget, store, [author_ban("user_3", HOST)]))


def labelling(count: int) -> float:
    """Every tenth sentence of one long text is junk."""
    with tempfile.TemporaryDirectory() as folder:
        replay(folder, "a.warc.gz", [(f"http://{HOST}/", small_page(sentences(1, count), []))])
        with closing(open_store(f"{folder}/corpus.db")) as store:
            found = find_sentences(store, [row.key for row in store.find(SentenceRow, {})][::10])
            labels = [new_label(key, "junk", each) for key, each in found.items()]
            return cpu_seconds(partial(give_labels, store, labels))


def committing(is_forgotten: bool) -> tuple[float, float]:
    """The CPU time of a live page in the crawl's own process, which commits, and in all processes.

    The pages are on the very site where the author of 300 posts was forgotten, and in the same
    small vocabulary. Each cost is the difference between a long and a short crawl.
    """
    uses = []
    for count in (100, 1100):
        links = [f"/{number}" for number in range(count)]
        site = {link: usual_page(link, links if link == "/0" else ()) for link in links}
        with (
            tempfile.TemporaryDirectory() as folder,
            serve([HOST], lambda _, target, site=site: site[target]) as port,
        ):
            with closing(fill(folder, 300, own_words)) as store:
                forget(store, [author_ban("user_3", HOST)] * is_forgotten)
            uses.append(measure(folder, "crawl", f"http://{HOST}:{port}/0", *NO_DELAY))
    short, long = uses
    return long.main_cpu - short.main_cpu, long.cpu - short.cpu


def main() -> None:
    expect_many_pages()  # As the command line does.
    before, all_before = committing(False)
    after, all_after = committing(True)
    few = forgetting(300)
    many = forgetting(3000)
    short = labelling(3000)
    long = labelling(30_000)
    verdict(
        (
            f"main process: {before:.1f} ms a page, and {after / before:.2f} times that after a "
            f"forget; all processes: {all_after / all_before:.2f} times",
            after <= 1.5 * before,
        ),
        (
            f"forget: {few:.1f} s, {many / few:.1f} times that for 10 times the posts",
            many <= 12 * few,
        ),
        (
            f"label: {short:.2f} s, {long / short:.1f} times that for 10 times the text",
            long <= 12 * short,
        ),
    )


if __name__ == "__main__":
    main()
