"""Extractors that are learnt from examples, and repaired."""

import ast
import json
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AGAIN, SWISS, english, html, record

import corpusmith
from corpusmith import pick
from corpusmith.errors import CorpusError
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.router import Routing
from corpusmith.learning.examples import read_examples
from corpusmith.learning.layouts import learn_layout
from corpusmith.learning.learn import dates_in, described, shapes_of
from corpusmith.learning.rules import literal
from corpusmith.stores.rows import AttemptRow, OutputRow

SHOP = "http://shop.example"
NAMES = ["Tin Whistle", "Reed Mat", "Slate Board", "Horn Spoon", "Felt Hat", "Rope Ladder"]
MAKERS = ["Aldous", "Brekke", "Castell and Co", "Dufour", "Eklund", "Farrow"]


def response(body, head=""):
    markup = html(body=body, head=head).encode()
    headers, now = [("Content-Type", "text/html; charset=utf-8")], datetime(2021, 1, 1, tzinfo=UTC)
    return Fetched(SHOP, headers, markup, now, Routing((), "")).response()


def learnt(rows, first, *others):
    """What the module that is learnt from the first page gives for each of the others."""
    lesson = [(first, rows)]
    source = described(learn_layout(lesson, shapes_of(rows), others, False), lesson, []).source
    exec(source, module := {})
    return [list(module["extract"](page)) for page in others]


@pytest.mark.parametrize(
    "template",
    [
        "<p class=code>{}</p>",
        "<p>Article no.: {} (while stocks last)</p>",
        "<div class=buy data-sku='{}'>Buy</div>",
        "<a href='/cart?add={}&amp;n=1'>Buy</a>",
        "<p><b>Code:</b> {}<br><b>Colour:</b> red</p>",
        "<dl><dt>Code</dt><dd><span>{}</span></dd></dl>",
        '<script type="application/ld+json">{{"@graph": [{{"@type": "Product", "sku": "{}"}}]}}</script>',
    ],
)
def test_a_value_is_found_wherever_it_stands(template):
    pages = [response(template.format(code)) for code in ("AB-1042", "Z-77", "QX-3301")]
    found = learnt([{"sku": "AB-1042"}], *pages, response("<p>About us</p>"))
    assert found == [[{"sku": "Z-77"}], [{"sku": "QX-3301"}], []]


def test_other_pages_tell_the_value_from_a_menu_and_an_advert():
    def page(n):
        menu = f"<ul class=maker><li>{MAKERS[0]}<li>{MAKERS[1]}</ul><b class=price>9.90</b>"
        return response(f"{menu}<div class=x><i>{MAKERS[n]}</i><span>{9 + n}.90</span></div>")

    found = learnt([{"maker": MAKERS[0], "price": "9.90"}], *map(page, range(4)))
    assert found == [[{"maker": MAKERS[n], "price": f"{9 + n}.90"}] for n in (1, 2, 3)]


def test_a_missing_row_or_cell_gives_a_gap_and_not_its_neighbour():
    def page(*rows):
        return response("<table>" + "".join(f"<tr><th>{k}<td>{v}" for k, v in rows) + "</table>")

    pages = [
        page(("Colour", "Red"), ("Origin", "Peru")),
        page(("Origin", "Chad"), ("Colour", "Blue")),
        page(("Colour", ""), ("Origin", "Fiji")),
        page(("Size", "Small"), ("Origin", "Oman")),
    ]
    found = learnt([{"colour": "Red", "origin": "Peru"}], *pages)
    assert [own[0]["colour"] for own in found] == ["Blue", None, None]


@pytest.mark.parametrize(
    "listed",
    [lambda tags: "".join(f"<a rel=tag>{t}</a>" for t in tags), lambda t: "Tags: " + ", ".join(t)],
)
def test_a_field_may_have_several_values(listed):
    tags = [["wood", "hand made"], ["tin"], ["felt", "warm", "grey"]]
    pages = [response(f"<p class=tags>{listed(own)}</p>") for own in tags]
    assert learnt([{"tags": tags[0]}], *pages) == [[{"tags": own}] for own in tags[1:]]


