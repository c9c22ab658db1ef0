"""Turn sites and web archives into sentence corpora, records and RDF statements."""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from corpusmith.version import __version__ as __version__

if TYPE_CHECKING:
    from corpusmith.api.corpus import Corpus, open_corpus
    from corpusmith.api.rows import Rows
    from corpusmith.api.strings import extract, identify, split
    from corpusmith.crawl.addon import Addon
    from corpusmith.crawl.text_pipeline import TextPipeline
    from corpusmith.errors import CorpusError
    from corpusmith.exports.links import SaveResourcesFilter
    from corpusmith.values.documents import Document
    from corpusmith.values.outputs import IRI, Link, Literal, NextPage, Statement, Text
    from corpusmith.values.page import Draft, Page
    from corpusmith.values.resource_filters import Resource, ResourceFilter

__all__ = [
    "IRI",
    "Addon",
    "Corpus",
    "CorpusError",
    "Document",
    "Draft",
    "Link",
    "Literal",
    "NextPage",
    "Page",
    "Resource",
    "ResourceFilter",
    "Rows",
    "SaveResourcesFilter",
    "Statement",
    "Text",
    "TextPipeline",
    "extract",
    "identify",
    "open_corpus",
    "split",
]

_HOMES = {
    **dict.fromkeys(("Corpus", "open_corpus"), "api.corpus"),
    **dict.fromkeys(("extract", "identify", "split"), "api.strings"),
    "Rows": "api.rows",
    "CorpusError": "errors",
    "Addon": "crawl.addon",
    "Document": "values.documents",
    "Draft": "values.page",
    "Page": "values.page",
    "TextPipeline": "crawl.text_pipeline",
    "Resource": "values.resource_filters",
    "ResourceFilter": "values.resource_filters",
    "SaveResourcesFilter": "exports.links",
}


def __getattr__(name: str) -> Any:
    # Imports wait for first use, so that `corpusmith --help` does not load Scrapy.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'values.outputs')}"), name)


def _deployed_copy() -> list[str]:
    """Find this package in the egg of a scrapyd job.

    scrapyd puts the egg last on sys.path, where an installed Corpusmith would hide it.
    """
    if "SCRAPY_PROJECT" not in os.environ:
        return []
    from zipimport import zipimporter

    eggs = (path for path in sys.path if path.endswith(".egg") and os.path.isfile(path))  # noqa: PTH113
    return [f"{egg}{os.sep}{__name__}" for egg in eggs if zipimporter(egg).find_spec(__name__)]


__path__ = _deployed_copy() or __path__
