"""Each part of the workbench, in headless Chromium."""

import re
import zipfile
from subprocess import PIPE, Popen

import psutil
import pytest
import services
from forum import HOST, Post, archive, lookalikes, thread_page
from pyarrow import parquet
from support import FAST, GERMAN, Answer, eventually, free_port, html, record

pytestmark = pytest.mark.slow

HOSTILE = 'The boy wrote &lt;img src=x onerror="window.hacked=1"&gt; on the wall of the old school.'
ANY_SENTENCE = ("-s", 'CORPUS_SENTENCE_RULES={"code": null}')


@pytest.fixture
def page():
    services.require_module("playwright")
    from playwright.sync_api import expect, sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=services.chromium(),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"],
        )
        tab, faults = browser.new_page(), []
        expect.set_options(timeout=40_000)
        tab.set_default_timeout(40_000)
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        tab.on("request", lambda r: "//127.0.0.1:" in r.url or faults.append(r.url))
        tab.shows = lambda text, within="main": expect(tab.locator(within)).to_contain_text(text)
        yield tab
        browser.close()
    assert faults == []


def click(page, name):
    page.get_by_role("link", name=name, exact=True).or_(
        page.get_by_role("button", name=name, exact=True)
    ).first.click()


def press(page, key):
    page.locator(".verdicts button:enabled").first.wait_for()
    with page.expect_navigation():
        page.keyboard.press(key)


def search(page, query):
    page.get_by_role("searchbox").fill(query)
    with page.expect_navigation():
        page.get_by_role("searchbox").press("Enter")


def fits(page):
    return page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")


def test_an_empty_store_leads_to_a_first_crawl(work, site, fresh, workbench, page):
    site.pages["/"] = html([*(wanted := fresh(3)), GERMAN[0]])
    page.goto(workbench())
    for part, text in (
        ("Search", "no sentences yet"),
        ("Words", "no sentences yet"),
        ("Judge", "no kept sentence"),
        ("Doubtful sentences", "No doubtful sentence"),
        ("Teach", "You have 0"),
        ("Overview", "The store is empty"),
    ):
        click(page, part)
        page.shows(text)
    page.get_by_label("Web addresses").fill(site.url)
    page.get_by_label("Language to keep").fill("Inglish")
    click(page, "Add and crawl")
    page.shows("not an ISO 639")
    assert page.get_by_label("Web addresses").input_value() == site.url
    assert page.get_by_label("Language to keep").input_value() == "Inglish"
    page.get_by_label("Language to keep").fill("")
    click(page, "Add for later")
    assert page.locator("#languages option[value='English (eng)']").count() == 1
    page.get_by_label("Language to keep").fill("English (eng)")
    click(page, "Start the crawl")
    page.shows(re.compile("The crawl has finished.* 3 new sentences"))
    page.get_by_alt_text("Sentences over crawl date").wait_for()
    assert work.sentences() == sorted(wanted)
    click(page, "Change the language")
    page.get_by_label("Language to keep").fill("Deutsch")
    click(page, "Next")
    page.shows("which are 3 now")
    click(page, "Change and rebuild")
    page.shows("No crawl is running")
    assert work.sentences() == [GERMAN[0]]


def test_a_bad_seed_is_named_in_plain_words_and_can_be_removed(work, workbench, page):
    page.goto(workbench())
    typed = "1. htps://a.example/\n2. b.example, c.example\n/home/me/urls.json"
    page.get_by_label("Web addresses").fill(typed)
    page.get_by_label("Language to keep").fill("English")
    click(page, "Add for later")
    page.shows(re.compile("Line 1, .*mistyped.*Line 3, .*is not a web address", re.S))
    assert page.get_by_label("Web addresses").input_value() == typed
    assert page.get_by_label("Language to keep").input_value() == "English"
    page.get_by_label("Web addresses").fill(url := f"http://127.0.0.1:{free_port()}/")
    click(page, "Add and crawl")
    page.shows(f"{url}: its server accepts no connection", "[role=alert]")
    assert page.locator(".notice").count() == 0
    page.shows("failed: its server accepts no connection", ".seeds")
    page.get_by_label("Web addresses").fill("b.example")
    page.get_by_role("button", name="Remove").dblclick()
    page.shows("is no longer a seed")
    assert page.get_by_label("Web addresses").input_value() == "b.example"
    page.shows("The store is empty")
    assert work.rows("pages") == []


