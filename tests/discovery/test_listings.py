import gzip
import re

from support import Answer, html

XML = "application/xml"


def sitemap(entries, root="urlset", entry="url"):
    items = "".join(
        f"<{entry}><loc> {url} </loc><lastmod>{date}</lastmod></{entry}>"
        for url, date in entries.items()
    )
    return f'\ufeff<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</{root}>'


def test_the_sitemaps_of_robots_txt_are_followed_and_a_newer_lastmod_makes_a_page_due(
    work, sites, fresh
):
    site, outside = sites(), sites()
    site.fallback = lambda hit: html(fresh())
    site.pages["/robots.txt"] = f"Sitemap: {site.url}/index.xml\nSitemap: {outside.url}/map.xml"
    site.pages["/index.xml"] = Answer(
        sitemap({f"{site.url}/1.xml.gz": ""}, "sitemapindex", "sitemap"), kind=XML
    )

    def publish(**dates):
        entries = {f"{site.url}/{name}": date for name, date in dates.items()} | {
            f"{outside.url}/x": ""
        }
        site.pages["/1.xml.gz"] = Answer(
            gzip.compress(sitemap(entries).encode()), kind="application/gzip"
        )
        site.hits.clear()

    publish(same="2020-01-01", changed="2020-01-01")
    work.crawl(site.url)
    assert len(work.sentences()) == 6
    publish(same="2020-01-01", changed="2020-01-02T10:00:00+01:00", added="nonsense")
    work.crawl()
    assert sorted(site.asked()) == ["/1.xml.gz", "/added", "/changed", "/index.xml"]
    assert outside.hits == []


def test_rss_and_atom_feeds_work_as_seeds(work, site, fresh):
    site.fallback = lambda hit: html(fresh())
    site.pages["/rss"] = Answer(
        "<rss><channel><item><title>A & B</title><link>/one?utm_source=rss</link></item></channel></rss>",
        kind="text/xml",
    )
    site.pages["/atom"] = (
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="two"/><updated>2020-01-01T00:00:00Z</updated></entry></feed>'
    )
    work.crawl(f"{site.url}/rss", f"{site.url}/atom")
    assert {row["url"] for row in work.rows("sentences")} == {f"{site.url}/one", f"{site.url}/two"}


def test_entities_and_oversized_files_are_refused(work, site, fresh):
    entities = '<!DOCTYPE x [<!ENTITY a "aaaaaaaa"><!ENTITY b "&a;&a;&a;&a;">]>'
    site.pages["/map"] = Answer(
        f"{entities}<urlset><url><loc>{site.url}/&b;</loc></url></urlset>", kind=XML
    )
    site.pages["/feed"] = Answer(
        f"{entities}<rss><channel><item><link>/&b;</link></item></channel></rss>", kind=XML
    )
    site.pages["/bomb"] = Answer(
        gzip.compress(b"<urlset>" + b" " * 60_000_000), kind="application/gzip"
    )
    message = work.crawl(*(site.url + target for target in site.pages), code=1).stderr
    assert set(re.findall(r"/(map|feed)\b.*declares XML entities", message)) == {"map", "feed"}
    assert "larger than" in message
    assert sorted(site.asked()) == sorted(site.pages)
