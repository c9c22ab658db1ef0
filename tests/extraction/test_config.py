import json
from datetime import UTC, datetime

import pytest
from support import code_blocks

from corpusmith.config.file import Config, load_config
from corpusmith.errors import CorpusError
from corpusmith.extraction.loader import Extractor
from corpusmith.extraction.router import Router
from corpusmith.values.dates import parse_date


def load(tmp_path, text):
    (tmp_path / "c.json").write_bytes(
        (text if isinstance(text, str) else json.dumps(text)).encode()
    )
    return load_config(tmp_path / "c.json")


def route(regex=".*", **period):
    return {"routes": [{"regexes": [regex], "extractors": [{"name": "text", **period}]}]}


def site(**entity):
    return {"sites": [{"base_url": "http://a.example", "entities": [{"pattern": "/", **entity}]}]}


def test_the_documented_config_loads_as_windows_saves_it(tmp_path):
    (text,) = code_blocks("config.md", "jsonc")
    config = load(tmp_path, "\ufeff// mine\r\n" + text.replace("\n", "\r\n"))
    assert config == load(tmp_path, text)
    assert (
        config.sites[0].entities[0].revisit_days,
        config.routes[0].extractors[1].since.year,
    ) == (365, 2010)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"rotues": []}, "rotues: unknown key. Did you mean 'routes'"),
        (route("("), r"routes\[0\].regexes\[0\]: '\(' is not a valid regular"),
        (route(since="01/02/2010"), r"extractors\[0\].since: .* not a clear date"),
        (route(since="2011", to="2010"), "must come before"),
        (site(weight=0), r"entities\[0\].weight"),
        (site(weight=True), r"entities\[0\].weight"),
        (site(pattern="https://a.example/x"), "can never match"),
        ({"sites": [{"base_url": "a.example"}]}, "not an http"),
        ({"sites": [{"base_url": "http://a.example", "charset": "utf-9"}]}, "utf-9"),
        ({"mapping": [{"from": "film", "to": "a:b"}]}, "not an absolute IRI"),
        ({"mapping": [{"from": "a:a", "to": "a:b", "positions": ["verb"]}]}, "positions"),
        (
            {"mapping": [{"from": "a:a", "to": "a:b"}, {"from": "a:a", "to": "a:c"}]},
            "more than one",
        ),
        ('{"seeds": [],\n"seeds": []}', "appears twice"),
        ('{\n"seeds": [] "routes": []}', "line 2"),
        ("[]", "at the top"),
    ],
)
def test_a_fault_is_reported_with_file_and_place(tmp_path, config, message):
    with pytest.raises(CorpusError, match=f"c.json.*{message}"):
        load(tmp_path, config)


@pytest.mark.parametrize(
    "text",
    [
        "2010-01-31",
        "20100131",
        "2010/1/31",
        "31.01.2010",
        "31.01.2010 00:00",
        "31/01/2010",
        "1/31/2010 0:00:00",
        "31 Jan 2010",
        "2010-01-31T01:00+01:00",
        "20100131000000",
    ],
)
def test_clear_spellings_of_a_date_agree(text):
    assert parse_date(text) == datetime(2010, 1, 31, tzinfo=UTC)


def test_routing_takes_the_first_rule_that_applies():
    claim = Config.model_validate(route(".*/(news|blog)/", name="claimer")).routes[0]
    extractors = {
        name: Extractor(name, "", print) for name in ("old", "new", "entity", "linked", "text")
    }
    extractors["claimer"] = Extractor("claimer", "", print, claim)
    routes = (
        route(".*/news/", name="old", to="2010")["routes"]
        + route(".*/news/", name="new", since="2010", to="2020")["routes"]
    )
    router = Router(
        Config.model_validate({"routes": routes, **site(pattern="/news/1", extractors=["entity"])}),
        extractors,
    )
    cases = [
        ("/news/1", "2000", "linked"),
        ("/news/1", "2000", None),
        ("/news/2", "2009-12-31", None),
        ("/news/2", "2010", None),
        ("/news/2", "2020", None),
        ("/", "2020", None),
    ]
    chosen = [
        router.route(f"http://a.example{path}", parse_date(date), wanted).extractors
        for path, date, wanted in cases
    ]
    assert chosen == [("linked",), ("entity",), ("old",), ("new",), ("claimer",), ("text",)]
