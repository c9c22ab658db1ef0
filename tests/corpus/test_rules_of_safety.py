"""Random histories against a simple model. They check three rules of docs/architecture.md:

- A link in scope is never thrown away, and only the user's hold lasts.
- A worse answer never replaces a stored page.
- What a person decided outlasts everything else.
"""

import itertools
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from support import AGAIN, FAST, Answer, Site, Workplace, english, html

from corpusmith.stores.rows import PageRow

PATHS = ["/a", "/b", "/c", "/d"]
BYLINE = "Posted by the owner of this blog on a rainy Monday."
OUTAGES = [" ", "<title>503 Service Unavailable</title>", Answer(status=404), html()]
OPT_OUTS = ["<meta name=robots content=noai>", "<meta name=tdm-reservation content=1>"]
paths, kills = st.sampled_from(PATHS), st.none() | st.integers(0, 9)


class History(RuleBasedStateMachine):
    """`must` has the sentences that the corpus needs to hold for each path, `may` those it can."""

    @initialize()
    def crawl_once(self):
        self.folder = tempfile.TemporaryDirectory()
        self.work, self.site = Workplace(Path(self.folder.name)), Site("127.0.0.1")
        self.sentences, self.copies = english(), itertools.count()
        self.online, self.must, self.may, self.stored = {}, {}, {}, {}
        self.forgotten, self.opted_out, self.has_rule = set(), set(), False
        self.site.pages["/"] = html(links=PATHS)
        for path in PATHS:
            self.must[path], self.may[path] = set(), set()
            self.edit(path)
        self.work.crawl(self.site.url)
        self.saw_the_site(whole=True)

    def teardown(self):
        self.site.shutdown()
        self.site.server_close()
        self.folder.cleanup()

    def completes(self, kill, *arguments):
        if kill is None:
            return bool(self.work.run(*arguments))
        return not self.work.killed(kill, *arguments)

    def saw_the_site(self, whole):
        for path in set(PATHS) - self.forgotten:
            if path in self.opted_out:
                self.must[path], self.stored[path] = set(), None
                self.may[path] = set() if whole else self.may[path]
            elif texts := self.online[path]:
                self.may[path] |= set(texts)
                self.must[path] |= set(texts) if whole else set()
                self.stored[path] = texts if whole else None

    @rule(path=paths)
    def edit(self, path):
        if path not in self.opted_out:
            self.online[path] = list(itertools.islice(self.sentences, 2))
            self.site.pages[path] = html([*self.online[path], *[BYLINE] * self.has_rule], ["/"])

    @rule(path=paths, outage=st.sampled_from(OUTAGES), kill=kills)
    def crawl_during_an_outage(self, path, outage, kill):
        if path not in self.opted_out:
            self.online[path], self.site.pages[path] = None, outage
        self.crawl(kill)

    @rule(path=paths, tag=st.sampled_from(OPT_OUTS), kill=kills)
    def crawl_after_an_opt_out(self, path, tag, kill):
        self.opted_out.add(path)
        self.site.pages[path] = html([next(self.sentences)], head=tag)
        self.crawl(kill)

    @rule(kill=kills)
    def crawl(self, kill):
        self.saw_the_site(whole=self.completes(kill, "crawl", *FAST, *AGAIN))

    @rule(path=paths, kill=st.none() | st.integers(1, 2))
    def forget(self, path, kill):
        self.completes(kill, "forget", f"{self.site.url}{path}?utm_source=mail")
        self.work.run("status")
        on_disk = self.work.bytes_on_disk(self.store_name)
        assert not any(text.encode() in on_disk for text in self.may[path])
        self.forgotten.add(path)
        self.must[path], self.may[path], self.stored[path] = set(), set(), None

    @rule(kill=kills)
    def rebuild_with_a_rule(self, kill):
        options = () if self.has_rule else ("-s", 'CORPUS_SENTENCE_RULES={"byline": "^Posted by"}')
        self.has_rule |= self.completes(kill, "rebuild", *FAST, *options)

    @rule(kill=st.none() | st.integers(0, 15))
    def move_to_a_copy(self, kill):
        name = f"copy-{next(self.copies)}.db"
        if not self.completes(kill, "copy", self.store_name, name):
            self.work.run("copy", self.store_name, name)
        self.work.env["CORPUS_STORE"] = str(self.work.folder / name)

    @property
    def store_name(self):
        return Path(self.work.env.get("CORPUS_STORE", "corpus.db")).name

    @invariant()
    def the_store_agrees_with_the_model(self):
        rows, pages = self.work.rows("sentences"), self.work.pages(self.site)
        for path in PATHS:
            kept = {row["text"] for row in rows if row["url"] == self.site.url + path}
            assert self.must[path] <= kept <= self.may[path]
            assert self.stored[path] in (None, pages[path]["sentences"])
        with self.work.store() as store:
            never_due = {
                row.url.removeprefix(self.site.url) for row in store.find(PageRow, {"due": None})
            }
        assert never_due == self.forgotten


TestHistory = pytest.mark.slow(History.TestCase)
TestHistory.settings = settings(
    max_examples=6,
    stateful_step_count=10,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
