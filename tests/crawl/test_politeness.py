import gzip
import ssl
from base64 import b64encode

import pytest
import trustme
from support import FAST, Answer, eventually, free_port, html, record, redirect

pytestmark = pytest.mark.slow


def test_the_default_pace_is_one_request_a_second_under_an_honest_name(work, site, fresh):
    site.fallback = html(fresh(), ["/a", "/b"])
    work.run("crawl", site.url)
    assert min(site.gaps()[1:]) > 0.7
    assert {hit.headers["User-Agent"].split("/")[0] for hit in site.hits} == {"Corpusmith"}
    assert all("Accept-Language" not in hit.headers for hit in site.hits)


def test_robots_txt_holds_after_a_redirect_and_for_our_own_name(work, site, fresh):
    site.fallback = html(fresh())
    site.pages["/robots.txt"] = redirect("/rules")
    site.pages["/rules"] = Answer(
        "User-agent: *\nDisallow: /\n\nUser-agent: Corpusmith\nDisallow: /no\nAllow: /no/yes",
        wait=0.3,
    )
    work.crawl(*(site.url + target for target in ("/no/1", "/no/2", "/no/yes", "/open")))
    assert sorted(site.asked()) == ["/no/yes", "/open", "/rules"]
    assert work.statuses(site)["/no/2"] == "blocked"


def test_nothing_is_fetched_while_robots_txt_fails(work, site, fresh):
    site.pages = {"/robots.txt": Answer(status=503), "/": html(fresh())}
    assert "robots.txt answered HTTP 503" in work.crawl(site.url, code=1).stderr
    assert site.asked() == []
    site.pages["/robots.txt"] = Answer(status=403)
    work.crawl()
    assert len(work.sentences()) == 2


def test_retry_after_pauses_the_whole_host(work, site, fresh):
    answers = iter([Answer(status=429, headers={"Retry-After": "2"})])
    site.pages = {
        "/": html(links=["/a", "/b"]),
        "/a": lambda hit: next(answers, html(fresh())),
        "/b": html(fresh()),
    }
    work.crawl(site.url, "-s", "DOWNLOAD_DELAY=0.3")
    assert site.asked()[1] == "/a"
    assert site.gaps()[3] > 1.9
    assert len(work.sentences()) == 4


def test_a_long_retry_after_is_left_to_a_later_run(work, site, fresh):
    site.pages = {
        "/": html(fresh(), ["/a"]),
        "/a": Answer(status=503, headers={"Retry-After": "3600"}),
    }
    work.crawl(site.url)
    work.crawl()
    assert site.asked() == ["/", "/a"]
    assert work.statuses(site)["/a"] == "queued"


def test_a_failing_host_gets_longer_rests_and_is_then_left(work, site, fresh):
    site.pages["/"] = html(fresh(), [f"/{n}" for n in range(40)])
    site.fallback = Answer(status=503)
    site.pages["/robots.txt"] = Answer(status=404)
    assert "left for later" in work.crawl(site.url, "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=1").stderr
    assert len(site.asked()) == 7
    assert site.gaps()[-1] > 7
    assert set(work.statuses().values()) == {"extracted", "queued"}


def test_slow_hosts_do_not_starve_a_quick_one(work, sites, fresh):
    quick, *slow = (sites() for _ in range(9))
    for site in (quick, *slow):
        site.pages["/robots.txt"] = Answer(status=404)
        site.pages["/"] = html(fresh(), [f"/{n}" for n in range(30 if site is quick else 4)])
        site.fallback = Answer(html(), wait=4)
    quick.fallback = lambda hit: html(fresh())
    work.crawl(*(site.url for site in (*slow, quick)))
    assert len(quick.asked()) == 31
    assert quick.hits[-1].time < max(site.hits[-1].time for site in slow)


