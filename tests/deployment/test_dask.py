import gzip
import subprocess

import psutil
import pytest
import services
from support import BIN, Answer, eventually, free_port, html, record, wet_record

from corpusmith.stores.base import count
from corpusmith.stores.locations import open_store
from corpusmith.stores.rows import PageRow

pytestmark = pytest.mark.slow


def test_losing_a_worker_loses_and_duplicates_nothing(work, site, mongodb, fresh):
    services.require_module("distributed")
    wanted, port = fresh(450), free_port()
    for part in range(3):
        records = (
            record(f"http://a.example/{n}", "2020-01-01", html([wanted[n]]))
            for n in range(part, 450, 3)
        )
        work.write(f"in/{part}.warc.gz", b"".join(records))
    address = f"tcp://127.0.0.1:{port}"
    assert "mongodb://" in work.refuses("replay", "in", "--dask", address)
    work.env["CORPUS_STORE"] = mongodb
    [listed] = fresh(1)
    open_store(mongodb, create=True).close()
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    with services.running(
        [BIN / "dask", "scheduler", "--port", port, *local], port, work.folder, work.env
    ):
        command = [BIN / "dask", "worker", address, "--nthreads", "1", "--no-nanny", *local]
        work.started += [
            subprocess.Popen(command, cwd=work.folder, env=work.env, stderr=subprocess.DEVNULL)
            for _ in range(2)
        ]
        doomed = psutil.Process(work.started[0].pid)
        replay = work.start("replay", "in", "--dask", address, "--language", "eng")
        with work.store() as store:
            eventually(lambda: count(store, PageRow, {}) and doomed.children(), 300)
        for process in (doomed, *doomed.children()):
            process.kill()
        assert replay.wait(400) == 0
        site.pages["/crawl-data/a.warc.wet.gz"] = Answer(wet_record("http://b.example/", listed))
        work.write("wet.paths.gz", gzip.compress(b"crawl-data/a.warc.wet.gz\n"))
        work.run(
            "replay",
            "wet.paths.gz",
            "--dask",
            address,
            "-s",
            f"CORPUS_COMMON_CRAWL_DATA={site.url}",
        )
    assert work.sentences() == sorted([*wanted, listed])
    assert len(work.rows("pages")) == work.status()["sentences"] == 451