@pytest.mark.parametrize(
    "item",
    [
        "<div class=card><h3>{}</h3><p>{}</p></div>",
        "<table class=list><tr class=head><td>{}</td></tr><tr><td><i>{}</i></td></tr></table>",
        "<h3>{}</h3><p>{}</p>",
    ],
)
def test_a_listing_gives_a_record_for_each_item_with_what_the_page_says_of_all(item):
    def page(section, numbers):
        items = "".join(item.format(NAMES[n], MAKERS[n]) for n in numbers)
        return response(
            f"<h1>{section}</h1><div id=items>{items}</div><div class=card>Log in</div>"
        )

    def rows(section, numbers):
        return [{"name": NAMES[n], "maker": MAKERS[n], "section": section} for n in numbers]

    found = learnt(rows("Toys", [0, 1]), page("Toys", range(3)), page("Tools", range(3, 6)))
    assert found == [rows("Tools", range(3, 6))]


@given(st.text(), st.booleans())
def test_any_text_stays_data_in_a_module(text, raw):
    assert ast.literal_eval(literal(text, raw)) == text


def test_a_posts_quotations_and_signature_are_not_its_words():
    post = response(
        "<div id=p><div class=quote>Old <blockquote>older</blockquote></div>One<br>two"
        "<p>Three <b>four</b></p><div class=signature>Bye</div></div>"
    ).css("#p")
    assert pick.paragraphs(post) == "One\ntwo\nThree four"
    assert pick.quotations(post) == ["Old"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", f'{{"url": "{SHOP}/", "Price": 9.90, "tags": ["a", "b"], "size": null}}\n'),
        ("a.json", f'[\n {{"URL": "{SHOP}/",\n "Price": "9.90", "tags": ["a", "b"]}}\n]'),
        (
            "a.csv",
            f'\ufeffMy examples\r\nURL;Price;tags;size\r\n{SHOP}/;9.90;"[""a"", ""b""]";\r\n',
        ),
        (
            "a.jsonl",
            f'{{"url": "{SHOP}/", "extractor": "x", "data": {{"Price": "9.90", "tags": ["a", "b"]}}}}',
        ),
    ],
)
def test_examples_are_read_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    [example] = read_examples(tmp_path / name)
    assert (example.url, example.values) == (f"{SHOP}/", {"Price": "9.90", "tags": ["a", "b"]})


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("name,price\nA,1", "header with the column url"),
        (f"url,name\n{SHOP}/,A,B", "line 2: more cells"),
        ('{"name": "A"}', "needs the url"),
        (f'{{"url": "{SHOP}/"}}\n', "no field"),
        (f'{{"url": "{SHOP}/", "a": "b"}}\n{{"url"', "line 2: not JSON"),
    ],
)
def test_a_bad_file_of_examples_is_refused_with_the_reason(tmp_path, content, reason):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(CorpusError, match=reason):
        read_examples(tmp_path / "a.csv")


def old(n, price=None):
    return f"<div class=old><h1>{NAMES[n]}</h1><p class=price>{price or f'{10 + n}.50'}</p></div>"


def new(n, price=None):
    return f"<h1>Shop</h1><h2>{NAMES[n]}</h2><dl><dt>Post<dd>4.50<dt>Now<dd>{price or f'{10 + n}.50'}</dl>"


def stock(work, *layouts, options=()):
    captures = (
        record(f"{SHOP}/{n}", f"202{year}-03-0{1 + n // 3}", html(body=layout(n)))
        for year, layout in enumerate(layouts)
        for n in range(6)
    )
    work.replay(work.write("shop.warc.gz", b"".join(captures)), *options)


