"""Run a page's extractors, each of which succeeds or fails by itself."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from itemadapter import is_item
from pydantic import BaseModel, ValidationError
from scrapy import Request
from scrapy.http import HtmlResponse, TextResponse
from scrapy.settings import BaseSettings

from corpusmith.config.defaults import opt_out_kinds
from corpusmith.config.settings import agent_of
from corpusmith.encoding.hashing import digest
from corpusmith.errors import describe
from corpusmith.extraction.fetched import IN_AN_OUTAGE, RENDERED, Fetched
from corpusmith.extraction.files.reading import fill_from_file, reservations_in
from corpusmith.extraction.gathering import Resolver, checked, gathered, without_known_articles
from corpusmith.extraction.html.error_pages import ErrorPage, error_of
from corpusmith.extraction.html.link_roles import assign_roles
from corpusmith.extraction.html.links import links_of, refresh_target
from corpusmith.extraction.html.pager import pager_of
from corpusmith.extraction.html.parsed import ParsedPage, parse_of
from corpusmith.extraction.layouts.files import layouts_of
from corpusmith.extraction.link_data import LinkData
from corpusmith.extraction.listings import listing_limit, read_listing
from corpusmith.extraction.loader import Extractor, place_of
from corpusmith.extraction.opt_outs import OptOuts
from corpusmith.extraction.policies import POLICY_FILES
from corpusmith.extraction.records import record_data
from corpusmith.extraction.statements import TermWriter
from corpusmith.http.headers import media_type, values_of
from corpusmith.urls.parsing import resolve, target_of
from corpusmith.values.documents import Document
from corpusmith.values.layouts import Layout
from corpusmith.values.outputs import Link, NextPage, Statement, Text
from corpusmith.values.page import (
    OPT_OUT_KINDS,
    PLAIN_LINK,
    Doubt,
    Outcome,
    Outlink,
    Page,
    Record,
    Status,
    Triple,
    Via,
    Withheld,
)

_LONGEST_PLACEHOLDER = 40
"""Such as "Loading" or "Something went wrong", in characters."""


class Rejection(Exception):
    """An extractor's output is refused, or the extractor has failed."""

    def __init__(self, status: Status, reason: str) -> None:
        self.status = status
        self.reason = reason


@dataclass
class Output:
    """All that one extractor yields for a page."""

    texts: list[Text] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    statements: list[Triple] = field(default_factory=list)
    links: dict[str, Outlink] = field(default_factory=dict)

    @property
    def is_empty(self) -> bool:
        """A next page alone is nothing, since that is still found when the rest has broken."""
        has_links = any(link.via != Via.NEXT_PAGE or link.link_data for link in self.links.values())
        has_text = any(text.text.strip() for text in self.texts)
        return not (has_text or self.records or self.statements or has_links)

    def add_link(self, url: str | None, link: Outlink, link_data: LinkData) -> None:
        """The first link that names an extractor counts, unless one names the next page."""
        if url:
            known = self.links.get(url, PLAIN_LINK)
            chosen = link if link.via == Via.NEXT_PAGE or not known.extractor else known
            loads = dict.fromkeys(filter(None, [*known.link_data, link_data.dump()]))
            self.links[url] = chosen._replace(link_data=tuple(loads))


