"""The search index, and what it answers."""

import csv
import io
import json
from contextlib import closing
from fnmatch import fnmatchcase
from functools import partial
from math import log2

import pytest
from committing import Crawl, page
from forum import Post, archive, thread_page
from hypothesis import given, settings
from hypothesis import strategies as st
from support import html

from corpusmith import Corpus, CorpusError, Document, open_corpus
from corpusmith.corpus.forget.bans import bans_for
from corpusmith.corpus.forget.forgetting import forget
from corpusmith.exports.selection import Selection
from corpusmith.search import blocks
from corpusmith.search import query as queries
from corpusmith.search.concordance import Search
from corpusmith.search.index import index_path, open_index
from corpusmith.search.query import Query
from corpusmith.search.subcorpus import Subcorpus
from corpusmith.search.tokens import forms_of
from corpusmith.search.updating import update_index
from corpusmith.stores.locations import open_store
from corpusmith.stores.rows import ChangeRow

A, B = "http://a.example/", "http://b.example/"
TEXTS = [
    "S’Huus isch alt, aber s'Huus vom Nachbar isch älter.",
    "Zwei Velos, ein Velofahrer und kein VELO.",
    "我们明天去北京看朋友。",
    "ฉันชอบกินข้าวผัดมาก",
    "ذَهَبَ الولد إلى المدرسة.",
    "मैं किताब पढ़ता हूँ।",
    'He said "NEAR" or not 😀 at all.',
    "D’Chind händ es Hüsli und es Bergli, d Eltere nöd :-) Was? Was es git xD",
    "D Lehrer*inne 👍🏽",
    "Am Bahnhofplatz staht mis E-Bike.",
    "\u200fمرحبا\u200f بكم",
    "Ο δρόμος, і мʼяч.",
    "The ﬁrst ＡＢＣ of Oʻzbekiston.",
    "Işık, צה״ל, کتاب",
]


def found(store, query, is_regex=False, **options):
    update_index(store)
    with open_index(store) as index:
        return list(
            Search(Subcorpus(store, index, Selection()), Query.parse(query, is_regex)).hits(
                **options
            )
        )


def post(url, text):
    return page(url, [text], documents=[Document(text, "post", id="one")])


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    with closing(open_store(str(tmp_path_factory.mktemp("s") / "a.db"), create=True)) as store:
        Crawl(store, [A]).commit(page(A, TEXTS))
        yield store


@pytest.mark.parametrize(
    ("query", "matches"),
    [
        ("s'huus", ["S’Huus", "s'Huus"]),
        ("alt", ["alt"]),
        ("alter", []),
        ("a\u0308lter", ["älter"]),
        ("alt aber", []),
        ("alt, aber", ["alt, aber"]),
        ("velo", ["VELO"]),
        ("Velo*", ["Velos", "Velofahrer", "VELO"]),
        ("ein* vel*", ["ein Velofahrer"]),
        ("北京", ["北京"]),
        ("京北", []),
        ("ข้าวผัด", ["ข้าวผัด"]),
        ("ذهب", ["ذَهَبَ"]),
        ("किताब", ["किताब"]),
        ("कि", []),
        ('"NEAR" OR', ['"NEAR" or']),
        ('"at all"', ["at all"]),
        ("*li", ["Hüsli", "Bergli"]),
        ("v*o*er", ["Velofahrer"]),
        ("es * und", ["es Hüsli und"]),
        ("d'", ["D’"]),
        ("was?", ["Was?"]),
        (":-)", [":-)"]),
        ("xD", ["xD"]),
        ("😀", ["😀"]),
        ("👍", ["👍🏽"]),
        (r"*\*inne", ["Lehrer*inne"]),
    ],
)
def test_a_query_finds_its_hits_in_any_script(scripts, query, matches):
    hits = found(scripts, query)
    assert [hit["match"] for hit in hits] == matches
    assert {hit["left"] + hit["match"] + hit["right"] for hit in hits} <= set(TEXTS)


@pytest.mark.parametrize("query", ["", "*", "* *", "a " * 60])
def test_a_query_that_cannot_work_says_why(query):
    with pytest.raises(CorpusError):
        Query.parse(query)


PIECES = st.lists(st.sampled_from([*"abİß北ข้ذَ😀 ,'\"_-^\u200c\u0308", "1", " "]), max_size=12).map(
    "".join
)


