"""The manual's examples run, and its references are complete."""

import re
import shutil
from datetime import date
from urllib.parse import unquote

import pytest
import services
from pyarrow import parquet
from support import GERMAN, ROOT, SWISS, Answer, code_blocks, html, record

from corpusmith.cli import app
from corpusmith.config.defaults import DEFAULTS, SCRAPY_DEFAULTS
from corpusmith.frontier.url_rules import PAGE_RULES, URL_RULES
from corpusmith.text.rules import RULES

DOCS = {
    path: path.read_text(encoding="utf-8") for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
}


def serve(site, folder):
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        site.pages[f"/{path.relative_to(folder)}".removesuffix("index.html")] = Answer(
            path.read_bytes()
        )


def follow(work, site, blocks):
    script = "\n".join(
        block for block in blocks if "http.server" not in block and "corpusmith serve" not in block
    )
    return work.shell("bash", "-ec", script.replace("http://127.0.0.1:8000", site.url)).stdout


@pytest.mark.slow
def test_the_tutorial_runs(work, site):
    serve(site, ROOT / "examples/forum")
    shown = follow(work, site, code_blocks("tutorial.md", "sh"))
    assert "dropped: language deu" in shown
    assert code_blocks("tutorial.md", "text")[0] in shown
    assert '"author": "velo_fan"' in shown
    assert (work.folder / "sample.csv").read_text().count("\n") == 6
    assert "Uussicht" in (work.folder / "sentences.conllu").read_text()
    assert site.asked("/intern") == []
    assert "[uf de]" in follow(work, site, code_blocks("search.md", "sh"))
    assert "the precision is not known" in (work.folder / "dataset/README.md").read_text()


@pytest.mark.slow
def test_the_film_tutorial_leads_to_its_answer(work, site):
    shutil.copytree(ROOT / "examples/films", work.folder, dirs_exist_ok=True)
    serve(site, work.folder / "site")
    work.write(
        "corpus.json",
        (work.folder / "corpus.json").read_text().replace("http://127.0.0.1:8000", site.url),
    )
    assert follow(work, site, code_blocks("graph.md", "sh")).endswith(
        code_blocks("graph.md", "text")[0]
    )
    assert site.asked("/about") == []


@pytest.mark.slow
def test_the_demo_keeps_the_dialect_and_drops_the_german(work):
    shown = work.shell("python", ROOT / "examples/demo.py").stdout
    corpus = shown.split("$ corpusmith")[2]
    assert shown.endswith("corpusmith serve --store demo.db\n")
    assert "2024-11-12T17:31  gipfelstuermer  Wie söll ich denn am Aabig no hei cho" in corpus
    assert code_blocks("../README.md", "text")[0] in corpus
    assert not any(word in corpus for word in ("Gemeinde", "Fahrrad", "Kühlschrank", "Ausflug"))


@pytest.mark.slow
def test_every_replacement_example_takes_effect(work, site):
    source = "\n".join(code_blocks("parts.md", "python")).replace("https://forum.example", site.url)
    work.write("modules/myparts.py", source)
    settings = {
        "CORPUS_URL_FILTER": "NoPrintViews", "CORPUS_DECIDER": "TwoLevelsWeekly", "CORPUS_NORMALIZER": "SwissSpelling",
        "CORPUS_SPLITTER": "AtSemicolons", "CORPUS_SENTENCE_FILTER": "NoQuestions", "CORPUS_LANGUAGE_DETECTOR": "ByKeyword",
        "CORPUS_STORE_CLASS": "HastyStore", "CORPUS_SEED_CREATOR": "ExactPhrases", "CORPUS_SEARCH_ENGINE": "ForumSearch",
    }  # fmt: skip
    options = [f"--set={name}=myparts.{cls}" for name, cls in settings.items()]
    text = f"D Straße isch hüt zue. Ja; Was isch denn da los?; {GERMAN[0]}; Das isch {SWISS[0]}"
    site.pages = {
        "/": html([text, "Hoi zäme, das isch en Gruess."], ["/print/1", "/logout", "/one"]),
        "/one": html(links=["/two"]),
    }
    work.crawl(
        site.url,
        *options,
        '--set=ITEM_PIPELINES={"myparts.ShortSentencesOnly": 1350, "myparts.WithoutGreetings": 1150}',
        language="gsw",
    )
    assert work.sentences() == ["D Strasse isch hüt zue. Ja"]
    assert [row["rule"] for row in work.rows("rejected")] == ["question"]
    assert work.statuses(site) == {
        "/": "extracted",
        "/one": "extracted",
        "/logout": "held",
        "/two": "held",
    }
    work.run("queries", *options)
    work.run("search", *options)
    assert '/search?q="D Strasse isch hüt zue. Ja"' in map(unquote, work.statuses(site))


@pytest.mark.slow
def test_the_resource_filter_example_runs(work, site):
    work.write("modules/myfilters.py", code_blocks("extractors.md", "python")[2])
    work.write(
        "corpus.json",
        code_blocks("extractors.md", "json")[0].replace("{", '{"fallback": "article", ', 1),
    )
    site.pages["/"] = html([" ".join(GERMAN)], ["/print/1"])
    work.crawl(site.url, "--config", "corpus.json")
    assert ([record["label"] for record in work.records()], site.asked()) == (["pilot"], ["/"])


