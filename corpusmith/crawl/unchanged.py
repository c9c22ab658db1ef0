"""Know a page that would give the same as on its last visit, without extracting it."""

from hashlib import blake2b

from scrapy.settings import BaseSettings

from corpusmith.config.settings import agent_of, opt_out_kinds
from corpusmith.corpus.job import Job
from corpusmith.corpus.site_knowledge import TEXT_EXTRACTOR
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.layouts.files import layouts_of
from corpusmith.extraction.loader import load_extractors
from corpusmith.version import __version__


class UnchangedPages:
    """A user's extractor may depend on anything, so its pages are always extracted."""

    def __init__(self, settings: BaseSettings, job: Job) -> None:
        folder, packages = job.extractors_folder, settings.getlist("CORPUS_EXTRACTOR_MODULES")
        self._is_built_in = load_extractors(folder, packages)[TEXT_EXTRACTOR].is_built_in
        opt_outs = sorted(opt_out_kinds(settings)), agent_of(settings)
        self._run = blake2b(repr((__version__, layouts_of(settings, folder), opt_outs)).encode())

    def digest_of(self, fetched: Fetched) -> bytes | None:
        """Of its body, its headers, its site's opt-outs and the layouts that may read it."""
        if not (self._is_built_in and fetched.routing.extractors == (TEXT_EXTRACTOR,)):
            return None
        headers = [pair for pair in fetched.headers if _may_matter(pair[0].lower())]
        inputs = headers, fetched.charset, fetched.site_opt_outs, fetched.cargo
        own = self._run.copy()
        own.update(repr(inputs).encode() + fetched.body)
        return own.digest()[:16]


def _may_matter(header: str) -> bool:
    """Those with a type, an opt-out or a link do. Many others change with each request."""
    return header.startswith(("content-", "tdm-", "x-robots", "x-corpusmith", "link", "refresh"))
