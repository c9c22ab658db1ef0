import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpusmith.text.rules import RuleFilter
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
    ("hye", "Նա եկավ ժամը 10:30-ին:|Մենք գնացինք տուն:"),
    ("amh", "ልጁ ወደ ቤት ሄደ::|እናቱ ምግብ ሠራች፡፡|አባቱ መጣ።"),
    ("amh", 'እሷም "መቼ ትመጣለህ?" ብላ ወንድሟን በስልክ ጠየቀችው።|እሱም ሳቀ።'),
    ("tam", '"நீ எங்கே போகிறாய்?" என்று அம்மா அவனிடம் மீண்டும் கேட்டார்.|அவன் சிரித்தான்.'),
    ("hin", 'उसने कहा, "मैं कल आऊँगा।"|इसके बाद वह अपने घर चला गया।'),
    ("mar", "ते यू.एस. मध्ये राहतात.|ते आनंदी आहेत."),
    ("snd", "هو گهر ويو.\u200f|اسان هتي آهيون."),
    (
        "tha",
        "เมื่อวานนี้เราไปเที่ยวทะเลกับครอบครัวและเพื่อนสนิทหลายคน|วันนี้ฝนตกหนักตั้งแต่เช้าจนไม่มีใครอยากออกจากบ้าน เพราะถนนหลายสายในเมืองมีน้ำท่วมสูงถึง 30 เซนติเมตร",
    ),
    ("gsw", "Das isch en mega Tag gsi 😂😂|Morn gömmer wieder a de See ;-)|Chunnsch au mit?"),
    ("gsw", "das han ich nöd gwüsst 🙈|ich lueg morn nomal 😅 und säg der Bscheid"),
    ("deu", "Ich war heute mit meinem 🐶 Bello im Wald.|Es war schön. ^^|Bis bald!"),
    ("eng", "I ❤ New York in the spring.|We really had a great time :D|See you all next year."),
    ("pol", "Tabela jest na str. 12 oraz w zał. 3 do umowy.|Dom ma ok. sto lat."),
    ("lav", "Vilciens pienāk plkst. 14 katru dienu.|Tas ir ērti."),
    ("eng", "They gave it to Cpl. Hill at the gate.|He left the room.|12 people stayed."),
]


@pytest.mark.parametrize(("language", "marked"), CASES)
def test_boundaries(language, marked):
    text = marked.replace("|", "" if language in ("zho", "jpn") else " ")
    assert RuleSplitter([language]).split(text) == marked.split("|")


@pytest.mark.parametrize(
    "marked",
    [
        "We waited there for an hour.|Nobody came to open the door.",
        "Have you ever been there?|It is worth the trip.",
        "You can find it with java.util.List or at Example.Com in most cases.",
        "Then you should call response.Body.Close() and open the file notes.txt again.",
        "She has worked with Dr.Weber for many years.",
    ],
)
def test_a_stop_without_a_space_ends_only_a_sentence(marked):
    assert RuleSplitter(["eng"]).split(marked.replace("|", "")) == marked.split("|")


def test_a_bar_is_a_danda_after_a_sentence_but_not_in_a_menu():
    sentences = ["आज हम सब बाज़ार गए थे|", "वहाँ बहुत भीड़ थी और शोर भी था ||", "फिर हम घर लौट आए |"]
    menu = "मुख्य पृष्ठ | ताज़ा समाचार | खेल जगत | संपर्क करें"
    assert RuleSplitter(["hin"]).split(" ".join(sentences)) == sentences
    assert RuleSplitter(["hin"]).split(menu) == [menu]
    assert list(map(RuleFilter().fault, [*sentences, menu])) == [None, None, None, "menu"]


def test_without_a_language_no_ordinary_word_counts_as_an_abbreviation():
    sentences = ["Please come with me.", "Lights stay on.", "So ist es.", "Morgen geht es los."]
    assert RuleSplitter().split(" ".join(sentences)) == sentences


@given(st.text(st.sampled_from(list('aB1 .!?…"»()。「」:;-\n🙂|^हกա፡'))) | st.text())
def test_text_is_never_altered(text):
    sentences = RuleSplitter().split(text)
    assert "".join("".join(sentences).split()) == "".join(text.split())
    assert all(sentence and sentence in text for sentence in sentences)


@pytest.mark.parametrize(
    "unit", ["a. ", ".", "(", "z.B.", ":) ", "。「", "ab.Cd ", "ह|", "🙂 ", "กก ", 'ह?" ', "^"]
)
def test_a_long_run_of_one_pattern_comes_back_whole(unit):
    text = unit * 50_000
    assert "".join(RuleSplitter().split(text)).replace(" ", "") == text.replace(" ", "")


def test_the_command_prints_one_list_for_each_line(work):
    lines = work.run(
        "split", "--language", "de", stdin="\ufeffEins. Zwei\u2028drei.\r\n\nVier"
    ).stdout.split("\n")
    assert list(map(json.loads, lines[:-1])) == [["Eins.", "Zwei\u2028drei."], [], ["Vier"]]


def test_both_tibetan_shads_close_their_sentence():
    sentences = ["ཉི་མ་ཤར་རོ། །", "ཆར་པ་བབས་སོ། །", "མི་རྣམས་དགའོ།།", "ཁོ་ཡོང་།"]
    assert RuleSplitter().split("".join(sentences)) == sentences
