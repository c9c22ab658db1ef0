"""Find extractor modules in folders and packages, import them, and check their form."""

import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.resources import files
from importlib.resources.abc import Traversable
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from parsel.csstranslator import css2xpath
from pydantic import BaseModel, ValidationError
from scrapy.http import TextResponse

from corpusmith.config.file import Route
from corpusmith.encoding.hashing import digest
from corpusmith.errors import CorpusError, describe
from corpusmith.extraction.cmoncrawl import adapt

BUILT_IN = "corpusmith.extractors"
_BUILT_IN_MODULES = [f"{BUILT_IN}.{name}" for name in ("article", "metadata", "text")]


@dataclass(frozen=True)
class Extractor:
    """One extractor module, as it was loaded and checked."""

    name: str
    file: str
    extract: Callable[[TextResponse], Any]
    claim: Route | None = None
    """Its URLS, SINCE and TO."""
    requires: Sequence[str] = ()
    schema: type[BaseModel] | None = None

    @property
    def is_built_in(self) -> bool:
        return str(getattr(self.extract, "__module__", "")) in _BUILT_IN_MODULES


def load_extractors(
    folder: str | Path | None, packages: Sequence[str] = ()
) -> dict[str, Extractor]:
    """Load the built-in extractors and the user's. The user's may replace a built-in one."""
    built_in = _collect(_package_modules(BUILT_IN))
    modules = [module for name in packages if name != BUILT_IN for module in _package_modules(name)]
    if folder is not None:
        loaded = {module.__file__ for module in modules}
        modules += [
            module for module in _folder_modules(Path(folder)) if module.__file__ not in loaded
        ]
    of_the_user = _collect(modules)
    return of_the_user | {
        name: extractor for name, extractor in built_in.items() if name not in of_the_user
    }


def sources_of_extractors(folder: str | None, packages: Sequence[str]) -> Iterator[bytes]:
    """The code of the user's extractors, with that of the helpers beside them."""
    modules = [module for name in packages for module in _package_modules(name)]
    if folder:
        modules += _folder_modules(Path(folder))
    for module in modules:
        # The loader can read a file in a zipped egg too.
        yield module.__loader__.get_data(module.__file__)  # type: ignore[union-attr]


def load_file(path: Path) -> Extractor:
    """One module as it is now, apart from the others of its folder."""
    path = path.resolve()
    _search_last(str(path.parent))
    name = f"extractor_{digest(f'{path} {path.read_bytes()!r}').hex()[:8]}"
    [extractor] = _collect([_import(name, str(path), by_file=True)]).values()
    return extractor


def _collect(modules: Sequence[ModuleType]) -> dict[str, Extractor]:
    by_name: dict[str, Extractor] = {}
    for extractor in filter(None, map(_extractor_of, modules)):
        if other := by_name.get(extractor.name):
            raise CorpusError(
                f"{other.file} and {extractor.file} are both named {extractor.name!r}. "
                "Give one of them another NAME."
            )
        by_name[extractor.name] = extractor
    return by_name


def _package_modules(name: str) -> list[ModuleType]:
    package = _import(name, f"CORPUS_EXTRACTOR_MODULES: {name}")
    if not hasattr(package, "__path__"):
        return [package]
    return _import_all(name, files(package))


def _folder_modules(folder: Path) -> list[ModuleType]:
    folder = folder.resolve()
    if not folder.is_dir():
        raise CorpusError(f"extractors_path: there is no folder {folder}.")
    _search_last(str(folder.parent))
    name = f"extractors_{digest(str(folder)).hex()[:8]}"
    if name not in sys.modules and (folder / "__init__.py").exists():
        _search_last(str(folder))
        _import(name, str(folder / "__init__.py"), by_file=True)
    return _import_all(name, folder)


def _import_all(package: str, folder: Traversable) -> list[ModuleType]:
    entries = list(_walk(package, folder))
    return [_import(name, file, by_file="." in Path(file).stem) for name, file in entries]