@pytest.mark.parametrize("where", ["meta", "header"])
def test_robots_directives_are_obeyed(work, site, fresh, where):
    def page(directive, link):
        if where == "meta":
            return html(
                fresh(),
                [link],
                head=f'<META NAME="Robots" content="max-image-preview:none, {directive}">',
            )
        return Answer(
            html(fresh(), [link]), headers={"X-Robots-Tag": f"{directive}, otherbot: none"}
        )

    site.pages = {"/a": page("NOINDEX", "/after-a"), "/b": page("nofollow", "/after-b")}
    work.crawl(f"{site.url}/a", f"{site.url}/b")
    assert sorted(site.asked()) == ["/a", "/after-a", "/b"]
    assert {row["url"] for row in work.rows("sentences")} == {f"{site.url}/b"}


def test_a_certificate_that_nobody_vouches_for_is_refused(work, sites, fresh):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    site = sites(tls=context)
    site.pages["/"] = html(fresh())
    assert "certificate" in work.crawl(site.url, code=1).stderr
    assert site.hits == []
    work.env["SSL_CERT_FILE"] = work.write("authority.pem", authority.cert_pem.bytes())
    work.crawl(site.url)
    assert len(work.sentences()) == 2


def test_no_link_redirect_or_name_leads_to_another_private_host(work, sites, fresh):
    inner, site = sites(), sites()
    by_name, by_number = (
        f"http://{host}:{inner.server_port}/" for host in ("localhost", "2130706433")
    )
    site.pages = {
        "/": html(fresh(), [f"{by_name}name", f"{by_number}number", "/file"]),
        "/seed": redirect(f"{inner.url}/seed"),
    }
    site.pages["/file"] = redirect(
        (work.folder / work.write("secret.html", html(fresh()))).as_uri()
    )
    work.crawl(site.url, f"{site.url}/seed", "--scope", "web")
    assert inner.hits == []
    assert list(work.statuses().values()).count("blocked") == 4
    inner.pages["/name"] = html(fresh())
    work.crawl(f"{by_name}name")
    assert inner.asked() == ["/name"]


def test_a_page_past_the_size_limit_fails_alone(work, site, fresh):
    huge = html(["word " * 3_000_000])
    site.pages = {
        "/": html(fresh(), ["/plain", "/packed", "/deep", "/cut", "/image"]),
        "/plain": huge,
    }
    site.pages["/packed"] = Answer(
        gzip.compress(huge.encode()), headers={"Content-Encoding": "gzip"}
    )
    site.pages["/deep"] = "<div>" * 50_000
    site.pages["/cut"] = Answer(html(fresh())[:-30], headers={"Content-Length": 9999})
    site.pages["/image"] = Answer(b"\x89PNG", kind="image/png")
    work.crawl(site.url, "-s", "RETRY_TIMES=0")
    pages = work.pages(site)
    assert [pages[target]["status"] for target in site.pages] == [
        "extracted",
        *["failed"] * 4,
        "skipped",
    ]
    assert all(pages[target]["reason"] for target in list(site.pages)[1:])
    assert len(work.sentences()) == 2


def test_a_crawl_whose_seeds_all_fail_says_why(work, site, fresh):
    site.pages = {"/moved": redirect("/gone"), "/good": html(fresh())}
    message = work.crawl(f"{site.url}/moved", f"http://127.0.0.1:{free_port()}/", code=1).stderr
    assert "HTTP 404" in message
    assert "refused" in message
    work.crawl(f"{site.url}/moved", f"{site.url}/good", "-s", "RETRY_TIMES=0")


def test_a_seed_in_a_redirect_loop_counts_as_failed(work, site):
    site.pages = {"/": redirect("/b"), "/b": redirect("/")}
    assert "redirects to" in work.crawl(site.url, code=1).stderr


def test_any_server_error_is_retried_and_its_retry_after_outlasts_a_crash(work, site, fresh):
    site.pages = {
        "/": html(fresh(), ["/a"]),
        "/a": Answer(status=520, headers={"Retry-After": "100"}),
    }
    crawl = work.start("crawl", site.url, *FAST)
    eventually(lambda: site.asked("/a") and "retried" in work.pages(site)["/a"]["reason"])
    crawl.kill()
    assert "Nothing is due" in work.run("crawl", *FAST, "-s", "CORPUS_MAX_WAIT=5").stderr
    assert site.asked() == ["/", "/a"]