@dataclass(frozen=True)
class Extraction:
    """Turns a fetched body into a `Page`, with the extractors and layouts of one run."""

    extractors: Mapping[str, Extractor]
    text_fields: Sequence[str] = ("text",)
    agent: str = "corpusmith"
    largest: int = 0
    opt_outs: Collection[str] = OPT_OUT_KINDS
    layouts: Sequence[Layout] = ()

    def page_of(self, fetched: Fetched) -> Page:
        page = Page(fetched.url, fetched.crawl_date, http_status=fetched.status)
        if whole := fetched.without_loose_end():
            fetched = whole
            page.doubt = Doubt.OPEN_ENDED
        try:
            if self._fill(page, fetched):
                page.body = fetched.stored_body()
        except Exception as error:
            page.fail(describe(error))
            page.body = fetched.stored_body()
        for mark in values_of(fetched.headers, RENDERED.lower()):
            _note_the_rendering(page, mark)
        return page

    def _fill(self, page: Page, fetched: Fetched) -> bool:
        """Return whether the body is worth keeping."""
        is_a_listing = self._read_as_a_listing(page, fetched)
        if is_a_listing and (fetched.routing.by_fallback or fetched.routing.links_only):
            return False
        page.links |= _links_in_headers(fetched)
        if not fetched.body.strip():
            _note_a_blank(page)
            return False
        if fetched.is_pdf or fetched.is_plain_text:
            return self._fill_from_file(page, fetched)
        response = fetched.response()
        if response is None:
            page.status = Status.SKIPPED
            page.doubt = Doubt.NOT_TEXT
            page.reason = f"its media type is {media_type(fetched.headers) or 'not HTML'}"
            return False
        return self._fill_from_markup(page, fetched, response)

    def _read_as_a_listing(self, page: Page, fetched: Fetched) -> bool:
        """Return whether it is a sitemap or a feed."""
        if not fetched.may_be_listing:
            return False
        links = read_listing(fetched.url, fetched.body, listing_limit(self.largest))
        if links is not None:
            page.outcome = Outcome.LISTING
            page.reason = "a sitemap or a feed"
            page.links = links
        return links is not None

    def _fill_from_markup(self, page: Page, fetched: Fetched, response: TextResponse) -> bool:
        parsed = parse_of(response) if isinstance(response, HtmlResponse) else None
        said = OptOuts.of(fetched.headers, parsed, self.agent, fetched.site_opt_outs)
        follow = fetched.wants_links and not said.nofollow
        error = None
        if parsed:
            self._read_the_html(page, fetched, parsed, follow)
            error = self._error_of(parsed, fetched, response)
        if self._opts_out(page, said, parsed, error):
            return False
        if error:
            page.status = Status.SKIPPED
            page.reason = "it is an error page sent as 200"
        elif fetched.routing.extractors:
            self._run_all(page, fetched, response, parsed, follow)
        elif not fetched.routing.links_only:
            page.status = Status.UNROUTED
            page.reason = fetched.routing.why
        page.doubt |= _doubt(page, fetched, parsed)
        _note_an_outage(page, error)
        return True

    def _read_the_html(
        self, page: Page, fetched: Fetched, parsed: ParsedPage, follow: bool
    ) -> None:
        """What every HTML page gives, whatever its extractors are."""
        page.title = parsed.title
        parsed.site = fetched.site
        parsed.layouts = self.layouts
        if follow:
            page.links |= links_of(parsed, fetched.may_be_listing)
        page.canonical = next(map(parsed.resolve, parsed.related("canonical")), None)

    def _error_of(
        self, parsed: ParsedPage, fetched: Fetched, response: TextResponse
    ) -> ErrorPage | None:
        error = error_of(parsed)
        return None if error and self._is_recognised(fetched, response) else error

    def _opts_out(
        self,
        page: Page,
        said: OptOuts,
        parsed: ParsedPage | None = None,
        error: ErrorPage | None = None,
    ) -> bool:
        """Return whether it does, and withdraw it then."""
        # An outage or a bot check says noindex about itself, not about the page that it hides.
        kinds = set(self.opt_outs) - {"noindex"} if error is ErrorPage.OUTAGE else self.opt_outs
        page.tdm_allowed = said.tdm_allowed
        if opt_out := said.first_of(kinds):
            if parsed and opt_out.kind == "noindex":
                page.withheld = Withheld(digest(parsed.title), len(parsed.text))
            page.withdraw(opt_out)
        return opt_out is not None

    def _fill_from_file(self, page: Page, fetched: Fetched) -> bool:
        """A route's extractors expect markup, so a route only decides whether a file is read."""
        in_file = reservations_in(fetched)
        said = OptOuts.of(fetched.headers, None, self.agent, fetched.site_opt_outs, in_file)
        if self._opts_out(page, said):
            return False
        if target_of(page.url) in POLICY_FILES or page.outcome is Outcome.LISTING:
            page.status = Status.SKIPPED
            page.reason = "it is written for crawlers"
        elif fetched.routing.extractors:
            return fill_from_file(page, fetched)
        else:
            page.status = Status.UNROUTED
            page.reason = fetched.routing.why
        return page.status is Status.UNROUTED

    def _is_recognised(self, fetched: Fetched, response: TextResponse) -> bool:
        """An extractor that finds the structure it requires knows better than the page's title."""
        extractors = filter(None, map(self.extractors.get, fetched.routing.extractors))
        return any(
            extractor.requires and all(map(response.css, extractor.requires))
            for extractor in extractors
        )

    def _run_all(
        self,
        page: Page,
        fetched: Fetched,
        response: TextResponse,
        parsed: ParsedPage | None,
        follow: bool,
    ) -> None:
        texts: list[Text] = []
        reasons = []
        for name in fetched.routing.extractors:
            terms = TermWriter(
                parsed.base if parsed else page.url, digest(fetched.identity + name).hex()
            )
            try:
                output = self._run(name, response, parsed, terms, fetched.link_data)
            except Rejection as rejection:
                page.results[name] = rejection.status
                reasons.append(f"{name}: {rejection.reason}")
            else:
                page.results[name] = Status.EXTRACTED
                if output.is_empty:
                    page.fruitless.append(name)
                texts += without_known_articles(output.texts, texts)
                page.records += output.records
                page.statements += output.statements
                page.links |= output.links if follow else {}
        page.extractor = ",".join(page.results)
        with_text = [record for record in page.records if any(record.texts(self.text_fields))]
        page.text, page.documents = gathered(texts, page.title, with_text)
        if parsed:
            _note_what_links_lead_to(page, parsed)
        page.reason = "; ".join(reasons)
        if Status.EXTRACTED not in page.results.values():
            page.status = next(iter(page.results.values()))

    def _run(
        self,
        name: str,
        response: TextResponse,
        parsed: ParsedPage | None,
        terms: TermWriter,
        link_data: Sequence[str],
    ) -> Output:
        extractor = self.extractors.get(name)
        if extractor is None:
            raise Rejection(Status.FAILED, "there is no such extractor")
        output = Output()
        resolver = parsed.resolve if parsed else partial(resolve, base=response.url)
        try:
            for item in _outputs(extractor, response, link_data):
                self._add(output, item, extractor, resolver, terms)
        except Rejection:
            raise
        except (Exception, SystemExit) as error:
            place = Path(place_of(error, extractor.file)).name
            raise Rejection(Status.FAILED, f"{describe(error)} ({place})") from None
        return output

    def _add(
        self, output: Output, item: Any, extractor: Extractor, resolver: Resolver, terms: TermWriter
    ) -> None:
        """Put one thing that an extractor has yielded where it belongs."""
        if isinstance(item, Document | Text):
            output.texts.append(_as_text(item, resolver))
        elif isinstance(item, Statement):
            if _has_value(item):
                output.statements.append(Triple(extractor.name, *terms.of(item)))
        elif isinstance(item, Link | NextPage):
            link = _as_outlink(item, extractor.name)
            output.add_link(item.url and resolver(item.url), link, LinkData.of_data(item.data))
        elif isinstance(item, Request):
            load = LinkData.of_request(item, self.extractors, extractor.name)
            output.add_link(resolver(item.url), Outlink(extractor=load.extractor or None), load)
        else:
            record = Record(extractor.name, _validated(item, extractor.schema))
            output.records.append(record)
            output.texts += map(Text, record.texts(self.text_fields))