def test_a_tab_says_that_its_workbench_has_ended(work, site, fresh, page):
    site.fallback = lambda hit: Answer(html(fresh(1), [f"/page?{len(site.hits)}"]))
    command = ["corpusmith", "serve", "--no-browser"]
    with Popen(command, cwd=work.folder, env=work.env, stdout=PIPE, text=True) as server:
        try:
            page.goto(server.stdout.readline().strip())
            page.get_by_label("Web addresses").fill(site.url)
            click(page, "Add and crawl")
            page.shows("pages so far")
            (other := page.context.browser.new_page()).goto(f"{page.url}judge/random")
        finally:
            server.terminate()
    page.shows("The workbench has ended")
    assert page.locator(".running").count() == 0
    assert "has ended" in other.get_by_role("alert").inner_text()


def test_forgetting_announces_what_it_removes_and_the_host_can_come_back(
    work, fresh, workbench, page
):
    shared, own = fresh(2), fresh(3)
    archive(work, {"http://a.example/": html(shared + own)}, "2019-01-01")
    archive(work, {"http://b.example/": html(shared)})
    page.goto(workbench())
    for host, count, left in (("a.example", 3, r"b.example\s*1\s*2"), ("b.example", 2, "None")):
        page.get_by_role("row", name=host).get_by_role("link", name="Forget").click()
        page.shows(re.compile(rf"Sentences\s*{count}"))
        page.get_by_role("button", name=f"Forget {host}").dblclick()
        page.shows(f"Sentences removed: {count}")
        page.shows(re.compile(left), "#hosts")
    click(page, "Allow again")
    page.shows("b.example is allowed again. It has no seed")
    assert work.run("blacklist").stdout.split()[1:] == ["a.example"]


def test_a_running_crawl_is_watched_given_a_seed_and_kept_from_a_host(
    work, sites, fresh, workbench, page
):
    endless, other = sites(), sites()
    endless.fallback = lambda hit: Answer(html(fresh(1), [f"/page?{len(endless.hits)}"]), wait=0.2)
    other.pages["/"] = html(wanted := fresh(1))
    crawl = work.start("crawl", endless.url, "--language", "eng", *FAST)
    eventually(endless.asked)
    page.goto(workbench())
    page.shows("pages so far")
    page.get_by_label("Web addresses").fill(other.url)
    click(page, "Add to the crawl")
    page.shows("127.0.0.2", "#hosts")
    row = page.get_by_role("row", name="127.0.0.1")
    row.get_by_role("button", name="Exclude").click()
    assert crawl.wait(60) == 0
    page.shows("No crawl is running")
    asked = len(endless.hits)
    assert "Excluded hosts: 127.0.0.1" in work.crawl(endless.url).stderr
    assert len(endless.hits) == asked
    row.get_by_role("link", name="Forget").click()
    page.shows(re.compile(rf"Sentences\s*{len(work.sentences()) - 1}"))
    click(page, "Forget 127.0.0.1")
    page.shows("127.0.0.1 is forgotten")
    assert work.sentences() == wanted


