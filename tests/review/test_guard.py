"""Who may use the workbench."""

import socket

import httpx
import psutil
import pytest
from forum import archive
from support import html

from corpusmith.stores.rows import BanRow


@pytest.mark.slow
def test_only_its_own_pages_at_its_own_address_get_in(work, fresh, workbench):
    archive(work, {"/": html(wanted := fresh())})
    address = workbench()
    root, token, _ = address.rsplit("/", 2)
    forget = {"host": "forum.example", "confirmed": "forum.example"}
    with httpx.Client(trust_env=False, timeout=60) as client:
        for path in ("/", "/search?q=the", "/static/workbench.css", f"/{token[:-1]}/", "/é/"):
            assert client.get(root + path).status_code == 403
        assert client.get(address, headers={"Host": "127.0.0.1.evil.example"}).status_code == 421
        for headers in (
            {"Origin": "http://127.0.0.1:1"},
            {"Origin": "null"},
            {"Sec-Fetch-Site": "same-site"},
        ):
            assert client.post(f"{address}forget", data=forget, headers=headers).status_code == 403
        assert client.get(f"{address}forget", params=forget).status_code == 200
        assert client.post(f"{address}forget", data={"host": "forum.example"}).status_code == 303
        page = client.get(address)
        assert "default-src 'none'" in page.headers["Content-Security-Policy"]
        assert "set-cookie" not in page.headers
        for path in (
            "search?q=*",
            "search?q=a&min_probability=x",
            "words?published_since=1/2/3",
            "documents/x",
            "judge/sentence",
            "hits.csv?q=",
            "nowhere",
        ):
            assert client.get(address + path).status_code in (400, 404)
    with work.store() as store:
        assert (store.find(BanRow, {}), work.sentences()) == ([], sorted(wanted))
    port = int(root.rpartition(":")[2])
    sockets = (each for child in psutil.Process().children() for each in child.net_connections())
    assert {each.laddr.ip for each in sockets if each.laddr and each.laddr.port == port} == {
        "127.0.0.1"
    }


def test_a_port_that_is_taken_is_named_and_leaves_no_store(work):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port 0" in work.refuses("serve", "--port", taken.getsockname()[1])
    assert list(work.folder.iterdir()) == []
