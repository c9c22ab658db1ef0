"""Read layout files: those of known programs, and the user's own among the extractors."""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from importlib.resources import files
from importlib.resources.abc import Traversable
from itertools import chain
from pathlib import Path
from typing import Any, NoReturn

from scrapy.settings import BaseSettings
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from corpusmith.errors import CorpusError, suggest
from corpusmith.extraction.html.selectors import parse_selector
from corpusmith.extraction.loader import BUILT_IN
from corpusmith.files.reading import read_text
from corpusmith.urls.parsing import site_named, without_port
from corpusmith.values.layouts import BoxLayout, Layout

_KINDS = ("post", "comment", "article", "teaser")
_TOML_LINE = re.compile(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)")
_OF_A_LAYOUT = re.compile(rf"^\s*(?:mark\s*=|\[+(?:{'|'.join(_KINDS)})\])", re.M | re.I)


def layouts_of(settings: BaseSettings, folder: str | None) -> tuple[Layout, ...]:
    packages = settings.getlist("CORPUS_EXTRACTOR_MODULES")
    return load_layouts(folder, packages, settings.getbool("CORPUS_LAYOUTS", True))


def load_layouts(
    folder: str | Path | None, packages: Sequence[str] = (), shipped: bool = True
) -> tuple[Layout, ...]:
    """The user's layouts, and then the shipped ones that no file of the same name replaces."""
    places: list[Traversable] = list(map(files, filter(_is_own_package, packages)))
    if folder:
        places.append(Path(folder))
    paths = filter(_is_own_layout, chain.from_iterable(map(_walk, places)))
    of_the_user = {Path(path).stem.lower(): read_layout(path) for path in paths}
    known = _shipped() if shipped else {}
    return (
        *of_the_user.values(),
        *(layout for name, layout in known.items() if name not in of_the_user),
    )


def _is_own_layout(path: str) -> bool:
    """An extractor may keep settings of its own in TOML, outside the folder for layouts."""
    folder = Path(path).parent
    if folder.resolve() == Path(str(files(BUILT_IN) / "engines")).resolve():
        return False
    return folder.name == "engines" or bool(_OF_A_LAYOUT.search(read_text(path, strict=False)))


def _is_own_package(name: str) -> bool:
    return name != BUILT_IN and hasattr(import_module(name), "__path__")


@cache
def _shipped() -> dict[str, Layout]:
    return {Path(path).stem: read_layout(path) for path in _walk(files(BUILT_IN) / "engines")}


def _walk(folder: Traversable) -> Iterator[str]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.name.startswith((".", "__")):
            continue
        if entry.is_dir():
            yield from _walk(entry)
        elif entry.name.lower().endswith(".toml"):
            yield str(entry)


def read_layout(path: str) -> Layout:
    """A fault raises a `CorpusError` with the file, the line and the cause."""
    return _LayoutFile(path, read_text(path)).layout()


@cache
def layout_in(source: str) -> Layout:
    """For one that stands in an extractor's module."""
    return _LayoutFile("LAYOUT", source).layout()


def _hosts(value: Any) -> tuple[str, ...]:
    hosts = value if isinstance(value, list) else [value]
    return tuple(without_port(site_named(_text(host))) for host in hosts)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("must be one text in quotation marks")
    return value


def _switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("must be true or false")
    return value


def _pattern(value: Any) -> str:
    if re.compile(_text(value)).groups < 1:
        raise ValueError("must have a group in brackets around the id")
    return str(value)


def _alternatives(value: Any) -> tuple[str, ...]:
    """Selectors of values, which may end in ::attr() and ::re()."""
    selectors = value if isinstance(value, list) else [value]
    if not all(isinstance(selector, str) and selector.strip() for selector in selectors):
        raise ValueError("must be a selector in quotation marks, or a list of them")
    for selector in selectors:
        try:
            LexborHTMLParser("").css(parse_selector(selector).css or "*")
        except SelectolaxError:
            raise ValueError(f"has {selector!r}, which is not a CSS selector") from None
    return tuple(selectors)


def _elements(value: Any) -> tuple[str, ...]:
    """Selectors of whole elements."""
    selectors = _alternatives(value)
    if any(parse_selector(selector).css != selector.strip() for selector in selectors):
        raise ValueError("takes whole elements, so it cannot have ::attr() or ::re()")
    return selectors


