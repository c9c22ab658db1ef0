"""Tell the quotations and copies of a forgotten text from the same words by someone else."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from corpusmith.corpus.forget.traces import Match, Matches, is_cut_off, is_of_a_page, is_telling
from corpusmith.stores.rows import BanKind, TraceRow, VersionRow
from corpusmith.stores.versions import is_earlier

_MOST_OF_A_TEXT = 0.8


def quotations_among(matches: Matches, host: str) -> Iterator[str]:
    """Those to cut from what is nobody's own text: a quotation, a title, a sidebar.

    On the site that it came from, any wording counts. Elsewhere it must be telling.
    """
    for sentence, sources in matches.items():
        for trace, has_more in sources:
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
    yield from (text for text in sentences if _is_forgotten_by_name(matches.get(text, ())))
    sources = [(text, _source(matches.get(text, ()), row)) for text in sentences]
    copied = sum(len(text) for text, trace in sources if trace)
    is_a_double = copied >= _MOST_OF_A_TEXT * sum(map(len, sentences))
    is_another_view = names_the_author and not row.author
    for passage, trace in _passages(sources):
        if _is_a_copy(passage, trace, row.host, is_a_double, is_another_view):
            yield from passage


def _is_forgotten_by_name(matches: Sequence[Match]) -> bool:
    return any(match.trace.kind == BanKind.SENTENCE for match in matches)


def _source(matches: Sequence[Match], row: VersionRow) -> TraceRow | None:
    """The earliest forgotten text that a sentence of this document may be copied from."""
    usable = (trace for trace, has_more in matches if trace.is_telling or not has_more)
    earlier = (trace for trace in usable if not is_earlier(row.written, trace.written))
    return min(earlier, key=attrgetter("written"), default=None)


def _passages(
    sources: Sequence[tuple[str, TraceRow | None]],
) -> Iterator[tuple[Sequence[str], TraceRow]]:
    """Each run of sentences from one forgotten document, which its date stands for."""
    for written, group in groupby(sources, lambda pair: pair[1] and pair[1].written):
        if written is not None:
            passage, traces = zip(*group, strict=True)
            yield passage, traces[-1]


def _is_a_copy(
    passage: Sequence[str], trace: TraceRow, host: str, is_a_double: bool, is_another_view: bool
) -> bool:
    """`is_a_double` is whether most of its document is forgotten text."""
    if is_telling(" ".join(passage)) and (is_a_double or not is_of_a_page(trace)):
        return True
    is_a_teaser = trace.is_telling and is_cut_off(passage[-1])
    return trace.host == host and (is_a_teaser or is_another_view)