def _walk(package: str, folder: Traversable) -> Iterator[tuple[str, str]]:
    """Yield (module, file): __init__.py, the other files by name, then each folder in turn."""
    path = str(folder).rstrip("/")
    _search_last(path)
    if (folder / "__init__.py").is_file():
        yield package, f"{path}/__init__.py"
    elif package not in sys.modules:
        # A zipped egg cannot import a folder that has no __init__.py.
        sys.modules[package] = module_from_spec(ModuleSpec(package, None, is_package=True))
        sys.modules[package].__path__.append(path)
    entries = [entry for entry in folder.iterdir() if not entry.name.startswith((".", "__"))]
    for entry in sorted(entries, key=lambda entry: (entry.is_dir(), entry.name)):
        name = f"{package}.{entry.name.removesuffix('.py').replace('.', '_')}"
        if entry.is_dir():
            yield from _walk(name, entry)
        elif entry.name.endswith(".py"):
            yield name, f"{path}/{entry.name}"


def _search_last(path: str) -> None:
    """Let modules import their helpers by name, without hiding any installed package."""
    if path not in sys.path:
        sys.path.append(path)


def _import(name: str, file: str, by_file: bool = False) -> ModuleType:
    try:
        if by_file and name not in sys.modules:
            spec = spec_from_file_location(name, file)
            assert spec and spec.loader  # noqa: PT018
            sys.modules[name] = module_from_spec(spec)
            spec.loader.exec_module(sys.modules[name])
        return import_module(name)
    except (Exception, SystemExit) as error:
        hint = ""
        if isinstance(error, ModuleNotFoundError) and error.name in ("cmoncrawl", "bs4"):
            hint = " Run: pip install beautifulsoup4 && pip install --no-deps cmoncrawl"
        raise CorpusError(
            f"{place_of(error, file)}: cannot be imported. {describe(error)}.{hint}"
        ) from None


def place_of(error: BaseException, file: str) -> str:
    """The file, and the last of its lines that an exception passed through."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}, line {error.lineno}"
    lines = [
        frame.lineno
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename == file
    ]
    return f"{file}, line {lines[-1]}" if lines else file


def _extractor_of(module: ModuleType) -> Extractor | None:
    """None for a helper module."""
    file = module.__file__ or module.__name__
    names = vars(module)
    foreign = names.get("extractor")
    if hasattr(foreign, "extract") and not isinstance(foreign, ModuleType):
        extract = adapt(foreign)
    elif callable(names.get("extract")):
        extract = names["extract"]
    elif "URLS" in names:
        raise CorpusError(f"{file} has URLS but no function extract(response).")
    else:
        return None
    name = _name(file, names)
    schema = _schema(file, names)
    return Extractor(name, file, extract, _claim(name, file, names), _requires(file, names), schema)


def _name(file: str, names: dict[str, Any]) -> str:
    path = Path(file)
    name = names.get("NAME", path.parent.name if path.stem == "__init__" else path.stem)
    if not isinstance(name, str) or not name or "," in name:
        raise CorpusError(f"{file}, NAME: must be a text without commas, not {name!r}.")
    return name


def _schema(file: str, names: dict[str, Any]) -> type[BaseModel] | None:
    schema = names.get("SCHEMA")
    if schema is not None and not (isinstance(schema, type) and issubclass(schema, BaseModel)):
        raise CorpusError(f"{file}, SCHEMA: must be a pydantic model.")
    return schema


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _claim(name: str, file: str, names: dict[str, Any]) -> Route | None:
    period = {"name": name, "since": names.get("SINCE"), "to": names.get("TO")}
    urls = _as_list(names.get("URLS", []))
    if isinstance(urls, list | tuple):
        urls = [getattr(url, "pattern", url) for url in urls]
    try:
        route = Route.model_validate({"regexes": urls, "extractors": [period]})
    except ValidationError as error:
        fault = error.errors()[0]
        key = {"since": "SINCE", "to": "TO", 0: "SINCE and TO"}.get(fault["loc"][-1], "URLS")
        key = "URLS" if fault["loc"][0] == "regexes" else key
        raise CorpusError(f"{file}, {key}: {fault['msg'].removeprefix('Value error, ')}") from None
    return route if route.regexes else None


def _requires(file: str, names: dict[str, Any]) -> list[str]:
    selector = names.get("REQUIRES", [])
    try:
        selectors = list(_as_list(selector))
        for selector in selectors:
            css2xpath(selector)
    except Exception:
        raise CorpusError(f"{file}, REQUIRES: {selector!r} is not a CSS selector.") from None
    return selectors
