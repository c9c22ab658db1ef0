"""The extractor, the splitter and the detector, on strings and without a store."""

from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime
from os import PathLike, fspath
from pathlib import Path
from typing import Any, cast

from cachetools import LRUCache
from scrapy.settings import BaseSettings, Settings

from corpusmith.config.parts import build_part
from corpusmith.config.settings import complete, plain_values
from corpusmith.corpus.commit.versions import versions_on
from corpusmith.corpus.read.replies import Thread
from corpusmith.crawl.addon import TEXT_PIPELINES
from corpusmith.crawl.workers.toolbox import ProcessText, Toolbox
from corpusmith.errors import CorpusError
from corpusmith.exports.columns import DocumentColumns
from corpusmith.exports.document_rows import document_export_row
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.router import Routing
from corpusmith.language.codes import language_codes
from corpusmith.language.guess import Guess, best, pooled
from corpusmith.language.wanted import Wanted
from corpusmith.urls.parsing import resolve
from corpusmith.values.dates import parse_date
from corpusmith.values.lines import paragraphs_of
from corpusmith.values.page import Status

Values = Mapping[Any, Any] | BaseSettings
"""Settings by name, such as CORPUS_SPLITTER."""

_TOOLS = LRUCache[str, "Tools"](8)


class Tools:
    """The parts that some settings name, each built when it is first used."""

    def __init__(self, settings: BaseSettings) -> None:
        self._settings = settings
        self._built: dict[str, Any] = {}

    def _part(self, setting: str, *members: str) -> Any:
        if setting not in self._built:
            self._built[setting] = build_part(self._settings, setting, *members)
        return self._built[setting]

    def split(self, text: str) -> list[str]:
        splitter = self._part("CORPUS_SPLITTER", "split")
        return [sentence for line in paragraphs_of(text) for sentence in splitter.split(line)]

    def identify(self, sentences: Iterable[str]) -> list[tuple[str, float]]:
        normalize = self._part("CORPUS_NORMALIZER", "normalize").normalize
        detector = self._part("CORPUS_LANGUAGE_DETECTOR", "detect", "languages")
        least = self._settings.getfloat("CORPUS_MIN_PROBABILITY")

        def answer(guess: Guess) -> tuple[str, float]:
            likeliest = best(guess)
            if likeliest[1] >= least:
                return likeliest
            pool = pooled(guess, Wanted([]).pools(guess))
            return pool if pool[1] >= least and pool[0] in detector.languages else likeliest

        return list(map(answer, detector.detect(list(map(normalize, sentences)))))

    def extract(self, fetched: Fetched) -> list[DocumentColumns]:
        if "toolbox" not in self._built:
            values: dict[str, Any] = plain_values(self._settings) | {"CORPUS_OPT_OUTS": []}
            self._built["toolbox"] = Toolbox(values, None, ["text"], list(TEXT_PIPELINES))
        toolbox: Toolbox = self._built["toolbox"]
        page = toolbox.extraction.page_of(fetched)
        if page.status == Status.FAILED:
            raise CorpusError(f"Cannot extract {page.url}: {page.reason}.")
        stages = range(len(TEXT_PIPELINES))
        page.take(ProcessText(stages, page.draft()).run(toolbox))
        versions = versions_on(page)
        thread = Thread([version.row for version in versions])
        rows = (
            document_export_row(version, n, thread.parent_of(version))
            for n, version in enumerate(versions)
        )
        return [cast(DocumentColumns, row) for row in rows]


def tools_for(values: Values | None, **given: object) -> Tools:
    """`given` are CORPUS_ settings. A model that has been trained anew is loaded anew."""
    named = {f"CORPUS_{name.upper()}": value for name, value in given.items() if value}
    ours = {name: value for name, value in (values or {}).items() if "CORPUS_" in str(name)}
    model = (ours | named).get("CORPUS_LANGUAGE_MODEL")
    key = repr([ours, named, model and _version_of(Path(str(model)).expanduser())])
    if key not in _TOOLS:
        settings = Settings(cast(dict[str, Any], values))
        settings.setdict(named, "cmdline")
        complete(settings)
        languages = language_codes(settings["CORPUS_LANGUAGE"] or [])
        settings.set("CORPUS_LANGUAGE", languages, "cmdline")
        _TOOLS[key] = Tools(settings)
    return _TOOLS[key]


def _version_of(model: Path) -> tuple[Path, int]:
    return model.resolve(), model.stat().st_mtime_ns if model.is_file() else 0


def extract(
    html: str | bytes,
    url: str,
    *,
    crawl_date: str | date | None = None,
    settings: Values | None = None,
) -> list[DocumentColumns]:
    """A page's article, posts and comments. "Yesterday" is read against `crawl_date`, or now."""
    address = resolve(url)
    if not address:
        raise CorpusError(f"{url[:100]!r} is not an http or https URL.")
    is_decoded = isinstance(html, str)
    body = html.encode(errors="replace") if isinstance(html, str) else html
    fetched = Fetched(
        address,
        [("Content-Type", "text/html")],
        body,
        parse_date(crawl_date) if crawl_date else datetime.now(UTC),
        Routing(("text",), "", by_fallback=True),
        charset="utf-8" if is_decoded else None,
        wants_links=False,
    )
    return tools_for(settings).extract(fetched)


def split(text: str, language: str | None = None, *, settings: Values | None = None) -> list[str]:
    """The sentences of a text, unaltered. A line break always ends one."""
    return tools_for(settings, language=language).split(text)


def identify(
    sentences: Iterable[str],
    model: str | PathLike[str] | None = None,
    *,
    settings: Values | None = None,
) -> list[tuple[str, float]]:
    """Each sentence's language and its probability. `model` is from `train`, or fastText's."""
    if isinstance(sentences, str):
        raise TypeError("identify() takes a list of sentences. For one, write identify([text]).")
    return tools_for(settings, language_model=model and fspath(model)).identify(sentences)
