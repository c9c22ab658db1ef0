"""Know a page that would give the same as on its last visit, without extracting it."""

from hashlib import blake2b

from scrapy.settings import BaseSettings

from corpusmith.config.defaults import opt_out_kinds
from corpusmith.config.settings import agent_of
from corpusmith.corpus.runs.job import Job
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.layouts.files import layouts_of
from corpusmith.extraction.loader import sources_of_extractors
from corpusmith.version import __version__


class UnchangedPages:
    """Hashes a body together with all else that its extraction depends on."""

    def __init__(self, settings: BaseSettings, job: Job) -> None:
        folder = job.extractors_folder
        packages = settings.getlist("CORPUS_EXTRACTOR_MODULES")
        opt_outs = sorted(opt_out_kinds(settings)), agent_of(settings)
        reading = layouts_of(settings, folder), job.config.text_fields, opt_outs
        self._run = blake2b(repr((__version__, reading)).encode())
        for source in sources_of_extractors(folder, packages):
            self._run.update(source)

    def digest_of(self, fetched: Fetched) -> bytes | None:
        """Of its body, its headers, its site's opt-outs, and the code and layouts that read it."""
        if fetched.filters:
            return None  # Resource filters call back with what each visit gave.
        headers = [pair for pair in fetched.headers if _may_matter(pair[0].lower())]
        inputs = (
            fetched.routing.extractors,
            headers,
            fetched.charset,
            fetched.site_opt_outs,
            fetched.link_data,
        )
        hashed = self._run.copy()
        hashed.update(repr(inputs).encode() + fetched.body)
        return hashed.digest()[:16]


def _may_matter(header: str) -> bool:
    """Those with a type, an opt-out or a link do. Many others change with each request."""
    return header.startswith(("content-", "tdm-", "x-robots", "x-corpusmith", "link", "refresh"))
