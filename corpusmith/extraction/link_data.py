"""What a link carries to the extractor of its page. It is stored, so it travels as JSON."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from scrapy import Request

from corpusmith.extraction.loader import Extractor
from corpusmith.extraction.records import plain_data

_LARGEST = 1_000_000
# A response's meta has these, and some people pass all of it on.
_OWN_META = ("archive", "crawl_date", "filters", "parsed")


@dataclass(frozen=True)
class LinkData:
    """The data that one link carries to its page."""

    meta: dict[str, Any] = field(default_factory=dict)
    arguments: dict[str, Any] = field(default_factory=dict)
    extractor: str = ""
    function: str = ""
    """The function of that extractor's module to call in place of `extract`."""

    def dump(self) -> str:
        """Empty if there is nothing to carry."""
        if self == LinkData():
            return ""
        text = json.dumps(plain_data(vars(self)))
        if len(text) > _LARGEST:
            raise ValueError(f"a link can carry {_LARGEST:,} bytes of JSON at most")
        return text

    @classmethod
    def load(cls, text: str) -> Self:
        return cls(**json.loads(text))

    @classmethod
    def of_data(cls, data: Mapping[str, Any] | None) -> Self:
        return cls() if data is None else cls({"data": data})

    @classmethod
    def of_request(cls, request: Request, extractors: Mapping[str, Extractor], sender: str) -> Self:
        """`sender` is the extractor that yielded it."""
        if request.method != "GET":
            raise ValueError(f"a link is fetched with GET, so it cannot be a {request.method}")
        meta = {name: value for name, value in request.meta.items() if name not in _OWN_META}
        if request.callback is None:
            return cls(meta, request.cb_kwargs)
        name = getattr(request.callback, "__name__", "")
        for extractor in (extractors[sender], *extractors.values()):
            if _function(extractor, name) is request.callback:
                return cls(meta, request.cb_kwargs, extractor.name, name)
        raise ValueError("a callback must be a function at the top level of an extractor's module")

    def function_of(self, extractor: Extractor) -> Callable[..., Any]:
        if self.extractor != extractor.name:
            return extractor.extract
        function = _function(extractor, self.function)
        if function is None:
            raise LookupError(f"its link names the callback {self.function}, which is gone")
        return function


def _function(extractor: Extractor, name: str) -> Callable[..., Any] | None:
    function: Callable[..., Any] | None = getattr(extractor.extract, "__globals__", {}).get(name)
    return function
