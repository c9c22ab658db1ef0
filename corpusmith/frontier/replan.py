"""Apply changed settings, or the user's wish, to the URLs that are already stored."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from corpusmith.frontier.plan import Plan
from corpusmith.frontier.schedule import Schedule
from corpusmith.page import Status
from corpusmith.stores import recall, remember
from corpusmith.stores.base import Store, Where, chunks
from corpusmith.stores.rows import Hold, HostRow, LaneRow, PageRow


def scope_sites(store: Store) -> set[str]:
    return {host for (host,) in store.select(HostRow, ["host"], {"in_scope": True})}


def replan(store: Store, plan: Plan) -> None:
    """Place every live URL anew, if the settings differ from those of the last run."""
    current = {"plan": plan.fingerprint(), "decider": plan.decider, "yield": plan.follow_yield}
    last = recall(store, "planned", {})
    if last == current:
        return
    lifted = [Hold.DECIDER] * (last.get("decider", plan.decider) != plan.decider)
    if not plan.follow_yield:
        lifted.append(Hold.PATTERN)
        _reopen_lanes(store)

    def place(row: PageRow) -> None:
        row.hold = None if row.hold in lifted else row.hold
        plan.place(row)

    unplan(store)
    revise(store, plan, {}, place)
    remember(store, planned=current)


def requeue(store: Store, status: str) -> int:
    """Queue the live URLs of a status. The next crawl holds those again that its limits exclude."""

    def queue(row: PageRow) -> None:
        if row.hold != Hold.USER:
            row.status, row.reason, row.hold, row.due = Status.QUEUED, "", None, 0.0
            row.failures, row.etag, row.last_modified = 0, None, None

    if status == Status.HELD:
        _reopen_lanes(store)
    unplan(store)
    return revise(store, Plan(started=0), {"status": status}, queue)


def unplan(store: Store) -> None:
    remember(store, planned=recall(store, "planned", {}) | {"plan": None})


def _reopen_lanes(store: Store) -> None:
    store.update(LaneRow, {"held": True}, {"held": False, "strikes": 0})


def revise(store: Store, plan: Plan, where: Where, change: Callable[[PageRow], None]) -> int:
    def revise_batch(ids: list[int]) -> int:
        changed = []
        for row in store.find(PageRow, {"id": ids}):
            before = replace(row)
            change(row)
            changed += [row] * (row != before)
        schedule = Schedule(store, plan)
        schedule.save(changed)
        schedule.finish()
        return len(changed)

    batches = chunks(store, PageRow, {**where, "capture_of": None}, 2000)
    return sum(store.transact(partial(revise_batch, [row.id for row in rows])) for rows in batches)
