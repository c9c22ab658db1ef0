"""Whether a command runs in a Scrapy project, and which store it then means."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

COMMAND_LINE = 40
"""Scrapy's priority for a setting from the command line."""


def is_in_a_project() -> bool:
    """Whether Scrapy would find settings, in any of the places where it looks."""
    configuration = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser()
    folders = [Path.cwd(), *Path.cwd().parents, Path("/etc"), Path("c:/scrapy"), configuration]
    files = [Path("~/.scrapy.cfg").expanduser(), *(folder / "scrapy.cfg" for folder in folders)]
    return "SCRAPY_SETTINGS_MODULE" in os.environ or any(map(os.path.exists, files))


def store_location(settings: "BaseSettings") -> str:
    """An argument or -s comes first, then the environment, then the project's settings."""
    location = settings["CORPUS_STORE"]
    if location and (settings.getpriority("CORPUS_STORE") or 0) >= COMMAND_LINE:
        return str(location)
    return default_location(location)


def default_location(of_the_project: object = None) -> str:
    """Of the store, if the command names none."""
    if location := os.environ.get("CORPUS_STORE") or of_the_project:
        return str(location)
    # scrapyd sets this, and runs the jobs of all projects in one working directory.
    project = os.environ.get("SCRAPY_PROJECT")
    return f"corpus-{project}.db" if project else "corpus.db"
