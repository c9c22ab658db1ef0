"""The files of a new Scrapy project."""

import keyword
import re
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from corpusmith.errors import CorpusError

_SCRAPY_CFG = """\
[settings]
default = {name}.settings

[deploy]
url = http://localhost:6800/
project = {name}
"""
_SETUP = '''\
"""scrapyd-deploy builds its egg through this file. All files under {name}/ travel in it."""

from setuptools import find_namespace_packages, setup

setup(
    name="{name}",
    version="1.0",
    packages=find_namespace_packages(include=["{name}", "{name}.*"], exclude=["*__pycache__"]),
    package_data={{"": ["*"]}},
    entry_points={{"scrapy": ["settings = {name}.settings"]}},
)
'''
_EXTRACTORS = '''\
"""Drop extractor modules into this folder. Every file here is executed when a crawl starts.

A module can be as short as this:

    URLS = [r".*news\\\\.example/.*"]

    def extract(response):
        yield {"title": response.css("h1::text").get()}
"""
'''


def create_project(folder: Path) -> Path:
    """Write a project, and return its folder for extractors."""
    name = folder.name.replace("-", "_")
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) or keyword.iskeyword(name):
        raise CorpusError(
            f"{folder.name!r} cannot be a project's name. Use letters, digits and _, "
            "with a letter first."
        )
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CorpusError(f"{folder} exists already. Choose another name.")
    spec = find_spec(name)
    if spec and spec.origin:
        raise CorpusError(f"A Python module is already called {name}. Choose another name.")
    ready = files("corpusmith.project")
    settings = (ready / "settings.py").read_text(encoding="utf-8")
    settings = settings.replace('BOT_NAME = "corpusmith"', f'BOT_NAME = "{name}"')
    settings = settings.replace(
        "CORPUS_CONFIG", f'CORPUS_EXTRACTOR_MODULES = ["{name}.extractors"]\nCORPUS_CONFIG'
    )
    contents = {
        "scrapy.cfg": _SCRAPY_CFG.format(name=name),
        "setup.py": _SETUP.format(name=name),
        f"{name}/__init__.py": "",
        f"{name}/settings.py": settings,
        f"{name}/corpus.json": (ready / "corpus.json").read_text(encoding="utf-8"),
        f"{name}/extractors/__init__.py": _EXTRACTORS,
    }
    try:
        (folder / name / "extractors").mkdir(parents=True)
        for path, text in contents.items():
            (folder / path).write_text(text, encoding="utf-8")
    except OSError as error:
        raise CorpusError(f"Cannot write {folder}: {error.strerror}.") from None
    return folder / name / "extractors"
