"""The workbench on 3 million sentences, over HTTP. Filling the store takes some minutes.

The sentences are of ten to twenty words, drawn by Zipf's law from 200,000. Give a folder to keep
the store for another run.
"""

import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import httpx
import numpy as np
from filling import plant, visit
from harness import measure, verdict

from corpusmith.stores.locations import open_store
from corpusmith.values.page import Page, Sentence

PAGES = 100_000
A_PAGE = 30
WORDS = 200_000
SYLLABLES = [c + v for c in "bdfghklmnprstwz" for v in "aeiouäü"]


def word(rank: int) -> str:
    rest, last = divmod(rank, len(SYLLABLES))
    return (word(rest) if rest else "") + SYLLABLES[last]


def fill_store(path: Path) -> None:
    chance = np.random.default_rng(0)
    words = [word(rank) for rank in range(WORDS)]

    def fill(page: Page) -> None:
        ranks = (WORDS ** chance.random((A_PAGE + 3, 20))).astype(int) - 1
        sizes = chance.integers(10, 21, len(ranks))
        doubts = chance.random(len(ranks)) ** 8 / 2
        for place, (row, size, doubt) in enumerate(zip(ranks.tolist(), sizes, doubts, strict=True)):
            text = " ".join(words[rank] for rank in row[:size]).capitalize() + "."
            verdict = (
                ("gsw", round(1 - doubt, 4), "") if place < A_PAGE else ("deu", 0.8, "language")
            )
            sentence = Sentence(text, place, place, *verdict)
            (page.rejected if sentence.rule else page.sentences).append(sentence)
        page.text = "\n".join(sentence.text for sentence in page.sentences + page.rejected)

    urls = [f"http://host{number % 200}.example/thread/{number}" for number in range(PAGES)]
    with closing(open_store(str(path), create=True)) as store:
        visit(store, plant(store, urls), urls, fill)


def seconds(client: httpx.Client, path: str, runs: int = 5, **query: str) -> float:
    """The slowest of some runs."""
    answers = (client.get(path, params=query).raise_for_status() for _ in range(runs))
    return max(answer.elapsed.total_seconds() for answer in answers)


def judging(client: httpx.Client, queue: str) -> list[float]:
    """From a verdict to the next sentence's page."""
    times = []
    page = client.get(f"judge/{queue}")
    for number in range(200):
        form = dict(re.findall(r'name="(id|page|asked)" value="(\w*)"', page.text))
        began = time.perf_counter()
        page = client.post(f"judge/{queue}", data=form | {"label": "gsw" if number % 3 else "und"})
        times.append(time.perf_counter() - began)
        page.raise_for_status()
    return times


def main(folder: str) -> None:
    store = Path(folder, "corpus.db")
    if not store.exists():
        fill_store(store)
    first = measure(folder, "concordance", word(0), "--limit", "1")
    size = sum(file.stat().st_size for file in Path(f"{store}.search").iterdir())
    print(f"index: {first.wall:.0f} s in {first.megabytes:.0f} MB, and {size / 1e6:.0f} MB on disk")
    command = [sys.executable, "-m", "corpusmith", "serve", "--no-browser"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        address = server.stdout.readline().strip()
        with httpx.Client(
            base_url=address, follow_redirects=True, timeout=600, trust_env=False
        ) as client:
            queries = {
                "commonest word": word(0),
                "middling word": word(300),
                "rare word": word(150_000),
            }
            queries |= {"common phrase": f"{word(0)} {word(1)}", "prefix": f"{word(300)}*"}
            hits = {name: seconds(client, "search", q=query) for name, query in queries.items()}
            patterns = {
                "ending": seconds(client, "search", q=f"*{word(300)}"),
                "common ending": seconds(client, "search", q="*a"),
                "regular expression": seconds(
                    client, "search", q="[bd][aä].+u (ki|mo).*", regex="on"
                ),
            }
            near = seconds(client, "collocations", q=word(300))
            turns = {queue: judging(client, queue) for queue in ("random", "doubtful")}
            for name, path, query in (
                ("counts of the commonest word", "search/counts", {"q": word(0)}),
                ("sorted hits of a middling word", "search", {"q": word(300), "sort": "right"}),
                ("word list", "words", {}),
                ("keywords of a host", "keywords", {"host": "host7.example"}),
                ("overview", "", {}),
            ):
                print(f"{name}: {seconds(client, path, 1, **query):.2f} s")
        server.terminate()
    targets = [(f"first hits, {name}: {wall:.3f} s", wall < 0.5) for name, wall in hits.items()]
    targets += [(f"first hits, {name}: {wall:.2f} s", wall < 1) for name, wall in patterns.items()]
    targets.append((f"collocations of a middling word: {near:.2f} s", near < 2))
    for queue, times in turns.items():
        middle = statistics.median(times)
        slow = statistics.quantiles(times, n=20)[-1]
        text = f"next {queue} sentence: median {middle:.3f} s, 95% within {slow:.3f} s"
        targets.append((text, slow < 0.1))
    verdict(*targets)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if len(sys.argv) > 1 else scratch)
