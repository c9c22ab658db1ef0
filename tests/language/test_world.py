"""A thousand languages, text in none of them, and the tags that ask for one."""

import random

import pytest
from corpusmith.pipelines.language import LanguagePipeline
from hypothesis import given
from hypothesis import strategies as st
from scrapy.settings import Settings
from support import GERMAN, SWISS, english, html, record

from corpusmith.errors import CorpusError
from corpusmith.language.bundled.catalogue import catalogue
from corpusmith.language.bundled.lexicon import lexicon
from corpusmith.language.bundled.tokens import Tokens
from corpusmith.language.codes import language_codes
from corpusmith.language.detector import DefaultDetector
from corpusmith.language.guess import best
from corpusmith.values.page import Draft, Sentence

ENGLISH = [sentence for sentence, _ in zip(english(), range(6), strict=False)]
SURSILVAN = "Ils affons ein i oz cun lur scolast ella biblioteca ed han legiu bia cudischs."
VALLADER = "Ils uffants sun its hoz cun lur magister illa biblioteca ed han let blers cudeschs."
QUECHUA = "Wawakunaqa sapa punchawmi yachay wasiman rinku, chaypitaqmi achkata yachanku."
SERBIAN = [
    "Deca su celo leto provela na reci i uvek su se vraćala kući pre mraka.",
    "Predsednik opštine je posle sednice rekao da će most biti završen sledeće godine.",
    "Mnogi građani su zadovoljni novim planom.",
]
CYRILLIC = "Деца су цело лето провела на реци и увек су се враћала кући пре мрака."
SIMPLIFIED, TRADITIONAL = (
    "这个图书馆每个星期都为学生举办读书会。",
    "這個圖書館每個星期都為學生舉辦讀書會。",
)
NO_LANGUAGE = [
    "Yaar mujhe samajh nahi aata ki yeh log kya karna chahte hain.",
    "Bhai is phone ka camera kaisa hai jaldi batao please.",
    "Vchera my s druzyami khodili v kino i potom dolgo gulyali.",
    "Xq7 rtw-0093 Brzezinski KLM b2b_gateway Okonkwo 5512",
    "2024 17:50",
]


def kept(sentences, language="", **settings):
    """Each sentence is a paragraph of one page."""
    pipeline = LanguagePipeline()
    pipeline.setup(
        Settings(
            {
                "CORPUS_LANGUAGE": language_codes(language),
                "CORPUS_MIN_PROBABILITY": 0.5,
                "CORPUS_LANGUAGE_DETECTOR": DefaultDetector,
            }
            | settings
        )
    )
    draft = Draft("", [], [Sentence(text, n, n) for n, text in enumerate(sentences)])
    pipeline.process_text(draft)
    return {sentence.text: sentence.language for sentence in draft.sentences}


def scrambled(sentence):
    chance = random.Random(0)
    return " ".join("".join(chance.sample(word, len(word))) for word in sentence.split())


def test_small_languages_are_known():
    expected = {
        SURSILVAN: "roh",
        "Ol pikinini i go long skul long moning na ol i kam bek long haus long apinun.": "tpi",
        "Watoto wanakwenda shuleni kila asubuhi na wanarudi nyumbani jioni.": "swa",
        "Bana bakendaka na kelasi ntongo nyonso mpe bazongaka na ndako na mpokwa.": "lin",
        "Ua o tamaiti i le aoga i le taeao ma ua latou toe foi mai i le fale i le afiafi.": "smo",
        "Ich bin hüt leider nüme in Berlin, sondern scho in Hamburg.": "gsw",
    }
    assert kept(list(expected)) == expected
    assert len({label[:3] for label in DefaultDetector().languages}) >= 950