def extraction_of(
    settings: BaseSettings,
    extractors: Mapping[str, Extractor],
    text_fields: Sequence[str],
    folder: str | None,
) -> Extraction:
    """`folder` has the user's extractors and layouts."""
    largest = settings.getint("DOWNLOAD_MAXSIZE")
    opt_outs = opt_out_kinds(settings)
    layouts = layouts_of(settings, folder)
    return Extraction(extractors, text_fields, agent_of(settings), largest, opt_outs, layouts)


def _as_text(item: Document | Text, resolver: Resolver) -> Text:
    if isinstance(item, Document):
        document = checked(item, resolver)
        return Text(document.text, [document])
    return Text(item.text or "", [checked(document, resolver) for document in item.documents])


def _as_outlink(item: Link | NextPage, extractor: str) -> Outlink:
    if isinstance(item, Link):
        return Outlink(Via.LINK, item.extractor)
    return Outlink(Via.NEXT_PAGE, extractor)


def _links_in_headers(fetched: Fetched) -> dict[str, Outlink]:
    refresh = next(map(refresh_target, values_of(fetched.headers, "refresh")), None)
    onward = refresh and fetched.wants_links and resolve(refresh, fetched.url)
    return {onward: PLAIN_LINK} if onward and onward != fetched.url else {}


