import json
import subprocess
import sys

import pytest
import services
from support import Answer, as_json, free_port, html

pytestmark = pytest.mark.slow

APP = """
function show(text) { var p = document.createElement("p"); p.textContent = text; document.querySelector("main").appendChild(p); }
function get(url) {
  var request = new XMLHttpRequest();
  request.onload = function () { if (request.status == 200) show(JSON.parse(request.responseText).text); };
  request.open("GET", url);
  request.send();
}
get("/data"); get("/forbidden"); get("/away"); get("PRIVATE/data");
try { new WebSocket("PRIVATE/socket".replace("http", "ws")); } catch (error) {}
"""


@pytest.fixture(params=["splash", "playwright"])
def renderer(request, tmp_path):
    if request.param == "playwright":
        services.chromium()
        services.require_module("scrapy_playwright")
        yield "playwright", ()
    else:
        with services.splash(tmp_path) as url:
            yield "splash", ("-s", f"SPLASH_URL={url}")


def test_a_rendered_page_keeps_its_url_and_status_and_obeys_the_rules(work, sites, fresh, renderer):
    (name, options), site, private, (wanted,) = renderer, sites(), sites(), fresh(1)
    private.fallback = Answer(
        json.dumps({"text": fresh(1)[0]}), headers={"Access-Control-Allow-Origin": "*"}
    )
    loads = f'<script src="/app.js"></script><img src="{private.url}/image"><iframe src="{private.url}/frame"></iframe>'
    busy = iter([Answer(status=429)])
    site.pages = {
        "/robots.txt": "User-agent: *\nDisallow: /forbidden",
        "/": lambda hit: next(busy, html(links=["/gone"], body=loads)),
        "/app.js": Answer(APP.replace("PRIVATE", private.url), kind="text/javascript"),
        "/data": as_json({"text": wanted}),
        "/forbidden": as_json({"text": fresh(1)[0]}),
        "/away": Answer(status=302, headers={"Location": f"{private.url}/data"}),
    }
    work.crawl(
        *work.configure(sites=[{"base_url": site.url, "render": name, "delay_seconds": 0.5}]),
        *options,
    )
    assert [(row["text"], row["url"]) for row in work.rows("sentences")] == [
        (wanted, f"{site.url}/")
    ]
    assert work.pages(site)["/gone"]["reason"] == "HTTP 404 Not Found"
    assert sorted(site.asked()) == ["/", "/", "/app.js", "/away", "/data", "/gone"]
    assert min(site.gaps()[1:]) > 0.25
    assert private.hits == []
    work.run("rebuild")
    assert work.sentences() == [wanted]


@pytest.mark.parametrize("name", ["splash", "playwright"])
def test_a_renderer_that_is_down_leaves_the_pages_queued(work, site, name):
    services.require_module(f"scrapy_{name}")
    site.pages["/"] = html()
    broken = (
        "-s",
        f"SPLASH_URL=http://127.0.0.1:{free_port()}",
        "-s",
        'PLAYWRIGHT_LAUNCH_OPTIONS={"executable_path": "missing"}',
    )
    config = work.configure(routes=[{"regexes": [".*"], "extractors": [], "render": name}])
    assert "stay queued" in work.refuses("crawl", site.url, *config, *broken)
    assert work.statuses(site) == {"/": "queued"}


def test_scrapy_splash_still_needs_its_mend():
    services.require_module("scrapy_splash")
    done = subprocess.run(
        [sys.executable, "-c", "import scrapy_splash"], capture_output=True, text=True, check=False
    )
    assert "canonicalize_url" in done.stderr


LATE_APP = """
function ask(method, url, then) {
  var request = new XMLHttpRequest();
  request.onload = function () { if (request.status == 200) then(JSON.parse(request.responseText).text); };
  request.open(method, url);
  request.setRequestHeader("X-Api-Key", "public");
  request.send();
}
function show(text) { setTimeout(function () { document.querySelector("main").innerHTML = "<p>" + text; }, 1500); }
var sheet = document.createElement("link");
sheet.rel = "stylesheet";
sheet.href = "/route.css";
sheet.onload = function () { ask("GET", "/data", show); ask("POST", "/track?key=secret"); ask("GET", "/broken"); };
document.head.appendChild(sheet);
"""


def test_a_lazy_route_gets_its_style_sheet_its_headers_and_its_time(work, site, fresh, renderer):
    (name, options), (wanted,) = renderer, fresh(1)
    site.pages = {
        "/": html(body=f"<script>{LATE_APP}</script>"),
        "/data": lambda hit: as_json({"text": wanted}, 200 if hit.headers["X-Api-Key"] else 401),
    }
    profile = {"base_url": site.url, "render": name, "wait_for": "main > p"}
    work.crawl(*work.configure(sites=[profile]), *options)
    assert (work.sentences(), site.asked("/route")) == ([wanted], [])
    reason = work.pages(site)["/"]["reason"]
    assert f"{site.url}/track (POST is not sent)" in reason
    assert f"{site.url}/broken (HTTP 404)" in reason
    assert "nothing came" not in reason
    work.run("rebuild")
    assert work.pages(site)["/"]["reason"] == reason


def test_a_page_whose_data_is_unavailable_is_tried_again(work, site, fresh, renderer):
    (name, options), (wanted,) = renderer, fresh(1)
    script = APP.partition('get("/data")')[0] + 'get("/data");'
    site.pages = {"/": html(links=["/app"]), "/app": html(body=f"<script>{script}</script>")}
    site.pages["/data"] = as_json({}, 503)
    config = work.configure(sites=[{"base_url": site.url, "render": name}])
    work.crawl(*config, *options)
    page = work.pages(site)["/app"]
    assert (page["status"], "/data (HTTP 503)" in page["reason"]) == ("failed", True)
    site.pages["/data"] = as_json({"text": wanted})
    work.crawl(*config, *options)
    assert work.sentences() == [wanted]


def test_a_selector_that_never_matches_is_named_and_a_malformed_one_refused(work, site, renderer):
    name, options = renderer
    site.pages["/"] = html(["Loading."])
    route = {"regexes": [".*"], "extractors": [], "render": name}
    assert "not a CSS selector" in work.refuses(
        "crawl", site.url, *work.configure(routes=[route | {"wait_for": "p["}])
    )
    assert "must select an element" in work.refuses(
        "crawl", site.url, *work.configure(routes=[route | {"wait_for": "p::text"}])
    )
    work.crawl(site.url, *work.configure(routes=[route | {"wait_for": "#app"}]), *options)
    assert work.pages(site)["/"]["reason"] == "nothing came to match '#app'"


def test_each_hash_bang_seed_is_rendered_as_its_own_view(work, site, fresh):
    services.chromium()
    services.require_module("scrapy_playwright")
    views = {"#!/a": fresh(1)[0], "#!/b": fresh(1)[0]}
    script = f"<script>document.querySelector('main').innerHTML = '<p>' + {json.dumps(views)}[location.hash]</script>"
    site.pages["/"] = html(body=script)
    routes = [{"regexes": [".*"], "extractors": [{"name": "text"}], "render": "playwright"}]
    work.crawl(*(f"{site.url}/{view}" for view in views), *work.configure(routes=routes))
    found = {row["url"].removeprefix(f"{site.url}/"): row["text"] for row in work.rows("documents")}
    assert found == views