def test_search_leads_to_the_thread_and_page_text_stays_text(work, fresh, workbench, page):
    texts = [*fresh(70), HOSTILE, GERMAN[0]]
    posts = [Post(n, f"user_{n % 3}", n % 27 + 1, text) for n, text in enumerate(texts, 1)]
    archive(
        work,
        {"/topic/1": thread_page(posts, "&lt;script&gt;window.hacked=1&lt;/script&gt;")},
        options=ANY_SENTENCE,
    )
    page.goto(workbench())
    click(page, "Search")
    search(page, "the")
    page.shows(re.compile(r"Hits 1 to 50 of \d+\s*· page 1 of \d"))
    page.shows(re.compile(r"Authors\s*3"))
    assert page.locator("#author-choices option[value=user_2]").count() == 1
    search(page, "bridge")
    page.go_back()
    page.wait_for_function("() => document.querySelector('[name=q]').value == 'the'")
    page.goto(f"{page.url}&start=9000")
    page.shows(re.compile(r"page (\d) of \1"))
    search(page, "the")
    page.shows("forum.example", ".by-host")
    assert len({mark.bounding_box()["x"] for mark in page.locator("mark").all()}) == 1
    click(page, "By the words after")
    page.locator("[aria-current=true]", has_text="after").wait_for()
    after = [text.split()[0].lower() for text in page.locator(".after").all_inner_texts()]
    assert after == sorted(after)
    click(page, "Further →")
    page.shows("Hits 51 to")
    page.get_by_text("Filters", exact=True).click()
    page.get_by_label("Author").fill("user_2")
    search(page, "the")
    assert set(page.locator(".concordance bdi").all_inner_texts()) == {"user_2"}
    with page.expect_download() as download:
        click(page, "Download")
    assert download.value.path().read_bytes().startswith(b"\xef\xbb\xbfleft,match,right")
    search(page, "oner*")
    page.locator("mark").click()
    page.shows('<img src=x onerror="window.hacked=1">', "#chosen")
    page.shows("dropped: German")
    assert page.locator(".own .byline a").get_attribute("href") == f"{HOST}/topic/1#m71"
    assert page.evaluate("() => window.hacked") is None
    page.get_by_text(GERMAN[0]).click()
    page.shows("Is this English?")
    press(page, "1")
    page.shows(GERMAN[0], ".kept#chosen")
    click(page, "← Back to the search")
    page.shows("onerror", "mark")
    page.get_by_label("Regular expressions").check()
    search(page, "(old")
    page.shows("is not a regular expression", "[role=alert]")
    search(page, "narr.w")
    click(page, "Collocations")
    page.shows("bridge", ".words tbody tr:first-child")
    click(page, "bridge")
    page.shows("Only hits within three words of bridge")
    page.shows("narrow", ".spellings")
    click(page, "Collocations")
    click(page, "Keywords")
    page.shows("onerror", ".words")
    click(page, "Words")
    page.shows("the", ".words tbody tr:first-child")


def test_hits_line_up_without_spaces_and_from_right_to_left_on_a_phone(work, workbench, page):
    texts = [
        "我们明天一起去北京看老朋友。",
        "北京的秋天是一年中最美的季节。",
        "Google ذهب الولد الصغير إلى المدرسة في الصباح الباكر.",
    ]
    work.replay(work.write("a.warc.gz", record(HOST, "2020-01-01", html(texts))))
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(address := workbench())
    click(page, "Search")
    search(page, "北京")
    assert len({mark.bounding_box()["x"] for mark in page.locator("mark").all()}) == 1
    page.shows("Hits 1 to 2 of 2")
    search(page, "المدرسة")
    before, mark, after = (
        page.locator(s).bounding_box()["x"] for s in (".before", "mark", ".after")
    )
    assert before > mark > after
    for path in ("search?q=北京", "", "words", "labels", "teach", "publish", "judge/random"):
        page.goto(address + path)
        assert fits(page), path
    page.set_viewport_size({"width": 360, "height": 420})
    box = page.locator(".verdicts").bounding_box()
    assert box["y"] + box["height"] <= 420


def test_keys_judge_and_undo_and_only_the_sample_counts(work, fresh, workbench, page):
    archive(work, {"/": html([*fresh(8), *GERMAN])})
    page.goto(workbench())
    click(page, "Judge")
    page.shows("Is this English?")
    for key in "1112":
        press(page, key)
    junk = page.locator(".sentence").inner_text()
    press(page, "3")
    page.shows("3 right in a random sample of 5")
    assert junk not in work.sentences()
    press(page, "u")
    page.shows(junk, ".sentence")
    page.shows("75.0% 95% interval 30.1% to 95.4%")
    for typed, advice in (("", "Type a lang"), ("Frnech", "neither a"), ("ja", "may be a verdict")):
        page.get_by_label("which other language").fill(typed)
        press(page, "Enter")
        page.shows(advice, ".error")
        page.shows(junk, ".sentence")
        assert page.get_by_label("which other language").input_value() == typed
    page.get_by_label("which other language").clear()
    page.get_by_label("which other language").press_sequentially("French")
    press(page, "Enter")
    click(page, "Doubtful sentences")
    page.shows("dropped: German")
    doubtful = page.locator(".sentence").inner_text()
    press(page, "1")
    assert doubtful in work.sentences()
    press(page, "u")
    page.shows(doubtful, ".sentence")
    press(page, "2")
    assert sorted(row["label"] for row in work.rows("labels")) == ["eng"] * 3 + [
        "fra",
        "und",
        "und",
    ]
    assert work.status()["precision"]["sample"] == 5


