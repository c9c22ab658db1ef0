"""A page with several posts shows its site's form. One with fewer is read by that."""

import re
from collections import Counter
from functools import cached_property

from corpusmith.extraction.documents.article_facts import ArticleFacts
from corpusmith.extraction.documents.posts import FEW, PostFinder, Posts, are_signed
from corpusmith.extraction.documents.repeats import Region
from corpusmith.extraction.html.hints import mask
from corpusmith.extraction.html.main_text import MainText
from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.templates import Form
from corpusmith.urls.parsing import url_hash

_HEADING = mask("<h1>", "<h2-6>", "title", "header")
_BLOCKS_BELOW_A_TITLE = 5
_ONE_CHECKED_IN = 8


class FormReader:
    def __init__(
        self, parsed: ParsedPage, main: MainText, finder: PostFinder, facts: ArticleFacts
    ) -> None:
        self._parsed, self._main, self._finder = parsed, main, finder
        self._title = (facts.title or "").casefold()
        self._is_an_article = facts.is_blog and not facts.is_forum
        self._is_called_one = "article" in parsed.meta("og:type") or bool(facts.published)

    def posts(self) -> Posts | None:
        findings, template = self._parsed.findings, self._parsed.template
        fitting = {form: posts for form in template.forms if (posts := self._in_form(form))}
        if len(fitting) == 1 and self._spares_the_search(*fitting.values()):
            [(findings.form, found)] = fitting.items()
            return found
        posts = self._finder.find()
        is_clear = posts and (posts.kind == "copy" or are_signed(posts.bylines))
        if posts and is_clear and len(posts.regions) >= FEW:
            findings.form = self._form_of(posts)
            return posts
        findings.read_with = template.fingerprint
        return max(filter(None, [*fitting.values(), posts]), key=_merit, default=None)

    def _spares_the_search(self, posts: Posts) -> bool:
        """The site's form explains the whole page. Some pages are searched anyway, as a check."""
        is_complete = all(each.is_signed and each.number is not None for each in posts.bylines)
        if posts.kind != "post" or len(posts.regions) < FEW or not is_complete:
            return False
        outside = self._main.chosen & self._main.blocks.ends_sentence
        for region in posts.regions:
            outside[region.blocks.start : region.blocks.stop] = False
        return not outside.any() and url_hash(self._parsed.url) % _ONE_CHECKED_IN > 0

    def _form_of(self, posts: Posts) -> Form | None:
        """The one that most of them have. Without a class in it, it would fit anything."""
        slot = self._main.layout.slot
        forms = Counter(
            Form(posts.kind, slot(region.body), b.author_slot, b.date_slot, b.around_the_name)
            for region, b in zip(posts.regions, posts.bylines, strict=True)
        )
        [(form, count)] = forms.most_common(1)
        form = form._replace(is_called_an_article=self._is_called_one and posts.kind == "post")
        has_a_class = re.search(r"\.[^>]", f"{form.body}>{form.date}")
        return form if count > 1 and form.date and has_a_class else None

    def _in_form(self, form: Form) -> Posts | None:
        finder = self._finder
        is_an_article = self._is_an_article or (
            self._is_called_one and not form.is_called_an_article
        )
        if form.kind == "post" and is_an_article:
            return None  # A live blog or a guestbook may share its markup.
        if not form.may_be_in(self._classes) or not (series := finder.whole_page.in_form(form)):
            return None
        series = finder.whole_page.with_replies(series) if form.kind == "comment" else series
        parts = [finder.places(finder.whole_page, region) for region in series.regions]
        bylines = finder.reader.read(
            series.regions, parts, finder.reader.numbers(series.regions), form
        )
        pairs = [pair for pair in zip(series.regions, bylines, strict=True) if pair[1].is_dated]
        if not pairs:
            return None
        regions, dated = zip(*pairs, strict=True)
        if form.kind == "comment":
            return Posts(regions, dated, "comment")
        if form.kind == "post":
            return Posts(regions, dated, "copy" if all(map(finder.home, dated)) else "post")
        if any(map(self._shows_the_title, regions)) or not finder.is_worth_reading(series, False):
            return None
        is_linked = finder.link_excerpts(bylines, parts, is_a_list=True)
        return Posts(regions, dated, "copy") if is_linked or all(map(finder.home, dated)) else None

    def _shows_the_title(self, region: Region) -> bool:
        """An article's own page may have the markup of its teaser, with a title that is no link."""
        blocks, own = self._main.blocks, region.blocks
        has_a_linked_heading = any(
            blocks.link_density[n] and blocks.own_hints[n] & _HEADING for n in own
        )
        start = own.start if has_a_linked_heading else max(own.start - _BLOCKS_BELOW_A_TITLE, 0)
        plain = (n for n in range(start, own.stop) if blocks.link_density[n] < 0.5)
        return any(blocks.texts[n].casefold() == self._title for n in plain)

    @cached_property
    def _classes(self) -> bytes:
        return " ".join(set(self._main.layout.names)).encode(errors="replace")


def _merit(posts: Posts) -> tuple[bool, int]:
    """A page's own post outweighs the teasers beside it."""
    return posts.kind != "copy" and are_signed(posts.bylines), len(posts.regions)
