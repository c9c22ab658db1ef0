"""What a page costs in a live crawl with two workers, and what one ten times its size costs.

Each cost is the difference between a long and a short crawl, which leaves start-up out.
"""

import tempfile
from pathlib import Path

from harness import NO_DELAY, Usage, hosts, measure, serve, usual_page, verdict


def crawl(pages: int, scale: int) -> tuple[Usage, int]:
    """Return the crawl's usage and the size of its store."""

    def links(number: int) -> list[str]:
        return [f"/{child}" for child in range(10 * number + 1, 10 * number + 11) if child < pages]

    site = {f"/{n}": usual_page(n, links(n), scale) for n in range(pages)}
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(hosts(1), lambda _, target: site[target]) as port,
    ):
        seed = f"http://{hosts(1)[0]}:{port}/0"
        usage = measure(
            folder, "crawl", seed, "--language", "eng", "-s", "CORPUS_WORKERS=2", *NO_DELAY
        )
        return usage, Path(folder, "corpus.db").stat().st_size


def main() -> None:
    short, _ = crawl(200, 1)
    long, size = crawl(3200, 1)
    few, _ = crawl(20, 10)
    many, _ = crawl(320, 10)
    main_ms = (long.main_cpu - short.main_cpu) / 3
    all_ms = (long.cpu - short.cpu) / 3
    ratio = (many.cpu - few.cpu) / 0.3 / all_ms
    verdict(
        (
            f"main process: {main_ms:.1f} ms of CPU a page, of {all_ms:.1f} ms in all; "
            f"{size / 3200e3:.0f} kB stored",
            main_ms <= 4,
        ),
        (f"a page ten times the size: {ratio:.1f} times the CPU", ratio <= 12),
        (f"all processes: {long.megabytes:.0f} MB", long.megabytes < 800),
    )


if __name__ == "__main__":
    main()
