import itertools
import os
import subprocess
import uuid
from contextlib import closing

import pytest
import services
from hypothesis import settings
from support import ROOT, Site, Workplace, english

from corpusmith.stores.locations import open_store

os.environ["XDG_CACHE_HOME"] = str(ROOT / ".pytest_cache/user")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that need MongoDB are slow ones. They share one process, and so one server."""
    for item in items:
        if "mongodb_server" in item.fixturenames or "mongodb" in item.name:
            item.add_marker(pytest.mark.slow)
            if not item.get_closest_marker("xdist_group"):
                item.add_marker(pytest.mark.xdist_group("mongodb"))


@pytest.fixture
def work(tmp_path):
    workplace = Workplace(tmp_path)
    yield workplace
    for process in workplace.started:
        process.kill()
        process.wait()


@pytest.fixture
def sites():
    """Each call starts a site on a loopback address of its own."""
    started = []

    def start(**options):
        started.append(Site(f"127.0.0.{len(started) + 1}", **options))
        return started[-1]

    yield start
    for site in started:
        site.shutdown()
        site.server_close()


@pytest.fixture
def site(sites):
    return sites()


@pytest.fixture
def fresh():
    """fresh(n) gives n English sentences that the test has not had yet."""
    source = english()
    return lambda count=2: list(itertools.islice(source, count))


@pytest.fixture(scope="session")
def mongodb_server(tmp_path_factory):
    with services.mongod(tmp_path_factory.mktemp("mongodb")) as server:
        yield server


@pytest.fixture
def mongodb(mongodb_server):
    return mongodb_server[1].format(uuid.uuid4().hex)


def pytest_make_parametrize_id(val, argname):
    """Bodies make unreadable ids, and gzipped ones differ from one process to the next."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(params=["sqlite", "mongodb"])
def location(request, tmp_path):
    return (
        str(tmp_path / "a.db") if request.param == "sqlite" else request.getfixturevalue("mongodb")
    )


@pytest.fixture
def store(location):
    with closing(open_store(location, create=True)) as opened:
        yield opened


@pytest.fixture
def workbench(work):
    """Start the workbench, and return its address."""
    servers = []

    def start():
        command = ["corpusmith", "serve", "--no-browser"]
        servers.append(
            subprocess.Popen(
                command, cwd=work.folder, env=work.env, stdout=subprocess.PIPE, text=True
            )
        )
        return servers[-1].stdout.readline().strip()

    yield start
    for server in servers:
        with server:
            server.terminate()
        assert server.returncode == 0
