"""The opt-outs that a site states for its pages, in robots.txt and tdmrep.json."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from corpusmith.urls.parsing import resolve, target_of
from corpusmith.values.page import OptOut

ROBOTS_TXT = "/robots.txt"
TDMREP_JSON = "/.well-known/tdmrep.json"
POLICY_FILES = (ROBOTS_TXT, TDMREP_JSON)
LARGEST_POLICY = 500 * 1024
"""How much of either file is read. RFC 9309 asks for this much."""
PREFERENCES: Mapping[str, str] = {"content-usage": "train-ai=n", "content-signal": "ai-train=no"}
"""The headers and robots.txt lines that can forbid AI training, and the words that do."""

_OPT_OUTS = {
    "content-usage": OptOut("noai", "Content-Usage in robots.txt"),
    "content-signal": OptOut("noai", "Content-Signal in robots.txt"),
    "tdm": OptOut("tdm", "tdmrep.json"),
}


class PolicyRule(NamedTuple):
    """Of the rules for one signal, the first whose path matches decides."""

    signal: str
    path: str
    reserved: bool


def forbids_training(name: str, value: str) -> bool:
    if not value:
        return False
    key, _, no = PREFERENCES[name].partition("=")
    answers = re.findall(rf"(?:^|[\s,;]){key}\s*=\s*\"?(\w+)", value.lower())
    return no in answers


def read_rules(file: str, body: bytes, agent: str) -> list[PolicyRule]:
    """Return nothing if the file reserves nothing."""
    text = body.decode("utf-8-sig", "replace")
    rules = _robots_rules(text, agent) if file == ROBOTS_TXT else list(_tdm_rules(text))
    return rules if any(rule.reserved for rule in rules) else []


def opt_outs_for(url: str, rules: Sequence[PolicyRule]) -> list[OptOut]:
    if not rules:
        return []
    target = unquote(target_of(url))
    decided: dict[str, bool] = {}
    for rule in rules:
        if rule.signal not in decided and _matches(rule.path, target):
            decided[rule.signal] = rule.reserved
    return [_OPT_OUTS[signal] for signal, reserved in decided.items() if reserved]


def robots_lines(text: str) -> Iterator[tuple[str, str]]:
    """Each line of a robots.txt as its name, in lower case, and its value."""
    for line in text.splitlines():
        name, colon, value = line.partition("#")[0].partition(":")
        if colon:
            yield name.strip().lower(), value.strip()


def _robots_rules(text: str, agent: str) -> list[PolicyRule]:
    rules = []
    for name, value in _lines_for(agent, robots_lines(text)):
        if name in PREFERENCES:
            path = value.split()[0] if value.startswith(("/", "*")) else ""
            reserved = forbids_training(name, value.removeprefix(path))
            rules.append(PolicyRule(name, unquote(path) or "/", reserved))
    return sorted(rules, key=lambda rule: (-len(rule.path), not rule.reserved))


def _lines_for(agent: str, lines: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """The groups that name us, or else those for all. Lines above the first group always count."""
    groups: dict[str, list[tuple[str, str]]] = {"": []}
    current = {""}
    in_heading = False
    for name, value in lines:
        if name == "user-agent":
            current = current if in_heading else set()
            token = value.partition("/")[0].strip().lower()
            if token in (agent, "*"):
                current.add(token)
                groups.setdefault(token, [])
        else:
            for token in current:
                groups[token].append((name, value))
        in_heading = name == "user-agent"
    return groups[""] + groups.get(agent, groups.get("*", []))


def _tdm_rules(text: str) -> Iterator[PolicyRule]:
    try:
        entries = json.loads(text)
    except (ValueError, RecursionError):
        return
    for entry in entries if isinstance(entries, list) else [entries]:
        if isinstance(entry, dict) and isinstance(location := entry.get("location"), str):
            url = resolve(location)
            path = target_of(url) if url else location
            path = path if path.startswith(("/", "*")) else f"/{path}"
            yield PolicyRule("tdm", unquote(path), entry.get("tdm-reservation") in (1, "1"))


def _matches(pattern: str, target: str) -> bool:
    """As in robots.txt: a prefix, in which * stands for anything and a final $ for the end."""
    first, *others = (pattern[:-1] if pattern.endswith("$") else f"{pattern}*").split("*")
    if not others:
        return target == first
    if not target.startswith(first):
        return False
    at = len(first)
    for part in others[:-1]:
        start = target.find(part, at)
        if start < 0:
            return False
        at = start + len(part)
    return target[at:].endswith(others[-1])
