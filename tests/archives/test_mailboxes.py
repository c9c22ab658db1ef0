"""A mailbox is a file of rows."""

import base64
import gzip

import pytest
from support import Answer, english

from corpusmith.extraction.documents.mailboxes import documents_in_mailbox

TEXTS = [sentence for sentence, _ in zip(english(), range(4), strict=False)]
SINGERS = "Für das Konzert im Mai werden noch zwei tiefe Stimmen gesucht."
MIXED = {"Content_Type": "multipart/mixed; boundary=b"}
OLE_WROTE = "On 2 Mar 2015 at 18:40, Ole <\nole@post.example> wrote:"
SCRUBBED = """Ein Dateianhang mit Binärdaten wurde abgetrennt...
Dateiname   : boat.png
URL         : <http://lists.example/pipermail/boats/attachments/20150303/1f/attachment.png>"""


def mail(body, sender="Wren <wren@post.example>", subject="Boats", **headers):
    headers = {"From": sender, "Date": "3 Mar 2015 09:15 +0100", "Subject": subject} | headers
    lines = "".join(f"{name.replace('_', '-')}: {value}\n" for name, value in headers.items())
    body = body if isinstance(body, bytes) else body.encode()
    return f"From list  Tue Mar  3 09:15:00 2015\n{lines}\n".encode() + body + b"\n\n"


def read(*mails):
    return list(documents_in_mailbox(b"".join(mails), "http://lists.example/2015-March.txt", None))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.mbox", "2015-March.txt.gz", "Inbox"])
def test_each_mail_of_a_large_mailbox_is_a_page_that_can_be_rebuilt(work, fresh, name):
    texts = [" ".join(fresh(12)) for _ in range(250)]
    data = b"".join(mail(text, Message_ID=f"<{n}@post.example>") for n, text in enumerate(texts))
    data = data.replace(b"\n", b"\r\n")
    work.replay(work.write(name, gzip.compress(data) if name.endswith("gz") else data))
    found = work.rows("documents")
    assert sorted(row["text"] for row in found) == sorted(texts)
    assert {(row["author"], row["published"]) for row in found} == {
        ("Wren", "2015-03-03T09:15:00+01:00")
    }
    assert "not at hand" not in work.run("rebuild").stderr
    assert work.rows("documents") == found


def test_a_file_that_is_no_mailbox_is_refused(work):
    assert "it is no mailbox" in work.refuses("replay", work.write("a.mbox", TEXTS[0]))


def test_a_large_attachment_does_not_cost_the_text(work):
    parts = f"--b\n\n{TEXTS[0]}\n--b\nContent-Type: image/png\n\n{'AAAA' * 20 + chr(10)}".encode()
    data = mail(parts + b"AAAA\n" * 5000 + b"--b--", Content_Type="multipart/mixed; boundary=b")
    work.replay(work.write("a.mbox", data + mail(TEXTS[1])), "-s", "DOWNLOAD_MAXSIZE=5000")
    assert work.sentences() == sorted(TEXTS[:2])


def test_a_mail_programs_folder_gives_the_mails_that_were_not_deleted(work):
    work.write("Inbox", mail(TEXTS[0], X_Mozilla_Status="0001") + mail(TEXTS[1], X_Mozilla_Status="0009"))  # fmt: skip
    assert "1 mails that are marked as deleted" in work.replay(work.folder).stderr
    assert work.sentences() == TEXTS[:1]


def test_a_mail_with_a_line_past_the_limit_fails(work):
    data = mail(f"{TEXTS[0]} " * 200) + mail(TEXTS[1])
    done = work.replay(work.write("a.mbox", data), "-s", "DOWNLOAD_MAXSIZE=5000")
    assert "1 failed" in done.stderr
    assert work.sentences() == [TEXTS[1]]


def test_a_crawl_reads_a_mailbox_that_a_site_serves(work, site):
    data = mail(SINGERS.encode("latin-1"), Content_Type="text/plain; charset=iso-8859-1") + mail(
        TEXTS[0], subject="Oars"
    )
    site.pages["/2015-March.txt"] = Answer(data, headers={"Content-Type": "text/plain"})
    work.crawl(f"{site.url}/2015-March.txt", language="all")
    assert {row["title"]: row["text"] for row in work.rows("documents")} == {
        "Boats": SINGERS,
        "Oars": TEXTS[0],
    }


