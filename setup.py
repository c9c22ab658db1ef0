"""scrapyd-deploy builds its egg through this file. The metadata is in pyproject.toml."""

from setuptools import setup

setup()
