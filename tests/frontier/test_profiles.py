from itertools import pairwise

import pytest
from support import AGAIN, GERMAN, Answer, html

URL = 'def extract(response):\n    yield {"url": response.url}\n'


def profile(work, site, sources=({"pattern": "/"},), **rest):
    return work.configure(
        {"a": URL, "b": URL}, sites=[{"base_url": site.url, "sources": sources, **rest}]
    )


def test_weights_share_out_visits_and_an_empty_pattern_leaves_its_share(work, site):
    site.fallback = html()
    site.pages["/"] = html(links=[f"/{kind}/{n}" for kind in "xy" for n in range(80)])
    entities = [
        {"pattern": f"/{kind}/.*", "weight": weight}
        for kind, weight in zip("xyz", (3, 1, 50), strict=True)
    ]
    work.crawl(*profile(work, site, entities=entities))
    assert 57 <= sum(target.startswith("/x") for target in site.asked()[1:81]) <= 63
    assert len(site.asked()) == 161


def test_sources_give_links_only_and_can_come_first(work, site, fresh):
    for n in range(6):
        site.pages[f"/list/{n}"] = html(fresh(), [f"/list/{min(n + 1, 5)}", f"/item/{n}", "/other"])
    site.pages["/"] = html(links=["/list/0"])
    site.fallback = html()
    entities = [{"pattern": r"/item/\d", "extractors": ["a", "b"]}]
    work.crawl(
        *profile(
            work,
            site,
            [{"pattern": "/"}, {"pattern": r"/\w+/\d"}],
            entities=entities,
            source_first=True,
        )
    )
    assert [target[:5] for target in site.asked()] == ["/", *["/list"] * 6, *["/item"] * 6]
    assert work.sentences() == []
    assert [row["extractor"] for row in work.rows("records")] == ["a", "b"] * 6


def test_a_changed_profile_takes_effect_on_stored_urls(work, site):
    site.fallback = html()
    site.pages["/"] = html(links=["/x", "/y", "/z"])
    work.crawl(*profile(work, site, entities=[{"pattern": "/x"}, {"pattern": "/z"}]))
    site.hits.clear()
    work.crawl(
        *profile(work, site, entities=[{"pattern": "/x", "revisit_days": 0}, {"pattern": "/y"}])
    )
    assert sorted(site.asked()) == ["/x", "/y"]
    site.hits.clear()
    work.crawl(*AGAIN)
    assert sorted(site.asked()) == ["/", "/x", "/y"]


def test_the_charset_overrides_what_the_site_declares(work, site):
    site.pages["/"] = Answer(html(GERMAN).encode("cp1252"))
    work.crawl(*profile(work, site, [], charset="latin-1"), language="deu")
    assert work.sentences() == sorted(GERMAN)


@pytest.mark.slow
def test_the_longer_of_the_profile_delay_and_crawl_delay_holds(work, sites, fresh):
    own, robots = sites(), sites()
    for site, delay in ((own, 0.1), (robots, 1)):
        site.fallback = html(fresh(), ["/a", "/b"])
        site.pages["/robots.txt"] = f"User-agent: *\nCrawl-delay: {delay}"
    work.crawl(
        *work.configure(
            sites=[{"base_url": site.url, "delay_seconds": 0.5} for site in (own, robots)]
        )
    )
    for site, delay in ((own, 0.5), (robots, 1)):
        assert len(site.hits) == 5
        assert min(b.time - a.time for a, b in pairwise(site.hits[1:])) > 0.7 * delay
