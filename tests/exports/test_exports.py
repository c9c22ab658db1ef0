import csv
import gzip
import io
import itertools
import json
import lzma
import os
import subprocess
from datetime import datetime
from xml.etree import ElementTree

import conllu
import pyarrow.parquet
import pytest
import services
from support import GERMAN, Workplace, english, html, record

from corpusmith.encoding.compression import zstd
from corpusmith.exports.masking import mask
from corpusmith.exports.target import opened

SENTENCES = list(itertools.islice(english(), 200))
SIGNATURE, FORMULA = (
    "Kind regards from the north of the country.",
    "=He said that 3.5 < 4 & it's true.",
)
CALLS = [f"Please call us today on +41 44 555 01 0{n} if you have any questions." for n in range(2)]
SCRIPT = "<script>document.title='owned'</script>"


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    work = Workplace(tmp_path_factory.mktemp("corpus"))
    pages = [
        record(
            f"http://a.example/{n}",
            f"{2010 + n}-01-01",
            html([*SENTENCES[10 * n :][:10], SIGNATURE]),
        )
        for n in range(12)
    ]
    pages += [
        record("http://www.b.example/", "2022-01-01", html([*GERMAN, FORMULA, *CALLS, "Too short"]))
    ]
    pages += [
        record("http://c.example/copy", "2023-01-01", html([*SENTENCES[:10], SENTENCES[199]]))
    ]
    work.replay(work.write("a.warc.gz", b"".join(pages)))
    return work


def texts(work, *options):
    return work.run("export", "sentences", "--format", "txt", *options).stdout.splitlines()


@pytest.mark.slow
def test_each_format_is_read_back_by_a_real_reader(work):
    rows = work.rows("sentences")
    wanted = [row["text"] for row in rows]
    for name in (
        "s.jsonl.gz",
        "s.csv.xz",
        "s.txt.zst",
        "s.parquet",
        "s.conllu",
        "s.vert",
        "p.parquet",
    ):
        work.run("export", "pages" if name[0] == "p" else "sentences", "-o", name)

    def read(name):
        return (work.folder / name).read_bytes()

    assert list(map(json.loads, gzip.decompress(read("s.jsonl.gz")).splitlines())) == rows
    cells = [
        row["text"]
        for row in csv.DictReader(io.StringIO(lzma.decompress(read("s.csv.xz")).decode()))
    ]
    assert cells == [f"'{text}" if text == FORMULA else text for text in wanted]
    assert (
        zstd.open(io.BytesIO(read("s.txt.zst")), "rt", encoding="utf-8").read().splitlines()
        == wanted
    )
    for name, own in (("s", rows), ("p", work.rows("pages"))):
        table = pyarrow.parquet.read_table(work.folder / f"{name}.parquet", columns=list(own[0]))
        assert table.to_pylist() == [
            row | {"crawl_date": datetime.fromisoformat(row["crawl_date"])} for row in own
        ]
    trees = conllu.parse(read("s.conllu").decode())
    by_id = {row["id"]: row for row in rows}
    ordered = [by_id.pop(tree.metadata["sent_id"]) for tree in trees]
    assert by_id == {}
    wanted = [row["text"] for row in ordered]
    assert [
        "".join(t["form"] + " " * (not t["misc"]) for t in tree).strip() for tree in trees
    ] == wanted
    vertical = ElementTree.fromstring(b"<all>" + read("s.vert") + b"</all>")
    assert ["".join("".join(s.itertext()).split()) for s in vertical.iter("s")] == [
        text.replace(" ", "") for text in wanted
    ]