def test_teaching_shows_the_change_and_rebuilds_on_confirmation(work, fresh, workbench, page):
    good, strays = fresh(40), lookalikes(fresh, 40)
    archive(work, {f"/{n}": html([*good[n::20], *strays[n::20]]) for n in range(20)})
    ids = {row["text"]: row["id"] for row in work.rows("sentences")}
    page.goto(workbench())
    for texts, label, outcome in ((good, "eng", "does no better"), (strays, "junk", "does better")):
        work.run("label", work.write("l.csv", "".join(f"{ids[t]},{label}\n" for t in texts[:20])))
        click(page, "Teach")
        click(page, "Train on the labels")
        page.shows(outcome)
        assert page.get_by_role("button", name="Apply and rebuild").count() == (label == "junk")
    work.run("label", work.write("l.csv", f"{ids[strays[20]]},junk"))
    click(page, "Apply and rebuild")
    page.shows("have changed since")
    click(page, "Teach")
    click(page, "Train on the labels")
    page.shows("Sentences that it removes")
    removed = int(re.search(r"would remove: (\d+)", page.locator("main").inner_text())[1])
    assert (len(work.sentences()), removed > 15) == (59, True)
    click(page, "Apply and rebuild")
    page.get_by_role("progressbar").wait_for()
    page.shows(f"Sentences added: 0. Sentences removed: {removed}.")
    assert set(work.sentences()) >= set(good)
    assert len(work.sentences()) == 59 - removed
    click(page, "Go back to the earlier model")
    page.shows(f"Sentences added: {removed}. Sentences removed: 0.")
    assert len(work.sentences()) == 59


def test_an_interrupted_rebuild_is_finished_in_the_browser(work, fresh, workbench, page):
    archive(work, {"/": html([*fresh(), GERMAN[0]])})
    assert work.killed(2, "rebuild", "--language", "deu")
    page.goto(workbench())
    click(page, "Finish the rebuild")
    page.shows("The corpus is rebuilt")
    assert work.sentences() == [GERMAN[0]]


def test_a_second_press_and_a_second_tab_label_nothing_unseen(work, fresh, workbench, page):
    archive(work, {"/": html(fresh(8))})
    page.goto(address := f"{workbench()}judge/random")
    (other := page.context.browser.new_page()).goto(address)
    first = page.locator(".sentence").inner_text()
    press(page, "3")
    page.keyboard.press("3")
    click(other, "1 Right")
    assert "judged elsewhere" in other.get_by_role("alert").inner_text()
    assert [(row["text"], row["label"]) for row in work.rows("labels")] == [(first, "junk")]
    # New pages change which sentence is drawn next, but not which one comes back.
    archive(work, {"/more": html(fresh(200))})
    press(page, "u")
    page.shows(first, ".sentence")


def test_a_label_is_found_again_changed_restored_and_removed(work, fresh, workbench, page):
    archive(work, {"/": html(texts := fresh(3))})
    work.run(
        "label", work.write("l.csv", "".join(f"{r['id']},junk\n" for r in work.rows("sentences")))
    )

    def label():
        return {row["text"]: row["label"] for row in work.rows("labels")}.get(texts[0])

    page.goto(f"{workbench()}labels")
    search(page, texts[0].upper())
    click(page, "Change")
    click(page, "Read it in its thread")
    page.shows(texts[0], "#chosen")
    page.go_back()
    press(page, "1")
    assert label() == "eng"
    click(page, "U Undo")
    page.shows("Labels 1 to 1 of 1")
    assert label() == "junk"
    click(page, "Remove the label")
    page.shows("No label fits")
    assert (label(), work.sentences()) == (None, texts[:1])
    click(page, "U Undo")
    page.shows("Labels 1 to 1 of 1")
    assert (label(), work.sentences()) == ("junk", [])


def test_undo_straight_after_a_slip_takes_it_back(work, fresh, workbench, page):
    archive(work, {"/": html([*fresh(4), " and ".join(text[:-1] for text in fresh(5)) + "."])})
    page.set_viewport_size({"width": 1280, "height": 640})
    page.goto(f"{workbench()}judge/random")
    first, places = page.locator(".sentence").inner_text(), set()
    page.locator(".verdicts button:enabled").first.wait_for()
    with page.expect_request("**/undo"):
        page.evaluate(
            "() => [...'3u'].forEach((key) => document.body.dispatchEvent("
            "new KeyboardEvent('keydown', {key, bubbles: true})))"
        )
    page.wait_for_url("**/random?id=*")
    page.shows(first, ".sentence")
    assert work.rows("labels") == []
    for _ in range(5):
        box = page.locator(".verdicts").bounding_box()
        places.add(box["y"] + box["height"])
        press(page, "1")
    assert len(places) == 1
    assert max(places) <= 640