def test_learn_says_what_it_found_and_leaves_a_module_with_its_fixtures(work):
    stock(work, old)
    examples = work.write("examples.csv", f"url,name,price\n{SHOP}/1,{NAMES[1]},11.50\n")
    shown = work.run("learn", examples, "-o", "extractors/shop.py").stdout
    assert 'price: pick.text(response.css("p.price"))\n  Filled in 100% of 5 other' in shown
    assert '"10.50"' in shown
    use_the_advice(work, shown)
    assert work.records() == [{"name": NAMES[n], "price": f"{10 + n}.50"} for n in range(6)]
    [fixture] = (work.folder / "tests/pages").glob("*.json")
    assert json.loads(fixture.read_text())["output"]["records"] == work.records()[1:2]
    assert "exists already" in work.refuses("learn", examples, "-o", "extractors/shop.py")
    work.run("learn", examples, "-o", "extractors/shop.py", "--overwrite")


@pytest.mark.parametrize(
    ("example", "reason"),
    [
        ({"url": f"{SHOP}/9", "name": "A"}, "has no page"),
        ({"url": f"{SHOP}/1", "name": NAMES[2]}, "does not show name"),
        ({"url": f"{SHOP}/1", "crawl_date": "2019-01-01", "name": "A"}, "of 2020-03-01, but not"),
    ],
)
def test_an_example_that_the_store_does_not_bear_out_writes_nothing(work, example, reason):
    stock(work, old)
    with pytest.raises(CorpusError, match=reason):
        corpusmith.open_corpus(work.folder / "corpus.db").learn([example], work.folder / "x.py")
    assert not (work.folder / "x.py").exists()


@pytest.mark.parametrize("file", ["posts.py", "engines/posts.toml"])
def test_one_post_teaches_a_sites_posts_as_documents(work, file):
    def thread(numbers):
        return "".join(
            f"<div class=b id=m{n}><u>user{n}</u> <i>{14 + n}.02.2020</i><div class=t><blockquote>"
            f"{SWISS[0]}</blockquote><p>{texts[n]}</p><p>{texts[n + 6]}</p></div><a>Reply</a></div>"
            for n in numbers
        )

    texts = [text for text, _ in zip(english(), range(12), strict=False)]
    pages = [html(body=thread(own)) for own in (range(3), range(3, 6))]
    archive = b"".join(record(f"{SHOP}/t/{n}", "2021-01-01", page) for n, page in enumerate(pages))
    work.replay(work.write("a.warc.gz", archive))
    example = {"url": f"{SHOP}/t/0", "text": texts[1], "author": "user1", "published": "2020-02-15"}
    work.run("learn", work.write("a.jsonl", json.dumps(example)), "-o", f"extractors/{file}")
    fallback = "posts" if file == "posts.py" else "text"
    work.run("rebuild", *work.configure(extractors_path="extractors", fallback=fallback))
    found = [(r["kind"], r["author"], r["published"], r["text"]) for r in work.rows("documents")]
    assert sorted(found) == [
        ("post", f"user{n}", f"2020-02-{14 + n}", f"{texts[n]}\n{texts[n + 6]}") for n in range(6)
    ]


def test_one_comment_teaches_a_blogs_comments_and_its_articles_stay(work, fresh):
    def story(n):
        comments = "".join(
            f"<div class=b><u>user{n}{m}</u> <i>1{m}.02.2020</i><div class=t>{texts[n][m]}</div></div>"
            for m in range(3)
        )
        article = f"<div class=entry-content><p>{' '.join(texts[n][3:])}</p><figcaption>{SWISS[n]}"
        return f"<body class=single-post><div class='hentry post'>{article}</div></div>{comments}"

    texts = [fresh(8), fresh(8)]
    pages = (record(f"{SHOP}/{n}/", "2021-01-01", html(body=story(n))) for n in range(2))
    work.replay(work.write("a.warc.gz", b"".join(pages)))
    example = {"url": f"{SHOP}/0/", "text": texts[0][1], "author": "user01", "published": "2020-02-11"}  # fmt: skip
    examples = work.write("a.jsonl", json.dumps(example))
    use_the_advice(work, work.run("learn", examples, "-o", "extractors/engines/own.toml").stdout)
    assert sorted((row["kind"], row["text"]) for row in work.rows("documents")) == sorted(
        [("article", " ".join(own[3:])) for own in texts]
        + [("comment", text) for own in texts for text in own[:3]]
    )


