"""Start the real services on loopback. tests/install-services installs them."""

import os
import platform
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress
from importlib.util import find_spec

import pytest
from support import ROOT, eventually, free_port

SERVICES = ROOT / ".services"


def require(name, present):
    if not present:
        leave = pytest.fail if os.environ.get("REQUIRE_SERVICES") else pytest.skip
        leave(f"{name} is not installed; `make test-all` sets it up")


def require_module(*names):
    for name in names:
        require(name, find_spec(name))


def chromium():
    path = shutil.which("chromium")
    require("Chromium", path)
    return path


def listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
        return True
    return False


@contextmanager
def running(command, port, folder, env=None):
    with (folder / f"{port}.log").open("ab") as log:
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=env,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        eventually(lambda: process.poll() is not None or listens(port), 180)
        assert process.poll() is None, (folder / f"{port}.log").read_text()[-3000:]
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def mongod(folder, replica_set=True):
    """Yield the process and a URI with {} for the database."""
    prefix, port = SERVICES / "mongodb", free_port()
    require("MongoDB", (prefix / "bin/mongod").exists())
    require_module("pymongo")
    import pymongo

    command = [
        prefix / "bin/mongod",
        "--dbpath",
        folder,
        "--bind_ip",
        "127.0.0.1",
        "--port",
        port,
        "--nounixsocket",
    ]
    command += [
        "--setParameter",
        "diagnosticDataCollectionEnabled=false",
        *["--replSet", "rs0"] * replica_set,
    ]
    if platform.machine() != "x86_64":
        command = [
            "qemu-x86_64-static",
            "-cpu",
            "max",
            "-L",
            prefix / "x86_64-conda-linux-gnu/sysroot",
            *command,
        ]
    uri = f"mongodb://127.0.0.1:{port}/{{}}?directConnection=true"
    with running(command, port, folder) as process:
        if replica_set:
            with pymongo.MongoClient(uri.format("admin")) as client:
                client.admin.command(
                    "replSetInitiate",
                    {"_id": "rs0", "members": [{"_id": 0, "host": f"127.0.0.1:{port}"}]},
                )
                eventually(lambda: client.admin.command("hello")["isWritablePrimary"])
        yield process, uri


@contextmanager
def splash(folder):
    require("Splash", (SERVICES / "splash/ready").exists())
    require_module("scrapy_splash")
    port = free_port()
    command = [
        SERVICES / "splash/bin/python",
        "-m",
        "splash.server",
        "--ip",
        "127.0.0.1",
        "--port",
        port,
    ]
    command += ["--disable-xvfb", "--disable-ui", "--browser-engines", "webkit"]
    env = os.environ | {"QT_QPA_PLATFORM": "offscreen", "QTWEBENGINE_DISABLE_SANDBOX": "1"}
    with running(command, port, folder, env):
        yield f"http://127.0.0.1:{port}"


@contextmanager
def pywb(folder, archive):
    """Serve an archive as the collection "test", and yield its CDX API."""
    tools, port = SERVICES / "pywb/bin", free_port()
    require("pywb", (tools / "wayback").exists())
    # pywb's URL parser would download the public suffix list. This sends it to a closed port.
    nowhere = f"http://127.0.0.1:{free_port()}"
    env = os.environ | {"https_proxy": nowhere, "HTTPS_PROXY": nowhere}
    for arguments in (["init", "test"], ["add", "test", archive]):
        subprocess.run(
            [tools / "wb-manager", *arguments], cwd=folder, env=env, check=True, capture_output=True
        )
    with running([tools / "wayback", "-b", "127.0.0.1", "-p", port], port, folder, env):
        yield f"http://127.0.0.1:{port}/test/cdx"
