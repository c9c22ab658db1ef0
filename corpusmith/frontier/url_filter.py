"""What a discovered link should become, if anything."""

from collections.abc import Callable, Mapping
from typing import Protocol

from corpusmith.urls.parsing import target_of, without_noise

_MEDIA = frozenset(
    [
        "3gp",
        "7z",
        "aac",
        "apk",
        "avi",
        "avif",
        "bin",
        "bmp",
        "bz2",
        "css",
        "deb",
        "dmg",
        "doc",
        "docx",
        "eot",
        "eps",
        "epub",
        "exe",
        "flac",
        "flv",
        "gif",
        "gz",
        "heic",
        "ico",
        "ics",
        "iso",
        "jar",
        "jpeg",
        "jpg",
        "js",
        "m4a",
        "m4v",
        "mkv",
        "mov",
        "mp3",
        "mp4",
        "mpeg",
        "mpg",
        "msi",
        "odp",
        "ods",
        "odt",
        "oga",
        "ogg",
        "ogv",
        "opus",
        "otf",
        "png",
        "pps",
        "ppt",
        "pptx",
        "ps",
        "psd",
        "rar",
        "rpm",
        "rtf",
        "svg",
        "swf",
        "tar",
        "tgz",
        "tif",
        "tiff",
        "torrent",
        "ttf",
        "wav",
        "webm",
        "webp",
        "wma",
        "wmv",
        "woff",
        "woff2",
        "xls",
        "xlsx",
        "xz",
        "zip",
    ]
)


class UrlFilter(Protocol):
    """What `CORPUS_URL_FILTER` names."""

    def filter(self, url: str) -> str | None:
        """Return what this absolute URL should become, or None to drop it."""


def _is_media(path: str) -> bool:
    is_wiki_article = "/wiki/" in path and ":" not in path and path.count("/") <= 3  # Node.js
    return path.rpartition(".")[2].lower() in _MEDIA and not is_wiki_article


def _repeats(path: str) -> bool:
    """Whether a run of segments comes three times over, as relative links in a loop make it."""
    if path.count("/") < 3:
        return False
    segments = [segment for segment in path.split("/") if segment and not segment.isdigit()]
    if len(segments) - len(set(segments)) < 2:
        return False
    return any(
        segments[start : start + size] * 3 == segments[start : start + 3 * size]
        for size in range(1, min(len(segments) // 3, 8) + 1)
        for start in range(len(segments) - 3 * size + 1)
    )


PATH_RULES: Mapping[str, Callable[[str], bool]] = {"media": _is_media, "repeating": _repeats}


class DefaultUrlFilter:
    """Removes session and tracking parameters, and drops links to media and repeating paths."""

    def filter(self, url: str) -> str | None:
        url = without_noise(url)
        path = target_of(url.partition("?")[0])
        return None if any(broken(path) for broken in PATH_RULES.values()) else url
