"""Clean a page's text."""

from .base import TextPipeline


class NormalizePipeline(TextPipeline):
    """Fills `Page.paragraphs` from `Page.text`, through CORPUS_NORMALIZER."""

    stage = "normalize"
