"""PDFs whose glyphs are not simply their text: accents, other directions and shaped scripts."""

import pytest
from fpdf import FPDF
from hypothesis import given
from hypothesis import strategies as st
from support import Answer, english, html

from corpusmith.extraction.files.pdf import NoText, read_pdf, tdm_reservations
from corpusmith.extraction.files.right_to_left import in_reading_order

NAMELESS = None
ENGLISH = "A plain line of English stands at the head of the page."

BITMAP_FONT = (
    "<</Type/Font/Subtype/Type3/FontMatrix[.001 0 0 .001 0 0]/FontBBox[0 0 500 700]/CharProcs<<>>"
    "/FirstChar 176/LastChar 176/Widths[500]/Encoding<</Differences[176/a176]>>>>"
)


class Sheet:
    """A page on which each glyph is put in its place. Glyphs are 5 wide, and marks have no width."""

    def __init__(self):
        self.codes, self.commands, self.x, self.y = {}, [], 50, 700

    def draw(self, *glyphs, at=None, says=None):
        self.x = self.x if at is None else at
        if says:
            self.commands.append(f"/Span <</ActualText <FEFF{utf16(says)}>>> BDC")
        codes = "".join(f"{self.codes.setdefault(g, 33 + len(self.codes)):02x}" for g in glyphs)
        self.commands.append(f"BT /F 10 Tf {self.x} {self.y} Td <{codes}> Tj ET")
        self.commands += ["EMC"] if says else []
        self.x += sum(map(width, glyphs)) / 100
        return self

    def line(self, text=""):
        self.x, self.y = 50, self.y - 30
        return self.draw(*text) if text else self

    def __bytes__(self):
        named = [f"<{code:02x}> <{utf16(g)}>" for g, code in self.codes.items() if g]
        table = "begincmap 1 begincodespacerange <00> <ff> endcodespacerange "
        table += f"{len(named)} beginbfchar {' '.join(named)} endbfchar endcmap"
        widths = " ".join(str(width(glyph)) for glyph in self.codes)
        objects = [
            "<</Type/Catalog/Pages 2 0 R>>",
            "<</Type/Pages/Kids[3 0 R]/Count 1>>",
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R"
            f"/Resources<</Font<</F 5 0 R/Bitmap {BITMAP_FONT}>>>>>>",
            stream("\n".join(self.commands)),
            "<</Type/Font/Subtype/Type1/BaseFont/Test/FirstChar 33"
            f"/LastChar {32 + len(self.codes)}/Widths[{widths}]/ToUnicode 6 0 R>>",
            stream(table),
        ]
        data, places = "%PDF-1.7\n", ""
        for number, each in enumerate(objects, 1):
            places += f"{len(data):010} 00000 n \n"
            data += f"{number} 0 obj\n{each}\nendobj\n"
        index = f"xref\n0 7\n0000000000 65535 f \n{places}trailer\n<</Size 7/Root 1 0 R>>\n"
        return f"{data}{index}startxref\n{len(data)}\n%%EOF".encode()


def width(glyph):
    return 0 if glyph in ("\u064f", "\u05b8", "\u0e49", "\u0e4d") else 500


def utf16(text):
    return text.encode("utf-16-be").hex()


def stream(text):
    return f"<</Length {len(text)}>>\nstream\n{text}\nendstream"


def lines_of(sheet):
    return read_pdf(bytes(sheet)).text.split("\n")


def test_an_accent_joins_the_letter_that_it_is_drawn_over():
    sheet = Sheet().draw(*"Wir danken f¨").draw(*"ur das d´", at=110)
    sheet.draw(*"efil´", at=sheet.x - 5).draw(*"e in Pˇ", at=sheet.x - 5)
    sheet.draw(*"r´", at=sheet.x - 5).draw(*"ıbram, don´t we?", at=sheet.x - 5)
    assert lines_of(sheet) == ["Wir danken für das défilé in Příbram, don´t we?"]


def test_a_sign_from_a_bitmap_font_of_tex_is_read_by_its_number():
    sheet = Sheet().draw(*"Morgen sind f¨").draw(*"ur das Tal bis zu 27 ", at=115)
    sheet.commands.append(f"BT /Bitmap 10 Tf {sheet.x} {sheet.y} Td <b0> Tj ET")
    sheet.draw(*"C angesagt.", at=sheet.x + 5)
    assert lines_of(sheet) == ["Morgen sind für das Tal bis zu 27 °C angesagt."]


@pytest.mark.parametrize(
    ("from_the_left", "written"),
    [
        (".ךראה םויב 2019 תנשב (לכה) ונעמש", "שמענו (הכל) בשנת 2019 ביום הארך."),
        (".תשרב New York Times-ב 3.5% לש היילע", "עלייה של 3.5% ב-New York Times ברשת."),
        (
            ".ةنيدملا يف «ةديدج ةبتكم» 2010-2015 نيب تحتف",
            "فتحت بين 2015-2010 «مكتبة جديدة» في المدينة.",
        ),
        ("The word םולש םלוע means peace here.", "The word עולם שלום means peace here."),
    ],
)
def test_text_from_the_right_is_read_in_the_order_of_writing(from_the_left, written):
    assert lines_of(Sheet().draw(*from_the_left)) == [written]


