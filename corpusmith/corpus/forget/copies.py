"""Tell the quotations and copies of a forgotten text from the same words by someone else."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from corpusmith.corpus.forget.traces import Match, Matches, is_cut_off, is_of_a_page, is_telling
from corpusmith.stores.rows import BanKind, VersionRow
from corpusmith.stores.versions import is_earlier

_MOST_OF_A_TEXT = 0.8


def quotations_among(matches: Matches, host: str) -> Iterator[str]:
    """Those to cut from what is nobody's own text: a quotation, a title, a sidebar.

    On the site that it came from, any wording counts. Elsewhere it must be telling.
    """
    for sentence, own in matches.items():
        for trace, has_more in own:
            is_at_home = trace.host == host and (trace.is_telling or not has_more)
            is_quoted = trace.is_telling and is_telling(sentence) and not is_of_a_page(trace)
            if trace.kind == BanKind.SENTENCE or is_at_home or is_quoted:
                yield sentence


def copies_in(
    sentences: Sequence[str], row: VersionRow, matches: Matches, names_the_author: bool
) -> Iterator[str]:
    """Those of a document's own sentences that are copies. Nothing that came earlier is one.

    `names_the_author` is whether its page has the name of a forgotten author of its site.
    """

    def source(sentence: str) -> Match | None:
        own = (
            each
            for each in matches.get(sentence, ())
            if not is_earlier(row.written, each.trace.written)
        )
        usable = (each for each in own if each.trace.is_telling or not each.has_more)
        return min(usable, key=lambda each: each.trace.written, default=None)

    for sentence in sentences:
        if any(trace.kind == BanKind.SENTENCE for trace, _ in matches.get(sentence, ())):
            yield sentence
    found = [(sentence, source(sentence)) for sentence in sentences]
    is_a_double = sum(len(s) for s, match in found if match) >= _MOST_OF_A_TEXT * sum(
        map(len, sentences)
    )
    # A passage is a run of sentences from one forgotten document, which its date stands for.
    for written, group in groupby(found, lambda pair: pair[1] and pair[1].trace.written):
        if written is None:
            continue
        passage, (*_, last) = zip(*group, strict=True)
        trace, is_on_its_site = last.trace, last.trace.host == row.host
        is_long = is_telling(" ".join(passage)) and (is_a_double or not is_of_a_page(trace))
        is_a_teaser = is_on_its_site and trace.is_telling and is_cut_off(passage[-1])
        is_another_view = is_on_its_site and names_the_author and not row.author
        if is_long or is_a_teaser or is_another_view:
            yield from passage
