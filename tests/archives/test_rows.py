"""A dataset's row is a document."""

import csv
import gzip
import io
import json

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow.parquet import write_table
from support import english

from corpusmith.sources.formats.csv_rows import CsvRows

TEXTS = [sentence for sentence, _ in zip(english(), range(4), strict=False)]
GREETING = 'Grüezi, said "the ferryman"; then he rowed\nus over the lake.'
TABLE = [
    ["Author", "Date", "Text"],
    ["wren", "2020-03-04", TEXTS[0]],
    ["Jürg", "5.3.2020", GREETING],
]


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def saved(rows, **dialect):
    csv.writer(file := io.StringIO(), **dialect).writerows(rows)
    return file.getvalue()


def documents(work, name, content, *options):
    work.replay(work.write(name, content), *options)
    return work.rows("documents")


@pytest.mark.slow
@pytest.mark.parametrize(
    "content",
    [
        saved(TABLE).encode(),
        saved(TABLE, delimiter=";").encode("utf-8-sig"),
        saved(TABLE, delimiter="\t").encode("utf-16"),
        saved(
            [["Comments of March", "", ""], [], *TABLE, ["", "", ""]], lineterminator="\n"
        ).encode(),
        b"sep=;\r\n" + saved(TABLE, delimiter=";", quoting=csv.QUOTE_ALL).encode(),
        saved(TABLE).replace("\r\n", "\r").replace("\n", "\r").encode(),
        gzip.compress(saved(TABLE).encode()),
    ],
)
def test_a_csv_file_reads_the_same_however_it_was_saved(work, content):
    found = documents(work, "comments.csv", content)
    assert {(row["author"], row["published"], " ".join(row["text"].split())) for row in found} == {
        ("wren", "2020-03-04", TEXTS[0]),
        ("Jürg", "2020-03-05", " ".join(GREETING.split())),
    }


@given(
    st.lists(st.lists(st.text('a ,;"\nü', min_size=1).filter(str.strip), min_size=2, max_size=2)),
    st.sampled_from(",;\t"),
)
def test_any_table_that_python_writes_comes_back(rows, separator):
    table = CsvRows(iter([saved([["who", "text"], *rows], delimiter=separator).encode()]), 1000)
    table.find_header(lambda names: "text" in names)
    assert [list(row.values()) for _, row in table.rows("text")] == rows


def test_a_stray_quotation_mark_swallows_no_row(work):
    lines = ["author\ttext", f'ann\t"{TEXTS[0]}', f"bob\t{TEXTS[1]}", f'cy\t"Well," {TEXTS[2]}']
    assert {row["author"] for row in documents(work, "a.tsv", "\n".join(lines))} == {
        "ann",
        "bob",
        "cy",
    }


def test_a_csv_file_in_another_encoding_is_named(work):
    message = work.refuses("replay", work.write("a.csv", saved(TABLE).encode("cp1252")))
    assert "line 3: it is not UTF-8" in message
    assert work.sentences() == [TEXTS[0]]


def test_a_table_without_text_is_refused_by_name_and_left_out_of_a_folder(work):
    work.write("texts/sizes.csv", "file,size\na.txt,12\n")
    work.write("texts/a.txt", TEXTS[0])
    assert "--columns text=NAME, from: file, size" in work.refuses("replay", "texts/sizes.csv")
    assert "1 CSV files without a text column" in work.replay("texts").stderr
    assert work.sentences() == [TEXTS[0]]


def test_named_columns_give_threads_and_replies_that_outlast_a_rebuild(work):
    rows = [
        {"n": n, "topic": "a" if n < 3 else "b", "to": to, "who": f"m{n}", "at": 1583000000 + n, "about": "Boats", "say": text}
        for n, to, text in zip(range(4), [None, 0, 1, None], TEXTS, strict=True)
    ]  # fmt: skip
    columns = "text=say,id=n,thread=topic,reply_to=to,author=who,published=at,title=about"
    found = documents(
        work, "a.jsonl", json_lines(rows), "--columns", columns, "--url", "http://club.example/"
    )
    first, second, third, other = sorted(found, key=lambda row: row["author"])
    assert (first["kind"], first["title"], first["published"]) == (
        "post",
        "Boats",
        "2020-02-29T18:13:20Z",
    )
    assert [second["reply_to"], third["reply_to"]] == [first["id"], second["id"]]
    assert first["thread"] == third["thread"] != other["thread"]
    work.run("rebuild")
    assert work.rows("documents") == found


def test_replies_without_a_thread_column_are_joined_in_any_order(work):
    rows = [
        {"id": f"s{n}", "in_reply_to_id": parent, "account": {"id": "9", "acct": f"m{n}", "created_at": "2001-01-01"}, "content": f"<p>{TEXTS[n]}</p>"}
        for n, parent in [(2, "s1"), (1, "s0"), (0, None), (3, None)]
    ]  # fmt: skip
    found = sorted(documents(work, "a.jsonl", json_lines(rows)), key=lambda row: row["author"])
    assert [row["text"] for row in found] == TEXTS
    assert [row["reply_to"] for row in found] == [None, found[0]["id"], found[1]["id"], None]
    assert len({row["thread"] for row in found}) == 2
    assert {row["published"] for row in found} == {None}


