"""Scrapy settings. Corpusmith's add-on supplies safe defaults, which anything here overrides."""

from pathlib import Path

BOT_NAME = "corpusmith"
ADDONS = {"corpusmith.Addon": 100}
SPIDER_MODULES = ["corpusmith.spiders"]
COMMANDS_MODULE = "corpusmith.commands"
LOG_LEVEL = "INFO"

CORPUS_CONFIG = str(Path(__file__).with_name("corpus.json"))

# Tell the sites that you crawl who you are.
# USER_AGENT = "Corpusmith/0.1 (+https://example.org/our-project)"