def test_filters_and_samples(work):
    everything = texts(work)
    assert texts(work, "--language", "de") == GERMAN
    assert texts(work, "--host", "B.example") == [*GERMAN, FORMULA, *CALLS]
    assert texts(work, "--since", "2011", "--before", "2012") == [*SENTENCES[10:20], SIGNATURE]
    assert (texts(work, "--new-since", "2024"), texts(work, "--new-since", "2999")) == (
        everything,
        [],
    )
    assert 0 < len(texts(work, "--min-probability", "1")) < len(everything)
    assert set(everything) - set(texts(work, "--no-boilerplate")) == {SIGNATURE}
    assert set(everything) - set(texts(work, "--no-near-duplicates")) == {SENTENCES[199]}
    samples = [texts(work, "--sample", "5", "--seed", seed) for seed in (1, 1, 2)]
    assert (len(samples[0]), samples[0] == samples[1], samples[0] == samples[2]) == (5, True, False)
    assert {
        url: row["duplicate_of"] for url, row in work.pages().items() if row["duplicate_of"]
    } == {"http://c.example/copy": "http://a.example/0"}
    assert [(row["text"], row["rule"]) for row in work.rows("rejected")] == [
        ("Too short", "too_short")
    ]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("sentence", "sentences"),
        ("records --format conllu", "jsonl, csv, parquet"),
        ("sentences -o out.xlsx", "xlsx"),
        ("sentences -o no/folder.csv", "no/folder.csv"),
        ("sentences -o corpus.db -f txt", "the store itself"),
        ("records --language de", "--language"),
        ("sentences --since 1/2/2020", "year-month-day"),
    ],
)
def test_a_mistake_is_named(work, arguments, named):
    assert named in work.refuses("export", *arguments.split())


def test_a_file_appears_only_when_it_is_complete(tmp_path):
    def interrupted():
        with opened(path) as file:
            file.write(b"half")
            raise KeyboardInterrupt

    (path := tmp_path / "out.txt").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [
        ("out.txt", "earlier")
    ]


def test_a_published_dataset_is_masked_split_and_described(work):
    work.run("publish", "dataset")
    splits = {
        path.stem: pyarrow.parquet.read_table(path)["text"].to_pylist()
        for path in (work.folder / "dataset/data").iterdir()
    }
    published = [text for part in splits.values() for text in part]
    assert set(splits) == {"train", "validation", "test"}
    assert sorted(published) == sorted({mask(text) for text in work.sentences()})
    assert not any("555" in text for text in published)
    card = (work.folder / "dataset/README.md").read_text()
    assert all(
        fact in card
        for fact in (
            f"{len(published)} distinct",
            "a.example",
            "2010-01-01",
            "CORPUS_MIN_PROBABILITY",
            "Scrapy 2.",
        )
    )
    assert "not empty" in work.refuses("publish", "dataset")


@pytest.mark.slow
def test_hugging_face_datasets_loads_a_published_dataset(work):
    services.require_module("datasets")
    work.run("publish", "unmasked", "--no-mask")
    work.env |= {
        "HF_HUB_OFFLINE": "1",
        "HF_DATASETS_OFFLINE": "1",
        "HF_HOME": str(work.folder / "hub"),
    }
    script = "import datasets; d = datasets.load_dataset('unmasked'); print(len(d), sum(d.num_rows.values()))"
    assert work.shell("python", "-c", script).stdout.split() == ["3", str(len(work.sentences()))]


def test_the_report_renders_in_chromium_with_page_text_as_text(tmp_path, site):
    browser, work = services.chromium(), Workplace(tmp_path)
    markup = f"{SCRIPT}<img src={site.url}/pixel>"
    extractor = f'def extract(response):\n    yield {{"text": {f"This is what the page {markup} says today."!r}}}'
    rules = 'CORPUS_SENTENCE_RULES={"code": null, "address": null}'
    work.replay(
        work.write("a.warc.gz", record("http://a.example/", "2020-01-01", html())),
        *work.configure({"x": extractor}, fallback="x"),
        "-s",
        rules,
    )
    work.run("report")
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-background-networking",
        "--disable-component-update",
        "--no-first-run",
    ]
    flags += [
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        f"--user-data-dir={tmp_path / 'profile'}",
        *["--no-sandbox"] * (os.geteuid() == 0),
    ]
    dom = subprocess.check_output(
        [browser, *flags, "--dump-dom", (tmp_path / "report.html").as_uri()],
        text=True,
        stderr=subprocess.DEVNULL,
        timeout=200,
    )
    assert "<title>Corpus report</title>" in dom
    assert "&lt;script&gt;" in dom
    assert dom.count('src="data:image/svg+xml') == 4
    assert site.hits == []