@settings(max_examples=60)
@given(st.lists(PIECES, min_size=1, max_size=8), PIECES, st.booleans())
def test_the_index_finds_what_a_scan_finds(tmp_path_factory, texts, words, is_prefix):
    texts = [f"{text} x{n}" for n, text in enumerate([*texts, words])]
    with closing(open_store(str(tmp_path_factory.mktemp("p") / "a.db"), create=True)) as store:
        Crawl(store, [A]).commit(page(A, texts))
        query = f"{words} x" + ("*" if is_prefix else str(len(texts) - 1))
        terms = [*forms_of(words), query.split()[-1]]
        scanned = [
            text
            for text, forms in zip(texts, map(forms_of, texts), strict=True)
            for start in range(len(forms) - len(terms) + 1)
            if all(map(fnmatchcase, forms[start:], terms))
        ]
        assert [hit["left"] + hit["match"] + hit["right"] for hit in found(store, query)] == scanned
        assert texts[-1] in scanned


def test_hits_sort_by_the_nearest_words(store):
    Crawl(store, [A]).commit(page(A, ["a zoo x über", "z Äpfel, x zu", "b bald x um"]))
    assert [hit["left"][0] for hit in found(store, "x", sort="left")] == ["z", "b", "a"]
    assert [hit["right"] for hit in found(store, "x", sort="right", limit=2)] == [" um", " über"]


def test_only_what_changed_is_indexed_again(store, fresh, monkeypatch):
    crawl = Crawl(store, [A, B])
    crawl.commit(page(A, fresh(50)), post(B, "The old wording."))
    assert len(found(store, "wording")) == 1
    crawl.commit(post(B, "The new wording."))
    read = []
    monkeypatch.setattr(blocks, "forms_of", lambda text: read.append(text) or forms_of(text))
    assert [hit["left"] for hit in found(store, "wording")] == ["The new "]
    assert read == ["The new wording."]


@pytest.mark.slow
def test_a_change_that_is_committed_late_is_not_missed(mongodb):
    with closing(open_store(mongodb, create=True)) as store:
        crawl = Crawl(store, [A, B])
        update_index(store)
        crawl.commit(page(A, ["Slow word."]))
        [late] = store.find(ChangeRow, {})
        store.delete(ChangeRow, {})
        crawl.commit(page(B, ["Quick word."]))
        assert len(found(store, "word")) == 1
        store.put([late])
        crawl.commit(page(B, ["Quick word."]))
        assert len(found(store, "word")) == 2


def test_forgotten_text_leaves_the_index_at_once(store):
    Crawl(store, [A, B]).commit(page(A, ["A secretword here."]), page(B, ["Another here."]))
    assert len(found(store, "here")) == 2
    folder = index_path(store).parent
    forget(store, bans_for(store, "a.example"))
    assert not folder.exists()
    assert len(found(store, "here")) == 1
    assert b"secretword" not in b"".join(file.read_bytes() for file in folder.iterdir())


def test_filters_counts_and_word_lists(work, fresh):
    texts = [f"={text}" for text in fresh(3)]
    posts = [Post(n, f"User_{n}", n, text) for n, text in enumerate(texts, 1)]
    archive(
        work,
        {"/topic/1": thread_page(posts), B: html(["The the the is no sentence of mine, I say."])},
    )
    corpus = Corpus(partial(open_store, str(work.folder / "corpus.db")))

    def authors(**filters):
        return sorted({hit["author"] or "" for hit in corpus.concordance("the", **filters)})

    assert authors(author="user_2", language="en") == ["User_2"]
    assert authors(host="b.example") == [""]
    assert authors(published_since="2019-03-02", published_before="2019-03-03") == ["User_2"]
    assert authors(language="deu") == authors(since="2021") == []
    with pytest.raises(CorpusError, match="does not apply"):
        corpus.concordance("the", status="failed")
    assert corpus.words(1, host="b.example") == [("the", 3, 1)]
    assert corpus.words() == corpus.words(language="eng")
    counts = corpus.count("the")
    assert (counts.hosts["b.example"], counts.undated, list(counts.periods)) == (1, 1, ["2019-03"])
    query = texts[0].split()[2]
    first = next(csv.DictReader(io.StringIO(work.run("concordance", query, "-f", "csv").stdout)))
    assert first["left"].startswith("'=")
    lines = work.run("concordance", "the").stdout.splitlines()
    assert len({line.index("[") for line in lines}) == 1
    assert json.loads(work.run("words", "-n", 1, "-f", "jsonl").stdout)["word"] == "the"


