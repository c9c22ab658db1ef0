from collections.abc import Iterator

from scrapy.http import TextResponse

from corpusmith import IRI, Statement

FILMS = "https://films.example/#"
TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
REQUIRES = ["article.film", ".year", "a.director"]


def extract(response: TextResponse) -> Iterator[Statement]:
    film = response.url
    yield Statement(film, TYPE, IRI(FILMS + response.css("article").attrib["data-kind"]))
    yield Statement(film, "https://schema.org/name", response.css("h1::text").get())
    yield Statement(film, FILMS + "year", int(response.css(".year::text").get("")))
    yield Statement(film, FILMS + "director", IRI(response.css("a.director").attrib["href"]))