def _any_of(value: Any) -> str:
    return ", ".join(_elements(value))


Checks = Mapping[str, Callable[[Any], Any]]

_LAYOUT_KEYS: Checks = {
    "name": _text,
    "mark": _any_of,
    "hosts": _hosts,
    "listing": _any_of,
    "drop": _any_of,
    "day_first": _switch,
    "title": _alternatives,
    "thread_link": _alternatives,
    "thread_id": _pattern,
    "next_page": _alternatives,
    "thread_links": _any_of,
    "list_links": _any_of,
}
_BOX_KEYS: Checks = {
    "box": _any_of,
    "text": _elements,
    "byline_in_text": _switch,
    "quote": _any_of,
    "drop": _any_of,
    "ends_at": _text,
    "unmarked_signatures": _switch,
    **dict.fromkeys(["author", "date", "title", "id", "link", "parent"], _alternatives),
}


class _LayoutFile:
    def __init__(self, path: str, source: str) -> None:
        self._path = path
        self._source = source

    def layout(self) -> Layout:
        values = self._parsed()
        tables = {kind: values.pop(kind) for kind in list(values) if kind in _KINDS}
        fields = self._checked(values, _LAYOUT_KEYS, 0)
        fields["name"] = fields.get("name") or Path(self._path).stem
        boxes = tuple(box for kind in tables for box in self._boxes(kind, tables[kind]))
        if not fields.get("mark"):
            self._refuse(1, "it needs a mark: a selector that only this program's pages match")
        if not (boxes or fields.get("listing")):
            self._refuse(1, "it needs a [post], [comment], [article] or [teaser] table")
        return Layout(boxes=boxes, **fields)

    def _parsed(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self._source)
        except tomllib.TOMLDecodeError as error:
            fault = _TOML_LINE.fullmatch(str(error))
            line = int(fault[2]) if fault and fault[2] else self._source.rstrip().count("\n") + 1
            hint = "A value stands in straight quotation marks, and in single ones if it has a \\"
            self._refuse(line, f"this is not TOML ({fault[1] if fault else error}). {hint}")

    def _boxes(self, kind: str, tables: Any) -> Iterator[BoxLayout]:
        line = 0
        for table in tables if isinstance(tables, list) else [tables]:
            line = self._line_of(kind, line)
            if not isinstance(table, dict):
                self._refuse(line, f"{kind} must be a table, which begins with the line [{kind}]")
            box = BoxLayout(kind, **self._checked(table, _BOX_KEYS, line))
            if not (box.box or box.text):
                self._refuse(line, f"[{kind}] needs a box or a text")
            if kind == "teaser" and not box.link:
                self._refuse(line, "[teaser] needs a link to the page that it repeats")
            yield box

    def _checked(self, values: Mapping[str, Any], checks: Checks, start: int) -> dict[str, Any]:
        """`start` is the line on which their table begins."""
        checked = {}
        for key, value in values.items():
            if key not in checks:
                self._refuse(self._line_of(key, start), self._unknown(key, checks))
            try:
                checked[key] = checks[key](value)
            except re.error as error:
                self._refuse(self._line_of(key, start), f"{key} has a bad pattern: {error}")
            except ValueError as error:
                self._refuse(self._line_of(key, start), f"{key} {error}")
        return checked

    def _unknown(self, key: str, checks: Checks) -> str:
        if key in _LAYOUT_KEYS:
            return f"{key} must stand above the first table"
        if key in _BOX_KEYS:
            return f"{key} must stand in a table such as [post]"
        return f"there is no key {key!r}.{suggest(key, [*checks, *_KINDS])}"

    def _line_of(self, key: str, after: int) -> int:
        """The number of the next line that sets this key or opens this table."""
        start = re.compile(rf"""[\s["']*{re.escape(key)}["'\s]*[]=.]""")
        lines = enumerate(self._source.split("\n")[after:], after + 1)
        return next((number for number, line in lines if start.match(line)), after or 1)

    def _refuse(self, line: int, cause: str) -> NoReturn:
        stop = "" if cause.endswith((".", "?")) else "."
        raise CorpusError(f"{self._path}, line {line}: {cause}{stop}") from None
