import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpusmith.errors import CorpusError
from corpusmith.text.rules import RULES, RuleFilter

fault = RuleFilter().fault


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        ("too_long", "word " * 300),
        ("garbled", "Die H\ufffdndler verkaufen frisches Brot."),
        ("garbled", "Wir danken den Helfern f¨ur ihre Arbeit."),
        ("garbled", "ေက်ာင္းမွာ စာအုပ္ ဖတ္ေနတယ္။"),  # Burmese in Zawgyi.
        ("garbled", "यह िकताब बहुत अच्छी है।"),
        ("garbled", ".ךראה םויב לכה תא ונעמש"),
        ("too_short", "Read more"),
        ("address", "Write to info@example.org for the details."),
        ("address", "You can find it at https://example.org now."),
        ("code", "if (ready) { start the engine now }"),
        ("code", "This is [b]bold text[/b] in a forum."),
        ("few_letters", "am 12.03.2020 um 14:30 bis 15:45"),
        ("menu", "Home | About us | Contact | Terms of use"),
        ("title", "Annual Report Of The Harbour Office"),
        ("repetition", "buy now buy now buy now buy now"),
        ("repetition", "哈哈哈哈哈哈哈哈哈哈哈哈哈哈"),
    ],
)
def test_each_fault_has_its_rule(rule, text):
    assert fault(text) == rule


@pytest.mark.parametrize(
    "text",
    [
        "mir gönd hüt id stadt",
        "Es kostet 3,5 Millionen (ohne Steuern); das ist viel.",
        "我们明天去北京。",
        "วันนี้อากาศดีมากเราไปทะเลกัน",
        "यह किताब बहुत अच्छी है।",
        "Das isch sooo schön gsi 🙂",
    ],
)
def test_informal_and_unspaced_sentences_are_kept(text):
    assert fault(text) is None


def test_rules_can_be_tuned_dropped_and_added():
    tuned = RuleFilter({"too_short": 1, "title": None, "quote": "^>"}).fault
    assert [
        tuned(text) for text in ("Read more", "A Day At The Races", "> he said that before")
    ] == [None, None, "quote"]


@pytest.mark.parametrize(
    ("changes", "message"), [({"too_shrot": 3}, "too_short"), ({"mine": "("}, "bad pattern")]
)
def test_a_bad_change_is_named(changes, message):
    with pytest.raises(CorpusError, match=message):
        RuleFilter(changes)


@given(st.text())
def test_any_text_gets_a_known_answer(text):
    assert fault(text) in (None, *RULES)


@pytest.mark.parametrize(
    "text",
    [
        "ကျောင်းမှာ ကမ္ဘာ့သတင်းစာ ဖတ်နေတယ်၊ ယောက်ျားလေးတွေ ပျော်ကြတယ်။",
        "അവൾ 60-ാം പിറന്നാൾ വീട്ടിൽ ആഘോഷിച്ചു.",
        "It was 25˚C outside, and we don´t like the heat.",
    ],
)
def test_rare_but_right_spellings_are_not_garbled(text):
    assert RuleFilter().fault(text) is None