@pytest.mark.parametrize(
    ("body", "headers", "text"),
    [
        (SINGERS.encode("latin-1"), {}, SINGERS),
        (SINGERS, {"Content_Type": "text/plain; charset=us-ascii"}, SINGERS),
        (base64.b64encode(SINGERS.encode("utf-16")), {"Content_Type": "text/plain; charset=utf-16", "Content_Transfer_Encoding": "base64"}, SINGERS),
        ("今日は \n晴れです。", {"Content_Type": "text/plain; charset=utf-8; format=Flowed; DelSp=Yes"}, "今日は晴れです。"),
        (f"<p>{TEXTS[0]}</p><div>On 2 Mar 2015, Ole wrote:</div><blockquote>{TEXTS[1]}</blockquote>", {"Content_Type": "text/html"}, TEXTS[0]),
        (">From the hill you see the lake.", {}, "From the hill you see the lake."),
        (f"> {TEXTS[1]}\n>From the hill you see the lake.\n\n{TEXTS[0]}", {}, TEXTS[0]),
        (f"{TEXTS[0]}\n\nFrom here on it is easy.\nNote: it is.", {}, f"{TEXTS[0]}\nFrom here on it is easy.\nNote: it is."),
        (f"{TEXTS[0]}\n\nLähettäjä: Ole\nLähetetty: 2. maaliskuuta 2015 18:40\nAihe: Vene\n\n{TEXTS[1]}", {}, TEXTS[0]),
        (f"--b\nContent-Type: message/rfc822\n\nFrom: Ole\n\n{TEXTS[1]}\n--b\n\n{TEXTS[0]}\n--b--", {"Content_Type": "multipart/mixed; boundary=b"}, TEXTS[0]),
        (f"--b\n\n{TEXTS[0]}\n--b\nContent-Type: image/png\n\nAAAA\n--b\n\n{TEXTS[1]}\n--b--", MIXED, f"{TEXTS[0]}\n{TEXTS[1]}"),
        (f"--b\n\n{TEXTS[0]}\n--b\nContent-Disposition: inline; filename=a.txt\n\n{TEXTS[1]}\n--b--", MIXED, TEXTS[0]),
        (f"--b\n\n \n--b\nContent-Type: text/html\n\n<p>{TEXTS[0]}\n--b--", {"Content_Type": "multipart/alternative; boundary=b"}, TEXTS[0]),
        (f"{TEXTS[0]}\n\n\t[[alternative HTML version deleted]]\n[image: boat.png]", {}, TEXTS[0]),
        (f"{TEXTS[0]}\n-------------- nächster Teil --------------\n{SCRUBBED}", {}, TEXTS[0]),
        (SCRUBBED, {}, ""),
        ("See the timetable<https://boats.example/?a=1> for that.", {}, "See the timetable for that."),
        ("Bist du zur?ck? Das Caf? ist zu.", {}, "Bist du zur\ufffdck\ufffd Das Caf\ufffd ist zu."),
        ("Is it boats.example/a?b=1 or not? it is.", {}, "Is it boats.example/a?b=1 or not? it is."),
        (f"{TEXTS[0]}\n\n-------- Mensaje reenviado --------\nAsunto: Barcos\nFecha: 2 Mar 2015 18:40\nDe: Ole\n\n{TEXTS[1]}", {}, TEXTS[0]),
        (f"{TEXTS[0]}\n\n ----- Forwarded Message ----- From: Ole <ole@post.example>Sent: 2 March 2015, 18:40\n{TEXTS[1]}", {}, TEXTS[0]),
        (f"{TEXTS[0]}\n\n{OLE_WROTE}\n\n{TEXTS[1]}", {}, TEXTS[0]),
        (f"{OLE_WROTE}\n\n    {TEXTS[1]}\n\n{TEXTS[0]}", {}, TEXTS[0]),
        (f"{TEXTS[0]}\n\n{OLE_WROTE}\n> {TEXTS[1]}\n\n{TEXTS[2]}", {}, f"{TEXTS[0]}\n{TEXTS[2]}"),
        (f"On 2 Mar 2015 Ole wrote:\n\n    Ole> {TEXTS[1]}\n\n{TEXTS[0]}", {}, TEXTS[0]),
        (f"<div>{TEXTS[0]}</div><div>{OLE_WROTE.replace('<', '&lt;')}</div><div>{TEXTS[1]}</div>", {"Content_Type": "text/html"}, TEXTS[0]),
        (f"<div>{TEXTS[0]}</div>-- <br><div>{TEXTS[1]}</div>", {"Content_Type": "text/html"}, TEXTS[0]),
        (f"{TEXTS[0]}\n\n-- \n" + f"{TEXTS[1]}\n\n" * 10, {}, TEXTS[0]),
        (f"{TEXTS[0]}\n\n--\n\n{TEXTS[1]}", {}, f"{TEXTS[0]}\n--\n{TEXTS[1]}"),
        (f"From: Brig\nTo: Sion\nDate: 3 May 2021\n\n{TEXTS[0]}", {}, f"From: Brig\nTo: Sion\nDate: 3 May 2021\n{TEXTS[0]}"),
        ("明日の朝は早く起きて、みんなで湖の向こう側まで船に乗って行ってから\n山に登ります。", {}, "明日の朝は早く起きて、みんなで湖の向こう側まで船に乗って行ってから山に登ります。"),
    ],
)  # fmt: skip
def test_a_mail_gives_its_writers_own_words(body, headers, text):
    assert [each.text for each in read(mail(body, **headers))] == [text]


@pytest.mark.parametrize(
    ("sender", "name"),
    [
        ("=?iso-8859-1?q?J=FCrg?= <j@post.example>", "Jürg"),
        ("Jürg <j@post.example>", "Jürg"),
        ("wren op post.example (Wren)", "Wren"),
        ("wren en post.example", "wren"),
        ("wren en post.example (wren en post.example)", "wren"),
        ("wren at post.example (Wren (harbour))", "Wren (harbour)"),
        ("wren @end|ng |rom po@t@ex@mp|e (Wren)", "Wren"),
        ("Wren (wren@post.example)", "Wren"),
        ("\"'Wren' via Boat talk\" <boats@lists.example>", "Wren"),
    ],
)
def test_the_author_is_the_senders_name(sender, name):
    assert [each.author for each in read(mail(TEXTS[0], sender))] == [name]


def test_threads_go_by_the_ids_and_only_then_by_the_subject():
    first, renamed, deeper, same_subject, without_ids = read(
        mail(TEXTS[0], Message_ID="<1@a>"),
        mail(TEXTS[1], subject="Oars", Message_ID="<2@a>", In_Reply_To="<1@a>"),
        mail(TEXTS[2], subject="Re: Oars", Message_ID="<3@a>", In_Reply_To="<2@a> (from Wren)"),
        mail(TEXTS[3], Message_ID="<4@a>"),
        mail(TEXTS[0], subject="AW: [club] Boats", Message_ID="<5@a>"),
    )
    assert (
        first.thread == renamed.thread == deeper.thread != same_subject.thread == without_ids.thread
    )
    assert (renamed.reply_to, deeper.reply_to) == (first.id, renamed.id)