def test_a_very_long_crawl_delay_allows_one_page_a_run(work, site, fresh):
    site.pages = {"/robots.txt": "User-agent: *\nCrawl-delay: 600", "/": html(fresh(), ["/a"])}
    work.crawl(site.url)
    work.crawl()
    assert (site.asked(), len(work.sentences())) == (["/"], 2)


def test_no_page_is_lost_among_many_paced_hosts(work, sites, fresh):
    hosts, wanted = [sites() for _ in range(12)], []
    for site in hosts:
        for n in range(25):
            wanted += (text := fresh(1))
            site.pages[f"/{n}"] = html(text, [f"/{k}" for k in range(25)])
    work.crawl(*(f"{site.url}/0" for site in hosts), "-s", "DOWNLOAD_DELAY=0.15")
    assert work.sentences() == sorted(wanted)


@pytest.mark.parametrize("coding", ["identity", "gzip"])
def test_the_start_of_an_oversized_robots_txt_is_obeyed(work, site, fresh, coding):
    rules = b"User-agent: *\nDisallow: /no\n" + b"# filler\n" * 2_000_000
    site.fallback = html(fresh())
    site.pages["/robots.txt"] = Answer(
        gzip.compress(rules) if coding == "gzip" else rules, headers={"Content-Encoding": coding}
    )
    work.crawl(f"{site.url}/no", f"{site.url}/yes")
    assert site.asked() == ["/yes"]


ONE_SERVER = """
from twisted.internet import defer
from scrapy.resolver import CachingThreadedResolver

class Resolver(CachingThreadedResolver):
    def getHostByName(self, name, timeout=()):
        return defer.succeed("127.0.0.1")
"""


def test_hosts_that_share_an_address_share_ten_requests_a_second(work, site, fresh):
    work.write("modules/names.py", ONE_SERVER)
    site.pages["/"] = lambda hit: html(fresh())
    seeds = [f"http://h{n}.example:{site.server_port}/" for n in range(12)]
    work.run("crawl", *seeds, "-s", "TWISTED_DNS_RESOLVER=names.Resolver", "-s", "CORPUS_WORKERS=1")
    times = [hit.time for hit in site.hits]
    assert (len(times), len(work.sentences())) == (36, 24)
    assert min(b - a for a, b in zip(times, times[10:], strict=False)) > 1


def test_a_seed_s_password_goes_to_its_host_alone_and_is_never_kept(work, sites, fresh):
    site, other, wanted = sites(), sites(), fresh()
    good = "Basic " + b64encode(b"me:Ses@me42").decode()
    pages = {
        "/": html(wanted[:1], ["/a", "/b"]),
        "/a": html(wanted[1:]),
    }
    site.fallback = lambda hit: (
        pages.get(hit.target, redirect(other.url))
        if hit.headers["Authorization"] == good
        else Answer(status=401)
    )
    locked = site.url.replace("//", "//me:Ses%40me42@")
    shown = work.crawl(work.write("seeds.txt", locked), other.url, "-s", "LOG_LEVEL=DEBUG").stderr
    pages["/a.warc.gz"] = Answer(
        record(
            "http://you:Ses%40me42@a.example/",
            "2020-01-01",
            html(wanted),
            warc={"WARC-Record-ID": "<urn:a>"},
        )
    )
    shown += work.replay(f"{locked}/a.warc.gz", "-s", "LOG_LEVEL=DEBUG").stderr
    shown += work.refuses("crawl", locked.replace("http", "ftp")) + work.refuses(
        "forget", f"{locked}/a b"
    )
    assert (work.sentences(), "http://a.example/" in work.pages()) == (sorted(wanted), True)
    assert ("me42" in shown, b"me42" in work.bytes_on_disk()) == (False, False)
    assert {hit.headers["Authorization"] for hit in other.hits} == {None}
