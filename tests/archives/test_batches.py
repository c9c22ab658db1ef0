"""Rows go to the workers in batches, and nothing else changes."""

import json
import tracemalloc

import pytest
from support import SWISS, html, record

from corpusmith.sources.formats.files import Origin
from corpusmith.sources.formats.kinds import FileKind
from corpusmith.sources.places import FilePlace
from corpusmith.sources.reading import Reader

PARTS = """
import os, time
from pathlib import Path
from corpusmith import TextPipeline
from corpusmith.text.splitter import RuleSplitter

class Counting:
    corpus_pages = True
    def process_item(self, item):
        with open("items", "a") as file:
            print(item.url, file=file)
        return item
    def process_response(self, request, response):
        return self.process_item(response)

class Picky(TextPipeline):
    def process_text(self, draft):
        if "Crash" in draft.paragraphs[0]:
            os._exit(1)
        return 1 / ("Divide" not in draft.paragraphs[0])

class Greedy(RuleSplitter):
    def split(self, text):
        if "Hang" in text:
            time.sleep(1000)
        return super().split(text)
"""

CLOSES_EARLY = """
import asyncio

class Closing:
    @classmethod
    def from_crawler(cls, crawler):
        cls.crawler = crawler
        return cls()

    def open_spider(self):
        self.task = asyncio.create_task(self.close_once_started())

    async def close_once_started(self):
        while not hasattr(self.crawler.spider, "ledger"):
            await asyncio.sleep(0)
        await self.crawler.engine.close_spider_async(reason="enough")

    async def close_spider(self):
        await asyncio.sleep(1)
"""


def dump(work, texts):
    work.write("modules/parts.py", PARTS)
    return work.write("a.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))


@pytest.mark.slow
def test_the_users_parts_see_each_row_and_the_corpus_is_the_same(work, fresh):
    name = dump(work, fresh(300))
    work.replay(name, "--store", "plain.db")
    work.replay(
        name,
        "-s",
        'ITEM_PIPELINES={"parts.Counting": 1550}',
        "-s",
        'DOWNLOADER_MIDDLEWARES={"parts.Counting": 500}',
    )
    seen = (work.folder / "items").read_text().split()
    assert (len(seen), len(set(seen))) == (600, 300)
    assert work.rows("documents") == work.rows("documents", "plain.db")


def test_a_limit_on_the_number_of_pages_holds_for_rows(work, fresh):
    work.replay(dump(work, fresh(3000)), "-s", "CLOSESPIDER_PAGECOUNT=20")
    assert 0 < len(work.sentences()) < 1000


@pytest.mark.slow
def test_rows_that_are_read_while_the_spider_closes_wait_for_the_next_replay(work, fresh):
    work.write("modules/early.py", CLOSES_EARLY)
    rows = dump(work, texts := fresh(300))
    work.replay(rows, "-s", 'ITEM_PIPELINES={"early.Closing": 1}')
    assert len(work.sentences()) < len(texts)
    work.replay(rows, "-s", "ITEM_PIPELINES={}")
    assert work.sentences() == sorted(texts)


@pytest.mark.slow
def test_a_row_that_a_stage_fails_on_costs_only_itself_and_is_reported(work, fresh):
    before, after = fresh(200), fresh(200)
    name = dump(work, [*before, "Divide this row by nothing.", "Crash on this row.", *after])
    said = work.replay(name, "-s", 'ITEM_PIPELINES={"parts.Picky": 1150}').stderr
    assert work.sentences() == sorted(before + after)
    assert "give no text. Picky (parts.py, line 20): ZeroDivisionError" in said
    assert "2 failed" in said


@pytest.mark.slow
def test_a_page_that_hangs_in_the_first_look_costs_only_itself(work):
    work.write("modules/parts.py", PARTS)
    texts = [f"Hang {SWISS[0]}", SWISS[1]]
    name = work.write("a.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))
    work.replay(
        name, "-l", "gsw", "-s", "CORPUS_SPLITTER=parts.Greedy", "-s", "CORPUS_EXTRACT_TIMEOUT=3"
    )
    assert work.sentences() == [SWISS[1]]
    assert sorted(work.statuses().values()) == ["extracted", "failed"]


def test_a_header_without_an_end_takes_little_memory(tmp_path):
    good = record("http://a.example/", "2020-01-01", html(SWISS[:1]), packed=False)
    (path := tmp_path / "a.warc").write_bytes(b"WARC/1.0\r\nWARC-Type: " + b"x" * 30_000_000 + good)
    tracemalloc.start()
    damage, capture = Reader(None, 100_000).captures(
        FileKind.ARCHIVE, FilePlace(str(path)), Origin(str(path))
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "a header has no end" in str(damage)
    assert (capture.url, peak < 10_000_000) == ("http://a.example/", True)
