"""Tell from two pieces of evidence whether they are of one document, or of one thread."""

from corpusmith.encoding.hashing import short_hash
from corpusmith.identity.evidence import (
    RARE_ID,
    TO_THE_DAY,
    Evidence,
    Rank,
    has_an_id_from,
    hash_of,
    page_of_its_number,
    plain_title,
    site_without_mobile,
)
from corpusmith.values.dates import DAY, period_of

_LASTING_ID = 10_000
"""A smaller id may be only the post's place in its thread, which passes on when one is deleted."""
_ZONE_STEP = 900
"""All time zones are a multiple of a quarter of an hour apart."""


def is_same_post(one: Evidence, other: Evidence) -> bool:
    """Whether they are two views of one post, or one of them is an edit of the other."""
    if one.wording != other.wording:
        return _is_an_edit(one, other)
    if one.has_id and other.has_id and one.number != other.number:
        return _has_moved_up(one, other)
    if one.has_id and other.has_id:
        is_near = _is_same_minute(one, other) or _are_in_one_thread(one, other)
        return is_near or _has_the_same_byline(one, other)
    return _is_another_view(one, other)


def _is_another_view(one: Evidence, other: Evidence) -> bool:
    """They have the same text, and at most one of them has an id."""
    if _is_same_minute(one, other):
        return _may_be_same_author(one, other) or _are_in_one_thread(one, other)
    if _are_in_one_thread(one, other):
        return _may_be_same_author(one, other) and _units_apart(one, other) <= 1
    return bool(one.published and other.published) and _has_the_same_byline(one, other)


def _has_the_same_byline(one: Evidence, other: Evidence) -> bool:
    return _is_same_author(one, other) and _may_be_same_time(one, other, any_zone=True)


def _has_moved_up(one: Evidence, other: Evidence) -> bool:
    """Where posts are counted, the later ones get other numbers when one is deleted."""
    is_long = one.by_text == hash_of(site_without_mobile(one.host), one.wording)
    same_time = _is_same_minute(one, other) or (is_long and one.published == other.published)
    return same_time and _is_same_author(one, other) and _are_in_one_thread(one, other)


def _is_an_edit(one: Evidence, other: Evidence) -> bool:
    """A teaser that is cut short counts as one too."""
    if one.by_place != other.by_place:
        return False
    if not _are_in_one_thread(one, other):
        return _is_in_a_moved_thread(one, other)
    if not one.has_id:
        # Two guests can write in one minute, so only the same page can show that this is an edit.
        return one.url == other.url or one.is_copy or other.is_copy
    if page_of_its_number(one) != page_of_its_number(other) and one.rank == other.rank:
        return False
    if not _may_be_same_author(one, other):
        return _is_same_minute(one, other)  # A member can take another name.
    return _has_a_lasting_id(one) or _may_be_same_time(one, other)


def _is_in_a_moved_thread(one: Evidence, other: Evidence) -> bool:
    same_byline = _is_same_author(one, other) and _is_same_minute(one, other)
    same_title = plain_title(one.title) == plain_title(other.title)
    return same_title and same_byline and has_an_id_from(one, RARE_ID)


def _are_in_one_thread(one: Evidence, other: Evidence) -> bool:
    """A listing does not give the thread's title, so there the link or a rare id must do."""
    if one.own_thread == other.own_thread or one.series == other.series:
        return True
    is_listed = (one.is_copy or other.is_copy) and one.by_place == other.by_place
    return is_listed and _may_be_same_time(one, other)


def has_only_its_text(article: Evidence, post: Evidence) -> bool:
    """Whether a page that shows no byline has a post's text and nothing else."""
    return article.by_text == post.by_text and _may_be_same_author(article, post)


def open_one_thread(one: Evidence, other: Evidence) -> bool:
    """Whether two pages that show the same document are views of one thread.

    A list of recent posts shares posts with many threads, but not their start and their title.
    """
    if not (one.opens_its_page and other.opens_its_page):
        return False
    short, long = sorted((plain_title(one.title), plain_title(other.title)), key=len)
    return bool(short and short in long) or Rank.VIEW in (one.rank, other.rank)


def fingerprints(version: Evidence, to_keep: bool = False) -> list[int]:
    """Hashes by which a forgotten document is known again, without any of its evidence.

    Where a post's id may pass to the next post, that is not among those `to_keep`.
    """
    name = short_hash(version.name)
    if version.is_page:
        is_a_view = version.only_repeats and not to_keep
        return [name, version.stands_for] if is_a_view and version.stands_for else [name]
    day = (version.published or "")[:TO_THE_DAY]
    marks = [name, hash_of(version.by_text, version.writer, day)]
    may_pass_on = version.has_id and len(day) == TO_THE_DAY and not _has_a_lasting_id(version)
    page = page_of_its_number(version) if version.has_id else version.page_number
    moment = version.minute or day if may_pass_on else ""
    return [*marks, hash_of(version.series, version.by_place, version.writer, page, moment)]


def _has_a_lasting_id(post: Evidence) -> bool:
    return isinstance(post.number, str) or has_an_id_from(post, _LASTING_ID)


def _is_same_author(one: Evidence, other: Evidence) -> bool:
    return bool(one.author) and one.writer == other.writer


def _may_be_same_author(one: Evidence, other: Evidence) -> bool:
    return one.writer == other.writer or not (one.author and other.author)


def _is_same_minute(one: Evidence, other: Evidence) -> bool:
    if not (one.minute and other.minute):
        return False
    return one.minute == other.minute or _seconds_apart(one, other) < 60


def _may_be_same_time(one: Evidence, other: Evidence, any_zone: bool = False) -> bool:
    """Two stated days must be the same. A date such as "2 months ago" can be off by its unit."""
    if one.minute and other.minute:
        apart = _seconds_apart(one, other)
        is_another_zone = any_zone and apart < DAY and (apart + 59) % _ZONE_STEP < 120
        return is_another_zone or _is_same_minute(one, other)
    if len(one.published or "") == len(other.published or "") == TO_THE_DAY:
        return one.published == other.published
    return _units_apart(one, other) <= 1


def _units_apart(one: Evidence, other: Evidence) -> float:
    """In days, months or years, whichever the less exact date gives. It is 0 without a date."""
    if not (one.published and other.published):
        return 0
    unit = max(last - first for first, last in map(period_of, (one.published, other.published)))
    return _seconds_apart(one, other) / max(unit, 1)


def _seconds_apart(one: Evidence, other: Evidence) -> float:
    (first, last), (other_first, other_last) = (
        period_of(str(version.published)) for version in (one, other)
    )
    return max(first - other_last, other_first - last, 0)