def test_a_hit_opens_the_version_of_an_article_that_had_it(work, fresh, workbench, page):
    texts = fresh(6)
    archive(
        work, {"/a": html([*texts[:5], "A zebra stood in the middle of the road."])}, "2019-01-01"
    )
    archive(work, {"/a": html(texts)}, "2020-01-01")
    page.goto(f"{workbench()}search?q=zebra")
    page.locator("mark").click()
    page.shows("A zebra stood", "#chosen")
    page.shows("its version of 2019-01-01")


def test_a_crawl_ends_with_the_workbench_that_started_it(work, site, fresh, page):
    site.fallback = lambda hit: Answer(html(fresh(1), [f"/page?{len(site.hits)}"]))
    command = ["corpusmith", "serve", "--no-browser"]
    with Popen(command, cwd=work.folder, env=work.env, stdout=PIPE, text=True) as server:
        try:
            page.goto(server.stdout.readline().strip())
            page.get_by_label("Web addresses").fill(site.url)
            click(page, "Add and crawl")
            page.shows("pages so far")
            [crawl] = psutil.Process(server.pid).children()
        finally:
            server.kill()
    eventually(lambda: not crawl.is_running() or crawl.status() == psutil.STATUS_ZOMBIE)
    assert work.status()["crawlers"] == []


def test_a_crawl_whose_seeds_mostly_failed_is_no_success(site, fresh, workbench, page):
    site.pages["/"] = html(fresh(2))
    page.goto(workbench())
    page.get_by_label("Web addresses").fill(f"{site.url}/\n{site.url}/a\n{site.url}/b")
    click(page, "Add and crawl")
    page.shows("2 of 3 seeds could not be read", "[role=alert]")


def test_a_dataset_with_forgotten_text_is_named_and_written_anew(work, fresh, workbench, page):
    gone, kept = fresh(3), fresh(3)
    archive(work, {"http://a.example/": html(gone), "http://b.example/": html(kept)})
    work.run("publish", "mine", "--no-pseudonyms")
    page.goto(workbench())
    page.get_by_role("row", name="a.example").get_by_role("link", name="Forget").click()
    page.shows("mine will still hold its text")
    click(page, "Forget a.example")
    page.shows("mine still holds text that was forgotten")
    work.write("mine/data/notes.csv", "mine")
    work.write("mine/README.md", "My card")
    click(page, "Write it anew")
    page.shows("The card that you had edited is now")
    assert (work.folder / "mine/data/notes.csv").read_text() == "mine"
    (work.folder / "mine/data/notes.csv").unlink()
    page.shows("The dataset is written")
    page.shows("It holds real names")
    for part, column in (("data", "text"), ("documents", "url")):
        values = parquet.read_table(work.folder / "mine" / part)[column].to_pylist()
        assert set(values) == (set(kept) if part == "data" else {"http://b.example/"})


def test_a_dataset_is_published_and_documents_are_downloaded(work, fresh, workbench, page):
    posts = [Post(n, f"user_{n}", n, text) for n, text in enumerate(fresh(4), 1)]
    archive(work, {"/topic/1": thread_page(posts)})
    page.goto(workbench())
    click(page, "Publish")
    page.get_by_label("Name of the folder").fill("../elsewhere")
    page.get_by_label("Mask email addresses").uncheck()
    click(page, "Write the dataset")
    page.shows("plain name")
    assert not page.get_by_label("Mask email addresses").is_checked()
    page.get_by_label("Name of the folder").fill("dataset")
    click(page, "Write the dataset")
    with page.expect_download() as download:
        click(page, "Download it as a ZIP file")
    assert "dataset/data/train.parquet" in zipfile.ZipFile(download.value.path()).namelist()
    page.get_by_label("What to download").select_option("documents.tei")
    page.get_by_label("With pseudonyms").check()
    with page.expect_download() as download:
        click(page, "Download")
    text = download.value.path().read_text()
    assert (text.count("<post "), "user_" in text) == (4, False)
