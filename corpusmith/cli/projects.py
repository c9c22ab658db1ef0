"""init and extract."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from corpusmith.cli.options import ConfigOption, SetOption, settings_of
from corpusmith.errors import CorpusError
from corpusmith.reports.terminal import print_lines, tell

if TYPE_CHECKING:
    from scrapy.settings import Settings


def init(name: Path) -> None:
    """Write a Scrapy project with a config and a folder for extractors."""
    from corpusmith.cli.scaffold import create_project

    extractors = create_project(name)
    print_lines(
        [
            f"Created {name}. Put extractors in {extractors}, then:",
            f"  cd {name}",
            "  corpusmith crawl URL --language CODE",
        ]
    )


def extract(
    source: Annotated[str, Argument(metavar="FILE_OR_URL")],
    url: Annotated[str | None, Option(help="Route it as if it came from this URL.")] = None,
    date: Annotated[
        str | None, Option(help="Route it as if crawled on this date. [default: now]")
    ] = None,
    extractor: Annotated[
        str | None, Option(help="Use this extractor, whatever the routes say.")
    ] = None,
    save: Annotated[
        Path | None, Option(metavar="FOLDER", help="Save the page and its output as a fixture.")
    ] = None,
    config: ConfigOption = None,
    setting: SetOption = None,
) -> None:
    """Show which extractor takes a page, why, and what comes out."""
    from datetime import UTC, datetime

    from corpusmith.corpus.runs.job import Job
    from corpusmith.extraction.trial import SavedPage, output_of, reading_of
    from corpusmith.urls.parsing import redact, resolve
    from corpusmith.values.dates import parse_date

    settings = settings_of(setting, config=config)
    trial = Job.resolve(settings, None).trial(settings)
    moment = parse_date(date) if date else datetime.now(UTC).replace(microsecond=0)
    if url and not resolve(url):
        raise CorpusError(f"--url {redact(url)} is not an http or https URL.")
    address, content_type, body = _read(source, settings)
    saved = SavedPage(resolve(url or "") or address, moment, content_type, body, extractor)
    why, page = trial.read(saved)
    output = output_of(page)
    tell(
        f"{saved.url} on {moment:%F} goes to {output['extractor'] or 'no extractor'}, "
        f"because {why}."
    )
    print_lines([json.dumps(output | reading_of(page), indent=2, ensure_ascii=False)])
    if save:
        try:
            tell(f"Saved {saved.save(save, output)}.")
        except OSError as error:
            raise CorpusError(f"Cannot write to {save}: {error.strerror}.") from None
    if output["status"] in ("failed", "invalid", "unknown_schema"):
        raise Exit(1)


def _read(source: str, settings: "Settings") -> tuple[str, str, bytes]:
    """Return the URL, content type and body."""
    from corpusmith.files.reading import read_bytes
    from corpusmith.http.client import Client, require_success
    from corpusmith.urls.parsing import resolve

    url = resolve(source)
    if not url:
        return Path(source).absolute().as_uri(), "text/html", read_bytes(source)
    settings.set("RETRY_TIMES", 1, "command")
    client = Client.for_archives(settings)
    client.logins.take(source)
    response = client.get(url, lambda answer: answer, follow_redirects=True)
    require_success(response)
    return str(response.url), response.headers.get("Content-Type", ""), response.content


COMMANDS = (extract, init)
