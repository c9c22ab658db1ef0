"""Open a store for use."""

from contextlib import ExitStack, closing

from scrapy.settings import BaseSettings

from corpusmith.config.settings import store_location
from corpusmith.corpus.forget.forgetting import finish_forgetting
from corpusmith.corpus.labels.labelling import finish_labelling
from corpusmith.stores.base import Store
from corpusmith.stores.locations import open_store


def open_for_use(location: str, create: bool = False, store_class: object = None) -> Store:
    """Nothing may read a store in which a `forget` or a `label` was cut short. That comes first."""
    with ExitStack() as on_failure:
        store = open_store(location, create=create, store_class=store_class)
        finish_forgetting(on_failure.enter_context(closing(store)))
        finish_labelling(store)
        on_failure.pop_all()
    return store


def open_configured(settings: BaseSettings, create: bool = False) -> Store:
    return open_for_use(store_location(settings), create, settings["CORPUS_STORE_CLASS"])