def test_everyday_text_is_known():
    expected = {
        "איך בין נעכטן געגאַנגען אין מאַרק און האָב געקויפֿט ברויט.": "yid",
        "Aku wingi lunga menyang pasar karo ibuku, nanging ora tuku apa-apa.": "jav",
        "Biko, ị nwere ike inyere m aka ịzụta nri echi?": "ibo",
        "Nyithindo dhi e skul okinyi kendo giduogo dala odhiambo.": "luo",
        "Bugün balalarnen beraber bağçada çoq güzel vaqıt keçirdik.": "crh",
        "我們昨天晚上去看了一場電影，大家都覺得很好看。": "zho",
        "我哋尋晚去咗睇戲，個個都話好好睇。": "yue",
        "أنا مش عارف هو عايز إيه دلوقتي بس هكلمه بكرة.": "arz",
    }
    guesses = DefaultDetector().detect(list(expected))
    assert dict(zip(expected, (best(guess)[0] for guess in guesses), strict=True)) == expected


def test_mandarin_chat_in_traditional_characters_is_not_cantonese():
    lines = [
        "你們週末有沒有空一起去唱歌呢？",
        "好想跟你見面喔，可以嗎？",
        "我們等一下去喝咖啡好不好呀？",
    ]
    guesses = DefaultDetector(None, ["yue"]).detect(lines)
    assert max(guess.get("yue", 0) for guess in guesses) < 0.5


def test_text_in_no_known_language_is_und():
    lines = [*NO_LANGUAGE, *map(scrambled, [*GERMAN, *ENGLISH])]
    assert {best(guess)[0] for guess in DefaultDetector().detect(lines)} == {"und"}


@pytest.mark.parametrize(("language", "page"), [("gsw", SWISS), ("eng", ENGLISH), ("", GERMAN)])
def test_no_page_takes_in_such_text(language, page):
    byline = ["Von: bergler_77 am 3. Mai 2019 08:15"] * (language == "gsw")
    assert list(kept([*page, *NO_LANGUAGE, *byline, scrambled(page[0])], language)) == page


def test_und_can_be_asked_for():
    assert list(kept([*GERMAN, NO_LANGUAGE[0]], "und")) == [NO_LANGUAGE[0]]


def test_a_macrolanguage_takes_its_members_and_its_standard_does_not():
    egyptian = "هى مدينه فى مصر و عدد سكانها كبير و بيشتغلو فى الزراعه."
    standard = "أعلنت الوزارة أن المدارس ستفتح أبوابها في بداية الشهر المقبل."
    assert kept([egyptian, standard], "ar") == {egyptian: "arz", standard: "ara"}
    assert kept([egyptian, standard], "arb") == {standard: "ara"}
    assert list(kept([QUECHUA, *GERMAN], "qu")) == [QUECHUA]
    indonesian = "Pemerintah mengatakan bahwa mereka tidak bisa datang karena sedang sibuk."
    assert (kept([indonesian], "ms"), list(kept([indonesian], "id"))) == ({}, [indonesian])


def test_a_script_or_a_variety_is_honoured():
    assert list(kept([*SERBIAN, CYRILLIC], "sr-Latn")) == SERBIAN
    assert list(kept([*SERBIAN, CYRILLIC], "SR_cyrl")) == [CYRILLIC]
    assert list(kept([SIMPLIFIED, TRADITIONAL], "zh-Hant")) == [TRADITIONAL]
    assert list(kept([SIMPLIFIED, TRADITIONAL], "zh-Hans")) == [SIMPLIFIED]
    assert kept([SURSILVAN, VALLADER], "rm-sursilv") == {SURSILVAN: "roh-sursilv"}
    assert kept([SURSILVAN, VALLADER], "rm") == {SURSILVAN: "roh", VALLADER: "roh"}


def test_croatian_does_not_pass_for_serbian():
    croatian = [
        "Djeca su cijelo ljeto provela na rijeci i uvijek su se vraćala kući prije mraka.",
        "Načelnik općine je nakon sjednice rekao da će most biti dovršen idući tjedan.",
        SERBIAN[2],
    ]
    assert kept(croatian, "sr") == {}


@pytest.mark.parametrize(
    ("tag", "reason"),
    [
        ("hi-Latn", "Hindi only in the script Deva"),
        ("pt-BR", "cannot tell por-BR from other Portuguese"),
        ("de-CH", "dialect is gsw"),
        ("rm-jauer", "one of roh-puter, roh-rumgr"),
        ("xqz", "not an ISO 639"),
        ("de-", "not a language tag"),
    ],
)
def test_a_tag_that_cannot_be_honoured_is_refused_with_the_reason(tag, reason):
    with pytest.raises(CorpusError, match=reason):
        kept([], tag)


