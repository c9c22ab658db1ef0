"""Keep the sentences in the wanted languages."""

from .base import TextPipeline


class LanguagePipeline(TextPipeline):
    """Labels sentences through CORPUS_LANGUAGE_DETECTOR, and rejects the unwanted ones."""

    stage = "detect"
