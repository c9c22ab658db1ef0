import itertools
import re

import numpy as np
import pytest
import services
from hypothesis import given
from hypothesis import strategies as st
from py3langid.langid import MODEL_FILE, LanguageIdentifier
from support import GERMAN, ROOT, SWISS, Answer, english, html, record

from corpusmith.errors import CorpusError
from corpusmith.language.bundled.array_cache import cached_arrays
from corpusmith.language.bundled.world import world_model
from corpusmith.language.context import in_context
from corpusmith.language.detector import DefaultDetector
from corpusmith.language.guess import best
from corpusmith.sources.examples import read_examples

ENGLISH = list(itertools.islice(english(), 400))
INVENTED = [sentence.translate(str.maketrans("aeioutnr", "uoaeiksl")) for sentence in ENGLISH]


@pytest.fixture(scope="module")
def original():
    return LanguageIdentifier.from_model_file(MODEL_FILE)


@given(st.lists(st.text("abcdeghinrstü äéяи日本.", min_size=30), min_size=1, max_size=3))
def test_batch_scores_equal_those_of_py3langid(original, sentences):
    world = world_model()
    bags = world.bags(sentences)
    for sentence, scores, size in zip(
        sentences, world.scores(bags), np.diff(bags.bounds), strict=True
    ):
        if size:
            assert scores.max() == pytest.approx(original.classify(sentence)[1], abs=0.05)


def test_dialects_are_told_from_german():
    others = {
        "I hob gestern koa Zeit ned ghabt, weil i no oarbatn hob miassn.": "bar",
        "Ik heff dat nich wusst, dat he vundaag na Huus kummt un wat eten will.": "nds",
    }
    expected = (
        dict.fromkeys(SWISS, "gsw")
        | dict.fromkeys(GERMAN, "deu")
        | others
        | {ENGLISH[0]: "eng", "": "und"}
    )
    assert [best(guess)[0] for guess in DefaultDetector().detect(list(expected))] == list(
        expected.values()
    )


def test_the_bundled_models_are_small():
    models = (ROOT / "corpusmith/language").rglob("*.npz")
    assert 0 < sum(path.stat().st_size for path in models) < 26e6


def test_context_settles_a_doubtful_sentence_but_not_a_clear_one():
    sentences = [*GERMAN * 3, "Zürcher Open Air Line-up 2024", SWISS[0]]
    guesses = [{"deu": 1.0}] * 9 + [{"gsw": 0.9, "deu": 0.1}, {"gsw": 0.999, "deu": 0.001}]
    *_, headline, comment = map(best, in_context(sentences, guesses, range(11)))
    assert (headline[0], comment[0]) == ("deu", "gsw")
    assert comment[1] > 0.5


def test_a_replay_keeps_a_dialect_comment_and_drops_a_foreign_sentence_inside_it(work):
    page = html([*GERMAN * 5, " ".join([SWISS[0], ENGLISH[0], GERMAN[0], SWISS[1]])])
    work.replay(
        work.write("a.warc.gz", record("http://a.example/", "2020-01-01", page)),
        "--language",
        "gsw",
    )
    assert work.sentences() == sorted(SWISS[:2])


def test_a_language_that_nothing_knows_points_to_train(work, site):
    assert "corpusmith train" in work.refuses("crawl", site.url, "--language", "swg")
    assert site.hits == []


@pytest.mark.slow
def test_a_language_is_learnt_and_then_crawled(work, site):
    work.write("examples.tsv", "".join(f"qaa\t{sentence}\n" for sentence in INVENTED[:200]))
    printed = work.run("train", "examples.tsv", "-o", "mine.model").stdout
    assert all(
        float(figure) > 0.9
        for figure in re.search(r"precision (\S+), recall (\S+)", printed).groups()
    )
    assert "Confused with" in printed
    site.pages["/"] = html(INVENTED[200:210] + ENGLISH[:10] + GERMAN)
    work.crawl(site.url, "-s", "CORPUS_LANGUAGE_MODEL=mine.model", language="qaa")
    work.run("rebuild")  # The store remembers the model.
    assert work.sentences() == sorted(INVENTED[200:210])
    assert "not a model" in work.refuses("identify", "--model", "examples.tsv")


