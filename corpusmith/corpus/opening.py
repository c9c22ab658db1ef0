"""Open a store for use."""

from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from corpusmith.config.project import default_location, is_in_a_project, store_location
from corpusmith.stores.base import Range, Store, first
from corpusmith.stores.locations import open_store
from corpusmith.stores.rows import BanRow, LabelRow

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings


def open_for_use(location: str, create: bool = False, store_class: object = None) -> Store:
    """Nothing may read a store in which a `forget` or a `label` was cut short. That comes first."""
    with ExitStack() as on_failure:
        store = open_store(location, create=create, store_class=store_class)
        on_failure.enter_context(closing(store))
        if first(store, BanRow, {"erased": False}) or first(store, LabelRow, {"pending": Range()}):
            _finish_what_was_begun(store)
        on_failure.pop_all()
    return store


def _finish_what_was_begun(store: Store) -> None:
    # This is seldom needed, and these are slow to load.
    from corpusmith.corpus.forget.forgetting import finish_forgetting
    from corpusmith.corpus.labels.labelling import finish_labelling

    finish_forgetting(store)
    finish_labelling(store)


def open_configured(settings: "BaseSettings", create: bool = False) -> Store:
    return open_for_use(store_location(settings), create, settings["CORPUS_STORE_CLASS"])


def open_named(location: str | None) -> Store:
    """The store that --store names, or else the default one.

    Only a Scrapy project's settings have a say in that, and loading Scrapy is slow.
    """
    if is_in_a_project():
        from corpusmith.config.settings import load_settings

        return open_configured(load_settings(store=location))
    return open_for_use(location or default_location())
