"""status, audit, explain and drift."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from itertools import chain
from typing import Annotated, Any

from typer import Argument, Option

from corpusmith.cli.options import SinceOption, StoreOption, settings_of, store_of, url_filter_of
from corpusmith.errors import CorpusError
from corpusmith.reports.terminal import (
    UNFINISHED_REBUILD,
    counted,
    plural,
    print_lines,
    setting_lines,
)

JsonOption = Annotated[bool, Option("--json", help="Print JSON.")]


def status(as_json: JsonOption = False, store: StoreOption = None) -> None:
    """Show what the store holds, and who is crawling."""
    from corpusmith.corpus.opening import open_named
    from corpusmith.reports.status import status_of

    with closing(open_named(store)) as opened:
        facts = status_of(opened)
    print_lines([json.dumps(facts, indent=2)] if as_json else _status_lines(facts))


def _status_lines(facts: Mapping[str, Any]) -> Iterator[str]:
    sections = _about_the_run(facts) | _about_the_corpus(facts) | _about_the_crawl(facts)
    for title, lines in sections.items():
        for number, line in enumerate(filter(None, lines)):
            yield f"{'' if number else title:20}{line}"


def _about_the_run(facts: Mapping[str, Any]) -> dict[str, Iterable[object]]:
    return {
        "Store": [facts["store"]],
        "Warning": [
            facts["unfinished_rebuild"] and UNFINISHED_REBUILD,
            facts["incomplete_copy"] and "This copy is incomplete. Run `corpusmith copy` again.",
        ],
        "Language": [", ".join(facts["language"]) or "every language"],
        "Scope": [facts["scope"]],
        "Config": [facts["config"]],
        "Settings": setting_lines(facts["settings"]),
        "Some pages had": [
            line for values in facts["earlier_settings"] for line in setting_lines(values)
        ],
    }


def _about_the_corpus(facts: Mapping[str, Any]) -> dict[str, Iterable[object]]:
    from corpusmith.corpus.labels.precision import Estimate

    judged = facts["precision"]
    return {
        "Opted out": [counted(facts["opt_outs"])],
        "Pages": [counted(facts["pages"]) or "none"],
        "Mined": [
            f"{plural(totals['files'], 'file')} for {sought}: {totals['passed_over']:,} passed over"
            for sought, totals in facts["mined"].items()
        ],
        "Sentences": [
            f"{facts['sentences']:,} with {plural(facts['words'], 'word')}",
            counted(facts["sentences_by_language"]),
        ],
        "Dropped": [counted(facts["dropped_sentences"])],
        "Labels": [facts["labels"] and f"{facts['labels']:,}"],
        "Precision": [judged and Estimate(judged["right"], judged["sample"], judged["outdated"])],
        "Excluded hosts": [", ".join(facts["excluded_hosts"])],
        "Records": [counted(facts["records_by_extractor"])],
        "Statements": [facts["statements"] and f"{facts['statements']:,}"],
    }


def _about_the_crawl(facts: Mapping[str, Any]) -> dict[str, Iterable[object]]:
    return {
        "Problems": [
            f"{problem['pages']:,} {problem['status']}: {problem['reason']} ({problem['example']})"
            for problem in facts["problems"]
        ],
        "Missing extractors": [
            f"{name}: {plural(n, 'link')} held" for name, n in facts["missing_extractors"].items()
        ],
        "Held patterns": facts["held_patterns"][:10],
        "Best queries": [
            f"{query['query']}: {plural(query['sentences'], 'sentence')} "
            f"from {plural(query['urls'], 'URL')}"
            for query in facts["best_queries"]
        ],
        "Crawlers": [
            f"{crawler['name']} since {crawler['started']}, "
            f"{plural(crawler['pages'], 'page')}, {crawler['activity']}"
            for crawler in facts["crawlers"]
        ],
    }


def explain(
    subject: Annotated[str, Argument(help="A URL, a sentence, a sentence's id, or a mined file.")],
    store: StoreOption = None,
) -> None:
    """Tell what became of a page and each of its sentences, or where a sentence is from."""
    from corpusmith.reports import explain as explaining

    settings = settings_of(store=store)
    with store_of(settings) as opened:
        print_lines(explaining.explain(opened, subject.strip(), url_filter_of(opened, settings)))


def audit(as_json: JsonOption = False, store: StoreOption = None) -> None:
    """Show each host's documents, and warn where its pages seem to be cut wrongly."""
    from corpusmith.reports.audit import audit as audit_of
    from corpusmith.reports.summary import audit_lines

    with store_of(settings_of(store=store)) as opened:
        hosts = audit_of(opened)
    print_lines([json.dumps(hosts, indent=2)] if as_json else audit_lines(hosts))


def drift(
    check: Annotated[
        bool, Option("--check", help="Exit with 1 if any extractor was broken on some day.")
    ] = False,
    since: SinceOption = None,
    waive: Annotated[
        list[str] | None,
        Option(metavar="FIELD", help="Do not judge this field, or EXTRACTOR.FIELD."),
    ] = None,
    as_json: JsonOption = False,
    store: StoreOption = None,
) -> None:
    """Show how each extractor fares over crawl date, and when it was broken."""
    from dataclasses import asdict

    from corpusmith.api.corpus import open_corpus
    from corpusmith.reports.drift_text import drift_lines

    with open_corpus(store) as corpus:
        drifts = corpus.drift(since, ",".join(waive).split(",") if waive else [])
    if as_json:
        print_lines([json.dumps([asdict(entry) for entry in drifts], indent=2)])
    else:
        lines = list(chain.from_iterable(map(drift_lines, drifts)))
        print_lines(lines or ["No extractor has run yet."])
    if check and (broken := [entry.extractor for entry in drifts if entry.broken]):
        raise CorpusError(f"Broken on some days: {', '.join(broken)}.")


COMMANDS = (status, audit, explain, drift)