def test_each_regular_expression_takes_one_whole_word(scripts):
    def matches(query):
        return [hit["match"] for hit in found(scripts, query, is_regex=True)]

    assert matches("ES .+li") == ["es Hüsli", "es Bergli"]
    assert matches("[aä]lt(er)? ,") == ["alt,"]
    assert matches("alt .+") == []
    for query in ("(es", "(a{999}){999}"):
        with pytest.raises(CorpusError):
            matches(query)


@pytest.mark.parametrize(
    ("query", "matches"),
    [
        ("北京", ["北京"]),
        ("d’", ["D’"]),
        ("s'huus", ["S’Huus", "s'Huus"]),
        ("E-Bike", ["E-Bike"]),
        (r"\w+-\w+", ["E-Bike"]),
        (r"\p{L}{12}", ["Bahnhofplatz"]),
    ],
)
def test_a_regular_expression_finds_what_a_plain_query_does(scripts, query, matches):
    assert [hit["match"] for hit in found(scripts, query, is_regex=True)] == matches


@pytest.mark.parametrize("is_regex", [False, True])
@pytest.mark.parametrize(
    ("query", "match"),
    [
        ("\u200fالولد\u200e", "الولد"),
        ("مرحبا", "مرحبا"),
        ("δρόμοσ", "δρόμος"),
        ("м'яч", "мʼяч"),
        ("first", "ﬁrst"),
        ("abc", "ＡＢＣ"),
        ("o'zbekiston", "Oʻzbekiston"),
        ("ışık", "Işık"),
        ('צה"ל', "צה״ל"),
    ],
)
def test_marks_that_a_reader_cannot_tell_apart_match(scripts, query, match, is_regex):
    assert [hit["match"].strip("\u200f") for hit in found(scripts, query, is_regex)] == [match]


def test_an_arabic_keyboard_finds_a_persian_word(scripts):
    assert [hit["match"] for hit in found(scripts, "كتاب")] == ["کتاب"]


@pytest.mark.parametrize("query", [r"mis\sE", r"\p{Lu}\w+"])
def test_a_pattern_that_cannot_mean_what_it_says_is_refused(scripts, query):
    with pytest.raises(CorpusError, match="cannot be searched for"):
        found(scripts, query, is_regex=True)


def test_a_pattern_lists_its_spellings_and_a_cut_list_says_so(work):
    texts = [
        "The old walker was walking along the river.",
        "Every walker knows the way to the mill.",
        "She walks to the river in the morning.",
    ]
    archive(work, {"/": html(texts)})
    assert "walker (2), " in work.run("concordance", "walk*").stderr
    assert "These are the first 2." in work.run("words", "-n", 2).stderr
    with open_corpus(work.folder / "corpus.db") as corpus:
        assert corpus.count("walk*").spellings == {"walker": 2, "walking": 1, "walks": 1}
        hits = corpus.concordance("walk*", near="river")
        assert [hit["match"] for hit in hits] == ["walking", "walks"]


def test_a_regular_expression_that_never_ends_is_stopped(store, monkeypatch):
    Crawl(store, [A]).commit(page(A, ["a" * 200 + " is long."]))
    monkeypatch.setattr(queries, "_SECONDS", 0.2)
    with pytest.raises(CorpusError, match="took over"):
        found(store, r"(a|aa)+(a|aa)+\1\d", is_regex=True)


def test_rates_authors_collocations_and_keywords(store):
    texts = {
        "anna": ["Strong tea, again strong tea.", "No tea here. "],
        "beat": ["Very strong, hot tea.", "Strong men came here, and then had tea."],
    }
    documents = [
        Document("\n".join(own), "post", author=name, id=name) for name, own in texts.items()
    ]
    Crawl(store, [A]).commit(page(A, [*texts["anna"], *texts["beat"]], documents=documents))
    corpus = Corpus(partial(open_store, store.name))
    tea = {"word": "tea", "frequency": 5, "sentences": 4, "per_million": 250_000, "authors": 2}
    assert corpus.frequencies(1) == [tea]
    counts = corpus.count("strong", author="anna")
    assert (counts.hits, counts.per_million, counts.sentences, counts.authors) == (2, 250_000, 1, 1)
    score = round(14 + log2(2 * 3 / (4 + 5)), 2)
    assert corpus.collocations("strong")[0] == {
        "word": "tea",
        "score": score,
        "together": 3,
        "frequency": 5,
    }
    assert [row["word"] for row in corpus.keywords(author="anna")][:2] == ["again", "no"]
    for filters, reason in (({}, "filter"), ({"host": "a.example"}, "no rest")):
        with pytest.raises(CorpusError, match=reason):
            corpus.keywords(**filters)
