"""Export 1 million statements in each format."""

import tempfile
from contextlib import closing

from filling import plant, visit
from harness import measure, verdict

from corpusmith.stores.locations import open_store
from corpusmith.values.page import Page, Triple


def fill(page: Page) -> None:
    page.statements = [
        Triple(
            "text",
            f"<{page.url}#{n // 10}>",
            f"<https://schema.org/p{n % 10}>",
            f'"Value {n} of {page.url}"',
        )
        for n in range(50)
    ]


def main() -> None:
    urls = [f"https://films.example/film/{number}" for number in range(20_000)]
    with tempfile.TemporaryDirectory() as folder:
        with closing(open_store(f"{folder}/corpus.db", create=True)) as store:
            visit(store, plant(store, urls), urls, fill)
        uses = {
            form: measure(folder, "export", "statements", "-o", f"out.{form}")
            for form in ("nq", "ttl", "trig", "jsonld")
        }
        query = "SELECT ?o { <https://films.example/film/7#0> schema:p1 ?o }"
        first, second = (measure(folder, "sparql", query).wall for _ in range(2))
    verdict(
        *(
            (f"{form}: {use.megabytes:.0f} MB, {use.wall:.0f} s", use.megabytes < 300)
            for form, use in uses.items()
        ),
        (
            f"sparql: {first:.1f} s for the first query, {second:.1f} s for the second",
            second < first / 5,
        ),
    )


if __name__ == "__main__":
    main()
