"""Run `corpusmith` commands in forks of a process that has everything loaded.

Imports and models take a command and each of its workers over a second, which would be most of
the suite's time. Tests of signals, crashes and packaging start real processes instead.
"""

import atexit
import contextlib
import gc
import itertools
import json
import os
import pkgutil
import signal
import subprocess
import sys
import tempfile
import traceback
from functools import cache
from importlib import import_module
from pathlib import Path

_TIMEOUT = 150


@cache
def _server():
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return subprocess.Popen(
        [sys.executable, __file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=env,
    )


def run(arguments, cwd, env, stdin=""):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "0").write_text(stdin, encoding="utf-8")
        print(json.dumps([arguments, str(cwd), env, folder]), file=_server().stdin, flush=True)
        code = int(_server().stdout.readline())
        out, err = (Path(folder, name).read_text(encoding="utf-8") for name in "12")
    return subprocess.CompletedProcess(arguments, code, out, err)


def _die_after(transactions):
    from corpusmith.stores.sqlite import SqliteStore

    transact, begun = SqliteStore.transact, itertools.count()

    def counted(store, work):
        if not store.connection.in_transaction and next(begun) == transactions:
            os.kill(os.getpid(), signal.SIGKILL)
        return transact(store, work)

    SqliteStore.transact = counted


def _command(arguments, cwd, env, folder):
    from corpusmith.cli import main

    for number, flags in enumerate([os.O_RDONLY, *[os.O_WRONLY | os.O_CREAT | os.O_APPEND] * 2]):
        os.dup2(os.open(f"{folder}/{number}", flags), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv, sys.path[0] = ["corpusmith", *arguments], env["PYTHONPATH"]
    signal.alarm(_TIMEOUT)
    if limit := env.get("KILL_AFTER_TRANSACTIONS"):
        _die_after(int(limit))
    try:
        main()
    except SystemExit as ending:
        if isinstance(ending.code, str):
            print(ending.code, file=sys.stderr)
        return 1 if isinstance(ending.code, str) else ending.code or 0
    except BaseException:
        traceback.print_exc()
        return 1
    finally:
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()


def _load_everything():
    import corpusmith
    from corpusmith.extraction.html.main_text import bundled_classifier
    from corpusmith.language.detector import DefaultDetector

    names = [module.name for module in pkgutil.walk_packages(corpusmith.__path__, "corpusmith.")]
    names = [
        name
        for name in names
        if not any(word in name for word in ("__main__", "rendering", "testing"))
    ]
    for package in ("downloadermiddlewares", "extensions", "core.downloader.handlers"):
        found = pkgutil.iter_modules(
            import_module(f"scrapy.{package}").__path__, f"scrapy.{package}."
        )
        names += [
            module.name for module in found if not module.name.endswith(("telnet", "statsmailer"))
        ]
    for name in [*names, "twisted.internet.asyncioreactor"]:
        with contextlib.suppress(Exception):  # An extra is missing.
            import_module(name)
    assert "twisted.internet.reactor" not in sys.modules
    DefaultDetector().detect(["Das isch en Satz zum Ufwärme."])
    bundled_classifier()
    gc.freeze()


def _serve():
    _load_everything()
    with os.fdopen(os.dup(0), encoding="utf-8") as requests:
        for line in requests:
            if not (child := os.fork()):
                os._exit(_command(*json.loads(line)))
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    _serve()
