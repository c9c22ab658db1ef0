import csv
import json

import pytest
from support import html

FILTERS = """
from corpusmith import ResourceFilter

def note(text):
    with open("calls.txt", "a") as file:
        print(text, file=file)

class First(ResourceFilter):
    def __init__(self, options):
        super().__init__(options)
        note("built")
    def setup(self): note("setup")
    def finish(self): note("finish")
    def shutdown(self): note("shutdown")
    def apply(self, resource):
        resource.extra["order"] = ["first"]
        return self.options["word"]
    def callback(self, resource):
        if resource.url.endswith("bad"):
            raise ValueError("no")
        resource.records[0].data["text"] = self.options["text"]
        resource.links = [link for link in resource.links if "unwanted" not in link]

class Beside(ResourceFilter):
    def callback(self, resource):
        resource.records.clear()
        resource.links.clear()

class Last(ResourceFilter):
    def callback(self, resource):
        original = resource.extra["original"]
        resource.records[0].data.update({"order": resource.extra["order"], "was": original["records"][0].data["text"]})
"""
EXTRACTOR = 'def extract(response):\n    yield {"text": response.css("p::text").get(), **response.meta["filters"]}'


def test_filters_run_in_order_and_may_change_the_result_unless_parallel(work, site, fresh):
    before, after = fresh()
    site.fallback = html([before], ["/unwanted", "/bad"])
    work.write("modules/filters.py", FILTERS)
    filters = [
        {"class": "filters.First", "name": "mine", "options": {"word": "hello", "text": after}},
        {"class": "filters.Beside", "parallel": True},
        {"class": "filters.Last"},
    ]
    site.pages["/bad"] = html([before])
    work.crawl(site.url, *work.configure({"x": EXTRACTOR}, fallback="x", resource_filters=filters))
    assert work.records() == [
        {"text": after, "mine": "hello", "Last": None, "order": ["first"], "was": before}
    ]
    assert work.sentences() == [after]
    assert site.asked() == ["/", "/bad"]
    assert work.pages(site)["/bad"]["reason"] == "resource filter mine: ValueError: no"


def test_setup_and_finish_bracket_each_crawl_of_a_process(work, sites):
    site, engine = sites(), sites()
    site.pages["/"] = html()
    work.write("modules/filters.py", FILTERS.replace("resource.records[0].data", "{}"))
    config = work.configure(
        resource_filters=[{"class": "filters.First", "options": {"word": 1, "text": ""}}]
    )
    work.crawl(site.url, *config, "--rounds", "2", "--searxng", engine.url)
    assert (work.folder / "calls.txt").read_text().split() == [
        "built",
        *["setup", "finish"] * 2,
        "shutdown",
    ]


@pytest.mark.parametrize("target", ["links.jsonl", "links.csv", "links.db"])
def test_new_links_are_saved_where_the_user_chooses(work, site, fresh, target):
    site.fallback = lambda hit: html(fresh(), ["/", "/a", "/b"])
    saving = {"class": "corpusmith.SaveResourcesFilter", "options": {"to": target}}
    work.crawl(site.url, *work.configure(resource_filters=[saving]))
    if target.endswith("db"):
        rows = work.rows("pages", target)
    else:
        lines = (work.folder / target).read_text().splitlines()
        rows = csv.DictReader(lines) if target.endswith("csv") else map(json.loads, lines)
    assert [row["url"] for row in rows] == [f"{site.url}/a", f"{site.url}/b"]
