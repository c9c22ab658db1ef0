"""Forums, mail archives, talk pages and listings, each as a small page in its structure."""

import textwrap
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy.http import HtmlResponse
from support import GERMAN, html

import corpusmith
from corpusmith.extraction.documents.cutting import text_of
from corpusmith.extraction.documents.typed_text import Line, paragraphs_typed
from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.extraction.layouts.files import load_layouts
from corpusmith.values.layouts import SiteKnowledge, Votes

NOW = datetime(2020, 6, 30, 12, tzinfo=UTC)
URL = "http://forum.example/topic/walks-7/"
NAMES = ["otter", "mole_3", "vole", "otter"]


def read(body, template=None, url=URL, title="Walks"):
    markup = f"<html lang=en><title>{title}</title><body>{body}</body></html>"
    parsed = ParsedPage(HtmlResponse(url, body=markup.encode(), encoding="utf-8"))
    parsed.site, parsed.layouts = template or SiteKnowledge(), load_layouts(None)
    return text_of(parsed, NOW).documents, parsed.findings


def facts(documents):
    return [(d.author, d.published and d.published[:10], d.text) for d in documents]


def learnt_from(body):
    votes = Votes.load("")
    votes.add(read(body)[1])
    return Votes.load(votes.dump()).knowledge


@pytest.fixture
def said(fresh):
    return [(name, f"2019-03-1{n}", " ".join(fresh())) for n, name in enumerate(NAMES, 3)]


STRUCTURES = {
    "a signature in the style of the text": '<div class=box><h2>{day} 10:08</h2><dl><dt><b><a href="/profile.php?id=1">{name}</a></b><dd>Registered: 2009-03-02</dl><div class=msg><p>{text}</div><div class="postsignature msg"><p>A motto of mine stands under all that I write.</div></div>',
    "a name without markup": "<div class=entry><div class=top>Written by {name} on {day} 10:08</div><div class=text>{text}</div></div>",
    "a name in a cell of its own": "<table class=row><tr><td class=who>{name}<td class=when>{day} 10:08<tr><td class=text>{text}</table>",
    "a byline within the text's box": "<div class=text><p class=info><b class=name>{name}</b> {day} 10:08<p>{text}</div>",
    "a byline in a heading": '<div class=box><h3>By <a href="/log?who={name}">{name}</a> on {day} 10:08 <a href="/p/{day}">[link]</a></h3><div class=text>{text}</div></div>',
    "the subject in bold": '<div class=box><div class=top><b class=name>Re: Walks</b></div><div class=who><a href="/u/{name}">{name}</a> {day} 10:08</div><div class=text>{text}</div></div>',
}


def page(structure, posts):
    boxes = (STRUCTURES[structure].format(name=a, day=b, text=c) for a, b, c in posts)
    return f"<h1>Walks</h1><main>{''.join(boxes)}</main>"


@pytest.mark.parametrize("structure", STRUCTURES)
def test_a_long_thread_teaches_the_site_how_to_read_a_lone_post(structure, said):
    assert facts(read(page(structure, said))[0]) == said
    documents, findings = read(page(structure, said[:1]), learnt_from(page(structure, said)))
    assert (facts(documents), documents[0].kind, findings.taught) == (said[:1], "post", None)


def test_a_template_leaves_the_other_pages_of_its_site_alone(said, fresh):
    template, about = learnt_from(page("a name without markup", said)), fresh(4)
    body = f"<h1>About</h1><div class=entry><div class=text><p>{'<p>'.join(about)}</div></div>"
    assert [(d.kind, d.text) for d in read(body, template)[0]] == [("article", "\n".join(about))]


def test_dated_posts_without_authors_are_still_posts(said):
    box = "<div class=post id=p{}><div class=top>{} 10:08</div><div class=content>{}</div></div>"
    documents, _ = read(
        "".join(box.format(n, day, text) for n, (_, day, text) in enumerate(said, 1))
    )
    assert facts(documents) == [(None, day, text) for _, day, text in said]


def test_a_subject_that_speaks_of_an_update_does_not_cost_the_dates(said):
    box = '<div class=box><h3>Update for members <time datetime="{1}">then</time></h3><p class=author>{0}<div class=text>{2}</div></div>'
    body = "".join(box.format(*post) for post in said)
    assert facts(read(body, title="Update for members")[0]) == said


def test_the_site_settles_whether_days_come_first(said):
    unclear = page("a name without markup", [(a, "03/04/2019", c) for a, _, c in said])
    documents, findings = read(unclear)
    assert (documents[0].published, findings.has_open_dates) == (None, True)
    template = learnt_from(
        page("a name without markup", [(a, "23/04/2019", c) for a, _, c in said])
    )
    assert read(unclear, template)[0][0].published == "2019-04-03T10:08"


