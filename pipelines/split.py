"""Cut paragraphs into sentences."""

from .base import TextPipeline


class SplitPipeline(TextPipeline):
    """Fills `Page.sentences`, through CORPUS_SPLITTER."""

    stage = "split"