def test_the_crawl_date_and_the_id_of_a_web_page_say_nothing_about_its_text(work):
    rows = [
        {
            "id": f"<urn:uuid:{n}>",
            "url": "http://a.example/",
            "date": f"202{n}-01-01",
            "text": TEXTS[0],
        }
        for n in range(2)
    ]
    [found] = documents(work, "a.jsonl", json_lines(rows))
    assert (found["kind"], found["published"]) == ("article", None)


def test_an_unclear_date_is_a_gap_and_is_counted(work):
    done = work.replay(work.write("a.csv", saved([TABLE[0], ["wren", "01/02/2010", TEXTS[0]]])))
    assert "1 unclear dates" in done.stderr
    assert [row["published"] for row in work.rows("documents")] == [None]


@pytest.mark.parametrize(
    ("written", "text", "quoted"),
    [
        (f"{TEXTS[0]}<br /><br />{TEXTS[1]}", f"{TEXTS[0]}\n{TEXTS[1]}", []),
        (f"<blockquote>{TEXTS[0]}</blockquote><p>Tom &amp; I <i>agree</i>.</p>", "Tom & I agree.", [TEXTS[0]]),
        (f"{TEXTS[0]}\n{TEXTS[1]}\nIt is <em>far</em>.", f"{TEXTS[0]}\n{TEXTS[1]}\nIt is far.", []),
        (f"&gt; {TEXTS[0]}<p>{TEXTS[1]}", TEXTS[1], [f"> {TEXTS[0]}"]),
        (f"RT @wren: {TEXTS[0]}\n{TEXTS[1]}", "", [f"RT @wren: {TEXTS[0]}\n{TEXTS[1]}"]),
        ("Put <p> before each paragraph.", "Put <p> before each paragraph.", []),
        (f"<p>Leave out the <script> tag. {TEXTS[0]}</p>", f"Leave out the <script> tag. {TEXTS[0]}", []),
        (f"{TEXTS[0]}\n{TEXTS[1]}\nEnd it with </p>.", f"{TEXTS[0]}\n{TEXTS[1]}\nEnd it with </p>.", []),
    ],
)  # fmt: skip
def test_html_is_read_as_html_and_a_text_about_it_is_not(work, written, text, quoted):
    [found] = documents(work, "a.jsonl", json_lines([{"text": written}]))
    assert (found["text"], found["quoted"]) == (text, quoted)


@pytest.mark.parametrize("name", ["RC_2017-07.jsonl", "RC_2017-07.parquet"])
def test_reddit_gives_only_what_people_wrote_and_left_standing(work, name):
    usual = {
        "author": "otter",
        "link_id": "t3_a",
        "subreddit": "boats",
        "created_utc": 1500000000,
        "_meta": {"was_deleted_later": False},
    }
    changes = [
        {"body": f"&gt; {TEXTS[0]}\n{TEXTS[1]}\n\n{TEXTS[2]}"},
        {"body": "[ Removed by Reddit on account of violating the content policy. ]"},
        {"body": TEXTS[3], "author": "AutoModerator"},
        {"body": TEXTS[3], "_meta": {"was_deleted_later": True}},
    ]
    rows = [usual | {"id": f"c{n}"} | change for n, change in enumerate(changes)]
    write_table(pyarrow.Table.from_pylist(rows), table := io.BytesIO())
    [found] = documents(work, name, table.getvalue() if "parquet" in name else json_lines(rows))
    assert (found["author"], found["text"], found["quoted"]) == (
        "otter",
        TEXTS[2],
        [f"{TEXTS[0]}\n{TEXTS[1]}"],
    )


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        (["03/04/2023 9:10", "25/03/2023"], {"2023-04-03T09:10", "2023-03-25"}),
        (["3/4/2023 9:10 PM", "3/25/2023"], {"2023-03-04T21:10", "2023-03-25"}),
    ],
)
def test_a_column_s_other_dates_decide_the_order_of_day_and_month(work, cells, dates):
    rows = [["wren", cell, text] for cell, text in zip(cells, TEXTS, strict=False)]
    found = documents(work, "a.csv", saved([TABLE[0], *rows]))
    assert {row["published"] for row in found} == dates
    work.run("rebuild")
    assert {row["published"] for row in work.rows("documents")} == dates


