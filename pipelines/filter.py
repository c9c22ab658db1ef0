"""Drop malformed sentences."""

from scrapy.settings import BaseSettings

from corpusmith.config.parts import build_part
from corpusmith.crawl.text_pipeline import TextPipeline
from corpusmith.text.rules import SentenceFilter, markup_rules
from corpusmith.values.page import Draft
from corpusmith.values.paragraphs import letters_of


class FilterPipeline(TextPipeline):
    """Moves each sentence that breaks a rule to the rejected ones."""

    def setup(self, settings: BaseSettings) -> None:
        self.filter: SentenceFilter = build_part(settings, "CORPUS_SENTENCE_FILTER", "fault")
        self.markup_rules = markup_rules(settings.getdict("CORPUS_SENTENCE_RULES"))

    def process_text(self, draft: Draft) -> None:
        kept = []
        marked = self._marked_paragraphs(draft)
        for sentence in draft.sentences:
            if rule := marked.get(sentence.paragraph) or self.filter.fault(sentence.text):
                draft.rejected.append(sentence._replace(rule=rule))
            else:
                kept.append(sentence)
        draft.sentences = kept

    def _marked_paragraphs(self, draft: Draft) -> dict[int, str]:
        """The rule for each paragraph that the page's markup shows to be a heading or code."""
        rules = (
            (number, draft.markup[document].get(letters_of(text)))
            for number, (text, document) in enumerate(draft.owned())
            if document in draft.markup
        )
        return {number: rule for number, rule in rules if rule and rule in self.markup_rules}
