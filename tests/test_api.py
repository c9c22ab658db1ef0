"""Corpusmith from Python, and the types of Arrow, Parquet and CSV."""

import csv
import io
import os
from contextlib import closing
from datetime import UTC, date, datetime
from typing import get_type_hints

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet
from support import GERMAN, ROOT, SWISS, Workplace, html, record

import corpusmith
from corpusmith.exports import columns
from corpusmith.exports.arrow import ArrowLayout, ParquetFile
from corpusmith.exports.rows import TABLES
from corpusmith.exports.shapes import shape_of_records

FILM = """
from corpusmith import Statement
URLS = [".*/film"]
def extract(response):
    yield {"url": "own", "year": 1927, "seen": "2020-02-03", "cast": [{"name": "=A"}], "score": 1}
    yield {"url": "own", "year": None, "seen": "2020-02-04", "cast": [], "score": 2.5}
    yield Statement("", "a:year", 1927)
"""
pytestmark = pytest.mark.xdist_group("api")


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    work = Workplace(tmp_path_factory.mktemp("api"))
    pages = {"thread": (ROOT / "examples/forum/thema/1.html").read_text(), "film": html(["Text."])}
    pages["other"] = 'URLS = [".*/other"]\ndef extract(response):\n    yield {"other": True}'
    captures = (record(f"http://a.example/{n}", "2025-01-02", page) for n, page in pages.items())
    config = work.configure({"film": FILM, "other": pages["other"]})
    work.replay(work.write("a.warc.gz", b"".join(captures)), *config)
    return work


@pytest.fixture
def corpus(work):
    with corpusmith.open_corpus(work.folder / "corpus.db") as opened:
        yield opened


@pytest.mark.slow
@pytest.mark.parametrize("kind", TABLES)
def test_rows_have_the_fields_that_their_type_declares(corpus, kind):
    declared = get_type_hints(getattr(columns, f"{kind.removesuffix('s').title()}Columns"))
    assert list(declared) == list(TABLES[kind].columns)
    found = list(getattr(corpus, kind)())
    assert all(list(row) == list(declared) for row in found)
    assert pyarrow.table(getattr(corpus, kind)()).num_rows == len(found)


def test_filters_work_and_mistakes_show_at_once(corpus, tmp_path):
    own = list(corpus.sentences(author="VELO_FAN", since=date(2025, 1, 1), language=["gsw"]))
    assert {row["author"] for row in own} == {"velo_fan"}
    with pytest.raises(TypeError, match="'language'"):
        corpus.sentences(langauge="gsw")
    with pytest.raises(corpusmith.CorpusError, match="does not apply"):
        corpus.records(author="me")
    with pytest.raises(corpusmith.CorpusError):
        corpusmith.open_corpus(tmp_path / "missing.db")
    assert list(tmp_path.iterdir()) == []
    assert "SCRAPY_SETTINGS_MODULE" not in os.environ


def test_two_readers_do_not_disturb_each_other_and_a_closed_corpus_says_so(corpus):
    pairs = list(zip(corpus.sentences(), corpus.sentences(), strict=True))
    assert all(one == other for one, other in pairs)
    begun, waiting = corpus.sentences(), corpus.sentences()
    next(begun)
    corpus.close()
    for each in (begun, waiting):
        with pytest.raises(corpusmith.CorpusError, match="closed"):
            list(each)


def test_dates_are_timestamps_and_shared_fields_a_struct(corpus):
    post = corpus.documents(kind="post").to_arrow().to_pylist()[0]
    assert post["crawl_date"] == datetime(2025, 1, 2, tzinfo=UTC)
    assert f"{post['published']:%FT%R}" == post["published_as_stated"]
    first, second = corpus.records(extractor="film").to_arrow()["data"].to_pylist()
    assert (first["seen"], first["cast"], second["score"]) == (
        date(2020, 2, 3),
        [{"name": "=A"}],
        2.5,
    )
    assert corpus.records().to_arrow().schema.field("data").type == pyarrow.string()


def test_csv_has_a_column_for_each_field(work):
    table = list(csv.DictReader(io.StringIO(work.run("export", "records", "-f", "csv").stdout)))
    assert sorted((row["data.url"], row["year"], row["other"]) for row in table) == [
        ("", "", "True"),
        ("own", "", ""),
        ("own", "1927", ""),
    ]


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.sampled_from(["a", "2020-01-02", "2020-01-02T03:04Z"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=6,
)  # fmt: skip


@given(st.lists(st.dictionaries(st.sampled_from("abc"), VALUES), max_size=4))
def test_any_records_fit_the_shape_that_is_found_for_them(records):
    shape, _ = shape_of_records(("x", data) for data in records)
    with closing(ParquetFile(file := io.BytesIO(), {"data": shape})) as table:
        for data in records:
            table.add({"data": data})
    read = parquet.read_table(io.BytesIO(file.getvalue()))
    assert (read.num_rows, read.schema) == (len(records), ArrowLayout({"data": shape}).schema)


def test_extract_gives_the_documents_that_a_crawl_stores(corpus):
    page = (ROOT / "examples/forum/thema/1.html").read_text()
    stored = list(corpus.documents(kind="post"))
    assert corpusmith.extract(page, "http://a.example/thread", crawl_date="2025-01-02") == stored
    with pytest.raises(corpusmith.CorpusError, match="not an http"):
        corpusmith.extract(page, "thread.html")


def test_split_and_identify_work_on_strings():
    assert corpusmith.split(" ".join(SWISS) + "\nNeui Ziile", "gsw") == [*SWISS, "Neui Ziile"]
    assert [code for code, _ in corpusmith.identify([SWISS[0], GERMAN[0], ""])] == [
        "gsw",
        "deu",
        "und",
    ]
    with pytest.raises(TypeError, match="list"):
        corpusmith.identify(SWISS[0])
