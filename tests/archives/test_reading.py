import base64
import gzip
import hashlib
import zlib

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import html, record

from corpusmith.encoding.compression import zstd
from corpusmith.sources.capture import Capture
from corpusmith.sources.formats.warc import read_archive
from corpusmith.sources.places import Damage, FilePlace
from corpusmith.sources.reading import Lookup, Reader

BODIES = [html([f"Page {n} " + "says something " * 20 * n]).encode() for n in range(1, 5)]


def archive(packed):
    return [
        record(f"http://a.example/{n}", "2020-01-01", body, packed=packed)
        for n, body in enumerate(BODIES)
    ]


def blocks(data, size=100):
    return lambda offset: (data[at : at + size] for at in range(offset, len(data), size))


def read(data, largest=10_000):
    items = list(read_archive(FilePlace("f"), blocks(data), largest))
    return [item for item in items if isinstance(item, Capture)], [
        item for item in items if isinstance(item, Damage)
    ]


FORMS = {
    "plain": b"".join(archive(False)),
    "by record": b"".join(archive(True)),
    "whole": gzip.compress(b"".join(archive(False))),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_read_and_each_capture_is_found_again_by_its_place(tmp_path, form):
    captures, damage = read(FORMS[form])
    assert ([capture.body for capture in captures], damage) == (BODIES, [])
    (path := tmp_path / "a.warc").write_bytes(FORMS[form])
    lookup = Lookup(Reader(None, 10_000))
    for capture in captures + captures[::-1]:
        place = FilePlace.load(capture.place)._replace(file=str(path))
        assert lookup.capture_at(place).body == capture.body


@pytest.mark.parametrize("form", FORMS)
@given(st.data())
def test_a_cut_anywhere_gives_only_whole_records_and_is_reported(form, data):
    cut = data.draw(st.integers(1, len(FORMS[form]) - 1))
    captures, damage = read(FORMS[form][:cut])
    assert [capture.body for capture in captures] == BODIES[: len(captures)]
    if form != "whole":
        parts = archive(form == "by record")
        ends = [len(b"".join(parts[: n + 1])) for n in range(4)]
        assert len(captures) >= sum(end <= cut for end in ends)
        assert damage or any(end - 4 <= cut <= end for end in ends)
    else:
        assert damage


def test_a_cut_just_before_a_records_length_gives_no_empty_page():
    before, header, _ = archive(False)[0].partition(b"Content-Length: ")
    captures, damage = read(before + header)
    assert (captures, len(damage)) == ([], 1)


@pytest.mark.parametrize("form", FORMS)
def test_a_healthy_archive_is_read_whole_wherever_its_blocks_end(form):
    for size in range(1, 200):
        items = list(read_archive(FilePlace("f"), blocks(FORMS[form], size), 10_000))
        assert [getattr(item, "body", item) for item in items] == BODIES, size


@given(st.integers(20, 150))
def test_reading_goes_on_after_a_corrupt_member(position):
    parts = archive(True)
    parts[1] = parts[1][:position] + bytes([parts[1][position] ^ 0xFF]) + parts[1][position + 1 :]
    captures, damage = read(b"".join(parts))
    assert [capture.body for capture in captures] == [BODIES[0], *BODIES[2:]]
    assert [entry.place.offset for entry in damage] == [len(parts[0])]


def test_zeros_are_padding_at_the_end_and_damage_elsewhere():
    parts, zeros = archive(True), bytes(400)
    captures, damage = read(b"".join([parts[0], zeros, *parts[1:], zeros]))
    assert ([capture.body for capture in captures], len(damage)) == (BODIES, 1)


def test_a_short_record_does_not_swallow_the_next():
    parts = archive(False)
    captures, damage = read(b"".join([parts[0], parts[1][:-200], *parts[2:]]))
    assert ([capture.body for capture in captures], len(damage)) == ([BODIES[0], *BODIES[2:]], 1)


def chunked(body):
    return b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)


BODY, CHUNKED, GZIP = BODIES[3], {"Transfer-Encoding": "chunked"}, {"Content-Encoding": "gzip"}


@pytest.mark.parametrize(
    ("stored", "http"),
    [
        (chunked(BODY), CHUNKED),
        (BODY, CHUNKED),
        (gzip.compress(BODY), GZIP),
        (BODY, GZIP),
        (BODY, {"Content-Encoding": "br"}),
        (gzip.compress(BODY[:99]) + gzip.compress(BODY[99:]), GZIP),
        (zlib.compress(BODY), {"Content-Encoding": "deflate"}),
        (zstd.compress(BODY), {"Content-Encoding": "zstd"}),
        (chunked(gzip.compress(BODY)), CHUNKED | GZIP),
    ],
)
def test_bodies_are_decoded_even_under_a_stale_header(stored, http):
    assert read(record("http://a.example/", "2020-01-01", stored, http=http))[0][0].body == BODY


@pytest.mark.parametrize(
    ("stored", "options"),
    [
        (chunked(BODY)[:500], {"http": CHUNKED}),
        (gzip.compress(BODY)[:-20], {"http": GZIP}),
        (brotli.compress(BODY)[:-20], {"http": {"Content-Encoding": "br"}}),
        (zstd.compress(BODY)[:-20], {"http": {"Content-Encoding": "zstd"}}),
        (BODY[:500], {"http": {"Content-Length": len(BODY)}}),
        (BODY[:500], {"warc": {"WARC-Truncated": "length"}}),
        (gzip.compress(BODY * 100), {"http": GZIP}),
    ],
)
def test_half_a_page_or_an_oversized_one_has_no_body(stored, options):
    (capture,), _ = read(record("http://a.example/", "2020-01-01", stored, **options))
    assert (bool(capture.fault), capture.body) == (True, b"")


def test_arc_and_brotli_replay(work, fresh):
    one, two = fresh()
    version = b"1 0 test\nURL IP-address Archive-date Content-type Archive-length\n\n"
    http = b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + html([one]).encode()
    arc = b"filedesc://a.arc 0.0.0.0 20050101000000 text/plain %d\n%s\n" % (len(version), version)
    work.write(
        "in/a.arc",
        arc + b"http://a.example/ 0.0.0.0 20050102030405 text/html %d\n%s\n" % (len(http), http),
    )
    work.write(
        "in/b.warc.gz",
        record(
            "http://b.example/",
            "2020-01-01",
            brotli.compress(html([two]).encode()),
            http={"Content-Encoding": "br"},
        ),
    )
    work.replay("in")
    assert {row["text"]: row["crawl_date"] for row in work.rows("sentences")} == {
        one: "2005-01-02T03:04:05Z",
        two: "2020-01-01T00:00:00Z",
    }


def test_a_changed_record_in_a_file_gzipped_whole_does_not_come_out():
    signed = []
    for whole in archive(False):
        head, _, rest = whole.partition(b"\r\n\r\n")
        digest = base64.b32encode(hashlib.sha1(rest[:-4]).digest())
        signed.append(b"%b\r\nWARC-Block-Digest: sha1:%b\r\n\r\n%b" % (head, digest, rest))
    changed = b"".join(signed).replace(b"Page 2", b"Pagf 2")
    captures, damage = read(gzip.compress(changed))
    assert [capture.body for capture in captures] == BODIES[:1]
    assert "digest" in damage[0].reason