WORDS = st.lists(st.sampled_from(["שלום", "עולם", "בית", "Paris", "2020", "3.5"]), max_size=8)


@given(WORDS)
def test_reading_order_undoes_the_order_of_display(words):
    words = [part for word in words for part in (word, "גם")]
    shown = " ".join(word if word.isascii() else word[::-1] for word in reversed(words))
    assert in_reading_order(list(shown), is_from_the_right=True) == " ".join(words)


def test_arabic_loses_its_shapes_and_stretches_and_keeps_its_marks():
    sheet = Sheet().draw(*".ةنيدملا يف ةريثك ", "\ufe90")
    for _ in range(3):
        sheet.draw(NAMELESS, at=sheet.x - 1)
    sheet.draw("\u064f", "\ufe98", "\ufedb", *" ", "\ufefb", *" ءاوه")
    assert lines_of(sheet) == ["هواء لا كتُب كثيرة في المدينة."]


def test_a_syllable_is_what_the_file_says_and_not_how_it_is_drawn():
    sheet = Sheet().draw(*"यह ").draw("ि", "क", says="कि").draw(*"ताब बहुत ")
    sheet.draw("अ", NAMELESS, "छ", "ी", says="अच्छी").draw(*" है और सब को पसंद है।")
    assert lines_of(sheet) == ["यह किताब बहुत अच्छी है और सब को पसंद है।"]


def test_glyphs_of_another_font_go_where_they_stand():
    sheet = Sheet().draw(*"हम ").draw(*" में रहते हैं और यहाँ काम करते हैं।", at=90)
    assert lines_of(sheet.draw(*"Paris", at=65)) == ["हम Paris में रहते हैं और यहाँ काम करते हैं।"]


def test_a_script_in_the_order_of_drawing_is_left_out_with_the_reason():
    sheet = Sheet().draw(*"यह िकताब किव की है और सब को पसंद है।").line("वह किव यहाँ रहता है।")
    with pytest.raises(NoText, match="its Devanagari text is garbled"):
        read_pdf(bytes(sheet))
    assert read_pdf(bytes(sheet.line(ENGLISH)))[1:] == (ENGLISH, "its Devanagari text is garbled")


def test_thai_is_read_only_where_the_ends_of_lines_show_their_spaces():
    def sheet(end):
        page = Sheet()
        for _ in range(5):
            page.line(f"วันนี้น\u0e4d\u0e49าในคลองใสมาก{end}")
        return bytes(page)

    assert "วันนี้น้ำในคลองใสมาก" in read_pdf(sheet(" ")).text
    with pytest.raises(NoText, match="Thai text has lost the spaces"):
        read_pdf(sheet(""))


def with_xmp(description, sentence):
    (pdf := FPDF()).add_page()
    pdf.set_font("Helvetica")
    pdf.multi_cell(0, 6, sentence)
    pdf.set_xmp_metadata(
        '<x:xmpmeta xmlns:x="adobe:ns:meta/" xmlns:t="http://www.w3.org/ns/tdmrep/">'
        f'<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">{description}</r:RDF>'
        "</x:xmpmeta>"
    )
    return bytes(pdf.output())


def test_a_files_own_reservation_overrides_its_header(work, site):
    texts = english()
    element = "<r:Description><t:reservation> {} </t:reservation></r:Description>"
    descriptions = {
        "/reserved.pdf": element.format(1),
        "/attribute.pdf": '<r:Description t:reservation="1"/>',
        "/allowed.pdf": element.format(0),
    }
    sentences = {target: next(texts) for target in ["/", *descriptions]}
    site.pages = {"/": html([sentences["/"]], descriptions)}
    for target, description in descriptions.items():
        headers = {"tdm-reservation": "1" if target == "/allowed.pdf" else "0"}
        body = with_xmp(description, sentences[target])
        site.pages[target] = Answer(body, kind="application/pdf", headers=headers)
    work.crawl(site.url, language="eng")
    assert work.sentences() == sorted([sentences["/"], sentences["/allowed.pdf"]])
    assert "tdm-reservation" in work.pages(site)["/reserved.pdf"]["reason"]


@pytest.mark.parametrize("data", [b"%PDF-1.4 and no more", bytes(Sheet()), with_xmp("<a>", "Hi")])
def test_a_file_without_readable_metadata_reserves_nothing(data):
    assert tdm_reservations(data) == []


def test_glyphs_that_are_drawn_again_for_a_shadow_count_once():
    sheet = Sheet()
    for letter in "Ամեն օր մենք միասին դպրոց ենք գնում, alle zusammen.":
        sheet.draw(letter).draw(letter, at=sheet.x - 4.5).draw(at=sheet.x - 0.5)
    assert lines_of(sheet) == ["Ամեն օր մենք միասին դպրոց ենք գնում, alle zusammen."]
