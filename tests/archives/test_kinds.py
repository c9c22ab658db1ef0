"""Every kind of file that a replay reads."""

import gzip
import io
import json
import lzma
import zipfile
from datetime import UTC, datetime

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow.parquet import write_table
from support import GERMAN, SWISS, Answer, english, html, ranged, record, wet_record

from corpusmith.encoding.compression import zstd
from corpusmith.errors import CorpusError
from corpusmith.sources.capture import Capture
from corpusmith.sources.formats import lines
from corpusmith.sources.formats.columns import date_of
from corpusmith.sources.formats.files import Origin
from corpusmith.sources.places import FilePlace
from corpusmith.sources.reading import Lookup, Reader
from corpusmith.values.dates import iso

TEXTS = [sentence for sentence, _ in zip(english(), range(4), strict=False)]
URLS = [f"http://a.example/{n}" for n in range(4)]
ROWS = [{"text": t, "url": u, "date": "2020-01-01"} for t, u in zip(TEXTS, URLS, strict=True)]
RECORDS = [record(r["url"], r["date"], html([r["text"]]), packed=False) for r in ROWS]


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def parquet(rows):
    write_table(pyarrow.Table.from_pylist(rows), buffer := io.BytesIO(), row_group_size=2)
    return buffer.getvalue()