def test_a_file_that_is_replayed_with_other_columns_replaces_its_rows(work):
    table = [
        ["Text", "Answer", "Who", "When", "Where"],
        ["Yes, I think so too.", TEXTS[1], "wren", "2020-03-04", "http://a.example/1"],
        [TEXTS[0], TEXTS[2], "stoat", "", ""],
    ]
    file = work.write("a.csv", saved(table))

    def authors_after(*options):
        work.replay(file, *options)
        return sorted((row["text"], row["author"]) for row in work.rows("documents"))

    unsigned = authors_after()
    signed = authors_after("--columns", "author=Who,published=When,url=Where")
    assert signed == sorted((row[0], row[2]) for row in table[1:])
    assert len(work.rows("pages")) == 2
    assert len(authors_after("--columns", "text=Answer")) == 4
    assert [author for _, author in unsigned] == [None, None]


def test_entities_in_a_plain_text_are_decoded(work):
    rows = [{"text": "The ferry &amp; the bus aren&#39;t listed under ?a=1&copy=2 at all."}]
    [found] = documents(work, "a.jsonl", json_lines(rows))
    assert found["text"] == "The ferry & the bus aren't listed under ?a=1&copy=2 at all."


def test_a_table_from_r_has_row_names_and_its_own_word_for_a_gap(work):
    table = (
        '"id"\t"parent_id"\t"author"\t"text"\n'
        f'"1"\t100000\tNA\t"wren"\t"{TEXTS[0]}"\n'
        f'"2"\t7\t1e+05\tNA\t"{TEXTS[1]}"\n'
    )
    by_text = {row["text"]: row for row in documents(work, "a.tsv", table)}
    question, answer = by_text[TEXTS[0]], by_text[TEXTS[1]]
    assert (question["author"], answer["author"]) == ("wren", None)
    assert answer["reply_to"] == question["id"]


def test_posts_that_share_a_url_stand_in_the_order_of_their_dates(work):
    rows = [
        {"thread": 1, "url": "http://boats.example/1", "author": "wren", "text": text, "date": date}
        for text, date in zip(TEXTS, (f"2020-03-0{day}T10:00" for day in "1234"), strict=True)
    ]
    assert [row["text"] for row in documents(work, "a.jsonl", json_lines(rows))] == TEXTS


def test_reddits_posts_and_comments_may_share_a_table_from_pandas(work):
    table = [
        ["id", "title", "selftext", "body", "link_id", "subreddit", "created_utc"],
        ["a", TEXTS[0], TEXTS[1], "", "", "boats", "1500000000.0"],
        ["b", "", "", TEXTS[2], "t3_a", "boats", "1500000060.0"],
    ]
    assert [(row["text"], row["published"]) for row in documents(work, "a.csv", saved(table))] == [
        (f"{TEXTS[0]}\n{TEXTS[1]}", "2017-07-14T02:40:00Z"),
        (TEXTS[2], "2017-07-14T02:41:00Z"),
    ]


def test_a_table_of_reddits_comments_with_other_columns_is_read_as_markdown(work):
    table = [
        ["who", "said", "post_subreddit", "created_utc"],
        ["[deleted]", f"> {TEXTS[0]}\n\n**{TEXTS[1]}**", "boats", "1500000000.0"],
    ]
    [row] = documents(work, "a.csv", saved(table), "--columns", "text=said,author=who")
    assert (row["text"], row["quoted"], row["author"]) == (TEXTS[1], [TEXTS[0]], None)
    assert row["published"] == "2017-07-14T02:40:00Z"


@pytest.mark.parametrize("header", [["Parent ID", "Created at"], ["ParentId", "CreationDate"]])
def test_a_columns_name_may_part_its_words_in_any_way(work, header):
    table = [["Id", *header, "Body"], [1, "", "2020-03-04", TEXTS[0]], [2, 1, "2020-03-05", TEXTS[1]]]  # fmt: skip
    question, answer = documents(work, "a.csv", saved(table))
    assert (answer["reply_to"], answer["published"]) == (question["id"], "2020-03-05")


def test_of_two_columns_with_one_name_the_first_counts(work):
    table = [["Id", "ParentId", "Date", "Body", "Id", "Date"]]
    table += [[n, 9, f"2020-03-1{n}", TEXTS[n], 77, "2011-01-01"] for n in (1, 2)]
    found = documents(work, "a.csv", saved(table))
    assert sorted(row["published"] for row in found) == ["2020-03-11", "2020-03-12"]


def test_a_tweet_takes_nothing_from_its_authors_profile_or_the_tweet_that_it_quotes(work):
    tweet = {
        "text": TEXTS[0],
        "user": {"screen_name": "wren", "url": "http://wren.example/"},
        "quoted_status": {"full_text": TEXTS[1], "author": "otter"},
    }
    [row] = documents(work, "a.jsonl", json_lines([tweet]))
    assert (row["text"], row["author"]) == (TEXTS[0], "wren")
    assert "wren.example" not in row["url"]


def test_a_row_of_quoted_cells_may_have_more_than_the_header(work):
    table = [["text", "link"], [TEXTS[0], "a", "b"]]
    [row] = documents(work, "a.csv", saved(table, quoting=csv.QUOTE_ALL))
    assert row["text"] == TEXTS[0]
