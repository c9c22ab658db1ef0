"""Which URLs are not worth a request: by the user's word, and by named rules for common software.

A link that a rule covers is held under the rule's name, and is released if the rule is turned off.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import filterfalse
from typing import Any
from urllib.parse import unquote

from corpusmith.config.patterns import Pattern
from corpusmith.errors import CorpusError, suggest
from corpusmith.urls.parsing import target_of
from corpusmith.values.page import ANNOUNCED, NAMED

_SPECIAL_PAGE = (
    "special|spezial|spécial|especial|speciale|speciaal|spesiaal|specjalna|speciális|speciální"
    "|špeciálne|spesial|speciel|toiminnot|eri|özel|posebno|istimewa|khas|maalum|arbennig|berezi"
    "|dibar|ειδικό|служебная|спеціальна|специални|посебно|адмысловае|מיוחד|خاص|ویژه|विशेष|พิเศษ"
    "|đặc_biệt|特别|特殊|特別|특수"
)
# Each has MediaWiki and WordPress first, then phpBB, vBulletin, XenForo, Discourse and SMF.
_SOURCES = {
    "action": r"""[?&;][\w@-]*(?:csrf|xsrf|nonce|sectok|sesskey|sesc|post_key|logout(?:key|hash)
            |(?:form|security|authenticity|auth|action)_?token)[\w-]*=[^&;]
        | [?&;](?=[a-f]*\d)[0-9a-f]{7,12}=[0-9a-f]{32}(?:$|[&;])
        | ^(?=.*[?&;]@?(?:action|do|op|task|act|mode)=)
            .*[?&;](?:token|hash|key|t)=(?=\d*[a-z])(?=[a-z]*\d)[0-9a-z]{8}
        | ^(?=.*=\d).*[?&;]@?(?:action|do|op|task|act|mode)=
            (?:(?:up|down|un)?vote|rate|(?:un|dis)?likes?
            |thanks?|(?:un)?subscribe|mark_?(?:as)?_?read|add[-_]?to[-_]?cart|flag)\b
        | [?&;](?:(?:up|down)?vote|add-to-cart)= | /(?:ratethread|threadrate|vote|reputation)\.php\?
        | (?:post|comment|topic|thread|question|answer|message|node|poll)s?/(?!(?:19|20)\d\d/)\d+/
            (?:(?:up|down|un)?vote|rate|(?:un|dis)?like|(?:un)?subscribe|flag|bookmark)
            (?:/(?:up|down|-?\d+|create))?/?(?:\?|$)
        | /(?:(?:up|down)vote|(?:vote|(?:un)?like|flag)/(?:up|down))/\d""",
    "edit": r"""[?&;](?:ve)?action=(?:edit\w*|submit|delete|protect|move|purge|watch)\b
        | [?&]redlink=1 | /wp-admin/ | /editpost\.php | /posts/\d+/edit$""",
    "history": r"""[?&;]action=(?:history|info|raw|credits)\b | [?&](?:diff|oldid|curid)=
        | [?&]do=(?:revisions|diff|backlink) | /posthistory\.php
        | /posts/\d+/(?:history|revisions) | /(?=[^/]{8})[^/]*\d[^/]*/raw$ | [?&]raw$""",
    "special_page": rf"(?:/|[?&]title=)(?:{_SPECIAL_PAGE}):(?!.*[?&]from=(?!\d{{14}}))",
    "login": r"""[?&]returnto= | /(?:wp-login|wp-signup|xmlrpc|ucp|mcp|login|register|usercp)\.php
        | /(?:log[-_]?(?:in|out)|sign[-_]?(?:in|up|out)|register|lost-password)/?(?:\?|$)
        | [?&;](?:action|mode|do)=(?:log(?:in|out)|register|signup|reminder|lostpw)""",
    "reply": r"""[?&]replytocom= | /(?:posting|newreply|newthread|report|sendmessage|private)\.php
        | /(?:threads|forums|posts)/[^?/]*\d/(?:(?:add-)?reply|post-thread|report|react\w*)
            /?(?:\?|$)
        | /(?:sendthread|usercp2|modcp|moderation)\.php\?(?:.*&)?[tf]id=
        | /trackback/(?:\d+/?)?$ | /post/(?:create|\d+/(?:update|delete))/
        | [?&;](?:action|mode|do)=(?:post|reply|newreply|quote|report\w*|notify\w*|sendtopic|pm)\b
        | [?&;]quote=\d""",
    "print": r"""[?&;](?:printable=|print=(?:1|yes|true)|view=print|action=printpage|mobileaction=)
        | /printthread\.php | /archive/index\.php[?/](?:thread|forum|[tf])-\d
        | /t/[^?]*/\d+/print$ | ,printview\b""",
    "member": r"""/(?:memberlist|member|online|viewonline|userlist|profile|showteam)\.php
        | (?:^|\.php\??|/(?:forums?|community|board))/members?/(?:$|\?|profile/|[^/]*\.\d+/|\d+[-/])
        | ^/u/[^/]+/(?:summary|activity|badges) | [?&;]action=(?:profile|mlist|who)\b""",
    "search": r"""/search\.php(?:$|\?(?:.*&)?(?:author_id|search_id|searchid|do)=
            |\?action=)
        | /(?:find-new|find-threads)/
        | /whats-new/(?:posts|profile-posts|latest-activity|news-feed)/(?:\d+/?)?(?:\?|$)
        | /search/member\?
        | [?&;]action=(?:search|unread)""",
    "post_link": r"""/viewtopic\.php\?(?!(?:.*&)?id=)(?:.*&)?
            (?:p(?:id)?=\d|view=(?:next|prev|unread))
        | =\d.*[&;](?:action|goto)=(?:new|last|(?:new|last|next)(?:post|oldest|newest))$
        | /showthread\.php\?(?:.*&)?(?:p(?:id)?=\d|goto=) | /showpost\.php
        | /threads/[^?]*\?(?:.*&)?p=\d
        | /threads/[^/]*\d/(?:post-\d+|latest|unread)/?$ | /goto/post\?
        | topic[=,]\d+\.(?:msg\d|new) | [?;]msg=\d+$ | [?;]prev_next=
        | /read\.php\?\d+,\d+,(?:\d|newer|older) | /forums/reply/\d+/$
        | /topic/[^?]*\d/\?(?:post=\d|do=(?:findComment|getLastComment|getNewComment))""",
    "profile": r"""/(?:users?|u|profiles?|members?|authors?)/(?:\d+/)?[^/?-]+(?:-[^/?-]+)?
        (?:/(?:posts|topics|threads|comments|likes|activity|replies))?/?(?:\?|$)""",
    "tool": r"""/(?:calendar|stats|misc|help|syndication|portal|modcp)\.php(?:$|\?)
        | [?&;]action=(?:calendar|stats|help|recent|credits|\.xml)\b
        | /(?:search|timeline|admin|prefs)/?(?:\?|$) | /post\.php\?(?:.*&)?[tf]id=
        | /(?:topics?|threads?|comments?)/(?:\d+/)?(?:publish|new|create|reply|quote)
            (?:/\d+)*(?:/quote)?/?(?:\?|$)
        | [?&;](?:@?sort_?(?:by|order)?|order_?(?:by)?)=
        | [?&;](?:format|@?action|do)=(?:csv|raw|txt|json|export\w*)\b""",
}
URL_RULES: Mapping[str, re.Pattern[str]] = {
    name: re.compile(source, re.I | re.X) for name, source in _SOURCES.items()
}
PAGE_RULES = ("nofollow", "permalink", "beside_post", "variant", "feed", "program", "unnamed")
"""These go by what the linking page says, and not by the URL."""
GUESSES = (
    "variant",
    "profile",
    "tool",
    "post_link",
    "beside_post",
    "unnamed",
    "member",
    "search",
)
"""These may be wrong about a site, so a sample of what they hold is fetched."""
MEANINGS = {
    "action": "it votes, subscribes or carries a token for some action",
    "edit": "it leads to a form for editing",
    "history": "it shows an old revision",
    "special_page": "it is one of a wiki's special pages",
    "login": "it logs in or out",
    "reply": "it leads to a form for writing",
    "print": "it is a view for printing",
    "member": "it is a list of members or a member's page",
    "search": "it is a search",
    "post_link": "it leads to a single post, which its thread shows too",
    "profile": "it is a member's profile",
    "tool": "it is a calendar, a sort order or a like tool",
    "nofollow": "all links to it are marked nofollow",
    "permalink": "it leads to a post that the linking page shows",
    "beside_post": "it is linked only beside posts, and not in their text",
    "variant": "it is a known URL with an option added",
    "feed": "it is the feed of one post, thread or board",
    "program": "it is a tool or another view of a known program, and no list or thread",
    "unnamed": "a known program links to it, but not as a list or a thread",
}
"""For `explain`: why each rule holds a URL."""


class UrlRules:
    """`changes` maps a rule's name to None, which turns it off, or any name to a pattern."""

    def __init__(
        self,
        changes: Mapping[str, Any] | None = None,
        exclude: Sequence[str] = (),
        include: Sequence[str] = (),
    ) -> None:
        changes = changes or {}
        self.fingerprint = repr((sorted(changes.items()), exclude, include))
        _check(changes)
        self._built_in = {name: rule for name, rule in URL_RULES.items() if name not in changes}
        self._said = set(PAGE_RULES) - changes.keys()
        self._own = {
            name: _compiled(source, f"the URL rule {name}")
            for name, source in changes.items()
            if source
        }
        self._exclude = [_compiled(source, "--exclude") for source in exclude]
        self._include = [_compiled(source, "--include") for source in include]

    def users_objection(self, url: str, is_listing: bool = False) -> str | None:
        """The patterns see the URL both with its escapes and as a browser shows it."""
        spellings = {url, unquote(url)} if self._exclude or self._include else ()
        for pattern in self._exclude:
            if any(map(pattern.occurs_in, spellings)):
                return f"it matches --exclude {pattern.source}"
        if is_listing or not self._include:
            return None
        is_included = any(
            pattern.occurs_in(spelling) for pattern in self._include for spelling in spellings
        )
        return None if is_included else "it matches no --include"

    def rule_against(self, url: str, said: str | None) -> str | None:
        """`said` is the one of `PAGE_RULES` that all links to it have come under."""
        target = unquote(target_of(url))[:1000]
        rules = [name for name, rule in self._built_in.items() if rule.search(target)]
        rules += [name for name, pattern in self._own.items() if pattern.occurs_in(url)]
        if said in (NAMED, ANNOUNCED):
            return next(filterfalse(GUESSES.__contains__, rules), None)
        # On a known program's page, a guess by the URL needs no sample.
        said = "program" if said == "unnamed" and rules else said
        if said in self._said:
            rules.append(said)
        return min(rules, key=GUESSES.__contains__, default=None)


def _check(changes: Mapping[str, Any]) -> None:
    known = (*URL_RULES, *PAGE_RULES)
    for name, change in changes.items():
        if not isinstance(change, str) and (change or name not in known):
            raise CorpusError(
                f"CORPUS_URL_RULES: give {name!r} a regular expression, or turn a rule off "
                f"with null.{suggest(name, known) if name not in known else ''}"
            )


def _compiled(source: str, place: str) -> Pattern:
    try:
        return Pattern(source, place)
    except ValueError as error:
        raise CorpusError(f"In {place}, {error}.") from None