def test_tags_get_one_spelling():
    tags = language_codes("DE, gsw,ger,qaa,iw,SR_latn,rm-Sursilv,gsw-be,Romansh")
    assert tags == ["deu", "gsw", "gsw-BE", "heb", "qaa", "roh", "roh-sursilv", "srp-Latn"]


def test_exports_take_the_same_tags(work):
    page = html([*SERBIAN, CYRILLIC, QUECHUA, SURSILVAN])
    work.replay(work.write("a.warc.gz", record("http://a.example/", "2020-01-01", page)))

    def exported(tag):
        return work.run("export", "sentences", "--language", tag, "--format", "txt").stdout

    assert (exported("sr-Cyrl"), exported("que")) == (f"{CYRILLIC}\n", f"{QUECHUA}\n")
    assert "rebuild --language" in work.refuses("export", "sentences", "--language", "rm-sursilv")
    work.run("rebuild", "--language", "rm-sursilv")
    assert exported("rm") == exported("rm-sursilv") == f"{SURSILVAN}\n"


def test_languages_are_listed_by_code_and_by_name(work):
    assert len(catalogue()) >= 950
    assert {"que", "quy"} < {row[0] for row in catalogue("qu")}
    assert [row[0] for row in catalogue("alemannic")] == [row[0] for row in catalogue("GSW")]
    listed = work.run("languages", "romansh").stdout
    assert all(part in listed for part in ("roh-sursilv", "Unilex"))
    assert "corpusmith train" in work.refuses("languages", "Klingon")


@pytest.mark.parametrize(
    ("name", "tag"),
    [
        ("Greek", "ell"),
        ("Schweizerdeutsch", "gsw"),
        ("swiss-german", "gsw"),
        ("Schwyzertütsch", "gsw"),
        ("Standard German", "deu"),
        ("Low-German", "nds"),
        ("Darija", "ary"),
        ("русский", "rus"),
        ("Traditional Chinese", "zho-Hant"),
    ],
)
def test_a_name_is_understood_as_people_type_it(name, tag):
    assert language_codes(name) == [tag]
    assert tag[:3] in {row[0] for row in catalogue(name)}


@pytest.mark.parametrize(
    ("name", "reason"), [("Germen", "Did you mean 'German'"), ("Tonga", "ton for Tonga .*toi for")]
)
def test_a_name_is_never_guessed(name, reason):
    with pytest.raises(CorpusError, match=reason):
        language_codes(name)


def test_the_list_and_a_crawl_say_how_well_a_language_is_found(work):
    verdicts = {row[0]: row[4] for row in catalogue()}
    assert verdicts["deu"].startswith("works, F1 ")
    weak = next(code for code, verdict in verdicts.items() if verdict.startswith("weak"))
    assert verdicts["aai"] == "not measured"
    archive = work.write("a.warc.gz", record("http://a.example/", "2020-01-01", html(GERMAN)))
    said = work.run("replay", archive, "--language", f"deu,aai,quy,{weak}").stderr
    assert "(aai) was never measured" in said
    assert f"({weak}): in a test it found" in said
    assert "corpusmith train" in said
    assert "all of Quechua (que)" in said
    assert "(deu)" not in said


TEXTS = st.lists(st.text("aBß é'-7日本กิب\u064e\n") | st.text(), max_size=5)


@given(TEXTS)
def test_a_sentence_has_the_same_words_in_any_batch(sentences):
    together = Tokens.of(sentences, lexicon().alphabet)
    for row, sentence in enumerate(sentences):
        alone = Tokens.of([sentence], lexicon().alphabet)
        assert together.keys[together.rows == row].tolist() == alone.keys.tolist()


@given(TEXTS)
def test_any_text_gets_probabilities_that_add_up(sentences):
    for guess in DefaultDetector().detect(sentences):
        assert sum(guess.values()) == pytest.approx(1, abs=0.01)
