"""A label overrides the model, and outlasts everything."""

from collections import Counter
from dataclasses import replace

import pytest
from committing import Crawl, page
from forum import HOST, Post, archive, thread_page
from hypothesis import given, settings
from hypothesis import strategies as st
from support import AGAIN, FAST, GERMAN, Answer, eventually, html

from corpusmith.corpus.labels.labelling import give_labels, new_label, remove_labels
from corpusmith.corpus.labels.precision import RANDOM, Estimate, estimate_precision
from corpusmith.corpus.read.finding import find_sentences, search_dropped
from corpusmith.corpus.runs.keep_settings import KeepSettings
from corpusmith.errors import CorpusError
from corpusmith.exports.rows import TABLES
from corpusmith.exports.selection import Selection
from corpusmith.reports.status import status_of
from corpusmith.review import queues
from corpusmith.review.label_files import read_labels
from corpusmith.search.index import open_index
from corpusmith.search.updating import update_index
from corpusmith.stores.base import remember
from corpusmith.stores.locations import open_store
from corpusmith.text.identity import sentence_key
from corpusmith.values.page import Sentence

A, B = "http://a.example/", "http://b.example/"
TEXTS = ["The first one is kept.", "The second one is on both pages.", "Der dritte fällt weg."]


def id_of(text):
    return sentence_key(text).hex()


def label_file(work, labels):
    rows = "".join(f"{id_of(text)},{label}\n" for text, label in labels.items())
    return work.write("labels.csv", f"id,label\n{rows}")


def pages():
    own = page(A, TEXTS)
    own.rejected = [own.sentences.pop()._replace(language="deu", probability=0.6, rule="language")]
    own.sentences[0] = own.sentences[0]._replace(probability=0.7)
    return own, page(B, TEXTS[1:2])


def filled(store):
    remember(store, job={"languages": ["eng", "fra"]})
    crawl = Crawl(store, [A, B])
    crawl.committer = replace(crawl.committer, keep_settings=KeepSettings(["eng", "fra"]))
    crawl.commit(*pages())
    return crawl


def give(store, text, label):
    key = sentence_key(text)
    found = (search_dropped(store, [key]) | find_sentences(store, [key]))[key]
    give_labels(store, [new_label(key, label, found)])


def state(store):
    rows = {kind: list(TABLES[kind].rows(store, Selection())) for kind in TABLES}
    names = ("sentences_by_language", "words", "dropped_sentences")
    return {
        "kept": sorted((r["text"], r["language"], r["probability"], r["occurrences"], r["position"]) for r in rows["sentences"]),
        "dropped": sorted((r["text"], r["rule"], r["language"]) for r in rows["rejected"]),
        "documents": sorted((r["url"], r["language"]) for r in rows["documents"]),
        "totals": {name: status_of(store)[name] for name in names},
    }  # fmt: skip


def test_each_kind_of_label_takes_effect_at_once_and_can_be_taken_back(store):
    filled(store)
    before = state(store)
    for text, label in zip(TEXTS, ("fra", "junk", "eng"), strict=True):
        give(store, text, label)
    assert state(store)["kept"] == [(TEXTS[2], "eng", 1, 1, 2), (TEXTS[0], "fra", 1, 1, 0)]
    assert state(store)["totals"]["dropped_sentences"] == {"junk": 2}
    assert remove_labels(store, list(map(sentence_key, TEXTS))) == 3
    assert state(store) == before


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(TEXTS), st.sampled_from(["eng", "fra", "deu", "junk", "und", None])), max_size=6))  # fmt: skip
def test_a_later_visit_agrees_with_any_series_of_labels(tmp_path_factory, steps):
    store = open_store(str(tmp_path_factory.mktemp("labels") / "a.db"), create=True)
    crawl, labels = filled(store), {}
    before = state(store)
    for text, label in steps:
        labels[text] = label
        give(store, text, label) if label else remove_labels(store, [sentence_key(text)])
    labelled = state(store)
    assert {row[0] for row in labelled["kept"]} == {
        text for text in TEXTS if (labels.get(text) or ("deu" if text == TEXTS[2] else "eng")) in ("eng", "fra")
    }  # fmt: skip
    crawl.commit(*pages())
    assert state(store) == labelled
    remove_labels(store, list(map(sentence_key, TEXTS)))
    assert state(store) == before
    store.close()


