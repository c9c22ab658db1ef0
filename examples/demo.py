"""Serve the bundled forum on loopback, crawl it for Swiss German, and show the corpus."""

import json
import os
import shlex
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

STORE = "demo.db"
ROWS = "demo.jsonl"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def corpusmith(*arguments: str) -> None:
    print(f"\n$ corpusmith {shlex.join(arguments)} --store {STORE}", flush=True)
    subprocess.run([sys.executable, "-m", "corpusmith", *arguments, "--store", STORE], check=True)


def main() -> None:
    for ending in ("", "-wal", "-shm"):
        Path(STORE + ending).unlink(missing_ok=True)
    handler = partial(QuietHandler, directory=str(Path(__file__).with_name("forum")))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        corpusmith("crawl", url, "--language", "gsw")
        server.shutdown()
    corpusmith("export", "sentences", "-o", ROWS)
    for line in Path(ROWS).read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        print(f"{row['published']}  {row['author']:15} {row['text']}")
    corpusmith("explain", f"{url}thema/3.html")
    command = shlex.quote(os.path.relpath(Path(sys.executable).with_name("corpusmith")))
    print("docs/tutorial.md goes on from here. To search and judge this corpus in a browser, run:")
    print(f"\n    {command} serve --store {STORE}")


if __name__ == "__main__":
    main()
