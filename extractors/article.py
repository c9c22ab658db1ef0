"""A news or blog article as one record, by trafilatura."""

from collections.abc import Iterator

from scrapy.http import TextResponse


def extract(response: TextResponse) -> Iterator[dict[str, str | None]]:
    import trafilatura

    article = trafilatura.bare_extraction(
        response.text,
        url=response.url,
        with_metadata=True,
        include_comments=False,
        # Without a date in the markup, a guess from any year in the text would be a wrong result.
        date_extraction_params={"original_date": True, "extensive_search": False},
    )
    if isinstance(article, trafilatura.settings.Document):
        licence = response.css("[rel~=license]::attr(href)").get()
        yield {
            "title": article.title,
            "author": article.author,
            "date": article.date,
            "licence": response.urljoin(licence) if licence else article.license,
            "text": article.text,
        }
