"""Scrapy commands, enabled by COMMANDS_MODULE."""
