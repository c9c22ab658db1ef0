"""Mine archives without the language, and kill a replay of one that has it at random moments."""

import gzip
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from harness import Usage, measure, sentences, usual_page, verdict, warc_record

KILLS = 8


def write_archive(path: Path, pages: int, german_in: int = 0) -> None:
    """Every so many pages have two German sentences."""
    with path.open("wb") as file:
        for number in range(pages):
            page = usual_page(number % 200)
            if german_in and number % german_in == 0:
                page = page.replace("</h1>", f"</h1><p>{' '.join(sentences(number, 2, 'deu'))}</p>")
            record = warc_record(f"http://site{number}.example/", page.encode(), "text/html")
            file.write(gzip.compress(record, 1))


def mined(pages: int) -> tuple[Usage, int]:
    with tempfile.TemporaryDirectory() as folder:
        write_archive(Path(folder, "a.warc.gz"), pages)
        usage = measure(folder, "replay", "a.warc.gz", "--language", "gsw")
        return usage, Path(folder, "corpus.db").stat().st_size


def corpus_after(folder: str, kills: int) -> tuple[list[tuple[str, str]], int]:
    """With the number of replays that were killed before they had ended."""
    arguments = ["replay", "a.warc.gz", "--language", "deu"]
    chance = random.Random(0)
    killed = 0
    for _ in range(kills):
        command = [sys.executable, "-m", "corpusmith", *arguments]
        process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
        time.sleep(chance.uniform(1, 2.5))
        process.kill()
        killed += process.wait() < 0
    measure(folder, *arguments)
    with closing(sqlite3.connect(store := Path(folder, "corpus.db"))) as connection:
        query = "SELECT text, url FROM sentences JOIN pages ON page = pages.id ORDER BY text"
        corpus = connection.execute(query).fetchall()
    store.unlink()
    return corpus, killed


def main() -> None:
    short, small = mined(2000)
    long, large = mined(20_000)
    with tempfile.TemporaryDirectory() as folder:
        write_archive(Path(folder, "a.warc.gz"), 8000, german_in=20)
        whole, _ = corpus_after(folder, 0)
        resumed, killed = corpus_after(folder, KILLS)
    # The difference leaves start-up out, which does not limit how many workers can be fed.
    share = (long.main_cpu - short.main_cpu) / (long.cpu - short.cpu)
    verdict(
        (
            f"the main process has {share:.1%} of the CPU time of further pages, "
            f"and {long.main_cpu / long.cpu:.1%} of that of 20,000 with start-up",
            share <= 0.1,
        ),
        (f"the store has {small} bytes for 2,000 pages and {large} for 20,000", large <= small),
        (
            f"{len(resumed)} sentences after {killed} kills, and {len(whole)} without",
            killed > 0 and resumed == whole != [],
        ),
    )


if __name__ == "__main__":
    main()