@pytest.mark.parametrize(
    "spelt",
    [
        "{0:%m/%d/%Y}",
        "{0:%d-%m-%y}",
        "{0:%m.%d.%Y}",
        "Updated {1:%B %d, %Y}. Published {0:%B %d, %Y}",
        "Published on {0:%d %b %Y}, updated on {1:%d %b %Y}",
    ],
)
def test_the_example_shows_which_date_is_meant_and_how_it_is_read(spelt):
    days = [date(2017, 1, 7), date(2017, 3, 22), date(2017, 11, 2)]
    first, *others = (
        response(f"<p class=meta>{spelt.format(day, day + timedelta(40))}</p>") for day in days
    )
    lesson = [(first, [{"day": "2017-01-07"}])]
    source = described(learn_layout(lesson, dates_in(lesson), others, False), lesson, []).source
    exec(source, module := {})
    assert [next(module["extract"](page))["day"] for page in others] == ["2017-03-22", "2017-11-02"]


def use_the_advice(work, shown):
    work.write("corpus.json", next(line for line in shown.split("\n") if "extractors_path" in line))
    work.run("rebuild", "--config", "corpus.json")


@pytest.mark.parametrize("given", ["2017-01-07", "January 7, 2017 3:05 pm"])
def test_the_advised_route_reads_all_sections_and_keeps_their_text(work, fresh, given):
    texts, months = fresh(12), ["January", "February", "March", "April"]
    times = [
        f"{month} 7, 2017 3:05 {half}" for month, half in zip(months, ["pm", "am"] * 2, strict=True)
    ]
    pages = {
        f"{SHOP}/{section}/{n}": f"<h1>{NAMES[n]}</h1><p class=when>Posted on {times[n]} by us</p>"
        + "".join(f"<p>{text}</p>" for text in texts[n::4])
        for n, section in enumerate(["sport", "sport", "world", "arts"])
    }
    archive = b"".join(record(url, "2021-01-01", html(body=body)) for url, body in pages.items())
    work.replay(work.write("a.warc.gz", archive))
    example = json.dumps({"url": f"{SHOP}/sport/0", "title": NAMES[0], "date": given})
    use_the_advice(
        work, work.run("learn", work.write("a.jsonl", example), "-o", "x/news.py").stdout
    )
    dates = {row["title"]: row["date"] for row in work.records()}
    wanted = times if "pm" in given else [f"2017-0{n + 1}-07" for n in range(4)]
    assert dates == dict(zip(NAMES, wanted, strict=False))
    assert set(work.sentences()) >= set(texts)


BY_HAND = """
def extract(response):
    for box in response.css("div.old"):
        name, price = box.css("h1::text").get(), box.css(".price::text").get()
        yield {"name": name, "price": price, "currency": "CHF", "page": response.url, "text": TEXT}
"""


def by_hand(work, text="None"):
    return work.configure({"shop": BY_HAND.replace("TEXT", text)}, fallback="shop")


def test_repair_tolerates_changed_values_and_keeps_what_the_module_wrote_itself(work):
    stock(work, old, lambda n: new(n, "99.00" if n < 2 else None), options=by_hand(work))
    assert "exists already" in work.refuses("repair", "shop", "-o", "extractors/shop.py")
    shown = work.run("repair", "shop", "-o", "extractors/shop_new.py").stdout
    routes = json.loads(f"{{{shown.splitlines()[-1]}}}") | {"regexes": [".*"]}
    assert routes["extractors"][1] == {"name": "shop_new", "since": "2021-03-01"}
    work.run("rebuild", *work.configure(extractors_path="extractors", routes=[routes]))
    before, after = work.records()[:6], work.records()[6:]
    assert after == [each | {"price": "99.00"} for each in before[:2]] + before[2:]
    assert "nothing to repair" in work.refuses("repair", "shop", "-o", "extractors/again.py")


def test_repair_finds_a_date_that_is_spelt_another_way(work):
    def before(n):
        return old(n, f"2017-01-1{n}")

    stock(work, before, lambda n: new(n, f"January 1{n}, 2017"), options=by_hand(work))
    work.run("repair", "shop", "-o", "extractors/shop_new.py")
    work.run("rebuild", *work.configure(extractors_path="extractors", fallback="shop_new"))
    assert {row["price"] for row in work.records()} >= {f"2017-01-1{n}" for n in range(6)}