@pytest.mark.parametrize(
    "line", ["otter sagte:", "otter a dit :", "otter kirjoitti:", "otter 写道："]
)
def test_an_attribution_in_any_language_belongs_to_the_quotation(said, line):
    name, day, text = said[1]
    posts = [
        said[0],
        (name, day, f"<p>{line}<blockquote>{said[0][2]}</blockquote><p>{text}"),
        *said[2:],
    ]
    documents, _ = read(page("the subject in bold", posts))
    assert (facts(documents), documents[1].quoted) == (said, [said[0][2]])


def comment(number, post, replies=""):
    name, day, text = post
    byline = f"<h4 class=heading>{name} <small>{day} 10:08</small></h4>"
    buttons = f'<a href="#comment-{number}">Link</a> | <a href="#reply">Reply</a>'
    return f"<div class=comment id=comment-{number}><div class=inner>{byline}<p>{text}</p>{buttons}{replies}</div></div>"


def test_a_reply_in_its_parents_box_is_a_comment_of_its_own(said, fresh):
    nested = comment(1, said[0], comment(2, said[1], comment(3, said[2]))) + comment(4, said[3])
    documents, _ = read(f"<h1>Walks</h1><p>{' '.join(fresh(6))}</p><div id=comments>{nested}</div>")
    assert facts(documents[1:]) == said
    assert [each.reply_to for each in documents[1:]] == [None, 1, 2, None]


def test_a_short_thread_in_noscript_is_read_beside_its_notice(said):
    posts = (
        page("the subject in bold", said[:2])
        .replace("class=box", "class=post id=p1", 1)
        .replace("class=box", "class=post id=p2")
    )
    documents, _ = read(
        f"<noscript>{posts}<footer><p>This works best with JavaScript.</footer></noscript>"
    )
    assert facts(documents) == said[:2]


def test_an_article_below_a_linked_headline_is_no_copy_of_that(fresh):
    ticker = '<h4><a href="/news/other-2/">Other news</a></h4><p>2019-03-13 10:08</p>'
    [article], _ = read(f"{ticker}<h1>Walks</h1><p>{' '.join(fresh(6))}</p>")
    assert not article.is_copy


@pytest.mark.parametrize("title_is_inside", [True, False])
def test_an_article_is_no_copy_of_its_section_though_it_looks_like_its_teaser(
    said, title_is_inside
):
    box = '<article class=item>{0}<p class=meta>{2} in <a href="/section/local-news/">Local news</a></p><div class=content><p>{3}</div></article>'
    heading = '<h2><a href="/blog/walk-{0}/">Walk {0}</a></h2>'.format
    template = learnt_from("".join(box.format(heading(n), *each) for n, each in enumerate(said)))
    assert [box.kind for box in template.layout.boxes] == ["teaser"]
    inside, above = ("<h1>Walks</h1>", "")[:: 1 if title_is_inside else -1]
    assert [each.is_copy for each in read(above + box.format(inside, *said[0]), template)[0]] == [
        False
    ]
    lone_teaser = f"<h1>Walks</h1>{box.format(heading(1), *said[0])}"
    assert [each.is_copy for each in read(lone_teaser, template)[0]] == [True]


def test_a_count_of_comments_is_no_comment(said):
    row = '<div class=row><div class=name><a href="/topic/{0}/">Another walk {0}</a></div><div class=comments>{0}</div><div class=date>{2}</div></div>'
    documents, findings = read("".join(row.format(n, *each) for n, each in enumerate(said, 1)))
    assert ({each.kind for each in documents} <= {"article"}, findings.beside_posts) == (True, ())


def test_a_list_of_threads_has_no_posts(said):
    row = '<tr><td class=topic><a href="/topic/other-{0}/">Another walk</a> by {1}<td class=last><a href="/show?pid={0}#p{0}">{2} 10:08</a> <span class=user>{1}</span>'
    documents, findings = read(
        f"<table>{''.join(row.format(n, *each) for n, each in enumerate(said, 1))}</table>"
    )
    assert ({each.kind for each in documents} <= {"article"}, findings.taught) == (True, None)


