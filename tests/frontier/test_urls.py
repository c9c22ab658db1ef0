import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpusmith.crawl.addresses import is_public
from corpusmith.errors import CorpusError
from corpusmith.frontier.url_filter import DefaultUrlFilter
from corpusmith.http.headers import retry_after
from corpusmith.sources.seeds import pasted_seeds, read_seeds
from corpusmith.urls.logins import Logins
from corpusmith.urls.parsing import canonical, pattern_of, resolve, url_key
from corpusmith.urls.threads import place_of

SITE = "http://a.example"
fix = DefaultUrlFilter().filter
targets = st.text("ab/?&=%2Ffé;#. ", max_size=30).map(lambda target: resolve(f"{SITE}/{target}"))


@pytest.mark.parametrize(
    ("link", "url"),
    [
        (" ../x y\n#top", f"{SITE}/x%20y"),
        ("\\\\B.example:80\\p", "http://b.example/p"),
        ("//bücher.example", "http://xn--bcher-kva.example/"),
        ("?q=%2F%zz", f"{SITE}/dir/page?q=%2F%zz"),
        ("javascript:go()", None),
        ("file:///notes.html", None),
        ("http://[broken", None),
    ],
)
def test_links_resolve_as_in_a_browser(link, url):
    assert resolve(link, f"{SITE}/dir/page") == url


def test_a_query_is_sent_in_the_encoding_of_its_page():
    assert resolve("/ü?q=ü", SITE, "cp1252") == f"{SITE}/%C3%BC?q=%FC"


@pytest.mark.parametrize(
    ("target", "fixed"),
    [
        ("/t?id=4&utm_source=x&fbclid=1", "/t?id=4"),
        ("/t?PHPSESSID=abc&id=4", "/t?id=4"),
        ("/t?s=0123456789abcdef0123456789abcdef&t=4", "/t?t=4"),
        ("/t;jsessionid=A1B2?x=%2F+y", "/t?x=%2F+y"),
        ("/index.php?PHPSESSID=abc;topic=4.0", "/index.php?topic=4.0"),
        ("/(S(abcdefghij0123456789abcd))/page.aspx", "/page.aspx"),
        ("/story?sid=1234&s=mountains&session=2019", "/story?sid=1234&s=mountains&session=2019"),
        ("/2020/02/02/02/post", "/2020/02/02/02/post"),
        ("/photo.JPG?size=2", None),
        ("/a/b/a/b/a/b/c", None),
    ],
)
def test_the_filter_drops_noise_and_keeps_the_rest(target, fixed):
    assert fix(SITE + target) == (fixed and SITE + fixed)


def test_one_url_has_one_key():
    assert url_key(f"{SITE}/%7euser?b=%c3%a4&a=1") == url_key(f"{SITE}/~user?a=1&b=%C3%A4")
    assert url_key(f"{SITE}/a%2Fb") != url_key(f"{SITE}/a/b")
    assert url_key(f"{SITE}/?a=1&a=2") != url_key(f"{SITE}/?a=2&a=1")


@given(targets)
def test_filtering_twice_changes_nothing_more(url):
    fixed = fix(url)
    assert fixed is None or fix(fixed) == fixed
    assert canonical(url).startswith(f"{SITE}/")
    assert pattern_of(url).startswith("/")


@pytest.mark.parametrize(
    ("target", "pattern"),
    [
        ("/thread/12/print", "/thread/#/print"),
        ("/members/someone", "/members/*"),
        ("/a-long-title", "/*"),
        ("/index.php?u=7&action=profile", "/index.php?action=profile&u"),
        ("/calendar?month=3", "/calendar?month"),
    ],
)
def test_urls_fall_into_patterns(target, pattern):
    assert pattern_of(SITE + target) == pattern


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.2",
        "10.1.2.3",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "::1",
        "fd00::1",
        "::ffff:127.0.0.1",
        "64:ff9b::7f00:1",
        "224.0.0.1",
    ],
)
def test_an_address_that_is_not_public_is_known_as_such(address):
    assert not is_public(address)
    assert is_public("93.184.216.34")


def test_retry_after_is_read_as_seconds_or_as_a_date():
    assert [
        retry_after(value) for value in (b" 7 ", None, "soon", "Wed, 21 Oct 2015 07:28:00 GMT")
    ] == [7, 0, 0, 0]
    assert retry_after("Fri, 01 Jan 2100 00:00:00 GMT") > 1000


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "seeds.txt",
            "\ufeff# mine\r\n  HTTP://A.example/x,y  # first\r\n\r\nhttp://b.example#top",
        ),
        ("seeds.txt", "My sites\n\nhttp://a.example/x,y\thome\nhttp://b.example/\tblog\n"),
        ("seeds.csv", 'url,name\n"http://a.example/x,y",A\nhttp://b.example/,B\n,\n'),
        (
            "seeds.csv",
            'Note,URL\n"see\nhttp://c.example/ too","http://a.example/x,y"\nB,http://b.example/\n',
        ),
        ("seeds.txt", "name;url\nA;http://a.example/x,y\nB;http://b.example/\n"),
    ],
)
def test_seed_files_are_read_as_people_save_them(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_seeds(str(tmp_path / name), Logins()) == [f"{SITE}/x,y", "http://b.example/"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a.example\nhttp://b.example", "line 1"),
        (b"http://a.example\nftp://b.example", "line 2"),
        (b"# none", "no URL"),
        ("http://a.example".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_seed_file_is_named(tmp_path, data, message):
    (tmp_path / "seeds.txt").write_bytes(data)
    with pytest.raises(CorpusError, match=message):
        read_seeds(str(tmp_path / "seeds.txt"), Logins())


PATH_PIECES = ["/", "/", "-", "17", "a", "p", "page", "seite", "post", "msg", "comment", "topic", "www.", ".html"]  # fmt: skip


@given(st.lists(st.sampled_from(PATH_PIECES), max_size=8), st.booleans())
def test_a_fragment_does_not_change_the_place_of_a_url(pieces, has_posts):
    url = f"https://www.a.example/{''.join(pieces)}"
    assert place_of(url, None, has_posts) == place_of(f"{url}#top", None, has_posts)


@pytest.mark.parametrize(
    "pasted",
    [
        "http://a.example/t/4，http://b.example/",
        "1、http://a.example/t/4\n2、http://b.example/。",
        "1) http://a.example/t/4.\nhttp://b.example/\u200e",
    ],
)
def test_a_pasted_list_may_have_the_punctuation_of_any_script(pasted):
    assert pasted_seeds(pasted) == ["http://a.example/t/4", "http://b.example/"]