def test_repair_asks_for_an_example_when_no_old_value_is_left(work):
    stock(work, old, lambda n: new(n, f"{90 + n}.00"), options=by_hand(work))
    message = work.refuses("repair", "shop", "-o", "extractors/shop_new.py")
    assert "old values of price" in message
    assert "corpusmith learn" in message
    example = json.loads(message.splitlines()[-1])
    assert (example["name"] in NAMES, example["price"]) == (True, "?")
    assert not (work.folder / "extractors/shop_new.py").exists()


@pytest.mark.slow
def test_repair_asks_a_live_site_for_the_pages_whose_new_layout_was_not_stored(work, site):
    def serve(layout):
        site.pages = {f"/{n}": html(body=layout(n)) for n in range(6)}
        return [site.url + target for target in site.pages]

    work.crawl(*serve(old), *by_hand(work, "name"))
    with work.store() as store:  # A break shows only between days.
        earlier = [replace(a, day=a.day - 3) for a in store.find(AttemptRow, {})]
        store.transact(lambda: store.put(earlier))
        store.transact(lambda: store.update(OutputRow, {}, {"first_seen": "[0]"}))
    work.crawl(*serve(new), *AGAIN)
    shown = work.run("repair", "shop", "-o", "extractors/shop_new.py").stdout
    assert 'price: pick.text(pick.after(response, "Now"))' in shown


def test_a_plain_table_is_read_by_its_columns():
    def table(*rows):
        cells = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
        return response(f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>")

    first = table(
        ("Tin Whistle", "1999", "12"), ("Reed Mat", "2004", "7"), ("Felt Hat", "2010", "3")
    )
    rows = [{"name": "Tin Whistle", "year": "1999", "votes": "12"}]
    rows.append({"name": "Reed Mat", "year": "2004", "votes": "7"})
    assert learnt(rows, first, table(("Mark 15 Case", "", "19"))) == [
        [{"name": "Mark 15 Case", "year": None, "votes": "19"}]
    ]


@pytest.mark.parametrize("amount", ["1 299,00", "1'299.00", "-3", "4-6", "1/2", "1.2k"])
def test_a_number_is_taken_whole(amount):
    pages = [response(f"<p class=size>About {each} units</p>") for each in ("17", amount)]
    assert learnt([{"size": "17"}], *pages) == [[{"size": amount}]]


def test_neither_an_old_price_nor_that_of_a_related_item_stands_in():
    def page(name, price):
        related = "<div class=more><span class=price>99.00</span></div>"
        own = f"<span class=price>{price}</span>" if price else ""
        return response(f"<h1>{name}</h1><div class=item>{own}</div>{related}")

    prices = ["10.50", "11.50", "12.50", "<del>20.00</del> <ins>13.50</ins>", ""]
    found = learnt([{"name": NAMES[0], "price": "10.50"}], *map(page, NAMES, prices))
    assert [rows[0]["price"] for rows in found] == ["11.50", "12.50", "13.50", None]


def test_repair_keeps_numbers_and_names_the_output_that_it_leaves_out(work):
    module = BY_HAND.replace('": price', '": float(price)').replace("TEXT", "None")
    module = f"from corpusmith import Link\n{module}        yield Link('/x')\n"
    stock(work, old, new, options=work.configure({"shop": module}, fallback="shop"))
    assert "with Link from shop" in work.run("repair", "shop", "-o", "extractors/new.py").stdout
    exec((work.folder / "extractors/new.py").read_text(), repaired := {})
    assert next(repaired["extract"](response(new(1, "1,299.50"))))["price"] == 1299.5


def test_repair_does_not_take_a_value_that_never_varied_for_a_constant(work):
    options = by_hand(work, "box.css('i::text').get()")
    stock(work, lambda n: old(n).replace("<p", "<i>In stock</i><p"), new, options=options)
    assert "old values of text" in work.refuses("repair", "shop", "-o", "extractors/new.py")
