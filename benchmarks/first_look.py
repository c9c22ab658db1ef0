"""Compare replays with and without the first look, on real pages with comments planted in them.

    python benchmarks/first_look.py PAGES SENTENCES.tsv LANGUAGE...

PAGES is a folder of .html or .html.gz files, and SENTENCES has `code<TAB>sentence` lines. Each of
a language's sentences is planted once, in a comment of one to three. A language given as `qaa=CODE`
is trained on half of its sentences first. Each sentence is then also mined as a row of its own.
"""

import argparse
import gzip
import json
import random
import sqlite3
import tempfile
from contextlib import closing
from html import escape
from itertools import cycle
from pathlib import Path

from harness import measure, verdict, warc_record

MOST_SENTENCES = 600


def write_archive(path: Path, pages: list[bytes], sentences: list[str]) -> None:
    """Every page comes once with no comment, too."""
    chance = random.Random(0)
    comments = [""] * len(pages)
    left = list(sentences)
    while left:
        comments.append(" ".join(left.pop() for _ in range(min(chance.randint(1, 3), len(left)))))
    with path.open("wb") as file:
        for number, (comment, page) in enumerate(zip(comments, cycle(pages))):
            markup = (
                f'<div class="comments"><div class="comment"><p>{escape(comment)}</p></div></div>'
            )
            before, end, after = page.rpartition(b"</body>")
            body = before + markup.encode("ascii", "xmlcharrefreplace") + end + after
            file.write(warc_record(f"http://site{number}.example/", body, "text/html"))


def kept(folder: str, *options: str) -> set[str]:
    measure(folder, "replay", *options)
    with closing(sqlite3.connect(store := Path(folder, "corpus.db"))) as connection:
        sentences = {text for (text,) in connection.execute("SELECT text FROM sentences")}
    store.unlink()
    return sentences


def compare(pages: list[bytes], rows: list[list[str]], language: str) -> list[tuple[str, bool]]:
    code, is_trained, source = language.partition("=")
    sentences = [text for label, text in rows if label == (source or code)][:MOST_SENTENCES]
    with tempfile.TemporaryDirectory() as folder:
        options = ["--language", code]
        if is_trained:
            examples = sentences[::2]
            sentences = sentences[1::2]
            Path(folder, "examples.tsv").write_text("".join(f"{code}\t{s}\n" for s in examples))
            measure(folder, "train", "examples.tsv", "-o", "own.model")
            options += ["-s", "CORPUS_LANGUAGE_MODEL=own.model"]
        write_archive(Path(folder, "pages.warc"), pages, sentences)
        lines = (json.dumps({"text": sentence}) + "\n" for sentence in sentences)
        Path(folder, "rows.jsonl").write_text("".join(lines))
        return [
            share_found(folder, f"{language} in pages", 0.99, "pages.warc", *options),
            share_found(folder, f"{language} in rows", 0.995, "rows.jsonl", *options),
        ]


def share_found(folder: str, title: str, target: float, *options: str) -> tuple[str, bool]:
    looked_at = kept(folder, *options)
    full = kept(folder, *options, "-s", "CORPUS_FIRST_LOOK=0")
    for sentence in sorted(full - looked_at):
        print(f"lost of {title}: {sentence}")
    share = len(full & looked_at) / len(full)
    return f"{title}: {share:.1%} of the {len(full)} sentences of the full way", share >= target


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("languages", nargs="+")
    arguments = parser.parse_args()
    files = sorted(arguments.pages.glob("*.html*"))
    pages = [
        gzip.decompress(f.read_bytes()) if f.suffix == ".gz" else f.read_bytes() for f in files
    ]
    pages = [page for page in pages if b"</body>" in page]
    lines = arguments.sentences.read_text(encoding="utf-8").strip().split("\n")
    rows = [line.split("\t") for line in lines]
    verdict(*(line for language in arguments.languages for line in compare(pages, rows, language)))


if __name__ == "__main__":
    main()
