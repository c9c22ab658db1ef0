"""New sentences a request on a simulated web, against breadth-first order under the same budget.

docs/performance.md describes the simulation.
"""

import json
import random
import subprocess
import sys
import tempfile
from collections import deque
from pathlib import Path

from harness import NO_DELAY, hosts, measure, sentences, serve, small_page, verdict

HOSTS = hosts(200)
PAGES = 300
BUDGET = 3000
_ORDER = random.Random(0).sample(HOSTS, len(HOSTS))
# The share of a host's content pages that are in the target language.
SHARES = (
    dict.fromkeys(HOSTS, 0.005)
    | dict.fromkeys(_ORDER[:10], 0.7)
    | dict.fromkeys(_ORDER[10:30], 0.11)
)
FORUMS = set(_ORDER[::3])


def is_target(host: str, number: int) -> bool:
    return random.Random(f"{host} {number}").random() < SHARES[host]


def page(host: str, target: str) -> tuple[list[str], list[str], list[str]]:
    """Return a page's target sentences, its other sentences and its links."""
    path, _, query = target.partition("?")
    kind = path.split("/")[1]
    number = int(path.split("/")[2]) if path != "/" else 0
    traps = host in FORUMS
    if kind in ("", "list"):
        links = [f"/post/{n}" for n in range(20 * number, min(20 * number + 20, PAGES))]
        links += [f"/list/{number + 1}"] * (20 * number + 20 < PAGES)
        links += [f"/list/{number}?sort={order}" for order in ("date", "title", "views")] * traps
        return [], [], links + ["/calendar/0"] * traps
    if kind in ("post", "print"):
        links = [f"/print/{number}", f"/member/{number}", f"/login/0?next={number}"] * traps
        links += [f"/post/{(number * 7 + step) % PAGES}" for step in (1, 2)]
        if is_target(host, number):
            return sentences(f"{host} {number}", 8), [], links
        return [], sentences(f"{host} {number}", 8, "deu"), links
    return [], [], [f"/{kind}/{number + 1}"] if not query else []


def breadth_first() -> float:
    queue = deque((host, "/") for host in HOSTS)
    seen = set(queue)
    found = set()
    for _ in range(BUDGET - len(HOSTS)):  # Each host's robots.txt costs a request too.
        host, target = queue.popleft()
        texts, _, links = page(host, target)
        found.update(texts)
        new = [(host, link) for link in dict.fromkeys(links) if (host, link) not in seen]
        queue += new
        seen.update(new)
    return len(found) / BUDGET


def answer(host: str, target: str) -> str:
    wanted, others, links = page(host, target)
    return small_page(wanted + others, links)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, serve(HOSTS, answer) as port:
        Path(folder, "seeds.txt").write_text("".join(f"http://{host}:{port}/\n" for host in HOSTS))
        measure(
            folder,
            "crawl",
            "seeds.txt",
            "--language",
            "eng",
            "-s",
            f"CLOSESPIDER_PAGECOUNT={BUDGET}",
            *NO_DELAY,
        )
        command = [sys.executable, "-m", "corpusmith", "status", "--json"]
        status = json.loads(subprocess.check_output(command, cwd=folder))
    requests = len(HOSTS) + sum(
        n for name, n in status["pages"].items() if name not in ("queued", "held")
    )
    ours = status["sentences"] / requests
    theirs = breadth_first()
    share = sum(is_target(host, n) for host in HOSTS for n in range(PAGES)) / len(HOSTS) / PAGES
    print(f"{share:.1%} of the content pages are in the target language; {requests} requests made")
    verdict(
        (
            f"{ours:.2f} new sentences a request, breadth-first {theirs:.2f}: "
            f"{ours / theirs:.1f} times",
            ours >= 3 * theirs,
        )
    )


if __name__ == "__main__":
    main()
