"""How a weak language's F1 changes after 100 and 300 labels, with gold labels for the person.

    python benchmarks/teaching.py SENTENCES.tsv LANGUAGE [MODEL]

SENTENCES has `code<TAB>sentence` lines. They are dealt into forum threads of ten posts, each post
with up to three sentences of one language. 60% of the threads are crawled and judged. The F1 is
that of a replay of the others, which no label has touched.
"""

import argparse
import random
import shutil
import statistics
import tempfile
from contextlib import closing
from html import escape
from pathlib import Path

from harness import measure, warc_record

import corpusmith
from corpusmith.config.settings import load_settings
from corpusmith.corpus.labels.precision import DOUBTFUL, RANDOM
from corpusmith.review import queues
from corpusmith.review.teaching import teach
from corpusmith.search.index import open_index
from corpusmith.search.updating import update_index
from corpusmith.stores.base import Store
from corpusmith.stores.locations import open_store
from corpusmith.text.identity import sentence_key

Post = list[tuple[str, str]]
COUNTS = (100, 300)


def deal(rows: list[tuple[str, str]], chance: random.Random) -> list[list[Post]]:
    rows = sorted(chance.sample(rows, len(rows)), key=lambda row: row[0])
    posts: list[Post] = []
    for row in rows:
        if posts and posts[-1][0][0] == row[0] and len(posts[-1]) < chance.randint(1, 3):
            posts[-1].append(row)
        else:
            posts.append([row])
    chance.shuffle(posts)
    return [posts[start : start + 10] for start in range(0, len(posts), 10)]


def write_archive(path: Path, threads: list[list[Post]]) -> None:
    with path.open("wb") as file:
        for number, thread in enumerate(threads):
            body = "".join(
                f'<div class="post"><b class="author">user{place}</b>'
                f'<time datetime="{2012 + number % 12}-03-{place + 1:02}T10:00"></time>'
                f"<div><p>{'<p>'.join(escape(text) for _, text in post)}</div></div>"
                for place, post in enumerate(thread)
            )
            page = f'<meta charset="utf-8"><title>Thread {number}</title><main>{body}</main>'
            url = f"http://forum{number % 7}.example/thread/{number}"
            file.write(warc_record(url, page.encode(), "text/html"))


def judge(store: Store, queue: str, count: int, gold: dict[bytes, str]) -> None:
    """As with one key: right, or another language. A piece of a gold sentence takes its label."""
    for _ in range(count):
        if queue == RANDOM:
            question = queues.next_random(store)
        else:
            update_index(store)
            with open_index(store) as index:
                question = queues.next_doubtful(store, index)
        if question is None:
            return
        is_right = gold.get(question.key) == question.asked
        queues.answer(store, question, question.asked if is_right else "und", queue)


def run(rows: list[tuple[str, str]], language: str, model: str, seed: int) -> dict[str, float]:
    threads = deal(rows, random.Random(seed))
    cut = len(threads) * 6 // 10
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_archive(folder / "judged.warc", threads[:cut])
        write_archive(folder / "other.warc", threads[cut:])

        def replay(archive: str, store: str, model: object) -> None:
            settings = ["-s", f"CORPUS_LANGUAGE_MODEL={model}", "-s", "CORPUS_FIRST_LOOK=False"]
            measure(name, "replay", archive, "--language", language, "--store", store, *settings)

        def f1(model: object) -> float:
            replay("other.warc", "other.db", model)
            with corpusmith.open_corpus(folder / "other.db") as corpus:
                kept = {bytes.fromhex(row["id"]) for row in corpus.sentences()}
            (folder / "other.db").unlink()
            right = sum(gold.get(key) == language for key in kept)
            return 2 * right / (len(kept) + len(wanted))

        gold = gold_labels(rows, language)
        own = [row for thread in threads[cut:] for post in thread for row in post]
        wanted = [key for key, code in gold_labels(own, language).items() if code == language]
        results = {"no labels": f1(model)}
        replay("judged.warc", "fresh.db", model)
        for queue in (DOUBTFUL, RANDOM):
            location = str(shutil.copy(folder / "fresh.db", folder / f"{queue}.db"))
            with closing(open_store(location)) as store:
                for done, count in zip((0, *COUNTS), COUNTS, strict=False):
                    judge(store, queue, count - done, gold)
                    lesson = teach(store, load_settings())
                    score = f1(lesson.save(store)) if lesson.is_better else results["no labels"]
                    results[f"{count} {queue}"] = score
                    results[f"{count} {queue}, applied"] = lesson.is_better
    return results


def gold_labels(rows: list[tuple[str, str]], language: str) -> dict[bytes, str]:
    return {
        sentence_key(sentence): code
        for code, text in rows
        for sentence in corpusmith.split(text, settings={"CORPUS_LANGUAGE": language})
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("language")
    parser.add_argument("model", nargs="?", type=lambda path: str(Path(path).absolute()))
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    lines = arguments.sentences.read_text(encoding="utf-8").strip().split("\n")
    rows = [(code, text) for code, _, text in (line.partition("\t") for line in lines)]
    runs = [run(rows, arguments.language, arguments.model or "", n) for n in range(arguments.runs)]
    for name in runs[0]:
        each = " ".join(f"{results[name]:.3f}" for results in runs)
        print(f"{name:24}{statistics.mean(results[name] for results in runs):.3f}   {each}")


if __name__ == "__main__":
    main()