@pytest.mark.slow
def test_the_document_example_runs(work, site):
    post = f'<div class=entry id=a><b class=nick>me</b><time datetime="2020-02-03"></time><p>{SWISS[0]}</div>'
    site.pages["/"] = html(body=post)
    config = work.configure({"posts": code_blocks("extractors.md", "py")[0]}, fallback="posts")
    work.crawl(site.url, *config, language="gsw")
    assert [(r["author"], r["published"]) for r in work.rows("sentences")] == [("me", "2020-02-03")]


def test_every_setting_rule_and_command_is_documented():
    assert [
        name
        for name in (*DEFAULTS, *SCRAPY_DEFAULTS)
        if f"`{name}`" not in DOCS[ROOT / "docs/settings.md"]
    ] == []
    assert [
        name
        for name in RULES
        if f"| `{name}` | {RULES[name].limit or ''}" not in DOCS[ROOT / "docs/language.md"]
    ] == []
    manual = "".join(DOCS.values())
    assert [name for name in (*URL_RULES, *PAGE_RULES) if f"`{name}`" not in manual] == []
    assert [
        c.callback.__name__
        for c in app.registered_commands
        if f"corpusmith {c.callback.__name__}" not in manual
    ] == []
    assert set(re.findall(r"CORPUS_[A-Z_]+[A-Z]", manual)) <= DEFAULTS.keys()


def test_every_link_in_the_manual_leads_somewhere():
    for path, text in DOCS.items():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = (path.parent / file).resolve() if file else path
            assert target.exists(), (path, file)
            headings = re.findall(r"^#+ (.*)", DOCS.get(target, ""), re.M)
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
            ], (path, anchor)


def test_every_file_that_the_contributors_pages_name_is_there():
    text = DOCS[ROOT / "docs/contributing.md"] + DOCS[ROOT / "docs/architecture.md"]
    paths = re.findall(r"`(\w+/[\w/]+\.py)`", text)
    assert len(paths) > 30
    assert [
        p for p in paths if not ((ROOT / p).exists() or (ROOT / "corpusmith" / p).exists())
    ] == []


@pytest.mark.slow
def test_the_python_examples_run(work, site):
    services.require_module("duckdb", "pandas", "polars")
    serve(site, ROOT / "examples/forum")
    crawl = code_blocks("python.md", "py")[0].replace("http://127.0.0.1:8000", site.url)
    work.shell("python", work.write("crawl.py", crawl.replace('"}', '", "DOWNLOAD_DELAY": 0}')))
    script = work.write("read.py", "\n".join(code_blocks("python.md", "python")))
    shown = work.shell("python", script).stdout
    assert shown.startswith("2024-11-")
    assert "datetime[μs, UTC]" in shown
    assert re.search(rf"2024 . +{len(work.sentences())} ", shown)
    assert "('Am 3. Mai simmer uf de Berg.', ('gsw', " in shown


@pytest.mark.slow
def test_the_news_tutorial_goes_from_an_example_to_a_repaired_extractor(work):
    def story(number, day):
        title, written = f"Council repairs bridge {number}", days[number - 1]
        old = f"<div class=story><h1>{title}</h1><i class=date>{written}</i><b class=byline>By Desk {number}</b></div>"
        new = f"<article><h2>{title}</h2><time datetime={written}></time><a rel=author>Desk {number}</a></article>"
        body = html(body=old if day < "2018" else new)
        return record(f"https://news.example/news/{number}", day, body)

    days = [f"{year}-{month:02}-15" for year in range(2016, 2020) for month in (1, 4, 7, 10)]
    captures = [*enumerate(days, 1), (1, days[9]), (2, days[10]), (3, days[11])]
    work.write("news.warc.gz", b"".join(story(*each) for each in captures))
    work.write("example.csv", code_blocks("news.md", "csv")[0])
    first, second = code_blocks("news.md", "jsonc")
    shown = ""
    for config, commands in zip(
        ["{}", first, first, second], code_blocks("news.md", "sh"), strict=True
    ):
        work.write("corpus.json", config)
        shown += work.shell("bash", "-ec", commands).stdout
    assert (work.folder / "extractors/news.py").read_text() == code_blocks("news.md", "python")[0]
    assert all(text in shown for text in code_blocks("news.md", "text"))
    stories = parquet.read_table(work.folder / "news.parquet")["data"].to_pylist()
    assert sorted((each["author"], each["day"]) for each in stories) == sorted(
        (f"Desk {number}", date.fromisoformat(days[number - 1])) for number, _ in captures
    )
    header = (work.folder / "news.csv").read_text().splitlines()[0]
    assert header == "url,crawl_date,last_seen,extractor,title,day,author"


@pytest.mark.slow
def test_the_example_of_one_record_from_two_pages_runs(work, site):
    site.pages = {
        "/": html(body='<li class=film><a href="/m">M</a>'),
        "/m": html(body="<i class=year>1931</i>"),
    }
    config = work.configure({"x": code_blocks("extractors.md", "python3")[0]}, fallback="x")
    work.crawl(site.url, *config)
    assert work.records() == [{"title": "M", "year": "1931"}]
    work.run("rebuild")
    assert work.records() == [{"title": "M", "year": "1931"}]
