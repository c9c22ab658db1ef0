"""Which labels and scripts the tags of `--language` ask for."""

from collections.abc import Iterable, Sequence
from functools import cache

from corpusmith.errors import CorpusError
from corpusmith.language.codes import Tag, macrolanguage_of, members_of, name_of, parse_tag
from corpusmith.language.guess import LanguageDetector
from corpusmith.language.scripts import is_written_in

# A script that names the usual mix of a language, and the scripts that a word list in it shows.
_PARTS = {"Hans": "Hani", "Hant": "Hani"}


class Wanted:
    """A macrolanguage takes its members, and a language its varieties. No tags take everything."""

    def __init__(self, tags: Sequence[str]) -> None:
        self.tags = [parse_tag(tag) for tag in tags]
        self._asked: dict[str, list[Tag]] = {}
        for tag in self.tags:
            for label in _labels_of(tag):
                self._asked.setdefault(label, []).append(tag)
        self.needs_script = any(tag.script for tag in self.tags)

    def _tags_for(self, label: str) -> list[Tag]:
        return self._asked.get(label) or self._asked.get(label.partition("-")[0], [])

    def takes(self, label: str) -> bool:
        return not self.tags or bool(self._tags_for(label))

    def takes_text(self, label: str, text: str, page: str = "") -> bool:
        """`page` is the text around the sentence."""
        if not self.needs_script:
            return self.takes(label)
        return any(
            not tag.script or is_written_in(tag.script, text, page) for tag in self._tags_for(label)
        )

    def pools(self, labels: Iterable[str]) -> dict[str, str]:
        """For each wanted label, that of the widest wanted language that it is a part of."""
        if not self.tags:
            return {label: macrolanguage_of(label.partition("-")[0]) for label in labels}
        return {
            label: max(tags, key=lambda tag: len(members_of(tag.language))).label
            for label in labels
            if (tags := self._tags_for(label))
        }

    def check(self, detector: LanguageDetector) -> None:
        """Refuse a tag that the detector cannot honour."""
        for tag in self.tags:
            alone = Wanted([str(tag)])
            labels = [label for label in detector.languages if alone.takes(label)]
            if not labels:
                raise CorpusError(_why_unknown(tag, list(detector.languages)))
            if tag.script and (scripts_of := getattr(detector, "scripts", None)):
                known = [scripts_of(label) for label in labels]
                scripts = sorted(set().union(*known))
                if all(known) and _PARTS.get(tag.script, tag.script) not in scripts:
                    raise CorpusError(
                        f"The language detector cannot find {tag}: it knows "
                        f"{name_of(tag.language)} only in the script {', '.join(scripts)}. {_TEACH}"
                    )


@cache
def is_within(label: str, language: str) -> bool:
    """Whether a label is that of the language, or of one of its members or varieties."""
    return Wanted([language]).takes(label)


_TEACH = "Teach it from 200 sentences with `corpusmith train`, then set CORPUS_LANGUAGE_MODEL."


def _labels_of(tag: Tag) -> set[str]:
    members = [] if tag.variety else members_of(tag.language)
    return {tag.label, *members}


def _why_unknown(tag: Tag, labels: list[str]) -> str:
    language = Tag(tag.language).label
    if not tag.variety or language not in {label.partition("-")[0] for label in labels}:
        return f"The language detector does not know {str(tag)!r}. {_TEACH}"
    others = sorted(label for label in labels if label.startswith(f"{language}-"))
    choices = f"{language}, or one of {', '.join(others)}" if others else language
    dialect = " Swiss German dialect is gsw." if str(tag) == "deu-CH" else ""
    return (
        f"The language detector cannot tell {tag} from other {name_of(language)}. Ask for "
        f"{choices}, or teach it the varieties with `corpusmith train`.{dialect}"
    )
