"""Servers and pages as they are, and not as the standards would have them."""

import gzip
import json
import ssl

import pytest
import trustme
from support import FAST, GERMAN, Answer, html, redirect

from corpusmith.extraction.listings import read_listing

pytestmark = pytest.mark.slow

COOKIE = {"Set-Cookie": "seen=1; Path=/"}


@pytest.mark.parametrize("detour", ["/", "/check"])
def test_a_site_that_insists_on_its_cookie_is_crawled_in_every_run(work, sites, fresh, detour):
    site, other = sites(), sites()
    site.pages["/check"] = Answer(status=302, headers={"Location": "/", **COOKIE})
    turned_away = Answer(
        status=302, headers={"Location": detour} | (COOKIE if detour == "/" else {})
    )
    site.pages["/"] = lambda hit: html(fresh()) if hit.headers["Cookie"] else turned_away
    other.pages["/"] = Answer(html(), wait=0.5)
    work.crawl(site.url, other.url)
    work.crawl("-s", "CORPUS_REVISIT_DAYS=0")
    assert len(work.sentences()) >= 4
    assert not any(hit.headers["Cookie"] for hit in other.hits)


def test_a_loop_with_cookies_ends(work, site, fresh):
    site.pages = {"/": html(fresh(), ["/a"]), "/b": redirect("/a")}
    site.pages["/a"] = Answer(status=302, headers={"Location": "/b", **COOKIE})
    work.crawl(site.url)
    assert len(site.asked()) <= 6


def test_headers_that_lie_or_lead_on(work, site, fresh):
    page = html(
        whole := fresh(), body="<iframe src=/inner></iframe><iframe src=//ads.invalid/></iframe>"
    )
    site.pages = {
        "/": Answer(headers={"Refresh": "0; url=/script"}),
        "/script": "<noscript><meta http-equiv=refresh content='0;URL=/long'></noscript>",
        "/long": Answer(page, headers={"Content-Length": len(page) + 40}),
        "/inner": Answer(html(fresh())[:-30], headers={"Content-Length": 999}),
    }
    work.crawl(site.url, "--scope", "web", "-s", "RETRY_TIMES=0")
    assert work.sentences() == sorted(whole)
    assert (len(work.rows("pages")), work.pages(site)["/inner"]["reason"]) == (
        4,
        "its body is cut off",
    )


def test_a_sitemap_may_be_large_and_on_the_host_that_robots_txt_names(work, sites, fresh):
    site, other = sites(), sites()
    site.pages = {
        "/": html(),
        "/a": html(texts := fresh()),
        "/robots.txt": f"Sitemap: {other.url}/map",
    }
    entries = f"<url><loc>{site.url}/a</loc></url>{' ' * 50_000}"
    other.pages["/map"] = Answer(
        gzip.compress(f"<urlset>{entries}</urlset>".encode()), headers={"Content-Encoding": "gzip"}
    )
    work.crawl(
        other.url + "/named-so-that-its-private-address-is-allowed",
        site.url,
        "-s",
        "DOWNLOAD_MAXSIZE=9000",
    )
    assert work.sentences() == sorted(texts)


def test_a_sitemap_written_like_html():
    locations = [
        "/?a=1&b=2",
        "/?a=1&amp;copy=2",
        "/gr&uuml;n",
        "<![CDATA[/?c=1&d=2]]>",
        "/?a&nosuch;",
    ]
    body = "".join(f"<url><loc>{location}</loc></url>" for location in locations)
    assert [url[16:] for url in read_listing("http://a.example/", f"<urlset>{body}</urlset>".encode(), 0)] == [
        "/?a=1&b=2", "/?a=1&copy=2", "/gr%C3%BCn", "/?c=1&d=2", "/?a&nosuch;",
    ]  # fmt: skip


def test_text_is_found_wherever_the_page_keeps_it_and_comes_out_whole(work, site):
    first, second, third = GERMAN
    paragraphs = "".join(
        f"<p>{text} Das steht so im Bericht der Gemeinde an alle Haushalte.</p>" for text in GERMAN
    )
    body = json.dumps({"@type": "NewsArticle", "articleBody": "\n".join(GERMAN * 2)})
    pages = {
        "latin": Answer(html(GERMAN).encode("cp1252"), kind="text/html"),
        "xhtml": Answer(html(GERMAN, head='<script src="a.js"/>'), kind="application/xhtml+xml"),
        "noscript": html(body=f"<noscript>{paragraphs}</noscript>", links=["#"] * 400),
        "json-ld": html(head=f'<script type="application/ld+json">{body}</script>'),
        "notes": html(
            [
                f'{first}<a href="#fn1">1</a> {second}',
                third.replace(
                    " ",
                    '<label></label><input><span class="sidenote">Am Rand steht mehr.</span> ',
                    1,
                ),
                'Wenn <img class="latex" alt="x^2 + 1"> wächst, wird auch die Fläche grösser.',
                "Bitte schreiben Sie uns bis Freitag an <a>[email&#160;protected]</a> oder rufen Sie an.",
            ],
            body="<div class=newsletter><p>Bestellen Sie heute unseren Newsletter.</p></div>",
        ),
    }
    site.pages = {f"/{name}": page for name, page in pages.items()}
    work.run("crawl", *(site.url + path for path in site.pages), *FAST)
    found = {
        path: {s for s in row["sentences"] if "Bericht" not in s}
        for path, row in work.pages(site).items()
    }
    assert found == {path: set(GERMAN) for path in site.pages}


def test_a_missing_intermediate_certificate_gets_advice_that_works(work, sites, fresh):
    root, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    intermediate = root.create_child_ca()
    leaf = intermediate.issue_cert("127.0.0.1")
    context.load_cert_chain(
        work.folder
        / work.write("leaf.pem", leaf.private_key_pem.bytes() + leaf.cert_chain_pems[0].bytes())
    )
    site = sites(tls=context)
    site.pages["/"] = html(texts := fresh())
    work.env["SSL_CERT_FILE"] = str(work.folder / work.write("ca.pem", root.cert_pem.bytes()))
    assert "intermediate certificate" in work.crawl(site.url, "-s", "RETRY_TIMES=0", code=1).stderr
    work.write("ca.pem", root.cert_pem.bytes() + intermediate.cert_pem.bytes())
    work.crawl(site.url)
    assert work.sentences() == sorted(texts)