LISTINGS = {
    "recent posts": '<div class=item><div class=top><a class=user href="/u/{name}">{name}</a> in <a href="/topic/other-{n}/#p{n}">A walk to {name} {n}</a> {day}</div><div class=text>{text}</div></div>',
    "a blog that names no authors": '<article class=post id=post-{n}><h2><a href="/blog/walk-{name}-{n}/">Walk {name}{n}</a></h2><div class=content><p>{text}</div><footer>Published {day}</footer></article>',
    "a member's posts": '<div class=card><div class=top><a href="/post/{n}"><b>Walking{name}{n}</b></a></div><p class=when>{day} 10:08<div class=content>{text}</div></div>',
    "an activity log": '<dt><a href="/ticket/{n}#comment:{n}">Ticket {n} updated by {name}</a><dd>{text}',
    "a blog without boxes": '<h2><a href="/blog/walk-{n}/">Walk {n}</a></h2><h6>Posted by {name} on {day}</h6><p>{text}</p>',
}


@pytest.mark.parametrize("listing", LISTINGS)
def test_excerpts_are_copies(said, listing):
    items = (
        LISTINGS[listing].format(n=n, name=a, day=b, text=f"{c[:-9]}…")
        for n, (a, b, c) in enumerate(said, 1)
    )
    documents, _ = read(
        f"<h1>Lately</h1><dl>{''.join(items)}</dl>", url="http://forum.example/recent"
    )
    assert [(each.is_copy, each.text[-3:]) for each in documents] == [(True, "[…]")] * 4


@pytest.mark.parametrize(
    "form",
    [
        '<p>{text} — <em><a href="mailto:a@example.org">{name}</a> {day} 10:49</em></p>',
        '<p>{text}</p><p>-- <a href="/{name}">{name}</a> {day} 10:49:00</p>',
        "<p>{text} -- {name} - {day}</p>",
    ],
)
def test_talk_is_cut_at_its_signatures(said, form):
    documents, _ = read(
        "<h1>Walks</h1>" + "".join(form.format(name=a, day=b, text=c) for a, b, c in said)
    )
    assert facts(documents) == said


def typed(text, quoted):
    quotation = textwrap.fill(quoted, 72, initial_indent="&gt; ", subsequent_indent="&gt; ")
    return f"Am 12.03.2019 um 09:00 schrieb Otter\n&lt;otter@example.org&gt;:\n{quotation}\n\n{textwrap.fill(text, 72)}\n\n-- \nA motto of mine."


DATE = "Wed, 13 Mar 2019 10:08:00 +0100"
MAILS = {
    "a list": f'<ul><li><em>From</em>: Mole &lt;<a href="mailto:mole@example.org">mole@example.org</a>&gt;<li><em>Date</em>: {DATE}<li><em>In-reply-to</em>: &lt;<a href="1.html">1@example.org</a>&gt;</ul><hr><pre>{{}}</pre><hr><ul><li>Follow-Ups:<ul><li><a href="3.html">Re: Walks</a></ul></ul>',
    "a table": f"<table><tr><th>From<td>mole@example.org (Mole)<tr><th>To<td>all<tr><th>Date<td>{DATE}</table><pre>{{}}</pre>",
    "Pipermail": '<b>Mole</b> <a href="mailto:list@example.org">mole at example.org</a><br><ul><li><a href="thread.html#2">[ thread ]</a></ul><i>Wed Mar 13 10:08:00 CET 2019</i><ul><li>Previous message: <a href="1.html">[list] Walks</a></ul><hr><pre>{}</pre><hr><a href="/info">More information about this list</a>',
    "one block": f"<pre>From: Mole &lt;mole@example.org&gt;\nSubject: Re: Walks\nDate: {DATE}\n\n{{}}\n\n<a href=#top>up</a> <a href=raw>raw</a> <a href=#r>reply now</a></pre>",
    "line breaks": f"<address>From: Mole &lt;mole@example.org&gt;<br>Date: {DATE}</address><p>{{}}</p>",
}


@pytest.mark.parametrize("structure", MAILS)
def test_a_mail_is_unwrapped_and_loses_its_quotation_and_signature(structure):
    text, quoted = " ".join(GERMAN[:3]), " ".join(GERMAN[::-1][:2])
    body = typed(text, quoted).replace("\n", "<br>\n" if structure == "line breaks" else "\n")
    [mail], findings = read(f"<h1>Walks</h1>{MAILS[structure].format(body)}")
    assert (mail.author, mail.published, mail.text) == ("Mole", "2019-03-13T10:08:00+01:00", text)
    assert (mail.quoted, mail.signature) == ([quoted], "A motto of mine.")
    assert findings.thread_pages == [f"{URL}1.html"] * (structure in ("a list", "Pipermail"))