def test_a_near_duplicate_gives_way_only_to_a_copy_that_is_exported(tmp_path):
    work = Workplace(tmp_path)
    for n, (url, year) in enumerate(
        [("a.example/", 2023), ("a.example/", 2010), ("b.example/", 2024)]
    ):
        work.replay(
            work.write(
                f"{n}.warc.gz",
                record(
                    f"http://{url}", f"{year}-01-01", html([*SENTENCES[:10], SENTENCES[20 + n]])
                ),
            )
        )
    assert sorted(texts(work, "--no-near-duplicates")) == sorted(
        [*SENTENCES[:10], *SENTENCES[20:22]]
    )
    assert texts(work, "--no-near-duplicates", "--host", "b.example") == [
        *SENTENCES[:10],
        SENTENCES[22],
    ]


def test_no_format_lets_an_escape_sequence_through(tmp_path):
    work, text = Workplace(tmp_path), "A\x1b]0;owned\x07\x9b31m\x7f"
    extractor = f'from corpusmith import Statement\ndef extract(response):\n    yield {{"a": {text!r}}}\n    yield Statement("a:s", "a:p", {text!r})'
    work.replay(
        work.write("a.warc.gz", record("http://a.example/", "2020-01-01", html(title=text))),
        *work.configure({"x": extractor}, fallback="x"),
    )
    commands = [
        f"export {kind} -f {form}".split()
        for kind in ("pages", "records")
        for form in ("csv", "jsonl")
    ]
    commands += [
        ["export", "statements", "-f", form] for form in ("nquads", "turtle", "trig", "jsonld")
    ]
    commands += [
        ["sparql", query, "-f", form]
        for query in ("SELECT * {?s ?p ?o}", "CONSTRUCT WHERE {?s ?p ?o}")
        for form in ("csv", "json")
    ]
    for command in commands:
        printed = work.run(*command).stdout
        assert ("owned" in printed, set(printed) & set("\x1b\x07\x9b\x7f")) == (True, set()), (
            command
        )
    assert json.loads(work.run("export", "records").stdout)["data"] == {"a": text}


def test_a_file_has_no_name_while_it_is_written(tmp_path):
    with opened(tmp_path / "out.txt") as file:
        file.write(b"text")
        assert list(tmp_path.iterdir()) == []
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("out.txt", b"text")]


def test_captures_from_the_ends_of_time_are_reported_and_published_under_their_urls(tmp_path):
    work, url = Workplace(tmp_path), "http://a.example/@me/a@b.example/0795550100"
    dates = ("0001-01-01T00:00:00Z", "9999-12-31T23:59:59.999999Z")
    work.replay(
        work.write(
            "a.warc.gz",
            b"".join(
                record(url, "", html([text]), warc={"WARC-Date": d})
                for d, text in zip(dates, SENTENCES, strict=False)
            ),
        )
    )
    for command in ("report", "drift", f"explain {url}", "publish out"):
        work.run(*command.split())
    assert pyarrow.parquet.read_table(work.folder / "out/data/train.parquet")[
        "url"
    ].to_pylist() == [url, url]


def test_rejected_can_give_each_text_once(tmp_path, fresh):
    work = Workplace(tmp_path)
    pages = (
        record(f"http://a.example/{n}", "2020-01-01", html([*fresh(2), GERMAN[0]]))
        for n in range(3)
    )
    work.replay(work.write("a.warc.gz", b"".join(pages)), "--language", "eng")
    assert [row["text"] for row in work.rows("rejected")] == [GERMAN[0]] * 3
    once = work.run("export", "rejected", "--no-repeats", "-f", "jsonl").stdout
    assert json.loads(once)["text"] == GERMAN[0]
