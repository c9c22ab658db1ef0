"""Detectors from other projects: the original langid, and fastText models such as GlotLID."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from corpusmith.errors import CorpusError, describe, needs_extra
from corpusmith.language.codes import label_of
from corpusmith.language.guess import LANGUAGES_A_GUESS, Guess

_HUB = "hf://"
_FASTTEXT_SIGNATURE = (793712314).to_bytes(4, "little")


class LangidDetector:
    """The detector of the langid package."""

    def __init__(self) -> None:
        with needs_extra("langid"):
            from langid.langid import LanguageIdentifier, model
        self._identifier = LanguageIdentifier.from_modelstring(model, norm_probs=True)
        self.languages = {label_of(label) for label in self._identifier.nb_classes}

    def detect(self, sentences: Sequence[str]) -> list[Guess]:
        answers = map(self._identifier.classify, sentences)
        return [{label_of(label): float(probability)} for label, probability in answers]


class FastTextDetector:
    """`model` is a file, or hf://OWNER/REPOSITORY[/FILE] on the Hugging Face hub."""

    def __init__(self, model: str) -> None:
        with needs_extra("fasttext"):
            import fasttext
        try:
            self._model = fasttext.FastText._FastText(model_path=_locate(model))
        except (OSError, ValueError) as error:
            raise CorpusError(
                f"Cannot load the fastText model {model}. {describe(error)}"
            ) from None
        labels = [label.removeprefix("__label__") for label in self._model.get_labels()]
        # Models with two-letter labels use Wikipedia's codes, where "als" is Alemannic.
        wikipedia = {"als": "gsw"} if "de" in labels else {}
        self._codes = {label: wikipedia.get(label) or _code(label) for label in labels}
        self.languages = set(self._codes.values())

    def detect(self, sentences: Sequence[str]) -> list[Guess]:
        guesses: list[Guess] = []
        lines = [" ".join(sentence.split()) for sentence in sentences]
        for labels, probabilities in zip(
            *self._model.predict(lines, k=LANGUAGES_A_GUESS), strict=True
        ):
            guess = defaultdict[str, float](float)
            for label, probability in zip(labels, probabilities, strict=True):
                code = self._codes[label.removeprefix("__label__")]
                guess[code] = min(guess[code] + float(probability), 1.0)
            guesses.append(guess)
        return guesses


def is_fasttext(model: str) -> bool:
    if model.startswith(_HUB):
        return True
    path = Path(model).expanduser()
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == _FASTTEXT_SIGNATURE


def _locate(model: str) -> str:
    if not model.startswith(_HUB):
        return str(Path(model).expanduser())
    with needs_extra("fasttext"):
        from huggingface_hub import hf_hub_download
    owner, repository, *file = model.removeprefix(_HUB).split("/")
    return str(hf_hub_download(f"{owner}/{repository}", "/".join(file) or "model.bin"))


def _code(label: str) -> str:
    try:
        return label_of(label)
    except CorpusError:
        return label.partition("_")[0]