@pytest.mark.parametrize(
    ("head", "line"),
    [
        ("\ufeff", "QAA\t{}\r\n\r\n"),
        ("My examples\n\nlang\ttext\n", "qaa\t{}\t\n"),
        ("code;sentence\n", 'qaa;"{}"\n'),
        ("", "qaa,{}\r"),
        ("", 'qaa\t"{}"\ta note\n'),
        ("language;text;source\n", "qaa;{};a book\n"),
        ("Title\n\nNote,Sentence,Language\n", '"two\nlines","{}",qaa\n'),
        ("", "{}\tqaa\n"),
    ],
)
def test_examples_are_read_as_people_save_them(tmp_path, head, line):
    (path := tmp_path / "examples.tsv").write_bytes(
        (head + "".join(map(line.format, INVENTED[:60]))).encode()
    )
    assert read_examples(path) == {"qaa": INVENTED[:60]}


@pytest.mark.parametrize(
    ("text", "message"),
    [("qaa\tOne here.\nno code here\n", "line 2"), ("qaa\tOnly one.\n", "50 at least")],
)
def test_bad_examples_are_named(tmp_path, text, message):
    (path := tmp_path / "examples.tsv").write_text(text)
    with pytest.raises(CorpusError, match=message):
        read_examples(path)


@pytest.mark.slow
def test_the_original_langid_works_as_a_detector(work, site):
    site.pages["/"] = html(GERMAN + ENGLISH[:3])
    work.crawl(
        site.url,
        "-s",
        "CORPUS_LANGUAGE_DETECTOR=corpusmith.language.others.LangidDetector",
        language="de",
    )
    assert work.sentences() == sorted(GERMAN)


def test_a_fasttext_model_loads_from_a_file_and_from_a_hub(work, site):
    services.require_module("fasttext", "huggingface_hub")
    lines = [
        f"__label__eng_Latn {a}\n__label__qaa_Latn {b}\n"
        for a, b in zip(ENGLISH, INVENTED, strict=True)
    ]
    work.write("train.txt", "".join(lines))
    script = "import fasttext; fasttext.train_supervised('train.txt', dim=8, lr=0.5, thread=12, verbose=0).save_model('m.bin')"
    work.shell("python", "-c", script)
    model = (work.folder / "m.bin").read_bytes()
    site.fallback = Answer(model, headers={"ETag": '"1234"', "X-Repo-Commit": "a" * 40})
    work.env |= {
        "HF_ENDPOINT": site.url,
        "HF_HOME": str(work.folder / "hub"),
        "HF_HUB_DISABLE_TELEMETRY": "1",
    }
    for name in ("m.bin", "hf://owner/lid/model.bin"):
        answers = work.run(
            "identify", "--model", name, stdin=f"{ENGLISH[0]}\n{INVENTED[0]}\n"
        ).stdout
        assert answers.split()[::2] == ["eng", "qaa"]
    assert "/owner/lid/resolve/main/model.bin" in site.asked()


def test_the_model_cache_is_made_anew_when_it_is_damaged_and_is_not_needed(tmp_path, monkeypatch):
    made = []

    def numbers():
        return cached_arrays("model", lambda: made.append(1) or {"a": np.arange(3)})["a"].tolist()

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert (numbers(), numbers(), len(made)) == ([0, 1, 2], [0, 1, 2], 1)
    (tmp_path / "corpusmith/model/a.npy").write_bytes(b"")
    assert (numbers(), numbers(), len(made)) == ([0, 1, 2], [0, 1, 2], 2)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "corpusmith/model/contents"))
    assert numbers() == [0, 1, 2]