@pytest.mark.slow
def test_labels_outlast_a_rebuild_another_language_and_a_copy(work, fresh):
    english = fresh(3)
    posts = [Post(n, f"user_{n}", n, text) for n, text in enumerate([*english, *GERMAN[:2]], 1)]
    archive(work, {"/topic/1": thread_page(posts)})
    work.run(
        "label", label_file(work, {english[0]: "junk", english[1]: "de", GERMAN[0]: "English"})
    )
    assert {row["text"]: row["author"] for row in work.rows("sentences")} == {
        english[2]: "user_3",
        GERMAN[0]: "user_4",
    }
    work.run("copy", "corpus.db", "copy.db")
    work.run("rebuild", "--store", "copy.db", "--language", "deu")
    assert work.sentences("copy.db") == sorted([english[1], GERMAN[1]])
    work.run("rebuild", "--store", "copy.db", "--language", "all")
    assert english[0] not in work.sentences("copy.db")
    assert "dropped: junk" in work.run("explain", f"{HOST}/topic/1").stdout
    work.run("export", "labels", "-o", "again.jsonl")
    assert "Applied 3 labels" in work.run("label", "again.jsonl").stdout
    work.run("forget", "--sentence", english[0])
    assert {row["label"]: row["text"] for row in work.rows("labels")}["junk"] is None
    assert english[0].encode() not in work.bytes_on_disk()


@pytest.mark.slow
def test_a_label_given_during_a_crawl_holds_for_the_pages_still_to_come(work, site, fresh):
    unwanted, done = fresh(1)[0], []

    def endless(hit):
        onward = [] if done else [f"/page?{len(site.hits)}"]
        return Answer(html([unwanted, *fresh(1)], onward), wait=0.1)

    site.pages = {"/": endless, "/page?*": endless}
    crawl = work.start("crawl", site.url, "--language", "eng", *FAST)
    eventually(lambda: len(site.asked()) > 2)
    work.run("label", label_file(work, {unwanted: "junk"}))
    asked = len(site.asked())
    eventually(lambda: len(site.asked()) > asked + 2)
    done.append(True)
    assert crawl.wait(60) == 0
    work.crawl(*AGAIN)
    assert unwanted not in work.sentences()


@pytest.mark.slow
def test_a_kill_leaves_all_labels_of_a_file_or_none(work, fresh):
    texts = fresh(120)
    archive(work, {"/": html(texts)})
    assert work.killed(2, "label", label_file(work, dict.fromkeys(texts[1:], "junk")))
    assert (work.status()["labels"], work.sentences()) == (119, texts[:1])


@pytest.mark.parametrize(
    "table",
    [
        "id,label\nONE,junk\nTHREE,eng\n",
        "\ufeffMy verdicts\r\n\r\nText;ID;Label\r\na;ONE; Junk \r\nb;TWO;\r\nc;THREE;en\r\n;;\r\n",
        "ONE\tJUNK\nTHREE\tenglish\nONE\tjunk",
    ],
)
def test_a_file_is_read_however_it_was_saved(tmp_path, table):
    filled(store := open_store(str(tmp_path / "a.db"), create=True))
    for name, text in zip(("ONE", "TWO", "THREE"), TEXTS, strict=True):
        table = table.replace(name, id_of(text).upper())
    (tmp_path / "l.csv").write_bytes(table.encode())
    assert {row.key: row.label for row in read_labels(store, tmp_path / "l.csv")} == {
        sentence_key(TEXTS[0]): "junk",
        sentence_key(TEXTS[2]): "eng",
    }


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (f"{id_of(TEXTS[1])},maybe", "'maybe' is neither"),
        (f"{id_of(TEXTS[1])},yes", "'yes' may be a verdict"),
        (f"{id_of(TEXTS[1])},No", "'No' may be a verdict, or mean Norwegian"),
        (f"{id_of(TEXTS[0])},eng", "line 2 gives that sentence another"),
        (f"{'0' * 32},eng", "no sentence has the id"),
        ("1.2E+31,eng", "not a sentence's id"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, fault):
    filled(store := open_store(str(tmp_path / "a.db"), create=True))
    (tmp_path / "l.csv").write_text(f"id,label\n{id_of(TEXTS[0])},junk\n{row}")
    with pytest.raises(CorpusError, match=f"line 3: .*{fault}"):
        read_labels(store, tmp_path / "l.csv")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_the_other_columns_may_be_in_any_encoding(tmp_path, encoding):
    filled(store := open_store(str(tmp_path / "a.db"), create=True))
    remember(store, job={"languages": ["jpn"]})
    (tmp_path / "l.csv").write_text(f"text;id;label\nfällt;{id_of(TEXTS[0])};ja", encoding)
    assert [row.label for row in read_labels(store, tmp_path / "l.csv")] == ["jpn"]
    with pytest.raises(CorpusError, match="Save it as CSV"):
        read_labels(store, tmp_path / "l.xlsx")


def test_a_file_says_what_it_changed_and_can_be_taken_back(work, fresh):
    archive(work, {"/": html(texts := fresh(3))})
    file = label_file(work, {texts[0]: "junk", texts[1]: "German", texts[2]: ""})
    assert "has 1 sentence, and had 3" in work.run("label", file).stdout
    assert "Took 2 labels back" in work.run("label", "--remove", file).stdout
    assert work.sentences() == sorted(texts)


