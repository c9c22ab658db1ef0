"""PDF and plain text."""

import itertools
import textwrap

import pytest
from fpdf import FPDF
from fpdf.enums import AccessPermission
from hypothesis import given
from hypothesis import strategies as st
from support import GERMAN, Answer, english, html

from corpusmith.extraction.files.page_layout import PrintedLine, paragraphs_of_pages
from corpusmith.extraction.files.pdf import NoText, read_pdf
from corpusmith.extraction.files.plain_text import unwrapped, without_menus
from corpusmith.extraction.files.wrapped import Joiner

SENTENCES = list(itertools.islice(english(), 90))
PARAGRAPHS = [" ".join(SENTENCES[at : at + 9]) for at in range(0, 90, 9)]


class Report(FPDF):
    def header(self):
        self.set_font("Helvetica", size=12)
        self.cell(
            text=f"The club has written this report in {2000 + self.page_no()}.",
            new_x="LMARGIN",
            new_y="NEXT",
        )
        self.ln(10)

    def footer(self):
        self.set_y(-15)
        self.cell(text=f"- {self.page_no()} -")


def report(paragraphs, align="J", columns=1, **encryption):
    pdf = Report(format="A5" if columns == 1 else "A4")
    if encryption:
        pdf.set_encryption(owner_password="secret", **encryption)
    pdf.add_page()
    with pdf.text_columns(text_align=align, ncols=columns, line_height=1.4) as text:
        for paragraph in paragraphs:
            with text.paragraph(bottom_margin=6) as block:
                block.write(paragraph)
    return bytes(pdf.output())


@pytest.mark.parametrize(("align", "columns"), [("J", 1), ("L", 1), ("J", 2)])
def test_sentences_run_on_across_lines_columns_and_pages(align, columns):
    text = read_pdf(report(PARAGRAPHS, align, columns))[1]
    assert text.replace("\n", " ") == " ".join(PARAGRAPHS)
    assert all(paragraph in text for paragraph in PARAGRAPHS)


def test_a_sentence_runs_on_past_a_table_at_the_head_of_a_column():
    first, last = (
        "Der Zug nach Hamburg hatte heute am frühen Abend",
        "fast eine Stunde Verspätung, wie die Bahn sagt.",
    )
    page = [
        PrintedLine(first, 50, 280, 700, 10),
        PrintedLine("Strecke Montag Dienstag", 360, 470, 100, 10),
        PrintedLine("Tabelle 1: Minuten.", 370, 460, 124, 10),
        PrintedLine(last, 300, 530, 156, 10),
    ]
    assert paragraphs_of_pages([page]) == [f"{first} {last}", page[1].text, page[2].text]


def test_a_hyphenated_word_is_joined_across_a_footnote_and_a_page():
    def page(*texts):
        return [
            PrintedLine(text, 50, 50 + 5 * len(text), 100 + 12 * n, 10)
            for n, text in enumerate(texts)
        ]

    note = PrintedLine("Siehe dazu den Anhang.", 50, 140, 700, 8)
    first = page("Eine Überschrift", "Der Zug nach Hamburg hatte heute fast eine Stunde Ver-")
    pages = [[*first, note, PrintedLine("7", 300, 305, 760, 10)], page("spätung.")]
    assert paragraphs_of_pages(pages) == [
        "Eine Überschrift",
        "Der Zug nach Hamburg hatte heute fast eine Stunde Verspätung.",
        note.text,
    ]


@pytest.mark.parametrize(
    ("lines", "joined"),
    [
        ("die Bahn-|hofstrasse", "die Bahnhofstrasse"),
        ("der Ein-|und Ausgang", "der Ein- und Ausgang"),
        ("die Nord-|Süd-Achse", "die Nord-Süd-Achse"),
        ("a well-known and well-|known man", "a well-known and well-known man"),
        ("ein 3-|facher Sieg", "ein 3-facher Sieg"),
        ("これは長い|文章です。", "これは長い文章です。"),
    ],
)
def test_a_hyphen_stays_only_where_it_belongs(lines, joined):
    assert Joiner(lines.split("|")).join(lines.split("|")) == joined


@pytest.mark.parametrize(
    ("encryption", "reason"),
    [
        ({"user_password": "x"}, "encrypted$"),
        ({"permissions": AccessPermission.none()}, "forbids copying"),
    ],
)
def test_an_encrypted_file_is_skipped(encryption, reason):
    with pytest.raises(NoText, match=reason):
        read_pdf(report(PARAGRAPHS[:1], **encryption))


@given(st.integers(45, 100), st.sampled_from(["\n", "\r\n", "\r"]))
def test_wrapped_text_gets_its_paragraphs_back(width, newline):
    paragraphs = ["A heading", *PARAGRAPHS[:2], " ".join(GERMAN * 2)]
    text = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in paragraphs)
    assert unwrapped(text.replace("\n", newline)).split("\n") == paragraphs


def test_lines_that_are_whole_stay_apart():
    for lines in (SENTENCES, [sentence.rstrip(".") for sentence in SENTENCES]):
        assert unwrapped("\n".join(lines)).split("\n") == lines


def test_a_converted_page_loses_only_its_menus():
    kept = f"A heading\n{SENTENCES[0]}\nYes, really.\nNo way!\nWhy not?\n"
    assert (
        without_menus(f"Home\nAbout us\nLog in\n{SENTENCES[1]}\n{kept}")
        == f"{SENTENCES[1]}\n{kept}"
    )


def test_a_crawl_reads_linked_files_and_says_why_it_skips_one(work, site):
    (scan := FPDF()).add_page()
    files = {
        "/report.pdf": Answer(report(PARAGRAPHS[:5]), kind="application/octet-stream"),
        "/notes.txt": Answer(GERMAN[0].encode("latin-1"), kind="text/plain; charset=iso-8859-1"),
        "/scan.pdf": Answer(bytes(scan.output()), kind="application/pdf"),
        "/broken.pdf": Answer(b"%PDF-1.4 and no more", kind="application/pdf"),
        "/private.txt": Answer(GERMAN[1], kind="text/plain", headers={"X-Robots-Tag": "noindex"}),
    }
    site.pages = files | {"/": html(SENTENCES[-1:], files)}
    work.crawl(site.url, language="eng,deu")
    assert work.sentences() == sorted([*SENTENCES[:45], SENTENCES[-1], GERMAN[0]])
    reasons = {target: row["reason"] for target, row in work.pages(site).items()}
    assert "a scan" in reasons["/scan.pdf"]
    assert "damaged PDF" in reasons["/broken.pdf"]