def _note_what_links_lead_to(page: Page, parsed: ParsedPage) -> None:
    if any(document.kind != "article" and not document.is_copy for document in page.documents):
        page.pager = pager_of(parsed)
    page.findings = parsed.findings
    pager = pager_of(parsed) if page.findings.leads_to_threads else page.pager
    assign_roles(page.links, page.url, page.findings, page.documents, pager)


def _note_a_blank(page: Page) -> None:
    if page.links:
        page.status = Status.SKIPPED
        page.reason = "it only leads to another page"
    else:
        _take_for_an_outage(page, "it is blank")


def _note_an_outage(page: Page, error: ErrorPage | None) -> None:
    if error is ErrorPage.OUTAGE:
        _take_for_an_outage(page, page.reason)
    elif Doubt.EMPTY | Doubt.THIN in page.doubt and not (page.title or page.links):
        _take_for_an_outage(page, "it is blank")


def _doubt(page: Page, fetched: Fetched, parsed: ParsedPage | None) -> Doubt:
    doubt = Doubt.THIN if parsed and parsed.is_thin else Doubt.NONE
    gave_nothing = not (page.text.strip() or page.records or page.statements)
    if page.status == Status.EXTRACTED and page.results and gave_nothing:
        doubt |= Doubt.EMPTY
    if page.extractor not in ("", "text") or values_of(fetched.headers, RENDERED.lower()):
        doubt |= Doubt.UNREAD
    return doubt


def _note_the_rendering(page: Page, mark: str) -> None:
    """A page that stayed empty while its data was unavailable is tried again."""
    renderer, _, notes = mark.partition("; ")
    page.reason = "; ".join(filter(None, [page.reason, unquote(notes)[:1000]]))
    is_empty = len(page.text) < _LONGEST_PLACEHOLDER and not (page.records or page.statements)
    if is_empty and renderer.endswith(IN_AN_OUTAGE) and not page.opt_out:
        page.skip(page.reason)
        page.status = Status.FAILED
        page.outcome = Outcome.PASSING_FAILURE


def _take_for_an_outage(page: Page, reason: str) -> None:
    page.status = Status.SKIPPED
    page.reason = reason
    page.outcome = Outcome.PASSING_FAILURE
    page.links = {}


def _has_value(statement: Statement) -> bool:
    return getattr(statement.object, "value", statement.object) is not None


def _outputs(
    extractor: Extractor, response: TextResponse, link_data: Sequence[str]
) -> Iterator[Any]:
    """An extractor runs once for each load that links have brought it, or once without any."""
    loads = [
        load for load in map(LinkData.load, link_data) if load.extractor in ("", extractor.name)
    ]
    for load in loads if loads and not extractor.is_built_in else [LinkData()]:
        function = load.function_of(extractor)
        own_meta = dict(response.meta)
        # REQUIRES describes the pages of `extract`, and not those of its other callbacks.
        if function is extractor.extract:
            for selector in extractor.requires:
                if not response.css(selector):
                    raise Rejection(Status.UNKNOWN_SCHEMA, f"nothing matches {selector!r}")
        response.meta.update(load.meta)
        response.cb_kwargs.update(load.arguments)
        try:
            yield from _items(function(response, **load.arguments))
        finally:
            response.cb_kwargs.clear()
            for name in load.meta.keys() - own_meta.keys():
                response.meta.pop(name, None)


def _items(result: Any) -> Iterator[Any]:
    several = isinstance(result, Iterable) and not isinstance(result, str) and not is_item(result)
    return (item for item in (result if several else [result]) if item is not None)


def _validated(item: Any, schema: type[BaseModel] | None) -> dict[str, Any]:
    try:
        return record_data(item, schema)
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc'])) or 'record'}: {fault['msg']}"
            for fault in error.errors()[:5]
        )
        raise Rejection(Status.INVALID, ", ".join(faults)) from None
