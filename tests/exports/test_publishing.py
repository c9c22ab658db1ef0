"""What leaves the house: no names, no text in two splits, and only the corpus's language."""

import json
from collections import defaultdict
from xml.etree import ElementTree

import pytest
from forum import HOST, Post, archive, thread_page
from pyarrow import parquet
from support import GERMAN, html, record

from corpusmith.exports.masking import mask
from corpusmith.exports.names import Name, Names, Setting, kinds_of, replaced, short_forms
from corpusmith.text.identity import sentence_key

TEI = "{http://www.tei-c.org/ns/1.0}"


def published(work, table):
    paths = (work.folder / "dataset" / table).iterdir()
    return {path.stem: parquet.read_table(path).to_pylist() for path in paths}


@pytest.mark.parametrize(
    ("name", "language", "text", "expected"),
    [
        (
            "otter_1",
            "eng",
            "@Otter_1, OTTER1's otter_12 and an otter",
            "@X, X's otter_12 and an otter",
        ),
        ("chrigu_77", "gsw", "De Chrigu hät chrigu_77s Velo.", "De X hät Xs Velo."),
        ("Anna Meier", "deu", "Wie ANNA MEIER sagt. Gruss Anna", "Wie X sagt. Gruss X"),
        ("Anna Meier", "gsw", "Frog a anna meier, @AnnaMeier", "Frog a X, @X"),
        ("Jürg Müller", "gsw", "De JUERG MUELLER, gäll Jürg.", "De X, gäll X."),
        ("OldSailor", "eng", "The Old Sailor is an old sailor.", "The X is an old sailor."),
        ("★Luna★", "gsw", "Danke @★Luna★ und de Luna", "Danke @X und de X"),
        ("Urs", "gsw", "Das hät de Urs gseit.", "Das hät de X gseit."),
        ("Guy", "eng", "Hi guys, hi guy", "Hi guys, hi X"),
        ("marantz-fan", "deu", "Bilder von einem Marantz.", None),
        ("Holmes", "eng", "It was Mycroft Holmes who came.", None),
        ("Sonne", "deu", "#1 von Sonne am 1. Mai 2024\nText", "#1 von X am 1. Mai 2024\nText"),
        ("Winter", "eng", "Winter is cold, and I like the winter.", None),
        (
            "Winter",
            "eng",
            "Winter wrote: I agree with Winter and @winter.",
            "X wrote: I agree with X and @X.",
        ),
        ("Sonne", "deu", "Die Sonne scheint, und mit Sonne geht es.", None),
        ("Sonne", "deu", "Danke Sonne!\nSonne", "Danke X!\nX"),
        (
            "Sonne",
            "gsw",
            "Sonne hät gschribe. Grüess vo de Sonne",
            "X hät gschribe. Grüess vo de X",
        ),
        ("old_", "eng", "It is old, but good.", None),
        ("Rose", "eng", "Rose saw how the sun rose.", "X saw how the sun rose."),
        ("tiger", "eng", "A tiger ran, as tiger says.", "A tiger ran, as X says."),
        ("王小明", "zho", "我同意王小明的看法。", "我同意X的看法。"),
        ("42", "eng", "It is 42, @42.", "It is 42, @X."),
    ],
)
def test_a_name_is_replaced_only_where_it_names_someone(name, language, text, expected):
    own = [Name("X", name, *kinds_of([name], [language]))]
    setting = Setting([Names(own), Names(short_forms(own, [language]))], {"X"}, [language])
    assert replaced(text, setting) == (expected or text)


@pytest.mark.slow
def test_no_export_with_pseudonyms_has_a_name_or_a_plain_id(work, fresh):
    texts = fresh(3)
    mention = "I think that @otter_1 is right about all of this."
    posts = [Post(1, "otter_1", 1, texts[0]), Post(2, "heron_2", 2, mention, texts[0])]
    posts.append(Post(3, "vole_5", 3, f"{texts[1]}</p><p>Hi heron_2!"))
    linked = {"@context": "https://schema.org", "@type": "Person", "name": "Otter_1"}
    head = f'<script type="application/ld+json">{json.dumps(linked)}</script>'
    routes = [{"regexes": [".*/about"], "extractors": [{"name": "metadata"}]}]
    pages = {"/t/birthday-of-vole-5/7": thread_page(posts, "For Vole_5"), "/about": html(head=head)}
    archive(work, pages, options=work.configure(routes=routes))
    secrets = ["otter", "heron", "vole", sentence_key(mention).hex()]
    secrets += [row[name] for row in work.rows("documents") for name in ("id", "thread")]
    work.run("publish", "dataset")
    outputs = [repr(published(work, table)) for table in ("data", "documents")]
    for what in (
        "sentences",
        "documents -f conllu",
        "documents -f tei",
        "pages",
        "rejected",
        "statements",
    ):
        outputs.append(work.run("export", *what.split(), "--pseudonyms").stdout)
    for output in outputs:
        assert "author-" in output
        assert [each for each in secrets if each in output.lower()] == []
    first, second, third = published(work, "documents")["train"]
    assert (second["reply_to"], f"@{first['author']} is" in second["text"]) == (first["id"], True)
    assert {row["document"] for row in published(work, "data")["train"]} == {
        row["id"] for row in (first, second, third)
    }
    work.run("forget", third["id"])
    assert texts[1] not in work.sentences()


