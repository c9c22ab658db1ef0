"""Apply changed settings, or the user's wish, to the URLs that are already stored."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from corpusmith.frontier import placing
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.schedule import Schedule
from corpusmith.stores.base import Range, Store, Where, chunks, recall, remember
from corpusmith.stores.rows import Hold, HostRow, LaneRow, PageRow
from corpusmith.values.page import Status


def scope_sites(store: Store) -> set[str]:
    return {host for (host,) in store.select(HostRow, ["host"], {"in_scope": True})}


def replan(store: Store, plan: Plan) -> None:
    """Place every live URL anew, if the settings differ from those of the last run."""
    current = {"plan": plan.fingerprint(), "decider": plan.decider, "yield": plan.follow_yield}
    last = recall(store, "planned", {})
    if last == current:
        return
    lifted = []
    if last.get("decider", plan.decider) != plan.decider:
        lifted.append(Hold.DECIDER)
    if not plan.follow_yield:
        lifted.append(Hold.PATTERN)
        _reopen_lanes(store)

    def place(row: PageRow) -> None:
        row.hold = None if row.hold in lifted else row.hold
        placing.place(row, plan)

    unplan(store)
    revise(store, plan, {}, place)
    remember(store, planned=current)


def requeue(store: Store, status: str) -> int:
    """Queue the live URLs of a status. The next crawl holds those again that its limits exclude."""

    def queue(row: PageRow) -> None:
        if row.hold != Hold.USER:
            placing.queue(row)

    if status == Status.HELD:
        _reopen_lanes(store)
    unplan(store)
    return revise(store, Plan(started=0), {"status": status}, queue)


def unplan(store: Store) -> None:
    remember(store, planned=recall(store, "planned", {}) | {"plan": None})


def _reopen_lanes(store: Store) -> None:
    store.update(LaneRow, {"held_until": Range()}, {"held_until": None, "misses": 0})


def revise(store: Store, plan: Plan, where: Where, change: Callable[[PageRow], None]) -> int:
    def revise_batch(ids: list[int]) -> int:
        schedule = Schedule(store, plan)
        changed = 0
        for row in schedule.load({"id": ids}):
            before = replace(row)
            change(row)
            if row != before:
                schedule.save(row)
                changed += 1
        schedule.finish()
        return changed

    batches = chunks(store, PageRow, {**where, "capture_of": None}, 2000)
    return sum(store.transact(partial(revise_batch, [row.id for row in rows])) for rows in batches)
