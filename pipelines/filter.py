"""Drop malformed sentences."""

from .base import TextPipeline


class FilterPipeline(TextPipeline):
    """Moves to `Page.rejected` what CORPUS_SENTENCE_FILTER finds fault with."""

    stage = "filter"