def test_a_page_may_have_several_mails_and_a_forwarded_one_is_none(said):
    mail = "<pre>From: {} &lt;a@example.org&gt;\nDate: {} 10:08\n\n{}\n\n{}</pre><hr>"
    forwarded = f"-----Original Message-----\nFrom: Stoat\nDate: 2018-01-01 10:00\n\n{GERMAN[0]}"
    documents, _ = read(
        "".join(mail.format(a, b, textwrap.fill(c, 70), forwarded) for a, b, c in said)
    )
    assert facts(documents) == said


@pytest.mark.parametrize("separator", ["-----Original Message-----", "_" * 32, ""])
def test_a_reply_above_quoted_headers_is_its_own_senders(separator):
    body = f"{GERMAN[0]}\n\n{separator}\nFrom: Stoat &lt;s@example.org&gt;\nSent: 2019-03-12 09:00\nTo: all\n\n{GERMAN[1]}"
    [mail], _ = read("<h1>Walks</h1>" + MAILS["Pipermail"].format(body))
    assert (mail.author, mail.text, GERMAN[1] in mail.quoted[0]) == ("Mole", GERMAN[0], True)


@pytest.mark.parametrize(
    "line",
    ["_" * 12, "--- The minutes ---", 'See <a href="http://a.example/">www.a.example/minutes</a>'],
)
def test_a_heading_or_a_link_does_not_end_a_mail(line):
    [mail], _ = read(MAILS["line breaks"].format(f"News<br>{line}<p>{GERMAN[0]}"))
    assert mail.text.endswith(GERMAN[0])


@pytest.mark.parametrize(
    "markup",
    [
        "<table><tr><th>Author:<td>Mole<tr><th>Date:<td>2019-03-13<tr><th>Organization:<td>Us</table><p>{0}<ul><li><a href=/a>More</a></ul><p>{1}",
        '<p>Posted by <a href="mailto:m@example.org">Mole</a> on 2019-03-13 10:08<p>{0}<pre>ls -l</pre><p>{1}',
        "<p>{0}" + "<blockquote><p>A walk is good for you. — Mole Hill, March 13, 2019</blockquote>" * 3 + "<p>{1}",
        '<p><a href="/rules#rule1">May I walk?</a><p>{0}<p><a href="/rules#rule2">May I run?</a><p>{1}',
    ],
)  # fmt: skip
def test_an_article_is_not_taken_for_a_mail_talk_or_a_log(fresh, markup):
    texts = " ".join(fresh(3)), " ".join(fresh(3))
    [article], _ = read(f"<h1>Walks</h1>{markup.format(*texts)}")
    assert (article.kind, article.is_copy, all(text in article.text for text in texts)) == (
        "article",
        False,
        True,
    )


def test_a_page_that_says_it_is_an_article_stays_one(said):
    meta = (
        '<meta name=author content=Mole><meta property="article:published_time" content=2019-03-13>'
    )
    template = learnt_from(page("a name without markup", said))
    sections = (
        LISTINGS["a blog without boxes"].format(n=n, name=a, day=b, text=c)
        for n, (a, b, c) in enumerate(said)
    )
    for body in (page("a name without markup", said[:1]), "".join(sections)):
        assert [(d.kind, d.is_copy) for d in read(meta + body, template)[0]] == [("article", False)]


def test_an_authors_own_line_before_a_quotation_stays(said):
    own = "I think the 2019 report is wrong on page 12, and nobody should have signed this part:"
    posts = [("stoat", "2019-03-12", f"<p>{own}<blockquote>{GERMAN[0]}</blockquote>"), *said]
    assert read(page("the subject in bold", posts))[0][0].text == own


def test_an_article_that_shows_a_mail_stays_an_article(fresh):
    shown = f"<pre>From: Mole &lt;mole@example.org&gt;\nDate: {DATE}\n\n{GERMAN[0]}</pre>"
    assert [each.kind for each in read(html(fresh(8), body=shown))[0]] == ["article"]


@given(st.lists(st.sampled_from(GERMAN), min_size=2, max_size=6), st.integers(66, 78))
def test_wrapping_a_paragraph_changes_nothing(sentences, width):
    text = " ".join(sentences)
    lines = textwrap.wrap(text, width, break_on_hyphens=False)
    assert paragraphs_typed(lines, ()) == ([Line(text)], "")


def test_a_comment_below_an_articles_own_body_is_kept(fresh):
    *story, remark = fresh(9)
    body = f'<article><h1>Boats</h1><div class="entry-content"><p>{"</p><p>".join(story)}</p></div></article>'
    page = f'<html><title>Boats</title><body>{body}<div class="comments"><div class="comment"><p>{remark}</p></div></div>'
    found = corpusmith.extract(page, "http://a.example/boats")
    assert [(row["kind"], row["text"]) for row in found][1:] == [("comment", remark)]