def test_a_page_loses_the_short_names_of_its_writers(work, fresh):
    posts = [
        Post(1, "Anna Meier", 1, fresh(1)[0]),
        Post(2, "vole_5", 2, "I hope that Anna is right."),
    ]
    archive(work, {"/topic/1": thread_page([*posts, Post(3, "vole_5", 3, fresh(1)[0])])})
    output = work.run("export", "pages", "--pseudonyms").stdout
    assert "I hope that author-" in output
    assert "Anna" not in output


@pytest.mark.slow
def test_text_that_threads_share_is_in_one_split_and_none_is_lost(work, fresh):
    texts, rules = fresh(120), f"{fresh(1)[0]} {GERMAN[0]}"
    pages = {
        f"/topic/{n}": thread_page(
            [
                Post(1000 + n, "anna_1", 1, f"{texts[n]} {texts[n + 60]}</p><p>{rules}"),
                Post(
                    2000 + n, "beat_2", 2, f"{texts[n - 1]} I say so too, number {n}.", texts[n - 2]
                ),
                Post(3000 + n, "cla_3", 3, f"This is the last word in thread number {n}."),
            ]
        )
        for n in range(60)
    }
    archive(work, pages)
    work.run("publish", "dataset")
    homes = defaultdict(set)
    for split, rows in [*published(work, "data").items(), *published(work, "documents").items()]:
        whole = repr([(row["text"], row.get("quoted")) for row in rows])
        for text in filter(whole.__contains__, [*texts, rules.split(".")[0], GERMAN[0]]):
            homes[text].add(split)
    assert [len(splits) for splits in homes.values()] == [1] * 122
    assert set().union(*homes.values()) == {"train", "validation", "test"}


def test_a_document_goes_by_its_own_language(work, fresh):
    pages = {"/en": html([*fresh(4), GERMAN[0]]), "/de": html([*GERMAN, *fresh(1)])}
    pages["/list"] = html([*fresh(1), *(f"Topic {number}" for number in range(60))])
    archive(work, pages)
    shares = {row["url"]: row["share"] for row in work.rows("documents")}
    assert shares[f"{HOST}/en"] > 0.7 > 0.4 > shares[f"{HOST}/de"] > 0
    for language in ("en", "de"):
        lines = work.run("export", "documents", "--language", language).stdout.splitlines()
        [row] = (json.loads(line) for line in lines if "/list" not in line)
        assert row["url"] == f"{HOST}/{language}"
    work.run("publish", "dataset")
    assert [row["url"] for rows in published(work, "documents").values() for row in rows] == [
        f"{HOST}/en"
    ]


def test_the_card_has_plain_codes_and_its_varieties_apart(work):
    text = "Ils affons ein i oz cun lur scolast ella biblioteca ed han legiu bia cudischs."
    work.replay(
        work.write("a.warc.gz", record(HOST, "2020-01-01", html([text]))), "-l", "rm-sursilv"
    )
    work.run("publish", "dataset")
    card = (work.folder / "dataset/README.md").read_text()
    assert 'language:\n- "roh"\nlanguage_bcp47:\n- "rm-sursilv"\n' in card


def test_tei_links_posts_to_their_authors_and_to_what_they_answer(work, fresh):
    texts = fresh(3)
    posts = [
        Post(1, "1 &lt;b&gt;ü", 1, f"{texts[0]} :-)"),
        Post(2, "beat", 2, "a &lt; b &amp; \x01c " + texts[1], texts[0]),
    ]
    archive(
        work, {"/topic/1": thread_page([*posts, Post(3, "beat", 3, texts[2])]), "/a": html(fresh())}
    )
    work.run("export", "documents", "-o", "corpus.xml")
    tree, xml_id = (
        ElementTree.parse(work.folder / "corpus.xml"),
        "{http://www.w3.org/XML/1998/namespace}id",
    )
    first, second, third = tree.iter(f"{TEI}post")
    people = {f"#{each.get(xml_id)}": each[0].text for each in tree.iter(f"{TEI}person")}
    assert [people[each.get("who")] for each in (first, second, third)] == [
        "1 <b>ü",
        "beat",
        "beat",
    ]
    assert (first.get("when"), second.get("replyTo")) == (
        "2019-03-01T14:05:00",
        f"#{first.get(xml_id)}",
    )
    assert sorted(each.get("type") for each in tree.iter(f"{TEI}div")) == ["article", "thread"]
    assert "replyTo" not in work.run("export", "documents", "-f", "tei", "--author", "beat").stdout
    assert "\n:-)\n" in work.run("export", "sentences", "-f", "vertical").stdout


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("044\u2011668\u201118\u201100", "[phone]"),
        ("+41\u202f44\u202f668\u202f18\u202f00", "[phone]"),
        ("08.30 - 12.00 (2 days)", "08.30 - 12.00 (2 days)"),
        ("079.123.45.67 or 079/123'45'67", "[phone] or [phone]"),
        ("079 123 45 67 078 654 32 10", "[phone] [phone]"),
        ("hans(a)gmx.ch, hans_at_gmx.ch, hans@gmx . ch", "[email], [email], [email]"),
        *(
            (text, text)
            for text in (
                "with Zopa @ 4.8%",
                "version 20.0.14.1085",
                "3333-3466MHz, 8265 / 8275",
                "CH93 0076 2011 6238 5295 7",
                "1'250'000'000 Franken",
            )
        ),
        ("08.30–12.00 044 668 18 00 (2 lines)", "08.30–12.00 [phone] (2 lines)"),
    ],
)
def test_masking_tells_addresses_and_phone_numbers_from_their_lookalikes(text, expected):
    assert mask(text) == expected