def wacz(content, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as bundle:
        bundle.writestr("archive/data.warc.gz", content)
        bundle.writestr("pages/pages.jsonl", json_lines([{"text": GERMAN[0]}]))
    return buffer.getvalue()


def zstd_with_dictionary(records, is_packed):
    samples = [
        record(f"http://b.example/{n}", "2020-01-01", html([s]), packed=False)
        for n, s in zip(range(200), english(), strict=False)
    ]
    dictionary = zstd.train_dict(samples, 2000)
    stored = zstd.compress(dictionary.dict_content) if is_packed else dictionary.dict_content
    frames = (zstd.compress(record, zstd_dict=dictionary) for record in records)
    return b"\x5d\x2a\x4d\x18" + len(stored).to_bytes(4, "little") + stored + b"".join(frames)


FILES = {
    "a.warc.wet.gz": b"".join(wet_record(r["url"], r["text"]) for r in ROWS),
    "frames.warc.zst": b"".join(map(zstd.compress, RECORDS)),
    "whole.warc.zst": zstd.compress(b"".join(RECORDS)),
    "dictionary.warc.zst": zstd_with_dictionary(RECORDS, False),
    "packed dictionary.warc.zst": zstd_with_dictionary(RECORDS, True),
    "a.jsonl": json_lines(ROWS),
    "a.json.gz": gzip.compress(json_lines(ROWS)),
    "a.jsonl.zst": zstd.compress(json_lines(ROWS)),
    "a.JSONL.xz": lzma.compress(json_lines(ROWS)),
    "a.parquet": parquet(ROWS),
    "no suffix": gzip.compress(json_lines(ROWS)),
}


def read(path, data, start=None, columns=""):
    path.write_bytes(data)
    reader, start = Reader(None, 100_000), start or FilePlace(str(path), columns=columns)
    return list(reader.captures(reader.kind_of(str(path)), start, Origin(str(path))))


@pytest.mark.parametrize("name", FILES)
def test_a_file_keeps_its_urls_and_dates_and_is_read_on_from_any_place(tmp_path, name):
    captures = read(tmp_path / name, FILES[name])
    assert [(c.url, iso(c.date)) for c in captures] == [(u, "2020-01-01T00:00:00Z") for u in URLS]
    assert all(text.encode() in c.body for text, c in zip(TEXTS, captures, strict=True))
    for number, capture in enumerate(captures):
        place = FilePlace.load(capture.place)
        assert read(tmp_path / name, FILES[name], place) == captures[number:]
        assert Lookup(Reader(None, 100_000)).capture_at(place) == capture


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_cut_off_is_reported(tmp_path, name):
    *whole, last = read(tmp_path / name, FILES[name][:-25])
    assert "is damaged at" in str(last)
    assert all(isinstance(item, Capture) for item in whole)


@pytest.mark.parametrize(
    ("row", "columns"),
    [
        ({"content": TEXTS[0], "warc_headers": {"warc-target-uri": URLS[0], "warc-date": "2020-01-01T00:00:00Z"}}, ""),
        ({"text": TEXTS[0], "meta": {"warc_headers": {"warc-target-uri": URLS[0], "warc-date": "2020-01-01"}}}, ""),
        ({"f": "a.warc.gz", "u": URLS[0], "ts": "2020-01-01T00:00:00Z", "text": TEXTS[0]}, ""),
        ({"TEXT": TEXTS[0], "URL": URLS[0], "timestamp": "2020/01/01 00:00:00"}, ""),
        ({"text": "A title", "body": TEXTS[0], "at": {"link": URLS[0], "on": 1577836800}}, "body, url=at.link,Date=on"),
    ],
    ids=["OSCAR", "OSCAR on the hub", "HPLT", "CulturaX", "named"],
)  # fmt: skip
@pytest.mark.parametrize(("name", "write"), [("a.jsonl", json_lines), ("a.parquet", parquet)])
def test_the_usual_layouts_are_known_and_others_can_be_named(tmp_path, row, columns, name, write):
    [capture] = read(tmp_path / name, write([row]), columns=columns)
    assert (capture.body.decode(), capture.url) == (TEXTS[0], URLS[0])
    assert capture.date == datetime(2020, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("columns", "message"), [("", "--columns text=NAME, from: story"), ("stori", "mean 'story'")]
)
def test_a_missing_column_is_named(tmp_path, columns, message):
    with pytest.raises(CorpusError, match=message):
        read(tmp_path / "a.jsonl", json_lines([{"story": TEXTS[0]}]), columns=columns)


def test_a_bad_line_costs_only_itself(tmp_path):
    good = json_lines(ROWS).replace(b"\n", b"\r\n\r\n").split(b"\n", 2)
    data = b"\xef\xbb\xbf" + good[0] + b"\n{oops\n" + b'{"text": null}\n' + good[2]
    first, damage, *rest = read(tmp_path / "a.jsonl", data)
    assert "line 2: it is not a JSON object" in str(damage)
    assert [capture.url for capture in (first, *rest)] == URLS


@pytest.mark.parametrize(
    "value", ["03/04/2020", "soon", -5, 1e300, float("nan"), True, [], "9" * 5000]
)
def test_an_unclear_date_is_no_date(value):
    assert date_of(value) is None


@given(st.lists(st.binary(max_size=12).map(lambda data: data.replace(b"a", b"\n"))))
def test_lines_do_not_depend_on_the_blocks(blocks):
    expected = [line if len(line) <= 8 else None for line in b"".join(blocks).split(b"\n")]
    assert list(lines.lines_of(iter(blocks), 8)) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("unit", [f"{GERMAN[0]}\n", "日本語"])
def test_a_long_text_comes_whole_in_parts_of_its_own(tmp_path, unit, encoding):
    text = "".join(f"{n}{unit}" for n in range(450_000 // len(unit.encode())))
    parts = read(tmp_path / "book.txt", text.encode(encoding))
    assert "".join(part.body.decode() for part in parts) == text
    assert len({part.url for part in parts}) == len(parts) > 2
    assert str(tmp_path) not in parts[0].url


def test_a_stray_nul_does_not_cost_a_text_and_many_mark_a_binary_file(work, fresh):
    padded, binary = fresh(), fresh()
    work.write("in/padded.txt", f"\0{padded[0]}\n".encode() + bytes(500))
    work.write("in/binary.txt", b"\0\1" * 20 + binary[0].encode())
    assert "1 skipped" in work.replay("in").stderr
    assert work.sentences() == [padded[0]]


def test_a_folder_is_read_whole_and_its_other_files_are_counted(work, fresh):
    notes, rows = fresh(), fresh()
    work.write("in/a.wacz", wacz(gzip.compress(b"".join(RECORDS))))
    work.write("in/one/notes.txt", notes[0].encode("utf-16"))
    work.write("in/two/notes.txt", f"{notes[1]}\r\n{GERMAN[0]}".encode("cp1252"))
    work.write("in/rows.parquet", parquet([{"text": text} for text in rows]))
    for name in ("in/a.png", "in/b.png", "in/c.docx", "in/.git/d.txt"):
        work.write(name, GERMAN[1])
    assert "3 files of unsupported kinds (.png, .docx)" in work.replay("in").stderr
    expected = sorted({*TEXTS, *notes, *rows, GERMAN[0]})
    assert work.sentences() == expected
    work.write("in/rows.parquet", parquet([{"text": text} for text in rows]))  # A later time.
    assert "0 pages" in work.replay("in").stderr
    assert "8 pages" in work.run("rebuild", "-s", "CORPUS_WORKERS=1").stderr
    assert (work.sentences(), len(work.rows("documents"))) == (expected, 8)


def test_another_kind_and_a_bomb_each_cost_one_file(work):
    bomb = bytes(40_000_000)
    names = [
        work.write("photo.png", b"\x89PNG\r\n\x1a\n" + bytes(500)),
        work.write("zip.wacz", wacz(bomb, zipfile.ZIP_DEFLATED)),
        work.write("lines.jsonl.zst", zstd.compress(bomb)),
        work.write("good.jsonl", json_lines(ROWS)),
    ]
    message = work.refuses("replay", *names, "-s", "CORPUS_WORKERS=1")
    assert "photo.png is of an unsupported kind. These work: WARC, WET" in message
    assert (message.count("times its size"), message.count("damaged")) == (2, 0)
    assert work.sentences() == sorted(TEXTS)


def test_remote_files_and_a_list_of_paths_are_read(work, site):
    paths = [f"crawl-data/CC-MAIN-2024-10/segments/1.2/wet/{n}.warc.wet.gz" for n in range(2)]
    for path, text in zip(paths, SWISS, strict=False):
        site.pages[f"/{path}"] = Answer(wet_record(f"http://{len(text)}.example/", text))
    site.pages["/crawl-data/CC-MAIN-2024-10/wet.paths.gz"] = Answer(
        gzip.compress("\r\n".join(paths).encode())
    )
    site.pages["/a.wacz"] = ranged(wacz(record(URLS[0], "2020-01-01", html(SWISS[2:]))))
    site.pages["/a.parquet"] = ranged(parquet([{"text": GERMAN[0]}]))
    sources = [
        site.url + name
        for name in ("/crawl-data/CC-MAIN-2024-10/wet.paths.gz", "/a.wacz", "/a.parquet")
    ]
    work.replay(*sources, "--language", "gsw,deu")
    assert work.sentences() == sorted([*SWISS, GERMAN[0]])
    work.write("bad.paths", "../../etc/a.warc.gz\n")
    data = f"CORPUS_COMMON_CRAWL_DATA={site.url}"
    assert "line 1" in work.refuses("replay", "bad.paths", "-s", data, "-s", "CORPUS_WORKERS=1")


def test_a_wacz_of_wacz_files_gives_each_crawl(work):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as bundle:
        for number, text in enumerate(SWISS[:2]):
            bundle.writestr(
                f"{number}.wacz", wacz(record(URLS[number], "2020-01-01", html([text])))
            )
    work.replay(work.write("all.wacz", buffer.getvalue()), "--language", "gsw")
    assert work.sentences() == sorted(SWISS[:2])
    assert "damaged" in work.refuses("replay", work.write("cut.wacz", buffer.getvalue()[:-30]))


def test_escaped_line_breaks_part_paragraphs_unless_they_are_a_path(work, fresh):
    first, second = fresh()
    rows = [
        {"text": rf"{first}\n{second}"},
        {"text": r"The file is kept in the folder D:\new for now."},
    ]
    work.replay(work.write("rows.jsonl", json_lines(rows)))
    assert sorted(row["text"] for row in work.rows("documents")) == sorted(
        [f"{first}\n{second}", rows[1]["text"]]
    )


def test_reddit_dumps_give_threads_with_authors_dates_and_replies(work, fresh):
    title, opening, reply, answer = fresh(4)
    shared = {"subreddit": "boats", "link_id": "t3_a1"}
    submissions = [
        {"id": "a1", "subreddit": "boats", "author": "anna", "created_utc": 1577880000, "title": title,
         "selftext": opening, "url": "http://elsewhere.example/", "permalink": "/r/boats/comments/a1/x/"},
    ]  # fmt: skip
    comments = [
        {"id": "zz", "author": "[deleted]", "created_utc": "1577880060", "parent_id": "t3_a1",
         "body": f"&gt; {opening}\n\n![gif](giphy|abc)\n\n^(**{reply}**)"},
        {"id": "c2", "author": "beat", "created_utc": 1577880120.0, "parent_id": "t1_zz",
         "body": f"[{answer}](http://a.example/(b))", "permalink": "/r/boats/comments/a1/x/c2/"},
        {"id": "c3", "author": "cla", "created_utc": 1577880180, "body": "[removed]"},
    ]  # fmt: skip
    options = {zstd.CompressionParameter.window_log: 31}
    for name, rows in (
        ("RS_2020-01.zst", submissions),
        ("RC_2020-01.zst", [c | shared for c in comments]),
    ):
        packer = zstd.ZstdCompressor(options=options)
        work.write(f"in/{name}", packer.compress(json_lines(rows)) + packer.flush())
    work.replay("in", "--language", "eng")
    found = work.rows("documents")
    assert [(row["author"], row["published"][11:16], row["text"]) for row in found] == [
        ("anna", "12:00", f"{title}\n{opening}"),
        (None, "12:01", reply),
        ("beat", "12:02", answer),
    ]
    assert [row["reply_to"] for row in found] == [None, found[0]["id"], found[1]["id"]]
    assert (len({row["thread"] for row in found}), found[1]["quoted"]) == (1, [opening])


def test_the_dates_of_a_reddit_dump_are_not_taken_for_the_crawls(work, fresh):
    shared = {"subreddit": "boats", "link_id": "t3_a1", "author": "anna"}
    rows = [
        shared | {"id": f"c{n}", "created_utc": 1577880000 + 900 * n, "body": text}
        for n, text in enumerate(fresh(30))
    ]
    assert "Warning" not in work.replay(work.write("RC.jsonl", json_lines(rows))).stderr


def test_a_remote_wacz_of_small_archives_takes_few_requests(work, site):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as bundle:
        for number, each in enumerate(RECORDS):
            bundle.writestr(f"{number}.wacz", wacz(gzip.compress(each)))
    site.pages["/all.wacz"] = ranged(buffer.getvalue())
    work.replay(f"{site.url}/all.wacz")
    assert work.sentences() == sorted(TEXTS)
    assert len(site.asked()) <= 3
