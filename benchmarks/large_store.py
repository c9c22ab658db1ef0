"""A store that grows to 2 million URLs and 3 million sentences. This takes about ten minutes.

Each page links to 10 new URLs and 20 known ones, and has 30 new sentences and 3 known ones.
"""

import tempfile
from contextlib import closing

from filling import plant, visit
from harness import NO_DELAY, hosts, measure, sentences, serve, small_page, verdict

from corpusmith.stores.base import count
from corpusmith.stores.locations import open_store
from corpusmith.stores.rows import PageRow, SentenceRow
from corpusmith.values.page import PLAIN_LINK, Page, Sentence

HOSTS = hosts(200)
TIMED = 5000


def main() -> None:
    def answer(host: str, target: str) -> str:
        return small_page(sentences(host + target, 10), [])

    with tempfile.TemporaryDirectory() as folder, serve(HOSTS, answer) as port:

        def url(number: int) -> str:
            return f"http://{HOSTS[number % len(HOSTS)]}:{port}/thread/{number}"

        def fill(page: Page, with_text: bool = True) -> None:
            number = int(page.url.rpartition("/")[2])
            new = range(len(HOSTS) + 10 * number, len(HOSTS) + 10 * number + 10)
            page.links = dict.fromkeys(map(url, [*new, *range(20)]), PLAIN_LINK)
            texts = [
                f"{text[:-1]} on day {number}."
                for text in sentences(number, 30 if with_text else 1)
            ]
            texts += sentences(number % 100, 3)
            page.text = "\n".join(texts)
            page.sentences = [Sentence(text, n, n, "eng", 0.99) for n, text in enumerate(texts)]

        def crawl_megabytes() -> float:
            return measure(
                folder, "crawl", "-s", "CLOSESPIDER_PAGECOUNT=4000", *NO_DELAY
            ).main_megabytes

        with closing(open_store(f"{folder}/corpus.db", create=True)) as store:
            plan = plant(store, [url(number) for number in range(len(HOSTS))])
            visit(store, plan, map(url, range(20_000)), fill)
            small = crawl_megabytes()
            visit(store, plan, map(url, range(20_000, 100_000)), fill)
            urls = count(store, PageRow, {})
            rate = TIMED / visit(
                store, plan, map(url, range(100_000, 100_000 + TIMED)), fill, body=25_000
            )
            total = count(store, SentenceRow, {})
            commands = {"status": ["status"], "explain URL": ["explain", url(70_000)]}
            commands["explain SENTENCE"] = ["explain", sentences(1, 1)[0]]
            times = {name: measure(folder, *command).wall for name, command in commands.items()}
            exports = {
                form: measure(folder, "export", "sentences", "-o", f"out.{form}")
                for form in ("jsonl", "parquet")
            }
            visit(
                store,
                plan,
                map(url, range(100_000 + TIMED, 200_000)),
                lambda page: fill(page, with_text=False),
            )
            known = count(store, PageRow, {})
        large = crawl_megabytes()
    verdict(
        (
            f"crawl process: {small:.0f} MB at 200,000 URLs, {large:.0f} MB at {known:,}",
            large < min(300, 1.2 * small),
        ),
        (f"store: {rate:.0f} pages a CPU-second at {urls:,} URLs", rate >= 500),
        *(
            (f"{name}: {wall:.2f} s at {total:,} sentences", wall < 2)
            for name, wall in times.items()
        ),
        *(
            (f"export as {form}: {use.megabytes:.0f} MB, {use.wall:.0f} s", use.megabytes < 400)
            for form, use in exports.items()
        ),
    )


if __name__ == "__main__":
    main()