def test_a_drawn_sentence_stays_in_the_sample_if_it_is_judged_in_its_thread(store):
    filled(store)
    drawn = queues.next_random(store)
    [other] = {sentence_key(text) for text in TEXTS[:2]} - {drawn.key}
    queues.answer(store, queues.question_about(store, other), "junk")
    assert estimate_precision(store) is None
    queues.answer(store, drawn, "junk")
    assert estimate_precision(store) == Estimate(0, 1)


def test_the_interval_is_wilson_s():
    assert Estimate(90, 100).interval == pytest.approx((0.8256, 0.9448), abs=1e-4)
    assert Estimate(10, 10).interval == pytest.approx((0.7225, 1), abs=1e-4)


def test_only_the_random_queue_counts_and_only_under_the_same_settings(store):
    filled(store)
    update_index(store)
    asked = []
    for _ in range(2):
        with open_index(store) as index:
            question = queues.next_doubtful(store, index)
        asked.append((question.found.sentence.text, question.asked))
        queues.answer(store, question, "eng", "doubtful")
    assert (asked, estimate_precision(store)) == ([(TEXTS[0], "eng"), (TEXTS[2], "eng")], None)
    queues.answer(store, queues.next_random(store), "und", RANDOM)
    assert (queues.next_random(store), estimate_precision(store)) == (None, Estimate(0, 1))
    give(store, TEXTS[1], "eng")
    remember(store, job={"languages": ["eng"]})
    assert estimate_precision(store) == Estimate(
        1, 1, "judged under an earlier model or earlier settings"
    )


@pytest.mark.slow
@pytest.mark.parametrize("change", ["grew", "lost those sentences"])
def test_the_card_has_no_estimate_from_another_corpus(work, fresh, change):
    archive(work, {"http://a.example/": html(fresh(24))})
    with work.store() as store:
        for _ in range(22):
            queues.answer(store, queues.next_random(store), "eng", RANDOM)
    archive(work, {"http://b.example/": html(fresh(250 if change == "grew" else 2))})
    if change != "grew":
        assert work.run("publish", "before").stderr.count("\n") == 1
        assert "before may still hold it" in work.run("forget", "a.example").stdout
    work.run("publish", "after")
    card = (work.folder / "after/README.md").read_text()
    assert f"before the corpus {change}" in card
    assert "95% interval" not in card


def test_the_random_queue_favours_no_page_and_no_place(tmp_path, fresh):
    store, texts = open_store(str(tmp_path / "a.db"), create=True), fresh(400)
    Crawl(store, [A, B]).commit(page(A, texts[:200]), page(B, texts[200:]))
    quarters = Counter()
    for _ in range(100):
        queues.answer(store, question := queues.next_random(store), "eng", RANDOM)
        quarters[texts.index(question.found.sentence.text) // 100] += 1
    assert min(quarters[n] for n in range(4)) >= 15


def test_not_this_language_leaves_the_others_open(store):
    crawl = filled(store)
    queues.answer(store, queues.question_about(store, sentence_key(TEXTS[0])), "und")
    assert TEXTS[0] not in [row[0] for row in state(store)["kept"]]
    crawl.commit(page(A, TEXTS, sentences=[Sentence(TEXTS[0], 0, 0, "fra", 0.8)]))
    assert (TEXTS[0], "fra", 0.8, 1, 0) in state(store)["kept"]


def test_a_macrolanguage_is_asked_for_as_a_whole(store):
    remember(store, job={"languages": ["que"]})
    Crawl(store, [A]).commit(page(A, TEXTS[:1], sentences=[Sentence(TEXTS[0], 0, 0, "quz", 0.8)]))
    queues.answer(store, question := queues.next_random(store), "que", RANDOM)
    assert (question.asked, estimate_precision(store)) == ("que", Estimate(1, 1))
    assert state(store)["kept"] == [(TEXTS[0], "quz", 1, 1, 0)]


@pytest.mark.slow
def test_the_estimate_is_in_the_status_the_report_and_the_card(work, fresh):
    archive(work, {"/": html(fresh(24))})
    for name in ("early", "late"):
        with work.store() as store:
            for label in ["eng"] * 9 + ["junk"]:
                queues.answer(store, queues.next_random(store), label, RANDOM)
        work.run("publish", name)
    assert "precision is not known" in (work.folder / "early/README.md").read_text()
    work.run("report")
    files = [(work.folder / name).read_text() for name in ("report.html", "late/README.md")]
    for text in (work.run("status").stdout, *files):
        assert "90.0% (95% interval 69.9% to 97.2%), from a random sample of 20" in text
    assert work.status()["precision"]["sample"] == 20
    assert "except for 18 sentences that were judged" in files[1]
    work.run("rebuild", "-s", "CORPUS_MIN_PROBABILITY=0.6")
    assert "the card gives no precision" in work.run("publish", "later").stderr
