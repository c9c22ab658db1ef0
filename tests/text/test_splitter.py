import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpusmith.text.splitter import RuleSplitter

CASES = [
    ("deu", "Am 3. Oktober kam Dr. Weber z. B. mit dem Rad.|Es war sein 60. Geburtstag."),
    ("deu", "Das war im Jahr 1998.|Danach wurde er 30.|Er zog um."),
    ("deu", "„Kommst du?“, fragte sie.|„Ja, gern.“|Dann gingen sie."),
    ("gsw", "das isch guet gsi.|mir chömed wieder!|und du?|ja klar :)"),
    ("eng", 'Mr. J. R. Hill paid $3.50 for it.|"Why?" he asked.|It was (see p. 4) cheap.'),
    ("eng", "They sell pens, ink etc.|The shop is in the U.S. capital.|Visit example.org today."),
    ("eng", "He lives on Main St.|The house was built in 1820.[3]|It is red."),
    ("hin", "डॉ. शर्मा आए।|वे खुश थे।"),
    ("hrv", "To je bilo 1990. godine u gradu.|Sada je bolje."),
    ("fra", "M. Martin a dit : « Bonjour ! »|Il est parti… sans nous."),
    ("rus", "Он жил на ул. Ленина в 1990 г. с семьёй.|Потом уехал."),
    ("zho", "他说：“好。”|我们走吧！|去哪儿？"),
    ("jpn", "彼は「行くよ。待って。」と言った。|私は待った。"),
    ("hin", "यह घर है।|वह बड़ा है।"),
    ("ara", "هل أنت هنا؟|نعم أنا هنا."),
    ("ell", "Πού είσαι;|Είμαι εδώ."),
]


@pytest.mark.parametrize(("language", "marked"), CASES)
def test_boundaries(language, marked):
    text = marked.replace("|", "" if language in ("zho", "jpn") else " ")
    assert RuleSplitter([language]).split(text) == marked.split("|")


def test_without_a_language_no_ordinary_word_counts_as_an_abbreviation():
    sentences = ["Please come with me.", "Lights stay on.", "So ist es.", "Morgen geht es los."]
    assert RuleSplitter().split(" ".join(sentences)) == sentences


@given(st.text(st.sampled_from(list('aB1 .!?…"»()。「」:;-\n🙂'))) | st.text())
def test_text_is_never_altered(text):
    sentences = RuleSplitter().split(text)
    assert "".join("".join(sentences).split()) == "".join(text.split())
    assert all(sentence and sentence in text for sentence in sentences)


@pytest.mark.parametrize("unit", ["a. ", ".", "(", "z.B.", ":) ", "。「"])
def test_a_long_run_of_one_pattern_comes_back_whole(unit):
    text = unit * 50_000
    assert "".join(RuleSplitter().split(text)).replace(" ", "") == text.replace(" ", "")


def test_the_command_prints_one_list_for_each_line(work):
    lines = work.run(
        "split", "--language", "de", stdin="\ufeffEins. Zwei\u2028drei.\r\n\nVier"
    ).stdout.split("\n")
    assert list(map(json.loads, lines[:-1])) == [["Eins.", "Zwei\u2028drei."], [], ["Vier"]]
