"""A crawl of a known forum asks for its lists and threads, and later for what has changed."""

import re
import time
from datetime import UTC, datetime, timedelta

import pytest
from support import AGAIN, Answer, english, html

from corpusmith.stores.rows import PageRow
from corpusmith.values.dates import DAY

THREADS_A_LIST, POSTS_A_PAGE = 25, 5


class Forum:
    """Model-written pages in FluxBB's markup. A list has the threads with the newest posts first."""

    def __init__(self, site, threads, boards=3):
        self._texts, self._time, self._boards = english(), datetime(2021, 3, 14, tzinfo=UTC), boards
        self.threads = {number: [] for number in range(1, threads + 1)}
        self.posts = []
        for number in self.threads:
            self.reply(number, 7 if number % 10 == 1 else 2)
        site.pages = {"/": self._index, "/viewforum.php?*": self._list}
        site.pages["/viewtopic.php?*"] = self._thread

    def reply(self, thread, posts=1):
        for _ in range(posts):
            self._time += timedelta(minutes=7)
            self.posts.append(next(self._texts))
            self.threads[thread].append((len(self.posts), self._time, self.posts[-1]))

    def _index(self, hit):
        row = '<div class="tclcon"><h3><a href="viewforum.php?id={0}">Board {0}</a></h3></div>'
        return self._page("punindex", "Forum", "".join(map(row.format, range(self._boards))))

    def _list(self, hit):
        board, page = self._place(hit)
        threads = [number for number in self.threads if number % self._boards == board]
        threads.sort(key=lambda number: self.threads[number][-1], reverse=True)
        rows = "".join(map(self._row, threads[(page - 1) * THREADS_A_LIST :][:THREADS_A_LIST]))
        pager = self._pager(f"viewforum.php?id={board}", page, len(threads), THREADS_A_LIST)
        return self._page("punviewforum", f"Board {board}", f"{pager}<table>{rows}</table>")

    def _row(self, thread):
        post, written, _ = self.threads[thread][-1]
        return (
            f'<tr><td><div class="tclcon"><a href="viewtopic.php?id={thread}">Topic {thread}</a>'
            f'</div></td><td><a href="viewtopic.php?pid={post}#p{post}">{written:%F %T}</a></td></tr>'
        )

    def _thread(self, hit):
        if "pid=" in hit.target:
            return Answer("A permalink", 404)
        thread, page = self._place(hit)
        posts = self.threads[thread]
        boxes = "".join(
            f'<div class="blockpost" id="p{post}"><h2><a href="viewtopic.php?pid={post}#p{post}">'
            f'{written:%F %T}</a></h2><div class="postleft"><dl><dt><a href="profile.php?id={post % 7}">'
            f'member{post % 7}</a></dt></dl></div><div class="postmsg"><p>{text}</p></div></div>'
            for post, written, text in posts[(page - 1) * POSTS_A_PAGE :][:POSTS_A_PAGE]
        )
        pager = self._pager(f"viewtopic.php?id={thread}", page, len(posts), POSTS_A_PAGE)
        return self._page("punviewtopic", f"Topic {thread}", pager + boxes)

    def _place(self, hit):
        number, page = re.search(r"id=(\d+)(?:&p=(\d+))?", hit.target).groups()
        return int(number), int(page or 1)

    def _pager(self, url, page, entries, each):
        more = f'<a rel="next" href="{url}&p={page + 1}">Next</a>' * (page * each < entries)
        return f'<p class="pagelink">{more}</p>'

    def _page(self, kind, title, body):
        tools = '<a href="userlist.php">Users</a> <a href="search.php">Search</a>'
        return (
            f'<html><title>{title}</title><body><div id="{kind}">{tools}{body}</div></body></html>'
        )


def let_days_pass(work, days):
    with work.store() as store:
        pages = store.find(PageRow, {})
        for page in pages:
            page.crawl_date = page.crawl_date and page.crawl_date - days * DAY
        store.transact(lambda: store.put(pages))
    work.crawl("-s", "DEPTH_LIMIT=99")  # Another setting makes the crawl plan all visits anew.


def test_only_lists_threads_and_their_next_pages_are_fetched(work, site):
    forum = Forum(site, threads=30, boards=1)
    summary = work.crawl(site.url).stderr
    assert work.sentences() == sorted(forum.posts)
    assert len(site.asked()) == 1 + 2 + 30 + 3
    assert "Requests: 36, of which 33 gave new text" in summary
    followed = work.run("explain", f"{site.url}/viewtopic.php?id=4").stdout
    assert "yes: a layout or a pager names it" in followed
    assert "no: it is a tool" in work.run("explain", f"{site.url}/profile.php?id=1").stdout


@pytest.mark.slow
def test_ten_new_posts_in_300_threads_take_at_most_30_requests(work, site):
    forum = Forum(site, threads=300)
    work.crawl(site.url)
    for thread in range(1, 300, 31):
        forum.reply(thread)
    site.hits.clear()
    let_days_pass(work, 8)
    assert work.sentences() == sorted(forum.posts)
    assert len(site.asked()) <= 30


@pytest.mark.slow
def test_an_unchanged_page_is_extracted_again_only_by_a_changed_extractor(work, site):
    site.pages["/"] = html(list(english())[:3])
    source = "def extract(response):\n    open('calls', 'a').write('{0}')\n    yield {{'n': {0}}}"
    options = work.configure({"count": source.format(1)}, fallback="count")
    work.crawl(site.url, *options)
    work.crawl(*AGAIN, *options)
    time.sleep(1)  # Python tells that a module has changed by its time, in whole seconds.
    work.crawl(*AGAIN, *work.configure({"count": source.format(2)}, fallback="count"))
    assert len(site.asked()) == 3
    assert (work.folder / "calls").read_text() == "12"
    assert work.records() == [{"n": 2}]


def test_an_unchanged_page_still_opts_out(work, site):
    site.pages["/"] = page = html(list(english())[:3])
    work.crawl(site.url)
    site.pages["/"] = Answer(page, headers={"X-Robots-Tag": "noai"})
    work.crawl(*AGAIN)
    assert work.sentences() == []
