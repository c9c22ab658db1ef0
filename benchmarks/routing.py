"""Route pages among 200 routes: half of the URLs match one, and half match none."""

import time
from datetime import UTC, datetime

from harness import verdict

from corpusmith.config.file import Config
from corpusmith.extraction.loader import load_extractors
from corpusmith.extraction.router import Router

ROUTES = 200


def main() -> None:
    routes = [
        {
            "regexes": [rf".*news{n}\.example/.*", rf"https?://(www\.)?paper{n}\.example/\d+/.+"],
            "extractors": [
                {"name": "article", "to": "2010-01-01"},
                {"name": "text", "since": "2010-01-01"},
            ],
        }
        for n in range(ROUTES)
    ]
    router = Router(Config.model_validate({"routes": routes}), load_extractors(None))
    now = datetime.now(UTC)
    urls = [
        f"https://www.news{n}.example/2024/05/a-story-with-a-long-address?page=2"
        for n in range(2 * ROUTES)
    ]
    began = time.process_time()
    routed = sum(not router.route(url, now).by_fallback for url in urls)
    each = (time.process_time() - began) / len(urls) * 1000
    verdict(
        (f"{each:.3f} ms a page, {routed} of {len(urls)} routed", each < 0.5 and routed == ROUTES)
    )


if __name__ == "__main__":
    main()
