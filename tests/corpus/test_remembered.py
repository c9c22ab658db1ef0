"""The store remembers what decides which text it keeps."""

from support import AGAIN, GERMAN, html, record

BYLINE = "Posted by the owner of this blog on a rainy Monday."
RULES = 'CORPUS_SENTENCE_RULES={"byline": "^Posted by"}'
PIPELINES = """
import os
from corpusmith import TextPipeline

class Censor:
    def process_item(self, page):
        page.paragraphs = [text for text in page.paragraphs if "secret" not in text]
        return page

class InWorker(TextPipeline):
    def setup(self, settings):
        self.word = settings["BOT_NAME"]

    def process_text(self, draft):
        assert os.getsid(0) == os.getpid()
        draft.sentences = [s._replace(text=s.text.replace("The", self.word)) for s in draft.sentences]
"""


def test_a_crawl_keeps_to_the_settings_of_the_last_rebuild_until_they_are_changed(
    work, site, fresh
):
    site.pages["/"] = html([*(wanted := fresh()), BYLINE])
    work.crawl(site.url)
    work.run("rebuild", "-s", RULES, "-s", "CORPUS_STRAIGHTEN_QUOTES=1")
    site.pages["/"] = html([BYLINE, "She said “good morning” to all of her neighbours."])
    assert (
        "remembers: CORPUS_SENTENCE_RULES="
        in work.run("crawl", *AGAIN, "-s", "DOWNLOAD_DELAY=0").stderr
    )
    assert work.sentences() == sorted(
        [*wanted, 'She said "good morning" to all of her neighbours.']
    )
    work.run("rebuild", "-s", "CORPUS_SENTENCE_RULES={}")
    assert BYLINE in work.sentences()
    assert (work.status()["settings"], work.status()["earlier_settings"]) == (
        {"CORPUS_STRAIGHTEN_QUOTES": True},
        [],
    )


def test_an_edit_of_the_project_counts_unless_a_command_has_set_the_value(work, site):
    def threshold_after(*options, project=None):
        if project:
            work.write(
                "mine/mine/settings.py",
                f"CORPUS_MIN_PROBABILITY = {project}\n" + "#" * int(100 * project),
            )
        work.crawl(site.url, "--store", "../corpus.db", *options, cwd="mine")
        return work.status()["settings"]["CORPUS_MIN_PROBABILITY"]

    site.pages["/"] = html()
    work.run("init", "mine")
    assert [threshold_after(project=0.6), threshold_after(project=0.7)] == [0.6, 0.7]
    assert [threshold_after("-s", "CORPUS_MIN_PROBABILITY=0.9"), threshold_after()] == [0.9, 0.9]


def test_what_a_pipeline_removed_stays_out_also_in_the_next_run(work, site):
    work.write("modules/mine.py", PIPELINES)
    site.pages["/"] = html(["This is a secret sentence that must stay out."])
    work.crawl(site.url, "-s", 'ITEM_PIPELINES={"mine.Censor": 1150}')
    work.crawl(*AGAIN)
    assert work.sentences() == []
    (work.folder / "modules/mine.py").unlink()
    assert "The store remembers ITEM_PIPELINES" in work.refuses("crawl")


def test_a_user_s_stage_runs_in_the_workers(work, site):
    work.write("modules/mine.py", PIPELINES)
    site.pages["/"] = html(["The baker described the narrow bridge."])
    work.crawl(site.url, "-s", 'ITEM_PIPELINES={"mine.InWorker": 1250}', "-s", "BOT_NAME=Our")
    assert work.sentences() == ["Our baker described the narrow bridge."]


def test_a_rebuild_that_missed_pages_does_not_relabel_the_store(work, fresh):
    archive = record("http://a.example/", "2020-01-01", html(fresh() + GERMAN))
    work.replay(work.write("a.warc.gz", archive), "--language", "eng")
    (work.folder / "a.warc.gz").unlink()
    assert "unfinished" in work.run("rebuild", "--language", "deu").stderr
    assert (work.status()["language"], work.status()["unfinished_rebuild"]) == (
        ["deu", "eng"],
        True,
    )
    work.run("publish", "out")
    assert (
        "Some pages were processed with other values" in (work.folder / "out/README.md").read_text()
    )
    work.write("a.warc.gz", archive)
    work.run("rebuild")
    assert (work.status()["language"], work.status()["unfinished_rebuild"]) == (["deu"], False)
