"""Give a job's seeds to the crawl that is already running on its SQLite store."""

import logging
from collections.abc import Sequence
from functools import partial

from corpusmith.corpus.runs.crawlers import running
from corpusmith.corpus.runs.job import Job
from corpusmith.errors import CorpusError, StoreBusy
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.seeds import SEEDS_A_TRANSACTION, add_seeds
from corpusmith.stores.base import Store, recall
from corpusmith.urls.logins import Logins

logger = logging.getLogger(__name__)

HANDED_OVER = "seeds_handed_over"
"""The reason for which such a job finishes."""
HANDED_OVER_STAT = "corpus/seeds/handed_over"
_SHARED = {"scope": "scope", "config": "config", "url_limits": "URL rules"}
_TRIES = 5
"""Each waits two seconds for the lock. That is time for a crawl to start up or to close."""


def hand_over(store: Store, job: Job, plan: Plan, seeds: Sequence[str], logins: Logins) -> bool:
    """Return False if no crawl is running. This process then has the store's lock."""
    if not _is_held_by_a_crawl(store):
        return False
    if any(map(logins.authorization, seeds)):
        raise CorpusError(
            f"Another crawl is using {store.name}, and a seed's password cannot be passed to it. "
            "Wait for it to end."
        )
    other = recall(store, "job", {})
    theirs = other.get("languages", job.languages)
    if theirs != job.languages:
        raise CorpusError(
            f"A crawl for {', '.join(theirs) or 'every language'} is using {store.name}. "
            "Choose another store for these seeds."
        )
    ours = job.as_remembered()
    if unheeded := [name for key, name in _SHARED.items() if other and other.get(key) != ours[key]]:
        logger.warning(
            "The running crawl fetches these seeds with its own %s, not with those given here.",
            " and ".join(unheeded),
        )
    for start in range(0, len(seeds), SEEDS_A_TRANSACTION):
        store.transact(partial(add_seeds, store, plan, seeds[start : start + SEEDS_A_TRANSACTION]))
    # It may have found nothing more to do just before the seeds came.
    return _is_held_by_a_crawl(store)


def _is_held_by_a_crawl(store: Store) -> bool:
    """Try for the lock until a live crawl is seen to hold it."""
    for tries_left in reversed(range(_TRIES)):
        try:
            store.lock()
        except StoreBusy:
            if any(crawler.spider == "live" for crawler in running(store)):
                return True
            if not tries_left:
                raise
        else:
            break
    return False
