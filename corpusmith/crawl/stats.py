"""The stats of a crawl, which all start with "corpus/"."""

from collections.abc import Mapping, Sequence

from scrapy.statscollectors import StatsCollector

from corpusmith.corpus.commit.committer import Receipt
from corpusmith.corpus.forget.opt_outs import Withdrawn
from corpusmith.values.page import Page


def count(stats: StatsCollector, group: str, counts: Mapping[str, int]) -> None:
    for name, total in counts.items():
        stats.inc_value(f"corpus/{group}{name}", total)


def count_commit(stats: StatsCollector, pages: Sequence[Page], receipt: Receipt) -> None:
    count(stats, "pages/", receipt.statuses)
    count_withdrawal(stats, Withdrawn(receipt.opt_outs, receipt.removed_sentences))
    totals = {
        "sentences/new": receipt.new_sentences,
        "links/new": receipt.new_links,
        "requests/all": receipt.requests,
        "requests/with new text": receipt.requests_with_text,
        "records": sum(len(page.records) for page in pages),
        "statements": sum(len(page.statements) for page in pages),
    }
    count(stats, "", totals)


def count_withdrawal(stats: StatsCollector, withdrawn: Withdrawn) -> None:
    count(stats, "opt_outs/", withdrawn.kinds)
    count(stats, "sentences/", {"removed": withdrawn.sentences})
