"""The opt-outs of the responses that a project's own spiders take their items from."""

from collections.abc import Collection
from contextlib import suppress
from weakref import WeakKeyDictionary

from scrapy.http import HtmlResponse, Response

from corpusmith.crawl.policies import Policies, PolicyFiles
from corpusmith.errors import CorpusError
from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.extraction.opt_outs import OptOuts
from corpusmith.http.headers import kept_headers
from corpusmith.urls.parsing import resolve
from corpusmith.values.page import Page


class ItemOptOuts:
    """Applies a response's opt-outs to the items that were taken from it."""

    def __init__(
        self, files: PolicyFiles, policies: Policies, agent: str, honoured: Collection[str]
    ) -> None:
        self._files = files
        self._policies = policies
        self._agent = agent
        self._honoured = honoured
        self._said = WeakKeyDictionary[Response, OptOuts]()

    async def apply(self, page: Page, response: Response) -> None:
        if not (self._honoured and (url := resolve(response.url))):
            return
        said = self._said.get(response)
        if said is None:
            await self._files.bring_up_to_date(url)
            parsed = None
            with suppress(CorpusError):  # It is nested too deeply.
                parsed = ParsedPage(response) if isinstance(response, HtmlResponse) else None
            of_site = await self._policies.opt_outs(url)
            said = OptOuts.of(kept_headers(response.headers), parsed, self._agent, of_site)
            self._said[response] = said
        page.tdm_allowed = said.tdm_allowed
        if opt_out := said.first_of(self._honoured):
            page.withdraw(opt_out)
